package dev.lockstep.connector.mysql;

import static java.util.Objects.requireNonNull;

import dev.lockstep.model.TableName;
import dev.lockstep.model.schema.Sequence;
import dev.lockstep.sql.Sql;
import dev.lockstep.sql.connection.Database;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads {@code AUTO_INCREMENT} counters and MariaDB's sequences, and moves them on. */
record MySqlSequences(Database database, MySqlCatalog catalog) {
  /** The rows that a sequence feeds in tables that are not asked about are not known. */
  List<Sequence> feeding(List<TableName> tables) {
    List<Sequence> found = new ArrayList<>();
    Map<TableName, List<Sequence.Feed>> shared = new LinkedHashMap<>();
    for (TableName table : catalog.withCounters(tables.stream().distinct().toList())) {
      CreateTable definition = new CreateTable(table, catalog.showCreate(table));
      definition
          .sequences()
          .forEach(
              (name, feeds) -> {
                if (name.equals(table)) {
                  found.add(
                      new Sequence(
                          table,
                          feeds,
                          counter(definition.autoIncrement(), definition.maxAutoIncrement())));
                } else {
                  shared.computeIfAbsent(name, unused -> new ArrayList<>()).addAll(feeds);
                }
              });
    }
    shared.forEach((name, feeds) -> found.add(new Sequence(name, feeds, counter(name))));
    return found;
  }

  private Sequence.Counter counter(BigInteger stored, BigInteger end) {
    return database.one(
        Sql.of("SELECT @@global.auto_increment_increment, @@global.auto_increment_offset"),
        row -> {
          BigInteger step = BigInteger.valueOf(row.getLong(1));
          BigInteger first =
              BigInteger.valueOf(row.getLong(2) > row.getLong(1) ? 1 : row.getLong(2));
          BigInteger next = stored.add(first.subtract(stored).mod(step));
          return new Sequence.Counter(
              first, next.equals(first) ? null : next.subtract(step), next, step, end, false);
        });
  }

  /**
   * Nothing shows how much of the server's cache is used, so any value in it may have been given,
   * or come next.
   */
  private Sequence.@Nullable Counter counter(TableName sequence) {
    return new ReplicationInfo(database)
        .unlessDenied(
            "SELECT *, @@global.auto_increment_increment AS usual FROM "
                + MySqlDialect.INSTANCE.table(sequence),
            row -> {
              BigInteger step =
                  BigInteger.valueOf(
                      row.getLong("increment") == 0
                          ? row.getLong("usual")
                          : row.getLong("increment"));
              BigInteger first = new BigInteger(row.getString("start_value"));
              BigInteger uncached = new BigInteger(row.getString("next_not_cached_value"));
              BigInteger cached =
                  uncached.subtract(
                      step.multiply(BigInteger.valueOf(unseen(row.getLong("cache_size")))));
              return new Sequence.Counter(
                  first,
                  uncached.equals(first) ? null : uncached.subtract(step),
                  step.signum() > 0
                      ? cached.max(first.min(uncached))
                      : cached.min(first.max(uncached)),
                  step,
                  new BigInteger(
                      row.getString(step.signum() > 0 ? "maximum_value" : "minimum_value")),
                  row.getBoolean("cycle_option"));
            })
        .map(rows -> rows.get(0))
        .orElse(null);
  }

  /** The first value of a cache is given as it is filled. */
  private static long unseen(long cache) {
    return Math.max(0, cache - 1);
  }

  /** {@code ALTER TABLE} would also lower a counter, so it runs only if that is still behind. */
  List<String> advance(Sequence sequence, BigInteger next) {
    String name = MySqlDialect.INSTANCE.table(sequence.name());
    if (!sequence.feeds().get(0).table().equals(sequence.name())) {
      long cache = database.one(Sql.of("SELECT cache_size FROM " + name), row -> row.getLong(1));
      return List.of(
          "DO SETVAL(%s, %s, 0)"
              .formatted(
                  name,
                  next.add(
                      requireNonNull(sequence.counter())
                          .step()
                          .multiply(BigInteger.valueOf(unseen(cache))))));
    }
    MySqlLiteralFormatter literals = new MySqlLiteralFormatter();
    return List.of(
        "SET @lockstep = NULL /*!80000 , SESSION information_schema_stats_expiry = 0 */",
        "SELECT IF(COALESCE(MAX(auto_increment), 1) < %s, %s, 'DO 0') INTO @lockstep\n  FROM information_schema.tables WHERE table_schema = %s AND table_name = %s"
            .formatted(
                next,
                literals.string("ALTER TABLE " + name + " AUTO_INCREMENT = " + next),
                literals.string(sequence.name().schema()),
                literals.string(sequence.name().name())),
        "PREPARE lockstep FROM @lockstep",
        "EXECUTE lockstep");
  }
}

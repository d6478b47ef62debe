package dev.lockstep.connector.mysql;

import static java.util.stream.Collectors.toSet;

import dev.lockstep.compare.Digests;
import dev.lockstep.model.Projection;
import dev.lockstep.model.TableName;
import dev.lockstep.spi.Advice;
import dev.lockstep.spi.Capture;
import dev.lockstep.sql.Database;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a watch needs of a binlog. It keeps nothing on the server. */
final class MySqlCapture implements Capture {
  /** The binlog shows a change of definition at once, so the stamps need not. */
  private static final long STAMP_NANOS = TimeUnit.SECONDS.toNanos(2);

  private static final Pattern CASCADE =
      Pattern.compile("FOREIGN KEY .* ON (DELETE|UPDATE) (CASCADE|SET )");

  private record Stamp(String text, long readAt) {}

  private final Server server;
  private final Database database;
  private final Catalog catalog;
  private final Map<TableName, Stamp> stamps = new HashMap<>();

  MySqlCapture(Server server, Database database, Catalog catalog) {
    this.server = server;
    this.database = database;
    this.catalog = catalog;
  }

  @Override
  public Optional<String> absence(List<TableName> tables) {
    return new BinlogChecks(server, database).absence();
  }

  @Override
  public List<Advice> examine(List<Projection> tables) {
    List<Advice> advice =
        new BinlogChecks(server, database)
            .run(tables.stream().map(table -> table.table().name().schema()).collect(toSet()));
    for (Projection table : tables) {
      String definition = definition(table);
      String obstacle = obstacle(table, definition);
      if (obstacle != null) {
        advice.add(
            Advice.of(
                Advice.Level.WARNING,
                "%s on the %s will be swept, not streamed: %s",
                table.table().name(),
                server.side(),
                obstacle));
      } else if (CASCADE.matcher(definition).find()) {
        advice.add(
            Advice.of(
                Advice.Level.WARNING,
                "%s on the %s has a cascading foreign key. The binlog leaves out what a cascade"
                    + " changes, so only sweeps see it, and cutover waits for a fresh one",
                table.table().name(),
                server.side()));
      }
    }
    return advice;
  }

  @Override
  public Map<TableName, Following> follow(List<Projection> tables) {
    Map<TableName, Following> following = new HashMap<>();
    for (Projection table : tables) {
      String definition = definition(table);
      following.merge(
          table.table().name(),
          obstacle(table, definition) != null
              ? Following.SWEPT_ONLY
              : CASCADE.matcher(definition).find() ? Following.PARTLY : Following.STREAMED,
          (one, other) -> one == Following.SWEPT_ONLY ? one : other);
    }
    return following;
  }

  private String definition(Projection table) {
    return catalog.table(table.table().name()).map(Catalog.Table::definition).orElse("");
  }

  private static @Nullable String obstacle(Projection table, String definition) {
    if (!definition.matches("(?s).*\\n\\) ENGINE=(InnoDB|ROCKSDB)\\b.*")) {
      return "it is a view, or its engine has no transactions";
    }
    if (definition.contains("WITH SYSTEM VERSIONING")) {
      return "the binlog mixes its rows with their history";
    }
    if (table.table().columns().stream()
        .anyMatch(
            column -> column.declared().matches(".*/\\* (mariadb-5.3|5.5 binary format) \\*/"))) {
      return "it holds times in an old format. Run ALTER TABLE ... FORCE";
    }
    boolean keyed =
        table.keyIsUnique()
            && table.keyFields().stream()
                .map(Projection.Field::column)
                .noneMatch(
                    column ->
                        column.nullable()
                            || column.generatedAs() != null
                            || !Cells.showsEveryValue(column));
    return keyed ? null : "it has no unique key that the binlog shows. Give it a primary key";
  }

  @Override
  public Map<TableName, String> stamps(Collection<TableName> tables) {
    Map<TableName, String> found = new HashMap<>();
    for (TableName name : tables) {
      Stamp known = stamps.get(name);
      if (known == null || System.nanoTime() - known.readAt() > STAMP_NANOS) {
        stamps.remove(name);
        catalog
            .table(name)
            .map(
                table ->
                    table.definition().isEmpty()
                        ? catalog.columns(name, table).toString()
                        : table.definition())
            .ifPresent(
                definition ->
                    stamps.put(
                        name, new Stamp(Digests.sha256(List.of(definition)), System.nanoTime())));
      }
      Stream.ofNullable(stamps.get(name)).forEach(stamp -> found.put(name, stamp.text()));
    }
    return found;
  }
}

package dev.lockstep.connector.postgres;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.lockstep.model.Column;
import dev.lockstep.model.Key;
import dev.lockstep.model.KeyRange;
import dev.lockstep.model.Kind;
import dev.lockstep.spi.RowSelection;
import dev.lockstep.sql.FilteredTable;
import dev.lockstep.sql.Sql;
import dev.lockstep.sql.connection.Database;
import dev.lockstep.sql.read.RangeQueries;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Ranges as lateral joins, which walk the key's index once and need no grouping. */
final class PostgresRangeQueries implements RangeQueries {
  /** Whether most rows lie far from the rows with the next keys. Unanalysed UUIDs are taken to. */
  private static final String SCATTERED =
      """
      SELECT coalesce(avg(abs(correlation)) < 0.5, ?)
      FROM tree JOIN pg_class c USING (oid) JOIN pg_namespace s ON s.oid = relnamespace, LATERAL (
          SELECT correlation FROM pg_stats
          WHERE schemaname = s.nspname AND tablename = c.relname AND attname = ?::name AND NOT inherited OFFSET 0) AS own
      """;

  /** With fewer leaves than this in a query, few of its rows would share a page. */
  private static final int FEW_LEAVES = 3;

  /** A table of fewer rows is read in one query, however they lie. */
  private static final int FEW_ROWS = 1000;

  private final Database database;
  private final FilteredTable relation;
  private @Nullable Boolean scattered;

  PostgresRangeQueries(Database database, FilteredTable relation) {
    this.database = database;
    this.relation = relation;
  }

  /** Leaves the planner one kind of scan, since it cannot see how narrow a lateral range is. */
  static Sql only(String scan) {
    return Sql.of(
        Stream.of("seqscan", "indexscan", "bitmapscan")
            .filter(other -> !other.equals(scan))
            .map(other -> "SET LOCAL enable_" + other + " = off")
            .collect(joining("; ")));
  }

  @Override
  public List<Sql> settings() {
    return List.of(only("indexscan"));
  }

  /**
   * An index scan of scattered keys reads a page for every row, and a bitmap scan reads each page
   * once. A bitmap that outgrows its memory has every row of a page checked, so it is given more.
   */
  @Override
  public List<Sql> bulkSettings() {
    return isScattered()
        ? List.of(only("bitmapscan").within("SET LOCAL work_mem = '64MB'; ", ""))
        : settings();
  }

  @Override
  public synchronized boolean isScattered() {
    if (scattered == null) {
      Column leading = relation.key().get(0);
      scattered =
          relation.projection().table().estimatedRows() >= FEW_ROWS
              && database.one(
                  PostgresCatalog.about(
                      List.of(relation.projection().table().name()),
                      SCATTERED,
                      leading.kind() == Kind.UUID,
                      leading.name()),
                  row -> row.getBoolean(1));
    }
    return scattered;
  }

  @Override
  public Optional<Sample> sample(@Nullable Key lower, int step) {
    return new PageSample(database, relation).after(bound(relation.keyValues(), ">", lower), step);
  }

  @Override
  public Sql cut(KeyRange range, int step, int limit) {
    String own = relation.keyValues();
    String found =
        IntStream.range(0, relation.key().size()).mapToObj(i -> "k" + i).collect(joining(", "));
    String next = relation.select(own).text() + " WHERE ";
    String skip = " ORDER BY " + own + " OFFSET " + (step - 1) + " LIMIT 1";
    String previous = found.replace("k", "cut.k");
    return Sql.join(
        " ",
        List.of(
            bound(own, ">", range.lower())
                .within(
                    "WITH RECURSIVE cut(n, %s) AS (SELECT 1, first.* FROM (%s"
                        .formatted(found, next),
                    skip + ") AS first"),
            bound(previous, "<", range.upper())
                .within(
                    "UNION ALL SELECT cut.n + 1, next.* FROM cut, LATERAL (%s(%s) > (%s)%s) AS next WHERE cut.n < %d AND "
                        .formatted(next, own, previous, skip, limit),
                    ")"),
            bound(previous, "<", range.upper())
                .within("SELECT " + found + " FROM cut WHERE ", " ORDER BY n")));
  }

  private Sql bound(String tuple, String operator, @Nullable Key bound) {
    if (bound == null) {
      return Sql.of("true");
    }
    // As a subquery, a value is parsed once and not for every row.
    List<Sql> values =
        IntStream.range(0, bound.parts().size())
            .mapToObj(
                i ->
                    relation
                        .dialect()
                        .literal(relation.key().get(i), requireNonNull(bound.parts().get(i)))
                        .orElseThrow()
                        .within("(SELECT ", ")"))
            .toList();
    return Sql.join(", ", values).within("(" + tuple + ") " + operator + " (", ")");
  }

  @Override
  public Sql sums(String hash, RowSelection.Ranges selection) {
    String aggregates = RangeQueries.aggregates(hash);
    List<KeyRange> leaves = selection.leaves();
    boolean adjoining =
        IntStream.range(1, leaves.size())
            .allMatch(i -> Objects.equals(leaves.get(i - 1).upper(), leaves.get(i).lower()));
    if (leaves.size() < FEW_LEAVES || !adjoining || !isScattered()) {
      // A hash names a value several times, and OFFSET 0 has an expression worked out only once.
      return relation.projection().table().madeBy().expressions().isEmpty()
          ? rows(aggregates, selection)
          : new RangeQuery(relation.key(), selection)
              .select(
                  within ->
                      "SELECT %s FROM (SELECT * FROM %s WHERE %s OFFSET 0) AS t"
                          .formatted(aggregates, relation.from(), within));
    }
    KeyRange all = new KeyRange(leaves.get(0).lower(), leaves.get(leaves.size() - 1).upper());
    String columns =
        relation.projection().fields().stream()
            .map(field -> relation.value(field.column()))
            .collect(joining(", "));
    return Sql.join(
        "",
        List.of(
            RangeQueries.leafOf(
                    leaves,
                    0,
                    leaves.size(),
                    key -> bound(relation.keyValues(), selection.upTo() ? "<=" : "<", key))
                .within("SELECT " + aggregates + ", ", ""),
            rows(columns, new RowSelection.Ranges(List.of(all), selection.upTo()))
                .within(" FROM (", ") AS t GROUP BY 3")));
  }

  @Override
  public Sql rows(String what, RowSelection.Ranges leaves) {
    return new RangeQuery(relation.key(), leaves)
        .select(within -> "SELECT %s FROM %s WHERE %s".formatted(what, relation.from(), within));
  }
}

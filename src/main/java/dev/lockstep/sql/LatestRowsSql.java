package dev.lockstep.sql;

import static java.util.stream.Collectors.joining;

import dev.lockstep.model.Column;
import dev.lockstep.model.Derivation;
import dev.lockstep.model.Kind;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Selects the newest rows of each key. A filter applies to the newest row, so that an older one
 * never stands in for one that it hides. Rows that tie all come, the hidden ones too, unless they
 * are the same.
 */
record LatestRowsSql(FilteredTable relation, Derivation.Latest latest) {

  /**
   * Both windows are partitioned by the key, so a condition on that can narrow the scan beneath
   * them.
   */
  String select(List<Column> wanted) {
    Dialect dialect = relation.dialect();
    List<String> filters = relation.filters();
    String kept =
        filters.isEmpty()
            ? "1"
            : "CASE WHEN " + String.join(" AND ", filters) + " THEN 1 ELSE 0 END";
    String window =
        "OVER (PARTITION BY %s ORDER BY %s)"
            .formatted(
                byKey(relation::stored),
                columns(latest.order()).map(this::newestFirst).collect(joining(", ")));
    String ranked =
        "SELECT %s, %s AS lockstep_kept, rank() %s AS lockstep_rank, count(*) %3$s AS lockstep_ties, max(%2$s) %3$s AS lockstep_shown FROM %s%s"
            .formatted(
                relation.listed(
                    Stream.concat(wanted.stream(), columns(latest.compared())).toList()),
                kept,
                window,
                relation.origin(),
                FilteredTable.where(relation.required()));
    Function<Column, String> named = column -> "ranked." + dialect.quote(column.name());
    String values =
        columns(latest.compared())
            .filter(column -> !latest.key().contains(column.name()))
            .map(
                column ->
                    ", CASE WHEN lockstep_ties > 1 AND %s IS NOT NULL THEN %s END"
                        .formatted(
                            named.apply(column),
                            dialect.distinct(column.type(), named.apply(column))))
            .collect(joining());
    return "SELECT %s FROM (SELECT ranked.*, row_number() OVER (PARTITION BY %s, lockstep_kept%s ORDER BY lockstep_rank) AS lockstep_copy FROM (%s) ranked WHERE lockstep_rank = 1 AND lockstep_shown = 1) newest WHERE lockstep_copy = 1"
        .formatted(
            wanted.stream()
                .map(column -> dialect.quote(column.name()))
                .distinct()
                .collect(joining(", ")),
            byKey(named),
            values,
            ranked);
  }

  private Stream<Column> columns(List<String> names) {
    return names.stream().map(name -> relation.projection().table().column(name).orElseThrow());
  }

  /** A text's own equality may take no account of case, and not every type has one. */
  private String byKey(Function<Column, String> value) {
    return columns(latest.key())
        .flatMap(
            column ->
                Stream.concat(
                    Stream.of(value.apply(column))
                        .filter(unused -> column.isScalar() && column.kind() != Kind.FLOAT),
                    Stream.of(column)
                        .filter(
                            unused ->
                                !column.isScalar()
                                    || !column.kind().isPlain()
                                    || column.kind() == Kind.FLOAT)
                        .map(
                            unused ->
                                relation.dialect().distinct(column.type(), value.apply(column)))))
        .collect(joining(", "));
  }

  /** Engines differ on where NULL sorts. Here it is the oldest. */
  private String newestFirst(Column column) {
    String value = relation.stored(column);
    return (column.nullable() ? "CASE WHEN " + value + " IS NULL THEN 1 ELSE 0 END, " : "")
        + value
        + " DESC";
  }
}

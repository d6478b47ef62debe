package dev.lockstep.sql.write;

import static java.util.stream.Collectors.joining;

import dev.lockstep.model.Column;
import dev.lockstep.model.Row;
import dev.lockstep.spi.write.RepairStatementBuilder;
import dev.lockstep.spi.write.WriteOperations;
import dev.lockstep.sql.Dialect;
import dev.lockstep.sql.FilteredTable;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Guarded statements in SQL. The relation's filter is part of every guard. */
record SqlRepairStatementBuilder(
    LiteralFormatter literals, FilteredTable relation, List<WriteOperations.ForeignKey> referring)
    implements RepairStatementBuilder {
  @Override
  public String insert(Row values, int copies, Row keyed, int rowsWithKey) {
    List<Integer> given = indexes().filter(this::isWritten).toList();
    String condition = guard(keyed, relation.projection().key().stream());
    return "INSERT INTO %s (%s)%s\n  SELECT %s FROM (%s) AS copies\n  WHERE %s"
        .formatted(
            table(),
            given.stream().map(this::name).collect(joining(", ")),
            literals.beforeQuery(),
            given.stream().map(i -> value(i, values.get(i))).collect(joining(", ")),
            String.join(" UNION ALL ", Collections.nCopies(copies, "SELECT 1")),
            rowsWithKey == 0
                ? "NOT EXISTS (SELECT 1 FROM %s WHERE %s)".formatted(table(), condition)
                : "(SELECT count(*) FROM %s WHERE %s) = %s"
                    .formatted(table(), condition, rowsWithKey));
  }

  @Override
  public String update(Row seen, Map<Integer, @Nullable String> values) {
    return update(values, guard(seen, indexes()));
  }

  @Override
  public String updateAgain(
      Row seen, Map<Integer, @Nullable String> set, Map<Integer, @Nullable String> values) {
    return update(
        values,
        Stream.concat(
                relation.projection().key().stream().map(i -> holds(i, seen.get(i))),
                set.keySet().stream().map(i -> holds(i, set.get(i))))
            .collect(joining(" AND ")));
  }

  private String update(Map<Integer, @Nullable String> values, String condition) {
    List<Column> set = values.keySet().stream().map(this::column).toList();
    Stream<String> held =
        relation.projection().table().madeBy().base().columns().stream()
            .filter(
                column ->
                    literals.changesByItself(column)
                        && column.generatedAs() == null
                        && !set.contains(column))
            .map(column -> "%s = %1$s".formatted(relation.dialect().quote(column.name())));
    return "UPDATE %s SET %s\n  WHERE %s"
        .formatted(
            table(),
            Stream.concat(
                    values.entrySet().stream()
                        .map(
                            each ->
                                name(each.getKey())
                                    + " = "
                                    + value(each.getKey(), each.getValue())),
                    held)
                .collect(joining(", ")),
            condition);
  }

  @Override
  public String delete(Row seen, int copies, int kept) {
    String condition = guard(seen, indexes());
    return kept == 0
        ? "DELETE FROM "
            + table()
            + "\n  WHERE "
            + condition
            + referring.stream().map(key -> unreferred(key, condition)).collect(joining())
        : literals.deleteSome(table(), condition, copies, kept);
  }

  @Override
  public String requireInFilter(Row keyed, int rowsWithKey) {
    List<Integer> key = relation.projection().key();
    return literals.failIf(
        "(SELECT count(*) FROM %s WHERE %s) < %s\n  AND (SELECT count(*) FROM %1$s WHERE %4$s) >= %3$s"
            .formatted(
                table(),
                guard(keyed, key.stream()),
                rowsWithKey,
                key.stream().map(i -> holds(i, keyed.get(i))).collect(joining(" AND "))),
        OUTSIDE_FILTER);
  }

  @Override
  public String requireUnaltered(Row seen, Collection<Integer> fieldsSet) {
    return literals.failIf(
        "NOT EXISTS (SELECT 1 FROM %s WHERE %s)"
            .formatted(
                table(),
                Stream.concat(
                        Stream.of("1 = 1"),
                        indexes()
                            .filter(i -> !fieldsSet.contains(i) && isWritten(i))
                            .map(i -> holds(i, seen.get(i))))
                    .collect(joining(" AND "))),
        ALTERED);
  }

  @Override
  public String requireParent(Row keyed, List<WriteOperations.ForeignKey> alternatives) {
    List<String> columns =
        alternatives.get(0).columns().stream().map(relation.dialect()::quote).toList();
    String own = columns.stream().map(column -> "child." + column).collect(joining(", "));
    return literals.failIf(
        "EXISTS (SELECT 1 FROM %s AS child WHERE %s AND (%s) IS NOT NULL%s)"
            .formatted(
                table(),
                relation.projection().key().stream()
                    .map(i -> holds(i, keyed.get(i)))
                    .collect(joining(" AND ")),
                own,
                alternatives.stream()
                    .map(
                        key ->
                            "\n  AND NOT EXISTS (SELECT 1 FROM %s AS parent WHERE (%s) = (%s))"
                                .formatted(
                                    relation.dialect().table(key.parent()),
                                    key.parentColumns().stream()
                                        .map(relation.dialect()::quote)
                                        .collect(joining(", ")),
                                    own))
                    .collect(joining())),
        ORPHANED);
  }

  /**
   * A cascade would take rows that nobody has looked at. MySQL needs the limit to read the table
   * that it deletes from.
   */
  private String unreferred(WriteOperations.ForeignKey key, String condition) {
    Dialect dialect = relation.dialect();
    Function<List<String>, String> listed =
        names -> names.stream().map(dialect::quote).collect(joining(", "));
    return "\n  AND NOT EXISTS (SELECT 1 FROM (SELECT 1 FROM %s WHERE (%s) IN (SELECT %s FROM %s WHERE %s)%s LIMIT 1) AS children)"
        .formatted(
            dialect.table(key.table()),
            listed.apply(key.columns()),
            listed.apply(key.parentColumns()),
            table(),
            condition,
            key.table().equals(key.parent()) ? " AND NOT coalesce(" + condition + ", false)" : "");
  }

  private String guard(Row seen, Stream<Integer> fields) {
    return Stream.concat(fields.map(i -> holds(i, seen.get(i))), relation.conditions().stream())
        .collect(joining(" AND "));
  }

  private String holds(int field, @Nullable String text) {
    Column column = column(field);
    if (text == null) {
      return literals.isNull(column, name(field));
    }
    String exact = literals.holds(column, name(field), text);
    // The exact test of a text is of no use to an index.
    String indexed =
        relation.projection().key().contains(field)
                && (relation.projection().keyIsIndexed() || !relation.projection().keyIsStored())
                && column.kind().isString()
                && !column.type().array()
                && !relation.dialect().isAmbiguous(column, text)
            ? name(field) + " = " + literals.value(column, text)
            : exact;
    return indexed.equals(exact) ? exact : indexed + " AND " + exact;
  }

  private String value(int field, @Nullable String text) {
    return text == null ? "NULL" : literals.value(column(field), text);
  }

  /** The key's first. */
  private Stream<Integer> indexes() {
    return Stream.concat(
            relation.projection().key().stream(),
            IntStream.range(0, relation.projection().fields().size()).boxed())
        .distinct();
  }

  private Column column(int field) {
    return relation.projection().fields().get(field).column();
  }

  private boolean isWritten(int field) {
    return column(field).generatedAs() == null
        && relation.projection().table().expression(column(field).name()).isEmpty();
  }

  private String name(int field) {
    return relation.stored(column(field));
  }

  private String table() {
    return relation.dialect().table(relation.projection().table().name());
  }
}

package dev.lockstep.sql.read;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.lockstep.model.Column;
import dev.lockstep.model.Key;
import dev.lockstep.model.Projection;
import dev.lockstep.model.Row;
import dev.lockstep.spi.TableInspector;
import dev.lockstep.sql.FilteredTable;
import dev.lockstep.sql.Sql;
import dev.lockstep.sql.write.SqlExecutor;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.ObjLongConsumer;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Questions about a table, in SQL. */
public record SqlInspector(
    SqlExecutor.Reads executor, UnaryOperator<String> exact, FilteredTable relation)
    implements TableInspector {
  @Override
  public long count(@Nullable Key after, @Nullable Key before) {
    List<Sql> conditions = new ArrayList<>(List.of(Sql.TRUE));
    Stream.ofNullable(after)
        .forEach(
            bound -> conditions.add(new KeyRangeConditions(relation).compare(">", ">", bound)));
    Stream.ofNullable(before)
        .forEach(
            bound -> conditions.add(new KeyRangeConditions(relation).compare("<", "<", bound)));
    return first(relation.select("count(*)", Sql.join(" AND ", conditions)), List.of(), 1)
        .map(row -> number(row, 0))
        .orElse(0L);
  }

  @Override
  public Optional<Row> next(@Nullable Key bound, boolean rising) {
    List<Projection.Field> key = relation.projection().keyFields();
    String sign = rising ? ">" : "<";
    Sql condition =
        bound == null ? Sql.TRUE : new KeyRangeConditions(relation).compare(sign, sign, bound);
    String rest =
        relation.key().stream()
                .map(column -> " AND " + relation.value(column) + " IS NOT NULL")
                .collect(joining())
            + relation
                .dialect()
                .limit(
                    key.stream()
                        .map(field -> relation.sorted(field) + (rising ? "" : " DESC"))
                        .collect(joining(", ")),
                    0,
                    1);
    return first(relation.select(relation.selected(key), condition).within("", rest), key, 0);
  }

  @Override
  public void group(Projection.Field field, int most, ObjLongConsumer<Row> groups) {
    List<Projection.Field> fields = List.of(field);
    executor.read(
        relation,
        relation
            .select(relation.selected(fields) + ", count(*)")
            .within("", groupedBy(fields) + relation.dialect().limit("", 0, most)),
        fields,
        1,
        row -> groups.accept(row, number(row, 1)));
  }

  @Override
  public Repeats repeats() {
    List<Projection.Field> key = relation.projection().keyFields();
    String repeated = groupedBy(key) + " HAVING count(*) > 1";
    Optional<Row> counts =
        first(
            relation
                .select("count(*) AS n")
                .within("SELECT count(*), coalesce(sum(n), 0) FROM (", repeated + ") repeated"),
            List.of(),
            2);
    if (counts.isEmpty() || number(counts.get(), 0) == 0) {
      return new Repeats(0, 0, null);
    }
    return new Repeats(
        number(counts.get(), 0),
        number(counts.get(), 1),
        relation.key().stream().allMatch(Column::isScalar)
            ? first(
                    relation
                        .select(relation.selected(key))
                        .within(
                            "", repeated + relation.dialect().limit(relation.keyValues(), 0, 1)),
                    key,
                    0)
                .orElse(null)
            : null);
  }

  @Override
  public Row sums(List<Projection.Field> fields) {
    String sums =
        fields.stream()
            .map(field -> "sum(" + relation.value(field.column()) + ")")
            .collect(joining(", "));
    return first(relation.select(sums), List.of(), fields.size()).orElseThrow();
  }

  /** A text's own equality may take no account of case, and many types have none. */
  private String groupedBy(List<Projection.Field> fields) {
    return fields.stream()
        .map(Projection.Field::column)
        .map(
            column -> {
              String value = relation.value(column);
              String spelt = exact.apply(relation.dialect().text(column.type(), value));
              return !column.isScalar()
                  ? "CASE WHEN " + value + " IS NULL THEN 1 ELSE 0 END, " + spelt
                  : column.kind().isString() && !spelt.equals(value) ? value + ", " + spelt : value;
            })
        .collect(joining(", ", " GROUP BY ", ""));
  }

  private Optional<Row> first(Sql query, List<Projection.Field> fields, int counts) {
    List<Row> rows = new ArrayList<>();
    executor.read(relation, query, fields, counts, rows::add);
    return rows.stream().findFirst();
  }

  private static long number(Row row, int index) {
    return Long.parseLong(requireNonNull(row.get(index)));
  }
}

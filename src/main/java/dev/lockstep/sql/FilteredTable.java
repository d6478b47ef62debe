package dev.lockstep.sql;

import static java.util.stream.Collectors.joining;

import dev.lockstep.model.Column;
import dev.lockstep.model.Derivation;
import dev.lockstep.model.Kind;
import dev.lockstep.model.Projection;
import dev.lockstep.model.TableSchema;
import dev.lockstep.model.spec.Filter;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One side's table in a query, as its derivation makes it and with its filter applied.
 *
 * @param required conditions that every row meets, and that the store demands all the same
 */
public record FilteredTable(Dialect dialect, Projection projection, List<String> required) {
  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss.SSS").withZone(ZoneOffset.UTC);

  public FilteredTable(Dialect dialect, Projection projection) {
    this(dialect, projection, List.of());
  }

  /** Selects all of a table's query, or else an expression over its rows. */
  public static String probe(
      Dialect dialect, TableSchema table, @Nullable String expression, List<String> required) {
    // In a condition, an aggregate or a function that returns a set is an error, as it should be.
    String value = expression == null ? "*" : "(" + dialect.condition(expression) + "\n)";
    return "SELECT %s FROM %s%s"
        .formatted(
            expression == null ? value : value + " AS lockstep_value",
            origin(dialect, table),
            where(
                Stream.concat(
                        required.stream(),
                        Stream.of(value + " IS NULL").filter(unused -> expression != null))
                    .toList()));
  }

  /** For a {@code FROM} clause, under the name {@code t}. */
  public String from() {
    return from(Optional.empty());
  }

  /** The same, with a hidden column of the table. */
  public String from(Optional<String> hidden) {
    List<Column> columns = projection.fields().stream().map(Projection.Field::column).toList();
    if (columns.stream().anyMatch(column -> column.readAs() != null)) {
      return "(SELECT %s FROM %s) t"
          .formatted(
              columns.stream()
                  .map(
                      column ->
                          (column.readAs() == null
                                  ? ""
                                  : dialect.condition(column.readAs()) + " AS ")
                              + dialect.quote(column.name()))
                  .collect(joining(", ")),
              whole("source"));
    }
    return isAsStored()
        ? base(dialect, projection.table(), "t")
        : "(" + rows(columns, hidden) + ") t";
  }

  /** All of the table's columns and the rows that its filter lets through, under some name. */
  public String whole(String alias) {
    if (isAsStored()) {
      return base(dialect, projection.table(), alias);
    }
    return "(%s) AS %s"
        .formatted(
            projection.table().derivation() == null
                ? "SELECT * FROM " + origin() + where(conditions())
                : rows(projection.table().columns(), Optional.empty()),
            alias);
  }

  private boolean isAsStored() {
    return projection.table().derivation() == null && conditions().isEmpty();
  }

  private String rows(List<Column> columns, Optional<String> hidden) {
    Derivation.Latest latest = projection.table().madeBy().latest();
    return latest != null
        ? new LatestRowsSql(this, latest).select(columns)
        : "SELECT "
            + listed(columns)
            + hidden.map(name -> ", " + name).orElse("")
            + " FROM "
            + origin()
            + where(conditions());
  }

  /** The user's SQL sees the table under its own name. */
  String origin() {
    return origin(dialect, projection.table());
  }

  private static String origin(Dialect dialect, TableSchema table) {
    String query = table.madeBy().query();
    String name = dialect.quote(table.name().name());
    return query == null
        ? base(dialect, table, name)
        : "(" + dialect.condition(query) + "\n) " + name;
  }

  /** The stored table, with any columns that have no types in their usual spellings. */
  private static String base(Dialect dialect, TableSchema table, String alias) {
    List<Column> columns = table.madeBy().base().columns();
    return table
        .baseReading()
        .map(
            reading ->
                "(SELECT %s FROM %s%s) %s"
                    .formatted(
                        IntStream.range(0, columns.size())
                            .mapToObj(
                                i ->
                                    reading.fields().get(i)
                                        + " AS "
                                        + dialect.quote(columns.get(i).name()))
                            .collect(joining(", ")),
                        dialect.aliased(table.name(), "lockstep_stored"),
                        where(Stream.ofNullable(reading.condition()).toList()),
                        alias))
        .orElseGet(() -> dialect.aliased(table.name(), alias));
  }

  static String where(List<String> conditions) {
    return conditions.isEmpty() ? "" : " WHERE " + String.join(" AND ", conditions);
  }

  /** What a query of the origin selects to get these columns. */
  public String listed(List<Column> columns) {
    return columns.stream()
        .map(
            column ->
                stored(column)
                    + (projection.table().expression(column.name()).isPresent()
                        ? " AS " + dialect.quote(column.name())
                        : ""))
        .distinct()
        .collect(joining(", "));
  }

  /** A column, in terms of the table as it is stored. */
  public String stored(Column column) {
    return projection
        .table()
        .expression(column.name())
        .map(
            expression ->
                expression.form() == Derivation.Expression.Form.ALIAS
                    ? dialect.quote(expression.inputs().get(0))
                    : "(" + dialect.condition(expression.sql()) + "\n)")
        .orElseGet(() -> dialect.quote(column.name()));
  }

  /** This, for a statement that binds nothing. */
  public FilteredTable unbound() {
    return new FilteredTable(dialect.unbound(), projection, required);
  }

  public List<String> conditions() {
    return Stream.concat(required.stream(), filters().stream()).toList();
  }

  List<String> filters() {
    Filter filter = projection.filter();
    List<String> conditions = new ArrayList<>();
    if (filter.where() != null) {
      // The line break ends a comment.
      conditions.add("(" + dialect.condition(filter.where()) + "\n)");
    }
    if (filter.softDelete() != null) {
      conditions.add(isLive(projection.table().column(filter.softDelete()).orElseThrow()));
    }
    Filter.Window window = filter.window();
    if (window != null) {
      Column column = projection.table().column(window.column()).orElseThrow();
      String time = dialect.asMoment(column.type(), stored(column));
      Stream.ofNullable(window.from())
          .forEach(from -> conditions.add(time + " >= " + timestamp(from)));
      Stream.ofNullable(window.before())
          .forEach(before -> conditions.add(time + " < " + timestamp(before)));
    }
    return conditions;
  }

  private String timestamp(long millis) {
    return dialect.timestamp(TIME.format(Instant.ofEpochMilli(millis)));
  }

  /** The condition that a column does not mark its row as deleted. */
  private String isLive(Column mark) {
    String value = stored(mark);
    String text = "lower(" + dialect.text(mark.type(), value) + ")";
    String deleted =
        switch (mark.kind()) {
          case BOOLEAN -> dialect.isTrue(value);
          // The sum makes a number of whatever SQLite holds there.
          case INTEGER, DECIMAL, FLOAT -> value + " + 0 <> 0";
          case DATE, TIMESTAMP, TIMESTAMP_WITH_ZONE -> value + " IS NOT NULL";
          default ->
              "%s IN ('t', 'true', 'y', 'yes') OR %1$s LIKE '1%%' OR %1$s LIKE '2%%'"
                  .formatted(dialect.trimEnd(text, ' '));
        };
    return "CASE WHEN " + deleted + " THEN 1 ELSE 0 END = 0";
  }

  /** A column of {@code t}. */
  public String value(Column column) {
    return "t." + dialect.quote(column.name());
  }

  /**
   * A field of {@code t} as it sorts, which for UUIDs that are kept as text is without their case.
   */
  public String sorted(Projection.Field field) {
    return field.comparedAs() == Kind.UUID && field.column().kind() == Kind.TEXT
        ? "lower(" + value(field.column()) + ")"
        : value(field.column());
  }

  public List<Column> key() {
    return projection.keyFields().stream().map(Projection.Field::column).toList();
  }

  /** The key's columns of {@code t}, as a list. */
  public String keyValues() {
    return key().stream().map(this::value).collect(joining(", "));
  }

  /** These fields of {@code t}, as a query selects them. */
  public String selected(List<Projection.Field> fields) {
    return fields.stream()
        .map(field -> dialect.selected(field, value(field.column())))
        .collect(joining(", "));
  }

  public Sql select(String what) {
    return Sql.of("SELECT " + what + " FROM " + from());
  }

  /** Selects the greatest key. */
  public Sql last() {
    return select(selected(projection.keyFields()))
        .within(
            "",
            dialect.limit(
                projection.keyFields().stream()
                    .map(field -> sorted(field) + " DESC")
                    .collect(joining(", ")),
                0,
                1));
  }

  /** Selects the rows that meet a condition. */
  public Sql select(String what, Sql condition) {
    return condition.within(select(what).text() + " WHERE ", "");
  }
}

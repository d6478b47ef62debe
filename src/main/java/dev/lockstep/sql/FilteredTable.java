package dev.lockstep.sql;

import static java.util.stream.Collectors.joining;

import dev.lockstep.model.Column;
import dev.lockstep.model.Kind;
import dev.lockstep.model.Projection;
import dev.lockstep.model.TableName;
import dev.lockstep.model.spec.Filter;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** One side's table in a query, with its filter applied. */
public record FilteredTable(Dialect dialect, Projection projection) {
  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss.SSS").withZone(ZoneOffset.UTC);

  /** For a {@code FROM} clause, under the name {@code t}. */
  public String from() {
    return from(Optional.empty());
  }

  /** The same, with a hidden column of the table. */
  public String from(Optional<String> hidden) {
    TableName table = projection.table().name();
    List<String> conditions = conditions();
    if (projection.fields().stream().anyMatch(field -> field.column().readAs() != null)) {
      return "(SELECT %s FROM (SELECT * FROM %s WHERE %s) AS source) t"
          .formatted(
              projection.fields().stream()
                  .map(Projection.Field::column)
                  .map(
                      column ->
                          (column.readAs() == null
                                  ? ""
                                  : dialect.condition(column.readAs()) + " AS ")
                              + dialect.quote(column.name()))
                  .collect(joining(", ")),
              dialect.aliased(table, dialect.quote(table.name())),
              conditions.isEmpty() ? "true" : String.join(" AND ", conditions));
    }
    if (conditions.isEmpty()) {
      return dialect.aliased(table, "t");
    }
    // In a subquery, the user's condition sees the table under its own name.
    String columns =
        Stream.concat(
                projection.fields().stream().map(field -> dialect.quote(field.column().name())),
                hidden.stream())
            .collect(joining(", "));
    return "(SELECT %s FROM %s WHERE %s) t"
        .formatted(
            columns,
            dialect.aliased(table, dialect.quote(table.name())),
            String.join(" AND ", conditions));
  }

  /** All of the table's columns and the rows that its filter lets through, under some name. */
  public String whole(String alias) {
    TableName table = projection.table().name();
    return conditions().isEmpty()
        ? dialect.aliased(table, alias)
        : "(SELECT * FROM %s WHERE %s) AS %s"
            .formatted(
                dialect.aliased(table, dialect.quote(table.name())),
                String.join(" AND ", conditions()),
                alias);
  }

  /** This, for a statement that binds nothing. */
  public FilteredTable unbound() {
    return new FilteredTable(dialect.unbound(), projection);
  }

  public List<String> conditions() {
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
      String time = dialect.asMoment(column.type(), dialect.quote(window.column()));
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
    String value = dialect.quote(mark.name());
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

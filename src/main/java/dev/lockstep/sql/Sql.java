package dev.lockstep.sql;

import static java.util.stream.Collectors.joining;

import dev.lockstep.model.TableName;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A statement whose values are bound, never spliced in. A list is bound as an array of text. */
public record Sql(String text, List<@Nullable Object> parameters) {
  /** Not every engine has the words. */
  public static final Sql TRUE = of("1 = 1");

  public static final Sql FALSE = of("1 = 0");

  private static final int MAX_FLAT = 32;

  public static Sql of(String text, Object... parameters) {
    return new Sql(text, List.of(parameters));
  }

  public static Sql join(String separator, List<Sql> parts) {
    return new Sql(
        parts.stream().map(Sql::text).collect(joining(separator)),
        parts.stream().flatMap(part -> part.parameters().stream()).toList());
  }

  /**
   * True if any condition is. Many are nested as a tree, since parsers limit an expression's depth.
   */
  public static Sql anyOf(List<Sql> conditions) {
    int count = conditions.size();
    if (count <= MAX_FLAT) {
      return count == 0 ? FALSE : join(" OR ", conditions);
    }
    return join(
            ") OR (",
            List.of(
                anyOf(conditions.subList(0, count / 2)),
                anyOf(conditions.subList(count / 2, count))))
        .within("(", ")");
  }

  /** This statement between two pieces that bind nothing. */
  public Sql within(String before, String after) {
    return new Sql(before + text + after, parameters);
  }

  /** An identifier in standard double quotes. */
  public static String quote(String identifier) {
    return '"' + identifier.replace("\"", "\"\"") + '"';
  }

  public static String quote(TableName table) {
    return quote(table.schema()) + "." + quote(table.name());
  }

  public void run(Connection connection) throws SQLException {
    try (PreparedStatement statement = prepare(connection)) {
      statement.execute();
    }
  }

  public PreparedStatement prepare(Connection connection) throws SQLException {
    return bind(connection.prepareStatement(text));
  }

  /** Gives the values to a statement that was prepared from this text. */
  public PreparedStatement bind(PreparedStatement statement) throws SQLException {
    for (int i = 0; i < parameters.size(); i++) {
      Object value = parameters.get(i);
      statement.setObject(
          i + 1,
          value instanceof List<?> list
              ? list.stream().map(element -> Objects.toString(element, null)).toArray(String[]::new)
              : value);
    }
    return statement;
  }
}

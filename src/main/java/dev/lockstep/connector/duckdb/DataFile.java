package dev.lockstep.connector.duckdb;

import dev.lockstep.model.Endpoint;
import dev.lockstep.model.TableName;
import dev.lockstep.sql.Sql;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/** A CSV or Parquet file as a table. DuckDB does all the reading. */
final class DataFile {
  /**
   * Left to guess, the reader would round numbers, and could take a row for a header, for a comment
   * or for a preamble. As in PostgreSQL's exports, only a field with no quotes is NULL when empty.
   */
  private static final Map<String, String> CSV =
      Map.of(
          "all_varchar",
          "true",
          "header",
          "true",
          "skip",
          "0",
          "comment",
          "",
          "quote",
          "\"",
          "escape",
          "\"",
          "allow_quoted_nulls",
          "false");

  private DataFile() {}

  static TableName name(Endpoint file) {
    return new TableName(
        "file", Path.of(file.database()).getFileName().toString().replaceFirst("\\..*", ""));
  }

  static boolean isTyped(Endpoint file) {
    return file.database().toLowerCase(Locale.ROOT).endsWith(".parquet");
  }

  /** The call that reads it, with the URL's options. */
  static String reader(Endpoint file) {
    Map<String, String> options = new TreeMap<>(isTyped(file) ? Map.of() : CSV);
    // Only a wildcard can stand for several files, whose folders may then name columns.
    options.put("hive_partitioning", Boolean.toString(file.database().matches(".*\\*.*/.*")));
    options.putAll(file.options());
    StringBuilder call = new StringBuilder(isTyped(file) ? "read_parquet(" : "read_csv(");
    // A file that exists under its very name is meant, even if the name looks like a pattern.
    call.append(
        literal(
            Files.exists(Path.of(file.database()))
                ? file.database().replaceAll("[\\[*?]", "[$0]")
                : file.database()));
    options.forEach(
        (name, value) ->
            call.append(", ").append(Sql.quote(name)).append(" = ").append(literal(value)));
    return call.append(')').toString();
  }

  private static String literal(String text) {
    return "'" + text.replace("'", "''") + "'";
  }
}

package dev.lockstep.connector.duckdb;

import dev.lockstep.model.Endpoint;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.TableName;
import dev.lockstep.sql.Database;
import dev.lockstep.sql.Sql;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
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
    call.append(path(file));
    options.forEach(
        (name, value) ->
            call.append(", ").append(Sql.quote(name)).append(" = ").append(literal(value)));
    return call.append(')').toString();
  }

  /** The reader would cast every file to the types of the first, and so round their values. */
  static void requireOneSchema(Endpoint file, Database database) {
    if (!isTyped(file) || Boolean.parseBoolean(file.options().get("union_by_name"))) {
      return;
    }
    List<String> unlike =
        database.list(
            Sql.of(
                """
                SELECT min(file_name) FROM (
                  SELECT file_name, list((name, duckdb_type) ORDER BY name, duckdb_type) AS columns
                  FROM parquet_schema(%s) WHERE coalesce(num_children, 0) = 0 GROUP BY file_name)
                GROUP BY columns ORDER BY 1 LIMIT 2\
                """
                    .formatted(path(file))),
            row -> row.getString(1));
    if (unlike.size() > 1) {
      throw new LockstepException(
          String.join(" and ", unlike)
              + " differ in their columns or types. Compare them apart, or have DuckDB widen the"
              + " types with ?union_by_name=true in a duckdb:/// URL");
    }
  }

  /** A file that exists under its very name is meant, even if the name looks like a pattern. */
  private static String path(Endpoint file) {
    return literal(
        Files.exists(Path.of(file.database()))
            ? file.database().replaceAll("[\\[*?]", "[$0]")
            : file.database());
  }

  private static String literal(String text) {
    return "'" + text.replace("'", "''") + "'";
  }
}

package dev.lockstep.connector.duckdb;

import static java.util.stream.Collectors.joining;

import dev.lockstep.model.Endpoint;
import dev.lockstep.sql.Sql;
import dev.lockstep.sql.connection.Database;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Pattern;

/** A call of one of DuckDB's readers of files. */
record ReaderCall(
    String function, List<Path> files, Map<String, String> options, List<String> textColumns) {
  static final String UNION = "union_by_name";
  static final String HIVE = "hive_partitioning";
  private static final Pattern FOLDER_COLUMN = Pattern.compile("/([^/=]+)=");

  ReaderCall with(String name, String value) {
    Map<String, String> changed = new TreeMap<>(options);
    changed.put(name, value);
    return new ReaderCall(function, files, changed, textColumns);
  }

  /** Each is meant as it is, even if it looks like a pattern. */
  String paths() {
    return files.stream()
        .map(file -> literal(file.toString().replaceAll("[\\[*?]", "[$0]")))
        .collect(joining(", ", "[", "]"));
  }

  String sql() {
    StringBuilder call = new StringBuilder(function).append('(').append(paths());
    options.forEach(
        (name, value) ->
            call.append(", ").append(Sql.quote(name)).append(" = ").append(literal(value)));
    if (!textColumns.isEmpty()) {
      call.append(
          textColumns.stream()
              .map(name -> literal(name) + ": 'VARCHAR'")
              .collect(joining(", ", ", columns = {", "}")));
    }
    return call.append(')').toString();
  }

  /**
   * SQL for a {@code FROM} clause. The reader would put the value in a folder's name in place of a
   * file's own column.
   */
  String withOwnColumnsFirst(Database database) {
    if (Set.of("false", "0").contains(String.valueOf(options.get(HIVE)).toLowerCase(Locale.ROOT))) {
      return sql();
    }
    ReaderCall plain = with(HIVE, "false");
    plain.options.keySet().removeIf(name -> name.startsWith("hive_types"));
    Set<String> own = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    own.addAll(columns(database, plain.sql()).keySet());
    if (files.stream()
        .flatMap(file -> FOLDER_COLUMN.matcher(file.toString()).results())
        .map(found -> Endpoint.decode(found.group(1)))
        .noneMatch(own::contains)) {
      return sql();
    }
    String fromFolders =
        columns(database, sql()).entrySet().stream()
            .filter(column -> !own.contains(column.getKey()))
            .map(column -> ", " + folderValue(column.getKey(), column.getValue()))
            .collect(joining());
    return "(SELECT * EXCLUDE (lockstep_file)%s FROM %s)"
        .formatted(fromFolders, plain.with("filename", "lockstep_file").sql());
  }

  private static String folderValue(String column, String type) {
    return "CAST(url_decode(nullif(nullif(split_part(split_part(lockstep_file, %s, -1), '/', 1), 'NULL'), '__HIVE_DEFAULT_PARTITION__')) AS %s) AS %s"
        .formatted(literal("/" + column + "="), type, Sql.quote(column));
  }

  /** The types of a relation's columns, by name and in order. */
  static Map<String, String> columns(Database database, String from) {
    Map<String, String> types = new LinkedHashMap<>();
    database
        .list(Sql.of("DESCRIBE FROM " + from), row -> Map.entry(row.getString(1), row.getString(2)))
        .forEach(column -> types.put(column.getKey(), column.getValue()));
    return types;
  }

  static String literal(String text) {
    return "'" + text.replace("'", "''") + "'";
  }
}

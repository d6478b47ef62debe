package dev.lockstep.connector.duckdb;

import static java.util.stream.Collectors.joining;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.lockstep.model.Endpoint;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.TableName;
import dev.lockstep.sql.Sql;
import dev.lockstep.sql.connection.Database;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * A CSV or Parquet file, or all that match a pattern, as a table. DuckDB does all the reading, and
 * this class keeps it from changing a value on the way. Safe for use by several threads.
 */
final class DataFile {
  /**
   * Left to guess, the reader would round numbers, and could take a row for a header, for a comment
   * or for a preamble. As in PostgreSQL's exports, only a field with no quotes is NULL when empty.
   */
  private static final Map<String, String> CSV =
      Map.of(
          "all_varchar", "true",
          "header", "true",
          "skip", "0",
          "comment", "",
          "quote", "\"",
          "escape", "\"",
          "allow_quoted_nulls", "false");

  private static final String HIVE = "hive_partitioning";
  private static final String UNION = "union_by_name";
  private static final String INT96 = "int96_as";
  private static final String INT96_PARTS = "STRUCT(date DATE, \"time\" TIME_NS)";
  private static final int MAX_DECIMAL_DIGITS = 38;

  /**
   * How the files are read.
   *
   * @param from SQL for a {@code FROM} clause
   * @param unreadable the columns that cannot be read exactly, each with what it is
   */
  record Reading(String from, Map<String, String> unreadable) {}

  private final Endpoint file;
  private final Database database;
  private List<Long> inspectedWhen = List.of();
  private @Nullable Reading reading;

  DataFile(Endpoint file, Database database) {
    this.file = file;
    this.database = database;
  }

  TableName name() {
    return new TableName(
        "file", Path.of(file.database()).getFileName().toString().replaceFirst("\\..*", ""));
  }

  boolean isTyped() {
    return file.database().toLowerCase(Locale.ROOT).endsWith(".parquet");
  }

  /** Changes whenever one of the files is written, added or removed. */
  List<Long> version() {
    File single = new File(file.database());
    return single.exists()
        ? List.of(single.lastModified(), single.length())
        : database.one(
            Sql.of(
                "SELECT count(*), coalesce(sum(size), 0), coalesce(epoch_ms(max(last_modified)), 0)"
                    + " FROM read_blob("
                    + path()
                    + ")"),
            row -> List.of(row.getLong(1), row.getLong(2), row.getLong(3)));
  }

  /** As the files were when {@link #inspect} last looked. */
  synchronized Reading reading() {
    return reading == null ? inspect() : reading;
  }

  /** Works out how to read the files, unless they are as they were. */
  @CanIgnoreReturnValue
  synchronized Reading inspect() {
    List<Long> now = version();
    if (reading == null || !now.equals(inspectedWhen)) {
      Map<String, String> options = new TreeMap<>(isTyped() ? Map.of() : CSV);
      // Only a wildcard can stand for several files, whose folders may then name columns.
      options.put(HIVE, Boolean.toString(file.database().matches(".*\\*.*/.*")));
      options.putAll(file.options());
      Map<String, String> unreadable = new HashMap<>();
      if (isTyped()) {
        requireOneSchema();
        wideDecimals()
            .forEach(column -> unreadable.put(column, "a Parquet decimal of over 38 digits"));
        readNanoseconds(options, unreadable);
      } else if (files().size() > 1 && !options.containsKey(UNION)) {
        requireOneHeader(options);
      }
      reading = new Reading(withOwnColumnsFirst(options), unreadable);
      inspectedWhen = now;
    }
    return reading;
  }

  /** The paths that the name or the pattern stands for. */
  List<String> files() {
    return Files.exists(Path.of(file.database()))
        ? List.of(file.database())
        : database.list(Sql.of("FROM glob(" + path() + ") ORDER BY 1"), row -> row.getString(1));
  }

  /** The reader would pass over the columns that the first file lacks. */
  private void requireOneHeader(Map<String, String> options) {
    Set<String> passedOver = columns(call(with(options, UNION, "true"))).keySet();
    passedOver.removeAll(columns(call(options)).keySet());
    if (!passedOver.isEmpty()) {
      throw new LockstepException(
          "only some of the files %s have the column %s. Compare them apart, or have DuckDB fill in NULL with ?union_by_name=true in a duckdb:/// URL"
              .formatted(file.database(), passedOver.iterator().next()));
    }
  }

  /** The reader would cast every file to the types of the first, and so round their values. */
  private void requireOneSchema() {
    if (Boolean.parseBoolean(file.options().get(UNION))) {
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
                    .formatted(path())),
            row -> row.getString(1));
    if (unlike.size() > 1) {
      throw new LockstepException(
          String.join(" and ", unlike)
              + " differ in their columns or types. Compare them apart, or have DuckDB widen the"
              + " types with ?union_by_name=true in a duckdb:/// URL");
    }
  }

  /** The columns that hold, at any depth, a decimal that the reader would turn into a double. */
  private Set<String> wideDecimals() {
    record Node(String name, int children, int digits) {}
    List<Node> tree =
        database.list(
            Sql.of(
                """
                SELECT name, num_children, precision FROM parquet_schema(%s)
                QUALIFY max(precision) OVER (PARTITION BY file_name) > %s ORDER BY file_name, column_id
                """
                    .formatted(path(), MAX_DECIMAL_DIGITS)),
            row -> new Node(row.getString(1), row.getInt(2), row.getInt(3)));
    // Each node is followed by its children, and a file's root, which has no digits, by its
    // columns.
    Set<String> wide = new HashSet<>();
    for (Iterator<Node> nodes = tree.iterator(); nodes.hasNext(); ) {
      for (int columns = nodes.next().children(); columns > 0; columns--) {
        Node column = nodes.next();
        int digits = column.digits();
        for (int below = column.children(); below > 0; below--) {
          Node part = nodes.next();
          below += part.children();
          digits = Math.max(digits, part.digits());
        }
        if (digits > MAX_DECIMAL_DIGITS) {
          wide.add(column.name());
        }
      }
    }
    return wide;
  }

  /**
   * An INT96 time has nanoseconds and any year. The reader keeps either microseconds, or the years
   * 1678 to 2261, so the values decide which of the two loses nothing.
   */
  private void readNanoseconds(Map<String, String> options, Map<String, String> unreadable) {
    String inParts = call(with(options, INT96, "struct"));
    List<String> times =
        columns(inParts).entrySet().stream()
            .filter(column -> column.getValue().contains(INT96_PARTS))
            .map(Map.Entry::getKey)
            .toList();
    List<String> fine =
        times.stream().filter(column -> holds(inParts, column, ":\\d\\d\\.\\d{7}")).toList();
    if (fine.isEmpty() || options.containsKey(INT96)) {
      return;
    }
    String inNanoseconds = call(with(options, INT96, "timestamp_ns"));
    if (times.stream().anyMatch(column -> holds(inNanoseconds, column, "infinity"))) {
      fine.forEach(
          column ->
              unreadable.put(column, "INT96 with nanoseconds, beside years outside 1678 to 2261"));
    } else {
      options.put(INT96, "timestamp_ns");
    }
  }

  private boolean holds(String from, String column, String pattern) {
    return database.one(
        Sql.of(
            "SELECT EXISTS (FROM %s WHERE regexp_matches(CAST(%s AS VARCHAR), %s))"
                .formatted(from, Sql.quote(column), literal(pattern))),
        row -> row.getBoolean(1));
  }

  /** The reader would put the value in a folder's name in place of a file's own column. */
  private String withOwnColumnsFirst(Map<String, String> options) {
    if (Set.of("false", "0").contains(String.valueOf(options.get(HIVE)).toLowerCase(Locale.ROOT))) {
      return call(options);
    }
    Map<String, String> plain = with(options, HIVE, "false");
    plain.keySet().removeIf(name -> name.startsWith("hive_types"));
    Set<String> own = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    own.addAll(columns(call(plain)).keySet());
    boolean clash =
        database
            .list(
                Sql.of(
                    "SELECT DISTINCT url_decode(unnest(regexp_extract_all(file, '/([^/=]+)=', 1)))"
                        + " FROM glob("
                        + path()
                        + ")"),
                row -> row.getString(1))
            .stream()
            .anyMatch(own::contains);
    if (!clash) {
      return call(options);
    }
    String fromFolders =
        columns(call(options)).entrySet().stream()
            .filter(column -> !own.contains(column.getKey()))
            .map(column -> ", " + folderValue(column.getKey(), column.getValue()))
            .collect(joining());
    return "(SELECT * EXCLUDE (lockstep_file)%s FROM %s)"
        .formatted(fromFolders, call(with(plain, "filename", "lockstep_file")));
  }

  private static String folderValue(String column, String type) {
    return "CAST(url_decode(nullif(nullif(split_part(split_part(lockstep_file, %s, -1), '/', 1), 'NULL'), '__HIVE_DEFAULT_PARTITION__')) AS %s) AS %s"
        .formatted(literal("/" + column + "="), type, Sql.quote(column));
  }

  /** The types of a relation's columns, by name and in order. */
  private Map<String, String> columns(String from) {
    Map<String, String> types = new LinkedHashMap<>();
    database
        .list(Sql.of("DESCRIBE FROM " + from), row -> Map.entry(row.getString(1), row.getString(2)))
        .forEach(column -> types.put(column.getKey(), column.getValue()));
    return types;
  }

  private static Map<String, String> with(Map<String, String> options, String name, String value) {
    Map<String, String> changed = new TreeMap<>(options);
    changed.put(name, value);
    return changed;
  }

  private String call(Map<String, String> options) {
    StringBuilder call = new StringBuilder(isTyped() ? "read_parquet(" : "read_csv(");
    call.append(path());
    options.forEach(
        (name, value) ->
            call.append(", ").append(Sql.quote(name)).append(" = ").append(literal(value)));
    return call.append(')').toString();
  }

  /** A file that exists under its very name is meant, even if the name looks like a pattern. */
  private String path() {
    return literal(
        Files.exists(Path.of(file.database()))
            ? file.database().replaceAll("[\\[*?]", "[$0]")
            : file.database());
  }

  private static String literal(String text) {
    return "'" + text.replace("'", "''") + "'";
  }
}

package dev.lockstep.connector.duckdb;

import dev.lockstep.model.LockstepException;
import dev.lockstep.sql.Sql;
import dev.lockstep.sql.connection.Database;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Keeps DuckDB's reader of Parquet from changing a value on the way. */
record ParquetFiles(Database database, ReaderCall call) {
  private static final String INT96 = "int96_as";
  private static final String INT96_PARTS = "STRUCT(date DATE, \"time\" TIME_NS)";
  private static final int MAX_DECIMAL_DIGITS = 38;

  DataFile.Reading inspect() {
    if (!Boolean.parseBoolean(call.options().get(ReaderCall.UNION))) {
      requireOneSchema();
    }
    Map<String, String> unreadable = new HashMap<>();
    wideDecimals().forEach(column -> unreadable.put(column, "a Parquet decimal of over 38 digits"));
    return new DataFile.Reading(
        readNanoseconds(unreadable).withOwnColumnsFirst(database), unreadable, null);
  }

  /** The reader would cast every file to the types of the first, and so round their values. */
  private void requireOneSchema() {
    List<String> unlike =
        database.list(
            Sql.of(
                """
                SELECT min(file_name) FROM (
                  SELECT file_name, list((name, duckdb_type) ORDER BY name, duckdb_type) AS columns
                  FROM parquet_schema(%s) WHERE coalesce(num_children, 0) = 0 GROUP BY file_name)
                GROUP BY columns ORDER BY 1 LIMIT 2\
                """
                    .formatted(call.paths())),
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
                    .formatted(call.paths(), MAX_DECIMAL_DIGITS)),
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
  private ReaderCall readNanoseconds(Map<String, String> unreadable) {
    String inParts = call.with(INT96, "struct").sql();
    List<String> times =
        ReaderCall.columns(database, inParts).entrySet().stream()
            .filter(column -> column.getValue().contains(INT96_PARTS))
            .map(Map.Entry::getKey)
            .toList();
    List<String> fine =
        times.stream().filter(column -> holds(inParts, column, ":\\d\\d\\.\\d{7}")).toList();
    if (fine.isEmpty() || call.options().containsKey(INT96)) {
      return call;
    }
    ReaderCall inNanoseconds = call.with(INT96, "timestamp_ns");
    if (times.stream().noneMatch(column -> holds(inNanoseconds.sql(), column, "infinity"))) {
      return inNanoseconds;
    }
    fine.forEach(
        column ->
            unreadable.put(column, "INT96 with nanoseconds, beside years outside 1678 to 2261"));
    return call;
  }

  private boolean holds(String from, String column, String pattern) {
    return database.one(
        Sql.of(
            "SELECT EXISTS (FROM %s WHERE regexp_matches(CAST(%s AS VARCHAR), %s))"
                .formatted(from, Sql.quote(column), ReaderCall.literal(pattern))),
        row -> row.getBoolean(1));
  }
}

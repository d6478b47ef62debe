package dev.lockstep.api;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A row that differs, columns that the target lacks, or a table that only one side has. Values are
 * text, so that no digit is lost, and null for NULL.
 *
 * @param table the source's name for it
 * @param key by column, in the key's order; empty for a finding of the kind {@link Kind#SCHEMA}
 * @param columns those that differ, or all outside the key where one side has no row
 * @param shards those that hold its rows, on a side that has shards
 */
public record Finding(
    Kind kind,
    String table,
    Map<String, @Nullable String> key,
    Map<String, Values> columns,
    List<String> shards) {

  /** A finding about tables that have no shards. */
  public Finding(
      Kind kind, String table, Map<String, @Nullable String> key, Map<String, Values> columns) {
    this(kind, table, key, columns, List.of());
  }

  /** How the two sides differ. */
  public enum Kind {
    /** The row is not in the target. */
    MISSING,
    /** The row is only in the target. */
    EXTRA,
    CHANGED,
    SCHEMA,
    /** The key is in two shards, or different rows tie as its latest. */
    DUPLICATE
  }

  /** One column on each side. */
  public record Values(@Nullable String source, @Nullable String target) {}
}

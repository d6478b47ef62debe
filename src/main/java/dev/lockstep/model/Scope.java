package dev.lockstep.model;

import java.io.Serializable;
import java.util.List;
import java.util.Map;

/**
 * The user's choice of what to compare in a pair of tables. Columns go by their source's names.
 *
 * @param key empty to take the table's own
 * @param columns LIKE patterns for the columns to compare beside the key; empty for all
 * @param renames the target's names for source columns
 * @param exactNames whether a column's name must match in case too
 */
public record Scope(
    List<String> key,
    List<String> ignore,
    List<String> columns,
    Map<String, String> renames,
    boolean exactNames,
    Filter sourceFilter,
    Filter targetFilter)
    implements Serializable {
  public static final Scope WHOLE = keyedBy(List.of());

  public static Scope keyedBy(List<String> key) {
    return new Scope(key, List.of(), List.of(), Map.of(), false, Filter.NONE, Filter.NONE);
  }

  public Filter filter(Side side) {
    return side == Side.SOURCE ? sourceFilter : targetFilter;
  }

  public Scope within(Filter.Window window) {
    return new Scope(
        key,
        ignore,
        columns,
        renames,
        exactNames,
        sourceFilter.within(window),
        targetFilter.within(window));
  }
}

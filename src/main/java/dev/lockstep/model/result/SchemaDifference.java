package dev.lockstep.model.result;

import org.jspecify.annotations.Nullable;

/**
 * One way in which two tables' definitions differ.
 *
 * @param column null unless it concerns one column
 * @param source what the source has, or null for nothing
 */
public record SchemaDifference(
    String table,
    Aspect aspect,
    @Nullable String column,
    @Nullable String source,
    @Nullable String target)
    implements OutputRecord {
  public enum Aspect {
    TABLE,
    COLUMN,
    TYPE,
    NULLABILITY,
    KEY
  }
}

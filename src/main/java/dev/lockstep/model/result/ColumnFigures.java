package dev.lockstep.model.result;

import org.jspecify.annotations.Nullable;

/**
 * How one column, or one field of a nested one, differs in the rows that both sides have.
 *
 * @param beyond the pairs that differ by more than the tolerance
 * @param within those that differ by no more
 * @param nulls those of {@code beyond} that are NULL on one side
 * @param gaps null unless a pair that differs has a distance between its values, and values may be
 *     shown
 * @param unit of the gaps and the tolerance
 * @param tolerance absolute; null for none, as is {@code relativeTolerance}
 */
public record ColumnFigures(
    String name,
    String type,
    Status status,
    long beyond,
    long within,
    long nulls,
    Unit unit,
    @Nullable Gaps gaps,
    @Nullable String tolerance,
    @Nullable String relativeTolerance) {
  public enum Status {
    KEY,
    EQUAL,
    WITHIN_TOLERANCE,
    DIFFERENT,
    /** Nothing beyond tolerance was found before the comparison was cut short. */
    UNKNOWN
  }

  public enum Unit {
    NUMBER,
    MICROSECONDS,
    DAYS,
    METRES
  }

  /** Decimals, as text so that no reader rounds them. Only numbers have a {@code maxRelative}. */
  public record Gaps(
      Unit unit, long count, String max, String mean, @Nullable String maxRelative) {}

  public long differing() {
    return beyond + within;
  }
}

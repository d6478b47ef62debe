package dev.lockstep.diff.bisect;

import java.io.Serializable;

/** The rows that a step covered on each side. */
public record RowCounts(long sourceRows, long targetRows) implements Serializable {
  public static final RowCounts NONE = new RowCounts(0, 0);

  public RowCounts plus(RowCounts other) {
    return new RowCounts(sourceRows + other.sourceRows, targetRows + other.targetRows);
  }
}

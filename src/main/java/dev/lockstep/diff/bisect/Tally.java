package dev.lockstep.diff.bisect;

import java.io.Serializable;

/** The rows that a step covered on each side. */
public record Tally(long sourceRows, long targetRows) implements Serializable {
  public static final Tally NONE = new Tally(0, 0);

  public Tally plus(Tally other) {
    return new Tally(sourceRows + other.sourceRows, targetRows + other.targetRows);
  }
}

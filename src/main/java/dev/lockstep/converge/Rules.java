package dev.lockstep.converge;

import java.io.Serializable;
import java.time.Duration;

/**
 * The settings of the protocol.
 *
 * @param sweepEvery the pause between sweeps of a table whose two sides are streamed
 * @param unstreamedEvery the same for any other table
 * @param values whether findings may carry column values
 * @param batch the most keys in one round
 * @param backlog the most keys in doubt to which a sweep will add; the rest are only counted
 * @param flood the keys in doubt past which it is cheaper to forget them and sweep
 */
public record Rules(
    Duration grace,
    int confirm,
    Duration maxLag,
    int maxOpen,
    Duration sweepEvery,
    Duration unstreamedEvery,
    boolean values,
    int batch,
    long backlog,
    long flood)
    implements Serializable {

  public Rules(
      Duration grace,
      int confirm,
      Duration maxLag,
      int maxOpen,
      Duration sweepEvery,
      Duration unstreamedEvery,
      boolean values) {
    this(
        grace,
        confirm,
        maxLag,
        maxOpen,
        sweepEvery,
        unstreamedEvery,
        values,
        4000,
        maxOpen + 100_000L,
        2L * maxOpen + 2_000_000);
  }
}

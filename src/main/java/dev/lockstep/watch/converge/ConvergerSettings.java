package dev.lockstep.watch.converge;

import java.io.Serializable;
import java.time.Duration;

/**
 * The settings of the protocol.
 *
 * @param lanes the most over which a pipeline spreads a table's keys
 * @param sweepEvery the pause between sweeps of a table whose two sides are streamed
 * @param unstreamedEvery the same for any other table
 * @param values whether findings may carry column values
 * @param batch the most keys in one round
 * @param backlog the most keys in doubt to which a sweep will add; the rest are only counted
 * @param flood the keys in doubt past which it is cheaper to forget them and sweep
 */
public record ConvergerSettings(
    Duration grace,
    int confirm,
    Duration maxLag,
    int lanes,
    int maxOpen,
    Duration sweepEvery,
    Duration unstreamedEvery,
    boolean values,
    int batch,
    long backlog,
    long flood,
    CostPolicy costPolicy)
    implements Serializable {
  /**
   * How rounds spare a store that bills every query.
   *
   * @param gather doubts wait for the next multiple of this, and are then read together
   * @param delay how much longer than {@code maxLag} a healthy table may need to settle a doubt
   * @param trustsInserts whether a new row is left to the loader, and to sweeps, and raises no
   *     doubt
   */
  public record CostPolicy(Duration gather, Duration delay, boolean trustsInserts)
      implements Serializable {
    public static final CostPolicy NONE = new CostPolicy(Duration.ZERO, Duration.ZERO, false);
  }

  /** These rules for a table that has a billed side. */
  public ConvergerSettings billed(Duration every, CostPolicy newCostPolicy) {
    return new ConvergerSettings(
        grace,
        confirm,
        maxLag,
        lanes,
        maxOpen,
        every,
        every,
        values,
        5 * batch,
        backlog,
        flood,
        newCostPolicy);
  }

  public ConvergerSettings(
      Duration grace,
      int confirm,
      Duration maxLag,
      int lanes,
      int maxOpen,
      Duration sweepEvery,
      Duration unstreamedEvery,
      boolean values) {
    this(
        grace,
        confirm,
        maxLag,
        lanes,
        maxOpen,
        sweepEvery,
        unstreamedEvery,
        values,
        4000,
        maxOpen + 100_000L,
        2L * maxOpen + 2_000_000,
        CostPolicy.NONE);
  }
}

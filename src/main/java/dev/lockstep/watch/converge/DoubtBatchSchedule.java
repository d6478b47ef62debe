package dev.lockstep.watch.converge;

import java.time.Duration;

/** Lets doubts fall due together, so that many share one query. */
final class DoubtBatchSchedule {
  private final long everyMillis;
  private long sweep;
  private long hurriedTo;

  DoubtBatchSchedule(Duration every) {
    this.everyMillis = Math.max(1, every.toMillis());
  }

  /** The doubts raised by the time that a sweep is complete do not wait, since a verdict does. */
  void hurryFor(long completeSweep, long now) {
    if (sweep != completeSweep) {
      sweep = completeSweep;
      hurriedTo = now;
    }
  }

  /** The time by which a doubt must have been raised, where it would otherwise be this. */
  long dueBy(long time) {
    return Math.min(time, Math.max(hurriedTo, time - Math.floorMod(time, everyMillis)));
  }
}

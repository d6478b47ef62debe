package dev.lockstep.watch.converge;

import java.util.List;

/** Decides when a table's next sweep is due, from the last complete one. */
record SweepSchedule(ConvergerSettings rules) {
  /**
   * A rollback looks like an unlogged write, so sweeps for those take a tenth of the time at most.
   */
  private static final int REST_PER_SWEEP = 10;

  private static final long MIN_REST_MILLIS = 2000;

  /** Whether a {@code cutover} request cannot be answered without one. */
  boolean isRequested(
      long request,
      ConvergerState.SweepProgress last,
      boolean fullyStreamed,
      List<UnloggedWriteDetector> audits) {
    return fullyStreamed
        ? audits.stream().anyMatch(audit -> audit.needsSweepFor(request, last))
        : request > last.request();
  }

  boolean isRoutinelyDue(
      long now,
      ConvergerState.SweepProgress last,
      boolean fullyStreamed,
      List<UnloggedWriteDetector> audits) {
    long rested = now - last.advancedAt();
    long unstreamed = rules.unstreamedEvery().toMillis();
    if (rested >= (fullyStreamed ? rules.sweepEvery().toMillis() : unstreamed)) {
      return true;
    }
    return fullyStreamed
        && rested
            >= Math.max(MIN_REST_MILLIS, REST_PER_SWEEP * (last.advancedAt() - last.orderedAt()))
        && audits.stream()
            .anyMatch(
                audit ->
                    audit.hasUnexplainedWrites()
                        || (audit.isUnbalanced() && now - audit.vouched(last).at() >= unstreamed));
  }
}

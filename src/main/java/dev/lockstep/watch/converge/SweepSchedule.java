package dev.lockstep.watch.converge;

import java.util.List;
import java.util.Optional;

/** Decides when a table's next sweep is due, and why. */
final class SweepSchedule {
  private static final long RETRY_MILLIS = 5000;

  /**
   * A rollback looks like an unlogged write, so sweeps for those take a tenth of the time at most.
   */
  private static final int REST_PER_SWEEP = 10;

  private static final long MIN_REST_MILLIS = 2000;
  private static final String UNLISTED = "not every differing row was listed";

  /** A sweep to order. A verdict waits for it unless it is {@code routine}. */
  record Due(String cause, boolean routine) {}

  private final ConvergerSettings rules;
  private final SweepCoverage coverage;
  private final OpenFindings findings;
  private final VerdictTracker proofs;
  private String cause = "first sweep";
  private long notBefore;

  SweepSchedule(
      ConvergerSettings rules,
      SweepCoverage coverage,
      OpenFindings findings,
      VerdictTracker proofs) {
    this.rules = rules;
    this.coverage = coverage;
    this.findings = findings;
    this.proofs = proofs;
  }

  /** Why no sweep vouches for the table, while none does. */
  String cause() {
    return cause;
  }

  /** Has no sweep vouch for the table any longer, and says whether that is news. */
  boolean invalidate(String why) {
    boolean news = !coverage.awaitsSweepOrder();
    cause = news ? why : cause;
    coverage.invalidate();
    return news;
  }

  void onFailure(long now) {
    notBefore = now + RETRY_MILLIS;
  }

  /** Whether a sweep is complete, and the doubts that it raised are all settled. */
  boolean isSettled() {
    ConvergerState.SweepProgress sweep = coverage.complete();
    VerdictTracker.Proof proof = proofs.latest();
    return sweep != null && proof != null && proof.probedAt() >= sweep.advancedAt();
  }

  /** A routine sweep may be paused for hours, so it gives way to one that must run now. */
  Optional<Due> due(
      ConvergerInput.Tick tick,
      boolean fullyStreamed,
      List<UnloggedWriteDetector> audits,
      long now) {
    ConvergerState.SweepProgress last = coverage.complete();
    long request = tick.request();
    if ((coverage.isSweeping() && !coverage.isSweepingRoutinely())
        || now < notBefore
        || !audits.stream().allMatch(UnloggedWriteDetector::isReadyForSweep)) {
      return Optional.empty();
    } else if (last == null) {
      return Optional.of(new Due(cause, false));
    } else if (findings.unlisted() > 0
        && findings.hasRoomToSpare()
        && isSettled()
        && (!coverage.isSweeping() || !tick.inSweepWindow())) {
      return Optional.of(new Due(UNLISTED, false));
    } else if (fullyStreamed
        ? audits.stream().anyMatch(audit -> audit.needsSweepFor(request, last))
        : request > last.request()) {
      return Optional.of(new Due("a cutover waits for it", false));
    } else if (!isSettled() || (coverage.isSweeping() && tick.inSweepWindow())) {
      return Optional.empty();
    }
    long rested = now - last.advancedAt();
    long unstreamed = rules.unstreamedEvery().toMillis();
    boolean mayAudit =
        fullyStreamed
            && rested
                >= Math.max(
                    MIN_REST_MILLIS, REST_PER_SWEEP * (last.advancedAt() - last.orderedAt()));
    if (mayAudit && audits.stream().anyMatch(UnloggedWriteDetector::hasUnexplainedWrites)) {
      return Optional.of(
          new Due(
              "the server has counted writes that its log does not show", tick.inSweepWindow()));
    }
    boolean due =
        rested >= (fullyStreamed ? rules.sweepEvery().toMillis() : unstreamed)
            || (mayAudit
                && audits.stream()
                    .anyMatch(
                        audit ->
                            audit.isUnbalanced() && now - audit.vouched(last).at() >= unstreamed));
    return due && tick.inSweepWindow() ? Optional.of(new Due("it is due", true)) : Optional.empty();
  }

  void begin(Due due, long request, long now) {
    coverage.begin(due.routine() && findings.unlisted() == 0, request, now);
    findings.sweepOrdered();
    if (findings.unlisted() > 0) {
      coverage.dropCompleteSweep();
      proofs.clear();
      cause = UNLISTED;
    }
  }
}

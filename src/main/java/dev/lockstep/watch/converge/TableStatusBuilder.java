package dev.lockstep.watch.converge;

import static java.util.Objects.requireNonNull;

import dev.lockstep.compare.Comparison;
import dev.lockstep.compare.FindingWriter;
import dev.lockstep.model.ServerErrorText;
import dev.lockstep.model.Side;
import dev.lockstep.model.result.Evidence;
import dev.lockstep.model.result.OverdueKeys;
import dev.lockstep.model.result.Reason;
import dev.lockstep.model.result.Reason.Code;
import dev.lockstep.model.result.TableGauges;
import dev.lockstep.model.result.TableStatus;
import dev.lockstep.model.result.Verdict;
import java.time.Instant;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Sums up a table's state as a verdict, with its reason and its gauges. */
record TableStatusBuilder(
    String table,
    ConvergerSettings rules,
    OpenFindings findings,
    DoubtQueue doubts,
    RoundRunner rounds,
    SweepCoverage coverage,
    VerdictTracker proofs,
    StreamProgress streams,
    InferredBarrier inferred) {
  /** What a healthy table may need to prove a probe, beside the waits that the rules name. */
  private static final long SLACK_MILLIS = 10_000;

  private static final Reason SETTLING = Code.SETTLING_DOUBTS.saying("settling doubts");

  /**
   * @param tick null while the table is blocked
   * @param outage why the table cannot be judged at all, if it cannot
   */
  record Situation(
      ConvergerInput.@Nullable Tick tick,
      @Nullable Comparison comparison,
      Set<Side> streamed,
      @Nullable Reason outage,
      String sweepCause,
      long changes,
      @Nullable Long loadBacklog) {}

  TableStatus status(Situation situation, long now) {
    ConvergerInput.Tick tick = situation.tick();
    Comparison comparison = situation.comparison();
    boolean drifted = situation.outage() == null && findings.count() > 0;
    Reason reason =
        situation.outage() != null || drifted ? situation.outage() : whyNotInSync(situation, now);
    Verdict verdict =
        drifted ? Verdict.DRIFTED : reason == null ? Verdict.IN_SYNC : Verdict.UNKNOWN;
    VerdictTracker.Proof proof = proofs.latest();
    long proved = proof == null ? 0 : proof.request();
    // A difference that stands after a request answers it, though not every row has been judged.
    long refuted =
        !drifted
            ? 0
            : findings.concernsSchema()
                ? requireNonNull(tick).request()
                : rounds.confirmedRequest();
    boolean early =
        refuted > proved
            && (inferred.isLagging() || coverage.isSweeping() || coverage.complete() == null);
    return new TableStatus(
        table,
        verdict,
        reason == null || rules.values()
            ? reason
            : reason.code().saying(ServerErrorText.withoutValues(reason.text())),
        findings.count(),
        findings.unlisted(),
        doubts.size(),
        proof == null || early ? null : Instant.ofEpochMilli(proof.asOf()),
        tick == null ? null : tick.replication().evidence(),
        early ? refuted : proved,
        tick == null ? 0 : lagSeconds(lagMillis(tick, situation.streamed(), now)),
        coverage.rows(),
        situation.changes(),
        rounds.queried(),
        new TableGauges(
            doubts.oldestAge(now) / 1000,
            streams.lag(Side.SOURCE, now) / 1000,
            streams.lag(Side.TARGET, now) / 1000,
            coverage.progress(
                comparison == null ? 0 : comparison.definition().source().estimatedRows()),
            situation.loadBacklog(),
            comparison == null
                ? OverdueKeys.NONE
                : inferred.overdue(FindingWriter.bounded(comparison, rules.values()))));
  }

  private long lagMillis(ConvergerInput.Tick tick, Set<Side> streamed, long now) {
    ConvergerInput.Replication replication = tick.replication();
    if (replication.inference() != null) {
      return inferred.lagMillis();
    }
    // The probes that a pipeline has not passed wait here, and not with the poller.
    VerdictPoint awaited = proofs.nextAwaited();
    return replication.pipeline() == null
        ? replication.lagMillis()
        : awaited == null || streams.behind(awaited, streamed).isPresent()
            ? 0
            : Math.max(0, now - awaited.at());
  }

  /** A lag past the limit is rounded up, so that it is past it in whole seconds too. */
  private long lagSeconds(long millis) {
    return (millis + (millis > rules.maxLag().toMillis() ? 999 : 0)) / 1000;
  }

  /** Null if a table with no finding is in sync. */
  private @Nullable Reason whyNotInSync(Situation situation, long now) {
    ConvergerInput.Tick last = requireNonNull(situation.tick());
    Comparison comparison = requireNonNull(situation.comparison());
    long maxLag = rules.maxLag().toMillis();
    ConvergerInput.Replication replication = last.replication();
    long waits =
        replication.evidence() == Evidence.BARRIER && replication.inference() == null
            ? 1
            : rules.confirm() + 2L;
    VerdictTracker.Proof proof = proofs.latest();
    String slowed = coverage.slowedBy().map(why -> "; slowly, as " + why).orElse("");
    if (lagMillis(last, situation.streamed(), now) > maxLag) {
      String cause = replication.pipeline() == null ? null : replication.pipeline().delay();
      return Code.REPLICATION_LAGGING.saying(
          "replication is lagging" + (cause == null ? "" : ": " + cause));
    } else if (rounds.failure() != null) {
      return Code.DATABASE_ERROR.saying(rounds.failure());
    } else if (coverage.failure().isPresent()) {
      return Code.DATABASE_ERROR.saying(
          "a range of keys cannot be swept: " + coverage.failure().get());
    } else if (!comparison.lacking().isEmpty()) {
      return Code.COLUMN_MISSING.saying("the target lacks a column");
    } else if (!comparison.notCompared().isEmpty()) {
      return Code.COLUMN_NOT_COMPARABLE.saying(comparison.notCompared().get(0));
    } else if (coverage.complete() == null) {
      return coverage.isSweeping()
          ? Code.SWEEPING.saying("sweeping: " + situation.sweepCause() + slowed)
          : Code.WAITING_TO_SWEEP.saying("waiting to sweep: " + situation.sweepCause());
    } else if (coverage.unswept() > 0) {
      return Code.SWEEPING.saying(
          "sweeping: a partition came or went, or a range had too many keys in doubt" + slowed);
    } else if (findings.unlisted() > 0) {
      return Code.ROWS_UNLISTED.saying("not every differing row was listed");
    } else if (rounds.unjudged() > 0) {
      return Code.KEYS_UNJUDGED.saying(
          "keys that no round can judge, as they never rest or have a type that is not known: "
              + rounds.unjudged());
    } else if (proof != null
        && now - proof.probedAt()
            <= waits * maxLag
                + 2 * rules.grace().toMillis()
                + rules.costPolicy().delay().toMillis()
                + SLACK_MILLIS) {
      return last.caveat() == null ? null : Code.SCOPE_CHANGED.saying(last.caveat());
    }
    if (replication.inference() != null
        && replication.inference().watchLagging()
        && doubts.oldestAge(now) > maxLag) {
      return Code.SETTLING_DOUBTS.saying(
          "another table's lag may explain the keys that differ in this one");
    }
    VerdictPoint awaited = proofs.nextAwaited();
    return awaited != null
            && now - awaited.at()
                > (replication.evidence() == Evidence.TIMEOUT && replication.inference() == null
                        ? maxLag
                        : 0)
                    + SLACK_MILLIS
        ? streams
            .behind(awaited, situation.streamed())
            .map(side -> Code.STREAM_BEHIND.saying("the " + side + "'s stream is behind"))
            .orElse(SETTLING)
        : SETTLING;
  }
}

package dev.lockstep.watch.converge;

import static java.util.Objects.requireNonNull;

import dev.lockstep.compare.Comparison;
import dev.lockstep.compare.FindingWriter;
import dev.lockstep.model.Key;
import dev.lockstep.model.Position;
import dev.lockstep.model.Side;
import dev.lockstep.model.StreamEvent;
import dev.lockstep.model.SweepOrder;
import dev.lockstep.model.result.Evidence;
import dev.lockstep.model.result.Finding;
import dev.lockstep.model.result.Reason;
import dev.lockstep.model.result.TableGauges;
import dev.lockstep.model.result.TableStatus;
import dev.lockstep.model.result.Verdict;
import java.time.Instant;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Everything that the job knows of one table. Sweeps and streams raise doubts, {@link RoundRunner}
 * settles them, and {@link VerdictTracker} says for which moment all are settled.
 *
 * <p>It rests on one invariant. Once a sweep is complete, a key that is neither in doubt nor a
 * finding is equal on both sides, as far as their streams have been read. Whatever could break that
 * goes through {@link #requireNewSweep}.
 *
 * <p>It is made from a checkpoint, or empty, when the table's first input comes, and is blocked
 * until its first tick. It then orders a sweep, and has a verdict once that sweep's doubts are
 * settled. One thread owns it, and it has no clock: each call says what time it is.
 */
public final class Converger {
  private static final long SWEEP_RETRY_MILLIS = 5000;

  /** One finding that still stands is enough to answer a request, so a few are read again. */
  private static final int RECONFIRMED = 16;

  private final String table;
  private final ConvergerSettings rules;
  private final ConvergerEffects effects;
  private final DoubtQueue doubts;
  private final OpenFindings findings;
  private final RoundRunner rounds;
  private final SweepCoverage coverage;
  private final DoubtBatchSchedule batchSchedule;
  private final TableStatusBuilder reporter;
  private final VerdictTracker proofs = new VerdictTracker();
  private final StreamProgress streams = new StreamProgress();
  private final Map<Side, UnloggedWriteDetector> audits = new EnumMap<>(Side.class);

  private @Nullable Comparison comparison;
  private String catalog;
  private Set<Side> streamed;

  /** Null while the table is blocked. */
  private ConvergerInput.@Nullable Tick tick;

  private Reason blockedBy = Reason.STARTING;
  private String sweepCause = "first sweep";
  private @Nullable List<Finding> unreconciled;
  private @Nullable SweepOrder lastOrder;
  private long catalogSince = Long.MAX_VALUE;
  private long unpairedSince = Long.MAX_VALUE;
  private long sweepNotBefore;
  private long streamsCaughtUpTo;
  private long changes;
  private long reconfirmedFor;
  private @Nullable Long loadBacklog;

  /** {@code inLedger} is what the ledger lists as open, which may be ahead of {@code saved}. */
  public Converger(
      String table,
      ConvergerSettings rules,
      TableStateMaps memory,
      ConvergerState saved,
      List<Finding> inLedger,
      ConvergerEffects effects) {
    this.table = table;
    this.rules = rules;
    this.effects = effects;
    this.doubts = new DoubtQueue(memory, saved.doubts());
    this.findings =
        new OpenFindings(table, rules.maxOpen(), memory.findings(), saved.findings(), effects);
    this.rounds = new RoundRunner(rules, doubts, findings, effects);
    this.coverage = new SweepCoverage(saved.sweeps());
    this.batchSchedule = new DoubtBatchSchedule(rules.costPolicy().gather());
    this.reporter =
        new TableStatusBuilder(table, rules, findings, doubts, rounds, coverage, proofs, streams);
    this.comparison = saved.definition() == null ? null : new Comparison(saved.definition());
    this.catalog = saved.catalog();
    this.streamed = saved.streamed();
    this.unreconciled = inLedger;
    for (Side side : Side.values()) {
      audits.put(
          side,
          new UnloggedWriteDetector(saved.audits().getOrDefault(side, ConvergerState.Audit.EMPTY)));
    }
  }

  public ConvergerState save() {
    return new ConvergerState(
        comparison == null ? null : comparison.definition(),
        catalog,
        streamed,
        doubts.save(),
        findings.save(),
        coverage.save(),
        Map.of(Side.SOURCE, audit(Side.SOURCE).save(), Side.TARGET, audit(Side.TARGET).save()));
  }

  private UnloggedWriteDetector audit(Side side) {
    return requireNonNull(audits.get(side));
  }

  /** The audits of the sides whose streams a write can bypass. */
  private List<UnloggedWriteDetector> neededAudits() {
    return requireNonNull(tick).counts().bypassable().stream()
        .filter(streamed::contains)
        .map(this::audit)
        .toList();
  }

  public void accept(ConvergerInput input, long now) {
    if (input instanceof ConvergerInput.Streamed delivery) {
      onStream(delivery.side(), delivery.event(), now);
    } else if (input instanceof ConvergerInput.Tick next) {
      onTick(next, now);
    } else if (input instanceof ConvergerInput.Unpaired unpaired) {
      onUnpaired(unpaired, now);
    } else if (input instanceof ConvergerInput.Blocked blocked) {
      onBlocked(blocked, now);
    } else if (input instanceof ConvergerInput.Suspects suspects && isCurrent(suspects.sweep())) {
      suspects.keys().forEach(key -> onSuspect(key, now));
    } else if (input instanceof ConvergerInput.Backlog backlog) {
      loadBacklog = backlog.rows();
    } else if (input instanceof ConvergerInput.Repaired repaired) {
      repaired.keys().stream().filter(findings::isOpen).forEach(key -> rounds.suspect(key, now));
    } else if (input instanceof ConvergerInput.ChunkSwept swept && isCurrent(swept.sweep())) {
      if (coverage.count(swept, now)) {
        effects.log(
            "the sweep has ended, after %d rows and %d ms"
                .formatted(coverage.rows(), now - requireNonNull(coverage.complete()).orderedAt()));
        findings.sweepCompleted();
        audits.values().forEach(UnloggedWriteDetector::sweepCompleted);
      }
    } else if (input instanceof ConvergerInput.SweepFailed failed
        && coverage.accepts(failed.sweep())) {
      requireNewSweep(failed.reason());
      sweepNotBefore = now + SWEEP_RETRY_MILLIS;
    }
  }

  /** Resolves the findings of a table that is no longer watched. Its memory is to be dropped. */
  public void retire() {
    findings.withdrawAll();
    findings.setSchema(null);
  }

  public void finishRead(long round, RoundRead.Outcome outcome, long now) {
    rounds.finishRead(round, outcome);
    if (!(outcome instanceof RoundRead.Failed)) {
      advance(now);
    }
  }

  private void onStream(Side side, StreamEvent event, long now) {
    if (event instanceof StreamEvent.Change change) {
      onChange(side, change, now);
    } else if (event instanceof StreamEvent.Reached reached) {
      if (streams.isInterrupted(side)) {
        effects.log("the " + side + "'s stream is back");
      }
      streams.reach(side, reached.position(), now);
      advance(now);
    } else if (event instanceof StreamEvent.ColumnLayout layout) {
      streams.setLayout(side, layout.columns());
    } else if (event instanceof StreamEvent.Interrupted interrupted) {
      if (!streams.isInterrupted(side)) {
        effects.log("the " + side + "'s stream is interrupted: " + interrupted.reason());
      }
      streams.interrupt(side, interrupted.reason());
      audit(side).onInterruption();
      proofs.clear();
    } else if (event instanceof StreamEvent.Truncated && streamed.contains(side)) {
      requireNewSweep("truncated or altered on the " + side);
    } else if (event instanceof StreamEvent.Gap && streamed.contains(side)) {
      audit(side).onGap();
      requireNewSweep("a gap in the " + side + "'s stream");
    }
  }

  private void onChange(Side side, StreamEvent.Change change, long now) {
    changes += side == Side.SOURCE ? 1 : 0;
    if (!change.begun().equals(Position.NONE)) {
      audit(side).onChange(change.begun());
    }
    if (comparison == null || coverage.awaitsSweepOrder() || !streamed.contains(side)) {
      return;
    }
    List<RowVersion> versions = streams.reader(side, comparison).read(change);
    for (RowVersion version : versions) {
      boolean trusted =
          rules.costPolicy().trustsInserts()
              && !version.existed()
              && doubts.get(version.key()) == null
              && !findings.isOpen(version.key());
      if (!trusted) {
        rounds.see(side, version, version.image(comparison.columns()), now);
      }
    }
    if (versions.isEmpty()) {
      requireNewSweep("a change on the " + side + " did not show its key");
    } else if (doubts.size() > rules.flood()) {
      requireNewSweep("too many keys in doubt");
    }
  }

  private void onSuspect(Key key, long now) {
    boolean room = !findings.isFull() && doubts.size() < rules.backlog();
    if (room || findings.isOpen(key) || doubts.get(key) != null) {
      rounds.suspect(key, now);
    } else {
      findings.countUnlisted();
    }
  }

  private boolean isCurrent(ConvergerInput.SweepAttempt sweep) {
    if (!coverage.accepts(sweep)) {
      return false;
    }
    if (comparison == null || !sweep.signature().equals(comparison.signature())) {
      requireNewSweep("its catalog entry changed");
      return false;
    }
    return true;
  }

  private void onBlocked(ConvergerInput.Blocked blocked, long now) {
    tick = null;
    blockedBy = blocked.reason();
    proofs.clear();
    if (blocked.forget()) {
      requireNewSweep("it could not be watched for a while");
    }
    report(now);
  }

  private void onUnpaired(ConvergerInput.Unpaired unpaired, long now) {
    tick = null;
    requireNewSweep("it was on one side only");
    reconcile(finding -> Optional.empty(), now);
    findings.withdrawAll();
    unpairedSince = Math.min(unpairedSince, now);
    Side onlyIn = unpaired.onlyIn();
    boolean settled = onlyIn == null || isOverdue(unpairedSince, now);
    if (settled) {
      findings.setSchema(onlyIn == null ? null : Finding.ofTable(table, onlyIn));
    }
    orderSweep();
    if (onlyIn == null && unpaired.caveat() != null) {
      effects.report(
          TableStatus.unknown(table, Reason.Code.SCOPE_CHANGED.saying(unpaired.caveat()), 0));
      return;
    }
    effects.report(
        settled
            ? new TableStatus(
                table,
                onlyIn == null ? Verdict.IN_SYNC : Verdict.DRIFTED,
                null,
                findings.count(),
                0,
                0,
                Instant.ofEpochMilli(unpaired.at()),
                null,
                unpaired.request(),
                0,
                0,
                changes,
                rounds.queried(),
                TableGauges.NONE)
            : TableStatus.unknown(
                table,
                Reason.Code.TABLE_MISSING.saying(table + " is only in the " + onlyIn),
                findings.count()));
  }

  /**
   * A migration alters one side and then the other, so a column or a table gets as long as a row.
   */
  private boolean isOverdue(long since, long now) {
    return now - since
        >= rules.grace().toMillis() * rules.confirm() + rules.costPolicy().delay().toMillis();
  }

  private void reconcile(Function<Finding, Optional<Key>> keyOf, long now) {
    if (unreconciled != null) {
      // What the ledger has resolved may be wrong again, as its stream is replayed.
      suspectFindings(Long.MAX_VALUE, now);
      findings.reconcile(unreconciled, keyOf);
      suspectFindings(Long.MAX_VALUE, now);
      unreconciled = null;
    }
  }

  private void suspectFindings(long most, long now) {
    long[] left = {tick == null ? 0 : most};
    findings.forEachKey(
        key -> {
          if (left[0]-- > 0) {
            rounds.suspect(key, now);
          }
        });
  }

  private void onTick(ConvergerInput.Tick next, long now) {
    tick = next;
    unpairedSince = Long.MAX_VALUE;
    if (comparison == null
        || !next.catalog().equals(catalog)
        || !next.streamed().equals(streamed)) {
      redefine(next, now);
    }
    FindingWriter writer = FindingWriter.bounded(requireNonNull(comparison), rules.values());
    reconcile(writer::keyOf, now);
    catalogSince = Math.min(catalogSince, now);
    Finding schema = writer.ofSchema().orElse(null);
    if (schema == null || isOverdue(catalogSince, now)) {
      findings.setSchema(schema);
    }
    if (next.probe() != null) {
      if (streams.wentBack(next.probe(), streamed)) {
        requireNewSweep("a database's log was reset");
      }
      proofs.add(next.probe());
      streams.time(next.probe(), streamed, now);
    }
    UnloggedWriteDetector.Moment counted =
        new UnloggedWriteDetector.Moment(next.counts().at(), next.request());
    audits.forEach((side, audit) -> audit.onCount(next.counts().bySide().get(side), counted));
    // A first sweep may take hours, and a request need not wait for it to hear of a difference.
    if (coverage.complete() == null && next.request() > reconfirmedFor) {
      suspectFindings(RECONFIRMED, now);
      reconfirmedFor = next.request();
    }
    advance(now);
    report(now);
  }

  private void redefine(ConvergerInput.Tick next, long now) {
    Comparison fresh = new Comparison(next.definition());
    requireNewSweep("its catalog entry changed");
    if (comparison != null
        && !(comparison.keyNames().equals(fresh.keyNames())
            && comparison.wholeRowKey() == fresh.wholeRowKey())) {
      findings.withdrawAll();
    }
    comparison = fresh;
    catalog = next.catalog();
    catalogSince = now;
    streamed = next.streamed();
    streams.comparisonChanged();
  }

  /** Gives up all that is known of the table but its findings, until it has been swept again. */
  private void requireNewSweep(String cause) {
    if (!coverage.awaitsSweepOrder()) {
      sweepCause = cause;
      effects.log("it must be swept again: " + cause);
    }
    coverage.invalidate();
    rounds.forget();
    audits.values().forEach(UnloggedWriteDetector::forget);
    proofs.clear();
  }

  private void advance(long now) {
    if (tick == null || comparison == null) {
      return;
    }
    audits.forEach((side, audit) -> audit.advance(streams.reached(side)));
    VerdictPoint probe = proofs.takeReached(each -> streams.behind(each, streamed).isEmpty());
    if (probe != null) {
      streamsCaughtUpTo = probe.at();
      awaitProof(probe, now);
      orderSweepIfDue(tick.request(), now);
    }
    rounds.advance(comparison, tick, streams.reached(Side.SOURCE));
    // Where a barrier shows that a change is merely on its way, a query would be wasted on it.
    long due = batchSchedule.dueBy(now - rules.grace().toMillis());
    rounds.start(
        comparison,
        tick,
        tick.evidence() == Evidence.BARRIER ? Math.min(due, streamsCaughtUpTo) : due);
    proofs.settledBelow(doubts.oldest());
  }

  private void awaitProof(VerdictPoint probe, long now) {
    ConvergerState.SweepProgress sweep = coverage.complete();
    if (sweep != null) {
      batchSchedule.hurryFor(sweep.token(), now);
      List<UnloggedWriteDetector.Moment> limits =
          fullyStreamed()
              ? neededAudits().stream().map(audit -> audit.vouched(sweep)).toList()
              : List.of(new UnloggedWriteDetector.Moment(sweep.orderedAt(), sweep.request()));
      proofs.await(
          doubts.tail(),
          new VerdictTracker.Proof(
              probe.at(),
              limits.stream()
                  .mapToLong(UnloggedWriteDetector.Moment::at)
                  .reduce(probe.at(), Math::min),
              limits.stream()
                  .mapToLong(UnloggedWriteDetector.Moment::request)
                  .reduce(probe.request(), Math::min)));
    }
  }

  /** Called when replication and the streams have caught up, so that a sweep meets little lag. */
  private void orderSweepIfDue(long request, long now) {
    ConvergerState.SweepProgress last = coverage.complete();
    List<UnloggedWriteDetector> audited = neededAudits();
    if (coverage.isSweeping()
        || now < sweepNotBefore
        || !audited.stream().allMatch(UnloggedWriteDetector::isReadyForSweep)) {
      return;
    }
    SweepSchedule schedule = new SweepSchedule(rules);
    boolean needed =
        last == null
            || schedule.isRequested(request, last, fullyStreamed(), audited)
            || (findings.unlisted() > 0 && findings.hasRoomToSpare() && isProvedSince(last));
    if (needed
        || (last != null
            && schedule.isRoutinelyDue(now, last, fullyStreamed(), audited)
            && isProvedSince(last))) {
      effects.log(
          "a sweep begins: "
              + (last == null
                  ? sweepCause
                  : findings.unlisted() > 0
                      ? "not every differing row was listed"
                      : needed
                          ? "a cutover waits for it"
                          : audited.stream().anyMatch(UnloggedWriteDetector::hasUnexplainedWrites)
                              ? "the server has counted writes that its log does not show"
                              : "it is due"));
      coverage.begin(!needed, request, now);
      audits.values().forEach(UnloggedWriteDetector::sweepOrdered);
      findings.sweepOrdered();
      // A sweep names only what differs, so it would not resolve a finding healed unseen.
      suspectFindings(Long.MAX_VALUE, now);
      if (findings.unlisted() > 0) {
        coverage.dropCompleteSweep();
        proofs.clear();
        sweepCause = "not every differing row was listed";
      }
    }
  }

  /** Whether the doubts that a complete sweep raised are all settled. */
  private boolean isProvedSince(ConvergerState.SweepProgress sweep) {
    VerdictTracker.Proof proof = proofs.latest();
    return proof != null && proof.probedAt() >= sweep.advancedAt();
  }

  private boolean fullyStreamed() {
    return Stream.of(Side.values()).allMatch(requireNonNull(tick)::tellsAll);
  }

  private void orderSweep() {
    SweepOrder order = coverage.order(table);
    if (!order.equals(lastOrder)) {
      effects.order(order);
      lastOrder = order;
    }
  }

  private void report(long now) {
    ConvergerState.SweepProgress sweep = coverage.complete();
    if (sweep != null && isProvedSince(sweep)) {
      findings.announceOverflow();
      findings.resolveUnfollowed();
    }
    orderSweep();
    Reason outage = tick == null ? blockedBy : streams.interruption(streamed);
    effects.report(
        reporter.status(
            new TableStatusBuilder.Situation(
                tick, comparison, streamed, outage, sweepCause, changes, loadBacklog),
            now));
  }
}

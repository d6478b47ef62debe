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
import dev.lockstep.model.spec.RowSlice;
import dev.lockstep.watch.inference.HistoryBudget;
import java.time.Instant;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import org.apache.commons.lang3.StringUtils;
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

  /** One finding that still stands is enough to answer a request, so a few are read again. */
  private static final int RECONFIRMED = 16;

  /** For more, one sweep of the whole table is simpler. */
  private static final int MAX_UNSWEPT_SLICES = 200;

  private static final long CASCADE_RECHECK_MILLIS = 10_000;

  private final String table;
  private final ConvergerSettings rules;
  private final ConvergerEffects effects;
  private final DoubtQueue doubts;
  private final OpenFindings findings;
  private final RoundRunner rounds;
  private final SweepCoverage coverage;
  private final DoubtBatchSchedule batchSchedule;
  private final SweepSchedule sweeps;
  private final InferredBarrier inferred;
  private final IdleTableBarrier idleBarrier;
  private final TableStatusBuilder reporter;
  private final VerdictTracker proofs = new VerdictTracker();
  private final StreamProgress streams = new StreamProgress();
  private final Map<Side, UnloggedWriteDetector> audits = new EnumMap<>(Side.class);

  private @Nullable Comparison comparison;
  private String catalog;
  private Set<Side> streamed;

  /** The one that the last tick came with, and the one for the next. */
  private ConvergerInput.@Nullable Described described;

  private ConvergerInput.@Nullable Described nextDescribed;

  /** Null while the table is blocked. */
  private ConvergerInput.@Nullable Tick tick;

  private Reason blockedBy = Reason.STARTING;

  private @Nullable List<Finding> unreconciled;
  private @Nullable SweepOrder lastOrder;
  private long catalogSince = Long.MAX_VALUE;
  private long unpairedSince = Long.MAX_VALUE;
  private long streamsCaughtUpTo;
  private long streamsCaughtUpAt;
  private long reportedRequest;
  private boolean wasInSync;
  private long changes;
  private long reconfirmedFor;

  /**
   * When a cascade may have removed a finding's row from both sides, if the findings have not been
   * read since.
   */
  private long cascadedAt = Long.MAX_VALUE;

  private @Nullable Long loadBacklog;

  /** {@code inLedger} is what the ledger lists as open, which may be ahead of {@code saved}. */
  public Converger(
      String table,
      ConvergerSettings rules,
      TableStateMaps memory,
      ConvergerState saved,
      List<Finding> inLedger,
      HistoryBudget budget,
      ConvergerEffects effects,
      long now) {
    this.table = table;
    this.rules = rules;
    this.effects = effects;
    this.doubts = new DoubtQueue(memory, saved.doubts());
    this.findings =
        new OpenFindings(table, rules.maxOpen(), memory.findings(), saved.findings(), effects);
    this.inferred = new InferredBarrier(rules, budget, saved.pipeline().forgotChanges(), now);
    this.idleBarrier = new IdleTableBarrier(rules.maxLag(), saved.pipeline().lastWrite());
    this.rounds = new RoundRunner(rules, doubts, findings, inferred, effects);
    this.coverage = new SweepCoverage(saved.sweeps());
    this.sweeps = new SweepSchedule(rules, coverage, findings, proofs);
    this.batchSchedule = new DoubtBatchSchedule(rules.costPolicy().gather());
    this.reporter =
        new TableStatusBuilder(
            table, rules, findings, doubts, rounds, coverage, proofs, streams, inferred);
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
        Map.of(Side.SOURCE, audit(Side.SOURCE).save(), Side.TARGET, audit(Side.TARGET).save()),
        new ConvergerState.Pipeline(idleBarrier.lastWrite(), inferred.forgotChanges()));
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
      onStream(delivery.origin(), delivery.event(), now);
    } else if (input instanceof ConvergerInput.ChangeRun run) {
      onRun(run, now);
    } else if (input instanceof ConvergerInput.Described next) {
      nextDescribed = next;
    } else if (input instanceof ConvergerInput.Tick next) {
      onTick(requireNonNull(nextDescribed), next, now);
    } else if (input instanceof ConvergerInput.Unpaired unpaired) {
      onUnpaired(unpaired, now);
    } else if (input instanceof ConvergerInput.Blocked blocked) {
      onBlocked(blocked, now);
    } else if (input instanceof ConvergerInput.Suspects suspects
        && isCurrent(suspects.sweep(), now)) {
      suspects.keys().forEach(key -> onSuspect(key, now));
    } else if (input instanceof ConvergerInput.Backlog backlog) {
      loadBacklog = backlog.rows();
    } else if (input instanceof ConvergerInput.Repaired repaired) {
      repaired.keys().stream().filter(findings::isOpen).forEach(key -> rounds.suspect(key, now));
    } else if (input instanceof ConvergerInput.ChunkSwept swept && isCurrent(swept.sweep(), now)) {
      onChunk(swept, now);
    } else if (input instanceof ConvergerInput.ChunkFailed failed
        && coverage.accepts(failed.sweep())) {
      if (coverage.failure().isEmpty()) {
        effects.log("a range of keys cannot be swept, and is tried again: " + failed.reason());
      }
      coverage.onChunkFailure(failed.chunk(), failed.reason());
    } else if (input instanceof ConvergerInput.SweepFailed failed
        && coverage.accepts(failed.sweep())) {
      requireNewSweep(failed.reason(), now);
      sweeps.onFailure(now);
    }
  }

  private void onChunk(ConvergerInput.ChunkSwept swept, long now) {
    boolean whole = coverage.slice() == null;
    long rows = coverage.rows() + swept.rows();
    if (!coverage.count(swept, now)) {
      return;
    } else if (!whole) {
      effects.log("the sweep of a part has ended, after %d rows".formatted(rows));
      return;
    }
    effects.log(
        "the sweep has ended, after %d rows and %d ms"
            .formatted(rows, now - requireNonNull(coverage.complete()).orderedAt()));
    findings.sweepCompleted();
    audits.values().forEach(UnloggedWriteDetector::sweepCompleted);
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

  private void onStream(StreamProgress.Origin stream, StreamEvent event, long now) {
    Side side = stream.side();
    if (side == Side.SOURCE) {
      idleBarrier.accept(event, streams.reached(side));
    }
    if (event instanceof StreamEvent.Change change) {
      onChange(stream, change, now);
    } else if (event instanceof StreamEvent.Reached reached) {
      if (streams.isInterrupted(stream)) {
        effects.log(stream + " is back");
      }
      streams.reach(stream, reached.position(), now);
      advance(now);
    } else if (event instanceof StreamEvent.AncestorChanged changed) {
      audit(side).onChange(changed.begun());
    } else if (event instanceof StreamEvent.Cascaded cascaded) {
      onCascade(cascaded, now);
    } else if (event instanceof StreamEvent.ColumnLayout layout) {
      streams.setLayout(stream, layout);
    } else if (event instanceof StreamEvent.Interrupted interrupted) {
      if (!streams.isInterrupted(stream)) {
        effects.log(stream + " is interrupted: " + interrupted.reason());
      }
      streams.interrupt(stream, interrupted.reason());
      audit(side).onInterruption();
      proofs.clear();
    } else if (event instanceof StreamEvent.Truncated && streamed.contains(side)) {
      requireNewSweep("truncated or altered on the " + side, now);
    } else if (event instanceof StreamEvent.Gap && streamed.contains(side)) {
      audit(side).onGap();
      requireNewSweep("a gap in " + stream, now);
    }
  }

  private void onRun(ConvergerInput.ChangeRun run, long now) {
    StreamProgress.Origin stream = run.id().origin();
    ConvergerInput.RunDigests digests = run.digests();
    if (digests == null || !digests.catalog().equals(catalog)) {
      run.changes().forEach(change -> onChange(stream, change, now));
      return;
    }
    for (int i = 0; i < digests.changes().size(); i++) {
      int index = i;
      onChange(stream, digests.changes().get(i), () -> run.changes().get(index), now);
    }
  }

  private void onChange(StreamProgress.Origin stream, StreamEvent.Change change, long now) {
    onChange(
        stream,
        comparison == null
            ? new DigestedChange(change.begun(), change.place(), List.of())
            : streams.reader(stream, change.table(), comparison).digest(change),
        () -> change,
        now);
  }

  private void onChange(
      StreamProgress.Origin stream,
      DigestedChange change,
      Supplier<StreamEvent.Change> whole,
      long now) {
    Side side = stream.side();
    if (side == Side.SOURCE) {
      changes++;
      idleBarrier.onSourceWrite(change.place());
    }
    if (!change.begun().equals(Position.NONE)) {
      audit(side).onChange(change.begun());
    }
    if (comparison == null || !streamed.contains(side)) {
      return;
    }
    if (side == Side.TARGET) {
      streams.onTargetWrite(Position.NONE.with(stream.server(), change.place().commit()));
    }
    for (int i = 0; i < change.keys().size(); i++) {
      int index = i;
      Key key = change.keys().get(i).key();
      RowDigests image = change.keys().get(i).digests();
      inferred.observe(side, comparison.columns(), key, image, now);
      boolean trusted =
          rules.costPolicy().trustsInserts()
              && !image.existed()
              && doubts.get(key) == null
              && !findings.isOpen(key);
      if (!trusted && (!coverage.willSweep(key) || doubts.get(key) != null)) {
        if (comparison.forbidsRepeats(side) && mayHideAnotherShard(side, key, image)) {
          rounds.suspect(key, now);
        }
        rounds.see(
            side,
            key,
            image,
            () -> streams.versions(stream, whole.get(), requireNonNull(comparison)).get(index),
            now);
      }
    }
    if (change.keys().isEmpty()) {
      requireNewSweep("a change on the " + side + " did not show its key", now);
    } else if (doubts.size() > rules.flood()) {
      onFlood(now);
    }
  }

  /** Gives up the ranges in which the doubts are crowded, or else the whole table. */
  private void onFlood(long now) {
    if (described != null && described.leadingKey() != null) {
      LongStream.Builder keys = LongStream.builder();
      doubts.forEach((key, doubt) -> keys.add(FloodedRanges.leading(key)));
      coverage.setFlooded(coverage.flooded().plusCrowded(keys.build().sorted().toArray()));
      rounds.forgetWithin(coverage.flooded());
      inferred.forget(now);
      proofs.clear();
      wasInSync = false;
      effects.log(
          "too many keys in doubt: %d ranges must be swept again"
              .formatted(coverage.flooded().intervals().size()));
    } else {
      requireNewSweep("too many keys in doubt", now);
    }
  }

  /**
   * Whether a second shard may have the key, though the two sides' streams come to agree on it.
   * That is ruled out for a key that only one shard writes, once a sweep has shown that no other
   * had it.
   */
  private boolean mayHideAnotherShard(Side side, Key key, RowDigests image) {
    return !image.isUpdate()
        && (!sweeps.isSettled() || (!image.existed() && doubts.wasWritten(key, side)));
  }

  private void onCascade(StreamEvent.Cascaded cascaded, long now) {
    cascadedAt = Math.min(cascadedAt, now);
    if (comparison == null || !cascaded.signature().equals(comparison.signature())) {
      requireNewSweep("its catalog entry changed", now);
    } else if (doubts.size() + cascaded.keys().size() > rules.flood()) {
      requireNewSweep("too many keys in doubt", now);
    } else if (!coverage.awaitsSweepOrder()) {
      cascaded.keys().forEach(key -> rounds.suspect(key, now));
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

  private boolean isCurrent(ConvergerInput.SweepAttempt sweep, long now) {
    if (!coverage.accepts(sweep)) {
      return false;
    }
    RowSlice slice = coverage.slice();
    Comparison swept =
        comparison == null || slice == null
            ? comparison
            : new Comparison(
                comparison.definition().with(slice.of(comparison.definition().pair()).scope()));
    if (swept == null || !sweep.signature().equals(swept.signature())) {
      requireNewSweep("its catalog entry changed", now);
      return false;
    }
    return true;
  }

  private void onBlocked(ConvergerInput.Blocked blocked, long now) {
    tick = null;
    blockedBy = blocked.reason();
    proofs.clear();
    if (blocked.forget()) {
      requireNewSweep("it could not be watched for a while", now);
    }
    report(now);
  }

  private void onUnpaired(ConvergerInput.Unpaired unpaired, long now) {
    tick = null;
    requireNewSweep("it was on one side only", now);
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

  private void onTick(ConvergerInput.Described table, ConvergerInput.Tick next, long now) {
    described = table;
    tick = next;
    unpairedSince = Long.MAX_VALUE;
    inferred.setActive(next.replication().inference() != null, now);
    inferred.setSharded(table.definition().pair().hasSeveralShards());
    if (comparison == null
        || !table.catalog().equals(catalog)
        || !table.streamed().equals(streamed)) {
      redefine(table, now);
    }
    if (coverage.onPartitions(table.partitions())) {
      proofs.clear();
    }
    if (coverage.unswept() > MAX_UNSWEPT_SLICES) {
      requireNewSweep("many partitions came or went, or many ranges were flooded", now);
    }
    doubts.distrustStreams(
        coverage.hasUnsweptSlices() || !(table.partly().isEmpty() || table.needsSweeps()));
    FindingWriter writer = FindingWriter.bounded(requireNonNull(comparison), rules.values());
    reconcile(writer::keyOf, now);
    catalogSince = Math.min(catalogSince, now);
    Finding schema = writer.ofSchema().orElse(null);
    if (schema == null || isOverdue(catalogSince, now)) {
      findings.setSchema(schema);
    }
    if (next.probe() != null) {
      if (streams.wentBack(next.probe(), streamed)) {
        requireNewSweep("a database's log was reset", now);
      }
      proofs.add(next.probe());
      streams.time(next.probe(), streamed, now);
    }
    UnloggedWriteDetector.Moment counted =
        new UnloggedWriteDetector.Moment(next.counts().at(), next.request());
    audits.forEach((side, audit) -> audit.onCount(next.counts().bySide().get(side), counted));
    // A first sweep or a stall may take hours, and a request need not wait for it to hear of a
    // difference.
    if ((coverage.complete() == null || inferred.isLagging()) && next.request() > reconfirmedFor) {
      suspectFindings(RECONFIRMED, now);
      reconfirmedFor = next.request();
    }
    advance(now);
    report(now);
  }

  private void redefine(ConvergerInput.Described next, long now) {
    Comparison fresh = new Comparison(next.definition());
    requireNewSweep("its catalog entry changed", now);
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
  private void requireNewSweep(String cause, long now) {
    if (sweeps.invalidate(cause)) {
      effects.log("it must be swept again: " + cause);
    }
    rounds.forget();
    inferred.forget(now);
    streams.forgetWrites();
    audits.values().forEach(UnloggedWriteDetector::forget);
    proofs.clear();
    wasInSync = false;
  }

  private void advance(long now) {
    if (tick == null || comparison == null) {
      return;
    }
    audits.forEach((side, audit) -> audit.advance(streams.reached(side)));
    ConvergerInput.Replication replication = tick.replication();
    boolean byStreams = replication.inference() != null;
    RoundRunner.Context context =
        new RoundRunner.Context(
            comparison, requireNonNull(described), tick, applied(replication, now), streams);
    boolean held = replication.pipeline() != null && !byStreams;
    VerdictPoint probe =
        proofs.takeReached(
            each ->
                streams.behind(each, streamed).isEmpty()
                    && (!held || context.applied().covers(each.source())));
    if (probe != null) {
      streamsCaughtUpTo = probe.at();
      streamsCaughtUpAt = now;
      if (cascadedAt <= (probe.request() > provedRequest() ? now : now - CASCADE_RECHECK_MILLIS)) {
        cascadedAt = Long.MAX_VALUE;
        suspectFindings(Long.MAX_VALUE, now);
      }
      awaitProof(probe, now);
      orderSweepIfDue(tick, now);
      rounds.review(context, probe.at(), now);
    }
    rounds.advance(context);
    rounds.start(context, dueBy(tick, now), now);
    proofs.settledBelow(doubts.oldest(), byStreams ? streams.newestTargetWrite() : Position.NONE);
    if (coverage.complete() != null && proofs.latest() != null) {
      inferred.onVerdict();
      wasInSync |= findings.count() == 0;
    }
    if (provedRequest() > reportedRequest) {
      report(now);
    }
  }

  private Position applied(ConvergerInput.Replication replication, long now) {
    return replication.pipeline() == null
        ? replication.applied()
        : idleBarrier.applied(replication.pipeline(), wasInSync, now);
  }

  /**
   * The time by which a doubt must have been raised to be read. A query is wasted on a change that
   * is merely on its way.
   */
  private long dueBy(ConvergerInput.Tick last, long now) {
    if (last.replication().inference() != null) {
      return streamsCaughtUpAt - (last.request() > provedRequest() ? 0 : inferred.patienceMillis());
    }
    // What a barrier has passed is no longer on its way, and needs no grace.
    return last.replication().evidence() == Evidence.BARRIER
        ? Math.min(batchSchedule.dueBy(now), streamsCaughtUpTo)
        : batchSchedule.dueBy(now - rules.grace().toMillis());
  }

  private long provedRequest() {
    VerdictTracker.Proof proof = proofs.latest();
    return proof == null ? 0 : proof.request();
  }

  private void awaitProof(VerdictPoint probe, long now) {
    ConvergerState.SweepProgress sweep = coverage.complete();
    if (sweep != null && coverage.unswept() == 0) {
      batchSchedule.hurryFor(sweep.token(), now);
      List<UnloggedWriteDetector.Moment> limits =
          fullyStreamed()
              ? neededAudits().stream().map(audit -> audit.vouched(sweep)).toList()
              : List.of(new UnloggedWriteDetector.Moment(sweep.orderedAt(), sweep.request()));
      proofs.await(
          doubts.tail(),
          probe.target(),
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
  private void orderSweepIfDue(ConvergerInput.Tick last, long now) {
    long request = last.request();
    if (coverage.maySweepSlices()) {
      coverage.beginWithSlices(requireNonNull(described).leadingKey(), request, now);
      effects.log(
          "a sweep of a part begins: "
              + StringUtils.abbreviate(requireNonNull(coverage.slice()).source(), 200));
      suspectFindings(Long.MAX_VALUE, now);
    }
    sweeps
        .due(last, fullyStreamed(), neededAudits(), now)
        .ifPresent(
            due -> {
              effects.log("a sweep begins: " + due.cause());
              sweeps.begin(due, request, now);
              audits.values().forEach(UnloggedWriteDetector::sweepOrdered);
              // A sweep names only what differs, so it would not resolve a finding healed unseen.
              suspectFindings(Long.MAX_VALUE, now);
            });
  }

  private boolean fullyStreamed() {
    return !requireNonNull(described).needsSweeps();
  }

  private void orderSweep() {
    SweepOrder order = coverage.order(table);
    if (!order.equals(lastOrder)) {
      effects.order(order);
      lastOrder = order;
    }
  }

  private void report(long now) {
    reportedRequest = provedRequest();
    if (sweeps.isSettled()) {
      findings.announceOverflow();
      findings.resolveUnfollowed();
    }
    orderSweep();
    Reason outage = tick == null ? blockedBy : streams.interruption(streamed);
    effects.report(
        reporter.status(
            new TableStatusBuilder.Situation(
                tick, comparison, streamed, outage, sweeps.cause(), changes, loadBacklog),
            now));
  }
}

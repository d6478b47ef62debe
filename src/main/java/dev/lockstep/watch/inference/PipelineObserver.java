package dev.lockstep.watch.inference;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.lockstep.model.Key;
import dev.lockstep.model.Side;
import java.time.Duration;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What one table's two streams show of its pipeline: which changes are still on their way, and
 * which will never come.
 *
 * <p>A pipeline is taken to spread keys over lanes, each of which keeps its order but may stall, go
 * back, or merge a key's changes. A change has been <i>overtaken</i> once so many later changes to
 * other keys have arrived that one of them must have come by its lane.
 *
 * <p>It is not checkpointed, and is made anew whenever a stream may have missed a change. One
 * thread owns it.
 */
public final class PipelineObserver {
  private static final long LATE_ARRIVAL_MILLIS = 1000;

  private final ChangeHistory history;
  private final AlterationDetector alterations;
  private final LaneOdds odds;
  private final long maxLagMillis;
  private final Map<Operation, DroppedOperationDetector> drops = new EnumMap<>(Operation.class);
  private final Set<Operation> dropped = EnumSet.noneOf(Operation.class);
  private final List<Watermark> overtaking;
  private long testedArrivals;
  private long delayMillis;
  private long lateChangeAt;
  private long lateArrivalAt = Long.MIN_VALUE;
  private long newestArrival;

  public PipelineObserver(int lanes, Duration maxLag, HistoryBudget budget, long now) {
    this.odds = new LaneOdds(lanes);
    this.maxLagMillis = maxLag.toMillis();
    this.alterations = new AlterationDetector(maxLagMillis);
    this.history = new ChangeHistory(budget, alterations, now);
    Stream.of(Operation.values())
        .forEach(
            operation -> drops.put(operation, new DroppedOperationDetector(history, operation)));
    // A pipeline that merges changes shows nothing of a key that comes back to an earlier version.
    // A run may leave all those keys out, or none: leaving out just the missing ones would hide a
    // stall.
    this.overtaking =
        List.of(
            overtakingBy(change -> change.novel && isCarried(change)),
            overtakingBy(
                change ->
                    change.key.latest != null
                        && change.key.latest.novel
                        && isCarried(change.key.latest)));
  }

  /**
   * How many later keys must arrive, with none missing, for a change to have been overtaken once.
   */
  public static int keysToOvertake(int lanes) {
    return new LaneOdds(lanes).minKeys(0);
  }

  private boolean isCarried(SourceChange change) {
    return dropped.isEmpty() || !dropped.contains(change.write.operation());
  }

  private Watermark overtakingBy(Predicate<SourceChange> counts) {
    return new Watermark(
        history,
        Math.max(1, odds.minKeys(0) / 16),
        change -> change.key.latest != null && isCarried(change.key.latest),
        start -> failureFrom(start, counts));
  }

  /** Each key counts once, since a key that is written often proves only its own lane. */
  private @Nullable SourceChange failureFrom(SourceChange start, Predicate<SourceChange> counts) {
    int keys = 0;
    int missing = 0;
    SourceChange firstMissing = null;
    for (SourceChange change = start; change != null; change = change.next) {
      if (change.previousSequence < start.sequence && counts.test(change)) {
        keys++;
        if (!change.hasArrived() && missing++ == 0) {
          firstMissing = change;
        }
        if (odds.isHopeless(keys, missing)) {
          return change;
        } else if (keys >= odds.minKeys(missing)) {
          return null;
        }
      }
    }
    // What follows a loss may be enough by itself, though it is too little to make up for that.
    return firstMissing != null && keys - missing >= odds.minKeys(0)
        ? requireNonNullElse(firstMissing.next, start)
        : start;
  }

  public void observe(Side side, ObservedWrite write, long now) {
    if (side == Side.SOURCE) {
      history.onSource(write, now);
    } else {
      SourceChange arrived = history.onTarget(write, now);
      if (arrived != null && now - arrived.at > maxLagMillis) {
        lateChangeAt =
            lateArrivalAt < now - LATE_ARRIVAL_MILLIS
                ? arrived.at
                : Math.max(lateChangeAt, arrived.at);
        lateArrivalAt = now;
      }
    }
  }

  /**
   * Draws its conclusions. Both streams have shown all that was committed by {@code caughtUpTo}.
   */
  public void advance(long caughtUpTo, long now) {
    history.classifyUpTo(caughtUpTo);
    boolean news = testedArrivals != history.arrivals();
    testedArrivals = history.arrivals();
    drops.forEach(
        (operation, detector) -> {
          advance(detector.watermark(), news, caughtUpTo, now);
          SourceChange arrival = history.newestArrival(operation);
          if (arrival != null && arrival.sequence > newestArrival) {
            newestArrival = arrival.sequence;
            delayMillis = now - arrival.at;
          }
        });
    dropped.clear();
    drops.keySet().stream()
        .filter(operation -> requireNonNull(drops.get(operation)).isDropped())
        .forEach(dropped::add);
    overtaking.forEach(watermark -> advance(watermark, news, caughtUpTo, now));
  }

  /** The keys that the target has written for no known reason, since the last call. */
  public List<Key> takeUnexplained() {
    return history.takeUnexplained();
  }

  private void advance(Watermark watermark, boolean news, long caughtUpTo, long now) {
    if (news) {
      watermark.testRuns(now);
    }
    watermark.confirm(caughtUpTo, maxLagMillis);
  }

  public void onVerdict() {
    history.judged = true;
  }

  /**
   * Whether the table has had a verdict, so that no change from before this observer is still on
   * its way.
   */
  public boolean isJudged() {
    return history.judged;
  }

  public boolean isEmpty() {
    return history.isEmpty();
  }

  /** The number of the source's newest change. */
  public long sequence() {
    return history.sequence();
  }

  /** How long the newest change that has arrived took, roughly. */
  public long delayMillis() {
    return delayMillis;
  }

  /** Whether the pipeline is late, and has just delivered a change from before this time. */
  public boolean isWorkingOff(long before, long caughtUpTo) {
    return lateChangeAt <= before && lateArrivalAt >= caughtUpTo - LATE_ARRIVAL_MILLIS;
  }

  /** Whether every change since this time is remembered. */
  public boolean remembers(long since) {
    return since > history.completeSince();
  }

  /** When the target last had a write that was not the source's next. */
  public long disturbedAt() {
    return history.disturbedAt();
  }

  /** Whether the target is known to hold a version of the key that a later one should replace. */
  public boolean isBehind(Key key) {
    return is(key, own -> own.behind);
  }

  /** Whether the pipeline never applies changes like the key's latest. */
  public boolean isDropped(Key key) {
    return !dropped.isEmpty()
        && is(key, own -> own.latest != null && own.latest.isPending() && !isCarried(own.latest));
  }

  /** Whether one of the key's changes up to this one is still on its way. */
  public boolean awaits(Key key, long sequence) {
    return is(key, own -> own.behind && own.isPendingThrough(sequence));
  }

  /**
   * Whether such a change would take the key away from its latest version for a while, as B does in
   * A, B, A.
   */
  public boolean awaitsOtherVersion(Key key, long sequence) {
    return is(key, own -> own.isPendingThrough(Math.min(sequence, own.otherVersion)));
  }

  /** When the oldest of the key's pending changes was made, or 0. */
  public long pendingSince(Key key) {
    KeyHistory own = history.of(key);
    return own == null || own.oldestPending == null ? 0 : own.oldestPending.at;
  }

  public boolean wasReplayedSince(Key key, long time) {
    return is(key, own -> own.replayedAt >= time);
  }

  public boolean hasRestedSince(Key key, long time) {
    return !is(key, own -> own.writtenAt > time || !own.unmatched.isEmpty());
  }

  /**
   * Whether the pipeline is done with the key's changes up to this one.
   *
   * @param fullyStreamed whether the streams show every write, so that a key may be judged from its
   *     last one on
   */
  public boolean hasOvertaken(Key key, long sequence, boolean fullyStreamed) {
    KeyHistory own = history.of(key);
    long from =
        !fullyStreamed
            ? sequence
            : own == null
                ? history.forgottenThrough()
                : own.unmatched.isEmpty() ? own.restingSince : sequence;
    if (overtaking.get(0).covers(Math.min(from, sequence))
        || overtaking.get(1).covers(Math.min(from, sequence))) {
      return true;
    }
    SourceChange latest = own == null ? null : own.latest;
    return own != null
        && latest != null
        && ((isDropped(key) && latest.sequence <= sequence && latest.sequence < newestArrival)
            || (alterations.altersValues()
                && own.alteredThrough >= Math.min(sequence + 1, latest.sequence)));
  }

  /** Expects nothing more of the key. */
  public void settle(Key key) {
    settleThrough(key, Long.MAX_VALUE);
    Stream.ofNullable(history.of(key)).forEach(own -> own.behind = false);
  }

  /**
   * Expects nothing more of the key's changes up to this one. What has been written since may still
   * leave it behind.
   */
  public void settleThrough(Key key, long sequence) {
    Stream.ofNullable(history.of(key)).forEach(own -> own.passThrough(sequence));
  }

  /**
   * Whether the target's last write to the key is a delete that may be only the first half of an
   * update.
   */
  public boolean mayBeHalfUpdated(Key key) {
    return history.updatesByDeleting() && is(key, own -> own.deletedOnTarget);
  }

  private boolean is(Key key, Predicate<KeyHistory> condition) {
    KeyHistory own = history.of(key);
    return own != null && condition.test(own);
  }
}

package dev.lockstep.watch.converge;

import static java.util.Objects.requireNonNull;

import dev.lockstep.compare.ColumnPair;
import dev.lockstep.compare.FindingWriter;
import dev.lockstep.model.Key;
import dev.lockstep.model.Side;
import dev.lockstep.model.result.Evidence;
import dev.lockstep.model.result.OverdueKeys;
import dev.lockstep.watch.inference.HistoryBudget;
import dev.lockstep.watch.inference.PipelineObserver;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.Map;

/**
 * The barrier of a table whose pipeline is known by its two streams. It decides for each key that a
 * round has seen differ whether to wait, to look again, or to convict.
 *
 * <p>A change that has been seen to leave the source is on its way until it is overtaken, however
 * long that takes. Neither {@code max-lag} nor a heartbeat can convict it, or anything else while
 * the pipeline shows signs of being behind.
 */
final class InferredBarrier {
  private static final int OVERDUE_LISTED = 10;

  /** The target must be watched for a moment to see that no old changes are flowing into it. */
  private static final long MIN_CALM_MILLIS = 1000;

  /** What a round is to do about one key. */
  sealed interface Decision {}

  enum Step implements Decision {
    WAIT,
    SETTLE,
    LOOK_AGAIN,
    START_OVER
  }

  /**
   * {@code needsRest} is whether a write to the key before it has been read again voids the
   * evidence.
   */
  record Convict(Evidence evidence, boolean needsRest) implements Decision {}

  private record Overdue(Key key, long millis) {}

  private final ConvergerSettings rules;
  private final HistoryBudget budget;
  private final long maxLagMillis;

  /**
   * The columns by which versions cannot be told: those that are compared loosely, or that a stream
   * has left out.
   */
  private final BitSet unreliable = new BitSet();

  private PipelineObserver observer;
  private boolean active = true;
  private boolean forgotChanges;

  /** Each shard may have a pipeline of its own, so no change is overtaken by another's. */
  private boolean sharded;

  private long caughtUpTo;
  private long oldestAwaited = Long.MAX_VALUE;
  private long lagMillis;
  private List<Overdue> overdue = List.of();

  InferredBarrier(ConvergerSettings rules, HistoryBudget budget, boolean forgotChanges, long now) {
    this.rules = rules;
    this.budget = budget;
    this.maxLagMillis = rules.maxLag().toMillis();
    this.forgotChanges = forgotChanges;
    this.observer = new PipelineObserver(rules.lanes(), rules.maxLag(), budget, now);
  }

  PipelineObserver observer() {
    return observer;
  }

  boolean forgotChanges() {
    return forgotChanges;
  }

  /** It observes until it is told that the table has a barrier of its own. */
  void setActive(boolean wanted, long now) {
    if (active != wanted) {
      active = wanted;
      forget(now);
    }
  }

  void setSharded(boolean several) {
    sharded = several;
  }

  /** Called when the table's doubts are dropped, or its streams have missed something. */
  void forget(long now) {
    forgotChanges |= oldestAwaited != Long.MAX_VALUE;
    observer = new PipelineObserver(rules.lanes(), rules.maxLag(), budget, now);
    unreliable.clear();
    survey(Map.of());
  }

  void onVerdict() {
    observer.onVerdict();
    forgotChanges = false;
  }

  void observe(Side side, List<ColumnPair> columns, Key key, RowDigests image, long now) {
    if (!active) {
      return;
    }
    int before = unreliable.cardinality();
    image.addUnshown(unreliable);
    for (int i = 0; i < columns.size(); i++) {
      unreliable.set(i, unreliable.get(i) || columns.get(i).isLoose());
    }
    if (unreliable.cardinality() > before && !observer.isEmpty()) {

      observer = new PipelineObserver(rules.lanes(), rules.maxLag(), budget, now);
    }
    observer.observe(side, image.without(unreliable, key), now);
  }

  /**
   * The doubt with what is now known of its changes. What has been forgotten is taken to be still
   * on its way.
   */
  Doubt update(Key key, Doubt doubt, boolean sourceWrote) {
    return doubt.awaited(
        active
            ? observer.isBehind(key) || (doubt.awaited() && !observer.remembers(doubt.since()))
            : doubt.awaited() || sourceWrote);
  }

  /** Whether the streams agree on the key, and nothing that is on its way will part them again. */
  boolean clears(Key key, Doubt doubt) {
    return doubt.cleared()
        && !observer.awaitsOtherVersion(key, Long.MAX_VALUE)
        && !observer.mayBeHalfUpdated(key);
  }

  /** How long a healthy change may be left to arrive before a query is spent on it. */
  long patienceMillis() {
    return Math.max(
        rules.grace().toMillis(), Math.min(3 * observer.delayMillis() / 2, maxLagMillis / 2));
  }

  /** Both streams have shown all that was committed by {@code time}. */
  void advance(long time, long now) {
    caughtUpTo = time;
    observer.advance(time, now);
  }

  /** Sums up the keys that rounds are waiting for. */
  void survey(Map<Key, Round.Member> members) {
    oldestAwaited = Long.MAX_VALUE;
    lagMillis = 0;
    overdue = new ArrayList<>();
    boolean disturbed = observer.disturbedAt() > caughtUpTo - maxLagMillis;
    members.forEach(
        (key, member) -> {
          boolean awaited = isAwaited(key, member);
          long since = waitingSince(key, member);
          if (awaited && member.look != Round.Look.EQUAL) {
            oldestAwaited = Math.min(oldestAwaited, since);
          }
          if (member.look == Round.Look.DIFFERENT) {
            long waited =
                awaited
                    ? caughtUpTo - since
                    : disturbed ? observer.disturbedAt() - member.since : 0;
            lagMillis = Math.max(lagMillis, waited);
            if (waited > maxLagMillis) {
              overdue.add(new Overdue(key, caughtUpTo - since));
            }
          }
        });
  }

  /** A key that never rests stays in doubt while its changes keep arriving. */
  private long waitingSince(Key key, Round.Member member) {
    return observer.remembers(member.since)
        ? Math.max(member.since, observer.pendingSince(key))
        : member.since;
  }

  private boolean isAwaited(Key key, Round.Member member) {
    return forgotChanges || (member.awaited && (sharded || !observer.isDropped(key)));
  }

  long lagMillis() {
    return lagMillis;
  }

  boolean isLagging() {
    return lagMillis > maxLagMillis;
  }

  OverdueKeys overdue(FindingWriter writer) {
    return new OverdueKeys(
        overdue.size(),
        overdue.stream()
            .sorted(Comparator.comparingLong(Overdue::millis).reversed())
            .limit(OVERDUE_LISTED)
            .map(each -> new OverdueKeys.Entry(writer.named(each.key()), each.millis() / 1000))
            .toList());
  }

  Decision decide(Key key, Round.Member member, RoundRunner.Context context) {
    Round round = member.round;
    ConvergerInput.Tick tick = context.tick();
    boolean passed = context.applied().covers(round.barrier);
    boolean fullyStreamed =
        context.table().tellsAll(Side.SOURCE) && context.table().tellsAll(Side.TARGET);
    boolean overtaken = !sharded && observer.hasOvertaken(key, round.sequenceAfter, fullyStreamed);
    if (member.look == Round.Look.EQUAL) {
      // A key that changed and came back is equal, though the change may still be on its way.
      return passed
              || overtaken
              || !observer.awaitsOtherVersion(key, round.sequenceBefore)
              || (caughtUpTo - waitingSince(key, member) >= maxLagMillis
                  && !observer.isWorkingOff(round.startedAt, caughtUpTo))
          ? Step.SETTLE
          : Step.WAIT;
    } else if (passed) {
      return new Convict(tick.replication().evidence(), false);
    } else if (overtaken) {
      return new Convict(Evidence.OVERTAKEN, false);
    } else if ((member.targetWrote && !observer.awaits(key, round.sequenceBefore))
        || (member.written && observer.hasRestedSince(key, caughtUpTo))) {
      return Step.LOOK_AGAIN;
    }
    return isAwaited(key, member)
        ? Step.WAIT
        : decideUnexplained(
            key,
            member,
            requireNonNull(tick.replication().inference()),
            observer.isJudged() && fullyStreamed);
  }

  /**
   * Nothing is known to be on its way for this key, but a change that the streams never showed may
   * be.
   */
  private Decision decideUnexplained(
      Key key, Round.Member member, ConvergerInput.Inference hints, boolean sawEveryChange) {
    Round round = member.round;
    if (member.touch != null) {
      return observer.hasRestedSince(key, caughtUpTo - rules.grace().toMillis())
          ? Step.START_OVER
          : Step.WAIT;
    }
    long calmMillis = caughtUpTo - Math.max(round.startedAt, observer.disturbedAt());
    if (observer.isJudged()
        && hints.heartbeat().covers(round.barrier)
        && oldestAwaited > round.startedAt
        && calmMillis >= MIN_CALM_MILLIS) {
      return observer.disturbedAt() < round.startedAt
          ? new Convict(Evidence.BARRIER, true)
          : Step.START_OVER;
    }
    boolean flowing =
        oldestAwaited > caughtUpTo - calmMillis + maxLagMillis
            && (sawEveryChange || !hints.watchLagging());
    return hints.timer() && flowing && calmMillis >= maxLagMillis
        ? new Convict(Evidence.TIMEOUT, true)
        : Step.WAIT;
  }

  /**
   * Whether what happened between the evidence and the read that followed it could explain a
   * difference.
   */
  boolean voids(Convict conviction, Key key, Round.Member member) {
    return (conviction.needsRest() && member.touch != null)
        || observer.wasReplayedSince(key, member.round.startedAt);
  }
}

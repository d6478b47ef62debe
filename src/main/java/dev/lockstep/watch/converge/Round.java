package dev.lockstep.watch.converge;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;

import dev.lockstep.model.Key;
import dev.lockstep.model.Position;
import dev.lockstep.model.Row;
import dev.lockstep.model.Side;
import dev.lockstep.model.result.Evidence;
import dev.lockstep.model.result.Finding;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One batch of keys on its way through the steps. It is not checkpointed: a restore starts over.
 */
final class Round {
  private static final int MAX_LOOKS = 5;

  enum Step {
    READING_SOURCE,
    AWAITING_BARRIER,
    READING_TARGET,
    AWAITING_STREAM,
    AWAITING_TICK
  }

  /** What a key's last reads showed, while its round waits for no barrier. */
  enum Look {
    NONE,
    EQUAL,
    DIFFERENT
  }

  /** One key in a round, and what has happened to it since the round began. */
  static final class Member {
    final Round round;
    final Key key;
    final List<RowVersion> versions = new ArrayList<>(0);
    boolean versionsDropped;
    boolean suspectedAgain;

    /** Whether either side's row has been seen to change between two reads. */
    boolean restless;

    /** The first write or suspicion during the round, which this round cannot settle. */
    @Nullable Touch touch;

    // The rest serves the inferred barrier. The first two are the doubt's, which may be on disk.
    final long since;
    boolean awaited;
    Look look = Look.NONE;

    /**
     * Whether either side has written the key since it was last read, and whether the target has.
     */
    boolean written;

    boolean targetWrote;

    /** Why the next read counts against it. */
    InferredBarrier.@Nullable Convict conviction;

    Member(Round round, Key key, Doubt doubt) {
      this.round = round;
      this.key = key;
      this.since = doubt.since();
      this.awaited = doubt.awaited();
    }
  }

  record Touch(long ordinal, long at) {}

  final long id;

  /** The newest {@code cutover} request when it began. */
  final long request;

  final Map<Key, Member> members = new LinkedHashMap<>();
  Step step = Step.READING_SOURCE;

  /** The source's position after the latest read. */
  Position awaited = Position.NONE;

  /** The target's, if it was taken. */
  Position targetAwaited = Position.NONE;

  /** The source's position after the first read. */
  Position barrier = Position.NONE;

  Evidence evidence;
  Map<Key, RoundRead.Found> source = Map.of();
  Map<Key, RoundRead.Found> target = Map.of();

  /** Where the source's stream does not tell all, both sides are read in both steps. */
  @Nullable Map<Key, RoundRead.Found> targetBefore;

  @Nullable Map<Key, RoundRead.Found> sourceAgain;

  Map<Key, Map<String, Finding.Values>> details = Map.of();

  long heldBytes;

  /** How often the target has been read since the barrier, and at which tick last. */
  int looks;

  ConvergerInput.@Nullable Tick readAt;

  final long startedAt;

  /** Whether each key waits by itself, for the {@link InferredBarrier}. */
  final boolean inferred;

  /** The source's newest change when it began, and once the streams had passed its first read. */
  final long sequenceBefore;

  long sequenceAfter = -1;

  /** The keys that the present read is of, or that the next one is to be. */
  final Set<Key> looking = new LinkedHashSet<>();

  private int weighedMembers = Integer.MAX_VALUE;

  Round(long id, ConvergerInput.Tick tick, long startedAt, long sequenceBefore) {
    this.id = id;
    this.request = tick.request();
    this.inferred = tick.replication().inference() != null;
    this.evidence = tick.replication().evidence();
    this.startedAt = startedAt;
    this.sequenceBefore = sequenceBefore;
  }

  /**
   * Lets go of the rows of keys that have left, as one key may wait for good. Returns the bytes
   * that are still held.
   */
  long trim() {
    if (members.size() > weighedMembers / 2) {
      return heldBytes;
    }
    weighedMembers = members.size();
    source = ofMembers(source);
    targetBefore = targetBefore == null ? null : ofMembers(targetBefore);
    target = Map.of();
    sourceAgain = null;
    return members.entrySet().stream()
        .mapToLong(
            member ->
                2 * of(source, member.getKey()).rows().stream().mapToLong(Row::weight).sum()
                    + member.getValue().versions.stream().mapToLong(RowVersion::weight).sum())
        .sum();
  }

  private Map<Key, RoundRead.Found> ofMembers(Map<Key, RoundRead.Found> read) {
    return members.keySet().stream().collect(toMap(key -> key, key -> of(read, key)));
  }

  boolean isReading() {
    return step == Step.READING_SOURCE || step == Step.READING_TARGET;
  }

  @SuppressWarnings("ReferenceEquality") // Two ticks of an idle table are equal.
  boolean isDueToRead(ConvergerInput.Tick tick, Position applied) {
    return step == Step.AWAITING_TICK
        ? tick != readAt
        : step == Step.AWAITING_BARRIER
            && (inferred ? !looking.isEmpty() : applied.covers(awaited));
  }

  /** Takes what a read has found. */
  void take(RoundRead.Done done) {
    awaited = done.position();
    targetAwaited = done.targetPosition();
    details = done.details();
    if (step == Step.READING_SOURCE) {
      source = requireNonNull(done.found().get(Side.SOURCE));
      targetBefore = done.found().get(Side.TARGET);
      target = requireNonNullElse(targetBefore, Map.of());
      barrier = awaited;
      step = inferred ? Step.AWAITING_STREAM : Step.AWAITING_BARRIER;
    } else {
      takeAgain(requireNonNull(done.found().get(Side.TARGET)), done.found().get(Side.SOURCE));
    }
  }

  private void takeAgain(
      Map<Key, RoundRead.Found> newTarget, @Nullable Map<Key, RoundRead.Found> newSource) {
    if (looks++ > 0 && !inferred && newSource != null && sourceAgain != null) {
      Map<Key, RoundRead.Found> oldSource = sourceAgain;
      members.forEach(
          (key, member) ->
              member.restless |=
                  !of(oldSource, key).equals(of(source, key))
                      || !of(target, key).equals(of(newTarget, key)));
    }
    target = newTarget;
    sourceAgain = newSource;
    step = Step.AWAITING_STREAM;
  }

  /**
   * With no stream and no version, a row that flips and flips back looks as if it had rested. So it
   * is a miss only if both sides stay the same over several ticks.
   */
  boolean needsAnotherLook(RoundJudge judge) {
    return looks < MAX_LOOKS
        && members.entrySet().stream()
            .anyMatch(
                member ->
                    of(source, member.getKey()).version() == 0
                        && judge(judge, member.getKey(), member.getValue()).result()
                            == RoundJudge.Result.MISS);
  }

  RoundJudge.Judgement judge(RoundJudge judge, Key key, Member member) {
    RoundRead.Found original = of(source, key);
    RoundRead.Found copy = of(target, key);
    RoundJudge.Judgement judgement =
        judge.judge(key, original.rows(), member.versions, copy.rows());
    if (judgement.result() == RoundJudge.Result.PASS) {
      return judgement;
    }
    if (sourceAgain == null || targetBefore == null) {
      return member.versionsDropped ? RoundJudge.Judgement.VOID : judgement;
    }
    RoundRead.Found again = of(sourceAgain, key);
    if (!again.equals(original)) {
      boolean caughtUp =
          judge.judge(key, again.rows(), List.of(), copy.rows()).result() == RoundJudge.Result.PASS;
      return caughtUp ? RoundJudge.Judgement.PASS : RoundJudge.Judgement.VOID;
    }
    // A row can come and go unseen between two reads, so only one that was there all along is
    // extra.
    boolean fleeting =
        copy.rows().size() > original.rows().size() && !copy.equals(of(targetBefore, key));
    boolean written = member.restless || !member.versions.isEmpty() || member.versionsDropped;
    return fleeting || written ? RoundJudge.Judgement.VOID : judgement;
  }

  private static RoundRead.Found of(Map<Key, RoundRead.Found> read, Key key) {
    return read.getOrDefault(key, RoundRead.Found.NOTHING);
  }
}

package dev.lockstep.watch.converge;

import dev.lockstep.model.Key;
import dev.lockstep.model.Position;
import dev.lockstep.model.result.Evidence;
import dev.lockstep.model.result.Finding;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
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

  /** One key in a round, and what has happened to it since the round began. */
  static final class Member {
    final Round round;
    final List<RowVersion> versions = new ArrayList<>(0);
    boolean versionsDropped;
    boolean suspectedAgain;

    /** Whether either side's row has been seen to change between two reads. */
    boolean restless;

    /** The first write or suspicion during the round, which this round cannot settle. */
    @Nullable Touch touch;

    Member(Round round) {
      this.round = round;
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

  Evidence evidence = Evidence.TIMEOUT;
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

  Round(long id, long request) {
    this.id = id;
    this.request = request;
  }

  boolean isReading() {
    return step == Step.READING_SOURCE || step == Step.READING_TARGET;
  }

  @SuppressWarnings("ReferenceEquality") // Two ticks of an idle table are equal.
  boolean isDueToRead(ConvergerInput.Tick tick) {
    return step == Step.AWAITING_TICK
        ? tick != readAt
        : step == Step.AWAITING_BARRIER && tick.applied().covers(awaited);
  }

  /** Takes a read that came after the barrier. */
  void take(Map<Key, RoundRead.Found> newTarget, @Nullable Map<Key, RoundRead.Found> newSource) {
    if (looks++ > 0 && newSource != null && sourceAgain != null) {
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

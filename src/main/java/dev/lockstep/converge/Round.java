package dev.lockstep.converge;

import dev.lockstep.model.Evidence;
import dev.lockstep.model.Key;
import dev.lockstep.model.Position;
import dev.lockstep.model.Row;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One batch of keys on its way through the steps. It is not checkpointed: a restore starts over.
 */
final class Round {
  enum Step {
    READING_SOURCE,
    AWAITING_BARRIER,
    READING_TARGET,
    AWAITING_STREAM
  }

  /** One key in a round, and what has happened to it since the round began. */
  static final class Member {
    final Round round;
    final List<Version> versions = new ArrayList<>(0);
    boolean versionsDropped;
    boolean suspectedAgain;

    /** The first write or suspicion during the round, which this round cannot settle. */
    @Nullable Touch touch;

    Member(Round round) {
      this.round = round;
    }
  }

  record Touch(long ordinal, long at) {}

  final long id;
  final Map<Key, Member> members = new LinkedHashMap<>();
  Step step = Step.READING_SOURCE;

  /** The source's position after the latest read. */
  Position awaited = Position.NONE;

  Evidence evidence = Evidence.TIMEOUT;
  Map<Key, Read.Found> source = Map.of();
  Map<Key, Read.Found> target = Map.of();

  /** The second read of a source that has no stream. */
  @Nullable Map<Key, Read.Found> sourceAgain;

  long heldBytes;

  Round(long id) {
    this.id = id;
  }

  boolean isReading() {
    return step == Step.READING_SOURCE || step == Step.READING_TARGET;
  }

  Judge.Judgement judge(Judge judge, Key key, Member member) {
    Read.Found first = source.getOrDefault(key, Read.Found.NOTHING);
    List<Row> copy = target.getOrDefault(key, Read.Found.NOTHING).rows();
    Judge.Judgement judgement = judge.judge(key, first.rows(), member.versions, copy);
    if (judgement.result() != Judge.Result.MISS) {
      return judgement;
    }
    Read.Found second =
        sourceAgain == null ? first : sourceAgain.getOrDefault(key, Read.Found.NOTHING);
    if (second.equals(first)) {
      return member.versionsDropped ? Judge.Judgement.VOID : judgement;
    }
    boolean caughtUp =
        judge.judge(key, second.rows(), List.of(), copy).result() == Judge.Result.PASS;
    return caughtUp ? Judge.Judgement.PASS : Judge.Judgement.VOID;
  }
}

package dev.lockstep.watch.converge;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.lockstep.compare.Comparison;
import dev.lockstep.compare.Difference;
import dev.lockstep.compare.FindingWriter;
import dev.lockstep.model.Key;
import dev.lockstep.model.Position;
import dev.lockstep.model.Side;
import dev.lockstep.model.result.Finding;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Raises doubts, and settles them: by the agreement of the streams where it can, and otherwise in
 * rounds.
 *
 * <ol>
 *   <li>Read the source's rows, and take its position.
 *   <li>Wait until the barrier has passed that position.
 *   <li>Read the target's rows, and take the source's position again.
 *   <li>Wait until the source's stream has reached that position.
 *   <li>Judge each key against the rows read and the versions streamed meanwhile.
 * </ol>
 *
 * <p>Its {@link Converger} owns it, and calls it from one thread. Rounds are not checkpointed, so
 * after a restore their doubts start new ones.
 */
final class RoundRunner {
  private static final int READS_AT_ONCE = 2;
  private static final int BATCHES_AT_ONCE = 8;
  private static final int MAX_VOIDS = 20;
  private static final long MAX_HELD_BYTES = 4 * RoundRead.MAX_BYTES;

  private final ConvergerSettings rules;
  private final DoubtQueue doubts;
  private final OpenFindings findings;
  private final ConvergerEffects effects;

  private final Map<Long, Round> running = new LinkedHashMap<>();
  private final Map<Key, Round.Member> members = new HashMap<>();

  /**
   * The rounds in a row that could not judge a key. Those keys are taken first, so there are no
   * more than fit in rounds.
   */
  private final Map<Key, Integer> voids = new HashMap<>();

  private long nextId;
  private int batch;
  private long heldBytes;
  private long queried;
  private long confirmedRequest;
  private @Nullable String failure;

  RoundRunner(
      ConvergerSettings rules, DoubtQueue doubts, OpenFindings findings, ConvergerEffects effects) {
    this.rules = rules;
    this.doubts = doubts;
    this.findings = findings;
    this.effects = effects;
    this.batch = rules.batch();
  }

  long queried() {
    return queried;
  }

  /** The newest {@code cutover} request after which a round has confirmed a difference. */
  long confirmedRequest() {
    return confirmedRequest;
  }

  /** The keys that round after round has failed to judge. */
  long unjudged() {
    return voids.values().stream().filter(rounds -> rounds >= MAX_VOIDS).count();
  }

  /** Why the last read failed, while there are still doubts to read for. */
  @Nullable String failure() {
    return doubts.size() == 0 ? null : failure;
  }

  /** Takes in a write that a stream delivered. */
  void see(Side side, RowVersion version, RowDigests image, long now) {
    Key key = version.key();
    Doubt old = doubts.get(key);
    if (old == null) {
      doubts.add(
          key,
          new Doubt(doubts.nextOrdinal(), now, findings.isOpen(key), 0, null, null)
              .seeing(side, image));
      return;
    }
    Doubt doubt = old.seeing(side, image);
    if (doubt.cleared()) {
      doubts.remove(key, doubt);
      leave(key);
      return;
    }
    doubts.update(key, doubt);
    Round.Member member = touch(key, now);
    if (member != null && side == Side.SOURCE) {
      remember(member, version);
    }
  }

  /** Puts a key in a doubt that only a round can settle. */
  void suspect(Key key, long now) {
    Doubt doubt = doubts.get(key);
    if (doubt == null) {
      doubts.add(key, new Doubt(doubts.nextOrdinal(), now, true, 0, null, null));
      return;
    }
    doubts.update(key, doubt.suspected());
    Round.Member member = touch(key, now);
    if (member != null) {
      member.suspectedAgain = true;
    }
  }

  private Round.@Nullable Member touch(Key key, long now) {
    Round.Member member = members.get(key);
    if (member != null && member.touch == null) {
      // The ordinal is taken now, so that a verdict that should cover this write waits for it.
      member.touch = new Round.Touch(doubts.nextOrdinal(), now);
    }
    return member;
  }

  private void remember(Round.Member member, RowVersion version) {
    if (member.versionsDropped || heldBytes > 2 * MAX_HELD_BYTES) {
      member.versionsDropped = true;
      return;
    }
    member.versions.add(version);
    hold(member.round, 128 + (version.row() == null ? 0 : version.row().weight()));
  }

  /** Starts rounds for the doubts raised by this time, as far as the bounds allow. */
  void start(Comparison comparison, ConvergerInput.Tick tick, long raisedBy) {
    while (reading() < READS_AT_ONCE
        && members.size() < BATCHES_AT_ONCE * rules.batch()
        && heldBytes < MAX_HELD_BYTES) {
      List<Key> due = doubts.take(raisedBy, batch);
      if (due.isEmpty()) {
        return;
      }
      Round round = new Round(nextId++, tick.request());
      due.forEach(key -> round.members.put(key, new Round.Member(round)));
      members.putAll(round.members);
      running.put(round.id, round);
      queried += due.size();
      effects.read(new RoundRead(round.id, comparison, sides(Side.SOURCE, tick), due));
    }
  }

  private static List<Side> sides(Side usual, ConvergerInput.Tick tick) {
    return tick.tellsAll(Side.SOURCE) ? List.of(usual) : List.of(Side.TARGET, Side.SOURCE);
  }

  void finishRead(long id, RoundRead.Outcome outcome) {
    Round round = running.get(id);
    if (round == null) {
      return;
    }
    if (outcome instanceof RoundRead.Done done) {
      if (round.step == Round.Step.READING_SOURCE) {
        round.source = requireNonNull(done.found().get(Side.SOURCE));
        round.targetBefore = done.found().get(Side.TARGET);
        round.step = Round.Step.AWAITING_BARRIER;
      } else {
        round.take(requireNonNull(done.found().get(Side.TARGET)), done.found().get(Side.SOURCE));
        failure = null;
        batch = done.bytes() < RoundRead.MAX_BYTES / 4 ? Math.min(rules.batch(), batch * 2) : batch;
      }
      round.awaited = done.position();
      round.details = done.details();
      // A later look takes the place of the one before it.
      hold(round, round.looks > 1 ? 0 : done.bytes());
      return;
    }
    if (outcome instanceof RoundRead.Failed failed) {
      failure = failed.reason();
    } else {
      batch = Math.max(1, round.members.size() / 4);
    }
    round.members.keySet().forEach(key -> doubts.again(requireNonNull(doubts.get(key))));
    end(round);
  }

  /** Moves on every round whose wait is over. */
  void advance(Comparison comparison, ConvergerInput.Tick tick, Position sourceReached) {
    boolean streamed = tick.streamed().contains(Side.SOURCE);
    for (Round round : List.copyOf(running.values())) {
      if (round.members.isEmpty() && !round.isReading()) {
        end(round);
      } else if (round.isDueToRead(tick) && reading() < READS_AT_ONCE) {
        round.step = Round.Step.READING_TARGET;
        round.readAt = tick;
        round.evidence = tick.evidence();

        effects.read(
            new RoundRead(
                round.id,
                comparison,
                sides(Side.TARGET, tick),
                List.copyOf(round.members.keySet())));
      } else if (round.step == Round.Step.AWAITING_STREAM
          && (!streamed || sourceReached.covers(round.awaited))) {
        RoundJudge judge = new RoundJudge(comparison);
        if (!streamed && round.needsAnotherLook(judge)) {
          round.step = Round.Step.AWAITING_TICK;
          continue;
        }
        FindingWriter writer = FindingWriter.bounded(comparison, rules.values());
        round.members.forEach(
            (key, member) -> conclude(key, member, round.judge(judge, key, member), writer));
        end(round);
      }
    }
  }

  private void conclude(
      Key key, Round.Member member, RoundJudge.Judgement judgement, FindingWriter writer) {
    Doubt doubt = requireNonNull(doubts.get(key));
    Difference difference = judgement.difference();
    voids.compute(
        key,
        (unused, before) ->
            judgement.result() != RoundJudge.Result.VOID
                ? null
                : requireNonNullElse(before, 0) + 1);
    if (judgement.result() == RoundJudge.Result.VOID) {
      doubts.again(doubt);
    } else if (difference == null) {
      findings.resolve(key, member.round.evidence);
      settle(key, doubt, member, member.suspectedAgain);
    } else if (doubt.misses() + 1 < rules.confirm()) {
      doubts.update(key, doubt.missed());
      doubts.again(doubt);
    } else {
      confirmedRequest = Math.max(confirmedRequest, member.round.request);
      Map<String, Finding.Values> details = member.round.details.get(key);
      findings.open(
          key,
          (details == null ? writer.of(difference) : writer.of(difference, details))
              .withEvidence(member.round.evidence, doubt.misses() + 1));
      settle(key, doubt, member, true);
    }
  }

  private void settle(Key key, Doubt doubt, Round.Member member, boolean stillSuspect) {
    doubts.remove(key, doubt);
    if (member.touch != null) {
      Doubt rest = doubt.redated(member.touch.ordinal(), member.touch.at(), stillSuspect);
      if (!rest.cleared()) {
        doubts.add(key, rest);
      }
    }
  }

  /** Drops every doubt and every round. Only a sweep that starts afterwards can make up for it. */
  void forget() {
    List.copyOf(running.values()).forEach(this::end);
    doubts.clear();
    voids.clear();
  }

  private void leave(Key key) {
    voids.remove(key);
    Round.Member member = members.remove(key);
    if (member != null) {
      member.round.members.remove(key);
    }
  }

  private void end(Round round) {
    running.remove(round.id);
    round.members.keySet().forEach(members::remove);
    heldBytes -= round.heldBytes;
  }

  private void hold(Round round, long bytes) {
    round.heldBytes += bytes;
    heldBytes += bytes;
  }

  private long reading() {
    return running.values().stream().filter(Round::isReading).count();
  }
}

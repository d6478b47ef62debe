package dev.lockstep.watch.converge;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.lockstep.compare.Comparison;
import dev.lockstep.compare.Difference;
import dev.lockstep.compare.FindingWriter;
import dev.lockstep.model.Key;
import dev.lockstep.model.Position;
import dev.lockstep.model.Side;
import dev.lockstep.model.result.Evidence;
import dev.lockstep.model.result.Finding;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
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
 * <p>Under an {@link InferredBarrier}, the first step reads both sides, and a key that is equal
 * leaves at once. Each of the others then takes the last three steps when its own time comes.
 *
 * <p>Its {@link Converger} owns it, and calls it from one thread. Rounds are not checkpointed, so
 * after a restore their doubts start new ones.
 */
final class RoundRunner {
  private static final int MAX_VOIDS = 20;

  /** What rounds are judged by at one moment. {@code applied} is how far the barrier has come. */
  record Context(
      Comparison comparison,
      ConvergerInput.Described table,
      ConvergerInput.Tick tick,
      Position applied,
      StreamProgress streams) {}

  private final ConvergerSettings rules;
  private final DoubtQueue doubts;
  private final OpenFindings findings;
  private final InferredBarrier inferred;
  private final ConvergerEffects effects;
  private final RoundBudget budget;
  private final Map<Long, Round> running = new LinkedHashMap<>();
  private final Map<Key, Round.Member> members = new HashMap<>();

  /**
   * The rounds in a row that could not judge a key. Those keys are taken first, so there are no
   * more than fit in rounds.
   */
  private final Map<Key, Integer> voids = new HashMap<>();

  private long nextId;
  private long queried;
  private long confirmedRequest;
  private @Nullable String failure;

  RoundRunner(
      ConvergerSettings rules,
      DoubtQueue doubts,
      OpenFindings findings,
      InferredBarrier inferred,
      ConvergerEffects effects) {
    this.rules = rules;
    this.doubts = doubts;
    this.findings = findings;
    this.inferred = inferred;
    this.effects = effects;
    this.budget = new RoundBudget(rules.batch());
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

  /**
   * Takes in a write that a stream delivered. Its values are asked for only if its key is in a
   * round.
   */
  void see(Side side, Key key, RowDigests image, Supplier<RowVersion> version, long now) {
    Doubt old = doubts.get(key);
    Doubt doubt =
        inferred.update(
            key,
            (old == null ? Doubt.raised(doubts.nextOrdinal(), now, findings.isOpen(key)) : old)
                .seeing(side, image),
            side == Side.SOURCE);
    boolean needsRound = doubts.needsRound(doubt);
    doubt = needsRound ? doubt.suspected() : doubt;
    if (old == null) {
      doubts.add(key, doubt);
    } else if (inferred.clears(key, doubt)) {
      doubts.remove(key, doubt);
      inferred.observer().settle(key);
      voids.remove(key);
      leave(key);
    } else {
      Round.Member member = touch(key, doubt, now);
      if (member != null) {
        member.written = true;
        member.suspectedAgain |= needsRound;
        member.targetWrote |= side == Side.TARGET;
        if (side == Side.SOURCE) {
          budget.remember(member, version.get());
        }
      }
    }
  }

  /** Puts a key in a doubt that only a round can settle. */
  void suspect(Key key, long now) {
    Doubt doubt = doubts.get(key);
    if (doubt == null) {
      doubts.add(key, inferred.update(key, Doubt.raised(doubts.nextOrdinal(), now, true), false));
      return;
    }
    Round.Member member = touch(key, doubt.suspected(), now);
    if (member != null) {
      member.suspectedAgain = true;
    }
  }

  private Round.@Nullable Member touch(Key key, Doubt doubt, long now) {
    Round.Member member = update(key, doubt);
    if (member != null && member.touch == null) {
      // The ordinal is taken now, so that a verdict that should cover this write waits for it.
      member.touch = new Round.Touch(doubts.nextOrdinal(), now);
    }
    return member;
  }

  private Round.@Nullable Member update(Key key, Doubt doubt) {
    doubts.update(key, doubt);
    Round.Member member = members.get(key);
    if (member != null) {
      member.awaited = doubt.awaited();
    }
    return member;
  }

  /** Starts rounds for the doubts raised by this time, as far as the bounds allow. */
  void start(Context context, long raisedBy, long now) {
    while (budget.hasRoom(members.size()) && budget.mayRead(running.values())) {
      List<Key> due = doubts.take(raisedBy, budget.batch());
      if (due.isEmpty()) {
        return;
      }
      Round round = new Round(nextId++, context.tick(), now, inferred.observer().sequence());
      due.forEach(
          key ->
              round.members.put(
                  key, new Round.Member(round, key, requireNonNull(doubts.get(key)))));
      members.putAll(round.members);
      running.put(round.id, round);
      queried += due.size();
      read(round, context, round.inferred ? null : Side.SOURCE);
    }
  }

  /** It reads both sides if given none, or if the source's stream does not tell all. */
  private void read(Round round, Context context, @Nullable Side side) {
    if (round.looking.isEmpty() || !round.inferred) {
      round.looking.clear();
      round.looking.addAll(round.members.keySet());
    }
    for (Key key : round.looking) {
      Round.Member member = requireNonNull(members.get(key));
      member.written = false;
      member.targetWrote = false;
    }
    List<Side> sides =
        side != null && context.table().tellsAll(Side.SOURCE)
            ? List.of(side)
            : List.of(Side.TARGET, Side.SOURCE);
    effects.read(
        new RoundRead(
            round.id, context.comparison(), sides, List.copyOf(round.looking), round.inferred));
  }

  void finishRead(long id, RoundRead.Outcome outcome) {
    Round round = running.get(id);
    if (round == null) {
      return;
    }
    if (outcome instanceof RoundRead.Done done) {
      boolean first = round.step == Round.Step.READING_SOURCE;
      round.take(done);
      if (!first || round.inferred) {
        failure = null;
        budget.onRead(done.bytes());
      }
      // A later look takes the place of the one before it.
      budget.hold(round, round.looks > 1 ? 0 : done.bytes());
      return;
    }
    if (outcome instanceof RoundRead.Failed failed) {
      failure = failed.reason();
    } else {
      budget.onTooLarge(round.looking.size());
    }
    abandon(round);
  }

  /** Has every waiting key looked at again, now that the streams have shown all up to this time. */
  void review(Context context, long caughtUpTo, long now) {
    inferred.advance(caughtUpTo, now);
    for (Key key : inferred.observer().takeUnexplained()) {
      Doubt doubt = doubts.get(key);
      if (doubt != null) {
        var unused = update(key, inferred.update(key, doubt, false));
      }
    }
    inferred.survey(members);
    List.copyOf(running.values()).stream()
        .filter(round -> round.inferred && round.step == Round.Step.AWAITING_BARRIER)
        .forEach(round -> decide(round, context));
  }

  private void decide(Round round, Context context) {
    for (Round.Member member : List.copyOf(round.members.values())) {
      Key key = member.key;
      InferredBarrier.Decision decision = inferred.decide(key, member, context);
      if (decision == InferredBarrier.Step.SETTLE) {
        pass(key, member, context);
      } else if (decision == InferredBarrier.Step.START_OVER) {
        startOver(key);
      } else if (decision != InferredBarrier.Step.WAIT) {
        member.conviction =
            decision instanceof InferredBarrier.Convict conviction ? conviction : null;
        round.looking.add(key);
      }
    }
    budget.hold(round, round.trim() - round.heldBytes);
  }

  /** Moves on every round whose wait is over. */
  void advance(Context context) {
    ConvergerInput.Tick tick = context.tick();
    boolean streamed = context.table().streamed().contains(Side.SOURCE);
    boolean mayRead = true;
    for (Round round : List.copyOf(running.values())) {
      if (round.inferred != (tick.replication().inference() != null)) {
        abandon(round);
        continue;
      }
      if (round.step == Round.Step.AWAITING_STREAM
          && (!streamed || context.streams().reached(Side.SOURCE).covers(round.awaited))
          && context.streams().reached(Side.TARGET).covers(round.targetAwaited)) {
        judge(round, context, streamed);
      }
      if (round.members.isEmpty() && !round.isReading()) {
        end(round);
      } else if (mayRead && round.isDueToRead(tick, context.applied())) {
        mayRead = budget.mayRead(running.values());
        if (mayRead) {
          round.step = Round.Step.READING_TARGET;
          round.readAt = tick;
          round.evidence = tick.replication().evidence();
          read(round, context, Side.TARGET);
        }
      }
    }
  }

  private void judge(Round round, Context context, boolean streamed) {
    RoundJudge judge = new RoundJudge(context.comparison());
    if (!streamed && round.needsAnotherLook(judge)) {
      round.step = Round.Step.AWAITING_TICK;
      return;
    }
    List<Round.Member> looked = round.looking.stream().map(round.members::get).toList();
    round.looking.clear();
    for (Round.Member member : looked) {
      RoundJudge.Judgement judgement = round.judge(judge, member.key, member);
      if (round.inferred) {
        weigh(member, judgement, context);
      } else {
        conclude(member, judgement, round.evidence, context);
      }
    }
    if (round.inferred) {
      round.step = Round.Step.AWAITING_BARRIER;
      round.sequenceAfter =
          round.sequenceAfter < 0 ? inferred.observer().sequence() : round.sequenceAfter;
      decide(round, context);
    }
  }

  /**
   * A difference counts against a key only if the inferred barrier had passed it before the read.
   */
  private void weigh(Round.Member member, RoundJudge.Judgement judgement, Context context) {
    InferredBarrier.Convict conviction = member.conviction;
    member.conviction = null;
    member.look =
        judgement.result() == RoundJudge.Result.PASS ? Round.Look.EQUAL : Round.Look.DIFFERENT;
    Difference difference = judgement.difference();
    if (member.look == Round.Look.EQUAL) {
      context.streams().onTargetWrite(member.round.targetAwaited);
    } else if (conviction != null && inferred.voids(conviction, member.key, member)) {
      startOver(member.key);
    } else if (conviction != null) {
      conclude(member, judgement, conviction.evidence(), context);
    } else if (member.versionsDropped
        || (difference == null && context.comparison().forbidsRepeats())) {
      startOver(member.key);
    } else if (difference != null
        && !member.awaited
        && member.touch == null
        && findings.isOpenAs(member.key, finding(member, difference, context))) {
      confirmedRequest = Math.max(confirmedRequest, member.round.request);
      settle(member.key, member, true);
    }
  }

  private void conclude(
      Round.Member member, RoundJudge.Judgement judgement, Evidence evidence, Context context) {
    Key key = member.key;
    Doubt doubt = requireNonNull(doubts.get(key));
    Difference difference = judgement.difference();
    voids.compute(
        key,
        (unused, before) ->
            judgement.result() != RoundJudge.Result.VOID
                ? null
                : requireNonNullElse(before, 0) + 1);
    if (judgement.result() == RoundJudge.Result.VOID) {
      startOver(key);
    } else if (difference == null) {
      pass(key, member, context);
    } else if (doubt.misses() + 1 < rules.confirm()) {
      doubts.update(key, doubt.missed());
      startOver(key);
    } else {
      confirmedRequest = Math.max(confirmedRequest, member.round.request);
      findings.open(
          key, finding(member, difference, context).withEvidence(evidence, doubt.misses() + 1));
      settle(key, member, true);
    }
  }

  private Finding finding(Round.Member member, Difference difference, Context context) {
    FindingWriter writer = FindingWriter.bounded(context.comparison(), rules.values());
    Map<String, Finding.Values> details = member.round.details.get(member.key);
    return details == null ? writer.of(difference) : writer.of(difference, details);
  }

  private void pass(Key key, Round.Member member, Context context) {
    voids.remove(key);
    findings.resolve(key, context.tick().replication().evidence());
    // What the streams last showed of the key may be of a shard that no longer has it.
    settle(key, member, member.suspectedAgain || context.comparison().forbidsRepeats());
  }

  private void settle(Key key, Round.Member member, boolean stillSuspect) {
    Doubt doubt = requireNonNull(doubts.get(key));
    doubts.remove(key, doubt);
    leave(key);
    if (member.touch == null) {
      inferred.observer().settle(key);
    } else {
      inferred.observer().settleThrough(key, member.round.sequenceBefore);
      Doubt rest = doubt.redated(member.touch.ordinal(), member.touch.at(), stillSuspect);
      if (!inferred.clears(key, rest)) {
        doubts.add(key, member.round.inferred ? inferred.update(key, rest, false) : rest);
      }
    }
  }

  private void startOver(Key key) {
    doubts.again(requireNonNull(doubts.get(key)));
    leave(key);
  }

  private void abandon(Round round) {
    List.copyOf(round.members.keySet()).forEach(this::startOver);
    end(round);
  }

  /** Drops every doubt and every round. Only a sweep that starts afterwards can make up for it. */
  void forget() {
    List.copyOf(running.values()).forEach(this::end);
    members.clear();
    doubts.clear();
    voids.clear();
  }

  /** The same, but for the doubts outside these ranges, whose rounds start over. */
  void forgetWithin(FloodedRanges ranges) {
    Map<Key, Doubt> kept = new HashMap<>();
    doubts.forEach(
        (key, doubt) -> {
          if (!ranges.contain(key)) {
            kept.put(key, doubt);
          }
        });
    forget();
    kept.forEach(doubts::add);
  }

  private void leave(Key key) {
    Round.Member member = members.remove(key);
    if (member != null) {
      member.round.members.remove(key);
      member.round.looking.remove(key);
    }
  }

  private void end(Round round) {
    running.remove(round.id);
    budget.hold(round, -round.heldBytes);
  }
}

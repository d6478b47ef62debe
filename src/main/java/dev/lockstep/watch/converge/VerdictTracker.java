package dev.lockstep.watch.converge;

import dev.lockstep.model.Position;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Follows probes on their way to a verdict. A probe waits for the streams to reach it, and then for
 * every doubt raised until then to be settled. If it was taken before the target had applied it, it
 * last waits for a later probe that covers what the target did meanwhile, such as the work of its
 * triggers. None of this is checkpointed, so a restored table is unknown until it is proved afresh.
 */
final class VerdictTracker {
  /**
   * A moment for which the table's findings are complete.
   *
   * @param probedAt when the probe was taken; {@code asOf} is earlier if a sweep had to vouch
   */
  record Proof(long probedAt, long asOf, long request) {}

  private record Mark(long ordinal, Position target, Proof proof) {}

  private record Settled(Position targetWritten, Proof proof) {}

  private static final int MAX_WAITING = 256;

  private final Deque<VerdictPoint> awaitingStreams = new ArrayDeque<>();
  private final Deque<Mark> awaitingDoubts = new ArrayDeque<>();
  private final Deque<Settled> awaitingTarget = new ArrayDeque<>();
  private @Nullable Proof latest;

  @Nullable Proof latest() {
    return latest;
  }

  void add(VerdictPoint probe) {
    append(awaitingStreams, probe);
  }

  /** Removes the probes that the streams have reached, and returns the newest. */
  @Nullable VerdictPoint takeReached(Predicate<VerdictPoint> reached) {
    VerdictPoint newest = null;
    while (!awaitingStreams.isEmpty() && reached.test(awaitingStreams.getFirst())) {
      newest = awaitingStreams.removeFirst();
    }
    return newest;
  }

  /**
   * The proof will hold once every doubt below the ordinal is settled. {@code target} is its
   * probe's.
   */
  void await(long ordinal, Position target, Proof proof) {
    append(awaitingDoubts, new Mark(ordinal, target, proof));
  }

  /** {@code targetWritten} is what a probe must cover for those that are settled now to hold. */
  void settledBelow(long ordinal, Position targetWritten) {
    while (!awaitingDoubts.isEmpty() && awaitingDoubts.getFirst().ordinal() <= ordinal) {
      Mark mark = awaitingDoubts.removeFirst();
      append(awaitingTarget, new Settled(targetWritten, mark.proof()));
      while (!awaitingTarget.isEmpty()
          && mark.target().covers(awaitingTarget.getFirst().targetWritten())) {
        latest = awaitingTarget.removeFirst().proof();
      }
    }
  }

  /** What the streams are still to reach, if anything. */
  @Nullable VerdictPoint nextAwaited() {
    return awaitingStreams.peekFirst();
  }

  void clear() {
    awaitingStreams.clear();
    awaitingDoubts.clear();
    awaitingTarget.clear();
    latest = null;
  }

  /** A full queue keeps its oldest entries, which come due first, and its newest. */
  private static <T> void append(Deque<T> queue, T entry) {
    if (queue.size() == MAX_WAITING) {
      queue.removeLast();
    }
    queue.addLast(entry);
  }
}

package dev.lockstep.watch.converge;

import static java.util.Objects.requireNonNullElse;

import dev.lockstep.model.LogPlace;
import dev.lockstep.model.PipelineProgress;
import dev.lockstep.model.Position;
import dev.lockstep.model.StreamEvent;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Moves a pipeline's barrier on while the table is idle. A pipeline records the last change that it
 * carried, so it has applied every position up to the table's next one.
 */
final class IdleTableBarrier {
  private static final int MAX_MARKS = 4096;

  /** The table's last write up to a position, or null if that is older than the stream. */
  private record Mark(@Nullable LogPlace lastWrite, Position reached) {}

  private final long maxLagMillis;
  private final Deque<Mark> marks = new ArrayDeque<>();
  private @Nullable LogPlace lastWrite;
  private @Nullable Mark passed;
  private @Nullable Position start;
  private long drainedSince = Long.MAX_VALUE;

  IdleTableBarrier(Duration maxLag, @Nullable LogPlace lastWrite) {
    this.maxLagMillis = maxLag.toMillis();
    this.lastWrite = lastWrite;
  }

  @Nullable LogPlace lastWrite() {
    return lastWrite;
  }

  void onSourceWrite(LogPlace place) {
    lastWrite = place;
  }

  /** Takes every other event of the source's stream. */
  void accept(StreamEvent event, Position reachedBefore) {
    if (event instanceof StreamEvent.Truncated) {
      long before =
          Math.max(reachedBefore.offset(), lastWrite == null ? 0 : lastWrite.commit().offset());
      lastWrite = before == 0 ? null : LogPlace.after(new Position(before + 1));
    } else if (event instanceof StreamEvent.Gap) {
      lastWrite = null;
      passed = null;
      start = null;
      drainedSince = Long.MAX_VALUE;
      marks.clear();
    } else if (event instanceof StreamEvent.Reached reached) {
      start = requireNonNullElse(start, reached.position());
      if (marks.size() == MAX_MARKS
          || (!marks.isEmpty() && Objects.equals(marks.getLast().lastWrite(), lastWrite))) {
        marks.removeLast();
      }
      marks.addLast(new Mark(lastWrite, reached.position()));
    }
  }

  /**
   * What the pipeline has applied. One that has carried nothing since the stream began may still
   * owe older changes. It is taken not to if the sides have since been equal, or if it has run with
   * no backlog for {@code max-lag}.
   */
  Position applied(PipelineProgress pipeline, boolean wasInSync, long now) {
    drainedSince =
        pipeline.backlog() == PipelineProgress.Backlog.NONE
            ? Math.min(drainedSince, now)
            : Long.MAX_VALUE;
    boolean pastStart =
        (start != null && pipeline.applied().commit().covers(start))
            || (wasInSync && pipeline.backlog() != PipelineProgress.Backlog.SOME)
            || drainedSince <= now - maxLagMillis;
    Predicate<Mark> carried =
        mark -> mark.lastWrite() == null ? pastStart : pipeline.applied().covers(mark.lastWrite());
    while (!marks.isEmpty()
        && (carried.test(marks.getFirst())
            || (marks.getFirst().lastWrite() == null
                && marks.stream().skip(1).limit(1).anyMatch(carried)))) {
      passed = marks.removeFirst();
    }
    Position own = pipeline.applied().commit();
    return passed != null && carried.test(passed) && passed.reached().covers(own)
        ? passed.reached()
        : own;
  }
}

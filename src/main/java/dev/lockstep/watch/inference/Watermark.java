package dev.lockstep.watch.inference;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The newest change after which a run of changes has passed some test, twice.
 *
 * <p>Once is not enough, as a pipeline may reorder what is in one batch and stall in the middle of
 * it. So the second run must have been written after the first was seen to pass, which puts it in a
 * later batch. Where too little is written for that, it is enough that what is written gets through
 * for {@code max-lag}.
 */
final class Watermark {
  /** The test of the run of changes that begins with one. It is as long as it needs to be. */
  interface Test {
    /**
     * Returns null if the run passes. Otherwise, the first change with which one may, or the start
     * if none is known.
     */
    @Nullable SourceChange failureFrom(SourceChange start);
  }

  private record Pass(long through, @Nullable SourceChange newest, long sequence, long at) {}

  private final ChangeHistory history;
  private final Test test;
  private final Predicate<SourceChange> expected;
  private final int stride;
  private final Deque<Pass> unconfirmed = new ArrayDeque<>();

  /** The runs that are yet to pass begin after it. */
  private @Nullable SourceChange tried;

  private long passed = -1;
  private long confirmed = -1;

  /**
   * {@code stride} is the distance between the starts of two runs, and {@code expected} tells the
   * changes that should arrive.
   */
  Watermark(ChangeHistory history, int stride, Predicate<SourceChange> expected, Test test) {
    this.history = history;
    this.stride = stride;
    this.expected = expected;
    this.test = test;
  }

  boolean covers(long sequence) {
    return confirmed >= sequence;
  }

  /** Tries no run that begins with this change or an earlier one. */
  void skipThrough(@Nullable SourceChange change) {
    tried = change != null && (tried == null || change.sequence > tried.sequence) ? change : tried;
  }

  void testRuns(long now) {
    long before = passed;
    for (SourceChange start = history.after(tried); start != null; ) {
      SourceChange retry = test.failureFrom(start);
      if (retry == null) {
        passed = start.sequence - 1;
        for (int left = stride; left > 0 && start != null; left--, start = start.next) {
          tried = start;
        }
      } else {
        start = retry.equals(start) ? null : retry;
      }
    }
    if (passed > before) {
      unconfirmed.addLast(new Pass(passed, history.newest(), history.sequence(), now));
    }
  }

  void confirm(long caughtUpTo, long maxLagMillis) {
    while (!unconfirmed.isEmpty()) {
      Pass first = unconfirmed.getFirst();
      if (passed < first.sequence()
          && (caughtUpTo - first.at() < maxLagMillis
              || isStalledAfter(first, caughtUpTo - maxLagMillis / 2))) {
        return;
      }
      confirmed = unconfirmed.removeFirst().through();
    }
  }

  private boolean isStalledAfter(Pass pass, long dueBy) {
    if (history.forgottenThrough() > pass.sequence()) {
      return true;
    }
    for (SourceChange change = history.after(pass.newest());
        change != null && change.at <= dueBy;
        change = change.next) {
      if (change.isPending() && change.key.behind && expected.test(change)) {
        return true;
      }
    }
    return false;
  }
}

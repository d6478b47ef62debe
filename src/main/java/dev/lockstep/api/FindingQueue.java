package dev.lockstep.api;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/**
 * Carries findings from a diff to their reader, and holds the diff up while the reader is behind.
 */
final class FindingQueue {
  private static final int MAX_WAITING = 64;

  private final Deque<Finding> waiting = new ArrayDeque<>();
  private boolean ended;

  synchronized void put(Finding finding) throws InterruptedException {
    while (!ended && waiting.size() >= MAX_WAITING) {
      wait();
    }
    if (!ended) {
      waiting.add(finding);
      notifyAll();
    }
  }

  /** Null once there will be no more. */
  synchronized @Nullable Finding take() throws InterruptedException {
    while (!ended && waiting.isEmpty()) {
      wait();
    }
    notifyAll();
    return waiting.poll();
  }

  /** Later findings are dropped, and those that wait can still be taken. */
  synchronized void end() {
    ended = true;
    notifyAll();
  }

  /** Drops those that wait too. Returns whether any may have been lost. */
  @CanIgnoreReturnValue
  synchronized boolean discard() {
    boolean lost = !ended || !waiting.isEmpty();
    waiting.clear();
    end();
    return lost;
  }
}

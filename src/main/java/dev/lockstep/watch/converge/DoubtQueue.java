package dev.lockstep.watch.converge;

import static java.util.Objects.requireNonNull;

import dev.lockstep.model.Key;
import dev.lockstep.model.Side;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeSet;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * A table's keys in doubt, oldest first. It hands them out without iterating over the stored maps:
 * it steps through the ordinals, each once, so its cost does not grow with the number of keys.
 */
final class DoubtQueue {
  private final StateMap<Key, Doubt> doubts;
  private final StateMap<Long, Key> queue;
  private long head;
  private long tail;
  private long size;
  private long suspectBelow;

  /** Doubts below this ordinal have been handed out, and come again only through {@link #again}. */
  private long cursor;

  private final TreeSet<Long> returned = new TreeSet<>();

  DoubtQueue(TableStateMaps memory, ConvergerState.Doubts saved) {
    this.doubts = memory.doubts();
    this.queue = memory.queue();
    this.head = saved.head();
    this.tail = saved.tail();
    this.size = saved.size();
    this.cursor = head;
    this.suspectBelow = saved.suspectBelow();
  }

  ConvergerState.Doubts save() {
    return new ConvergerState.Doubts(head, tail, size, suspectBelow);
  }

  /**
   * Says whether two streams that show the same row may still leave the sides different. The doubts
   * so far stay as they were.
   */
  void distrustStreams(boolean distrust) {
    suspectBelow = distrust ? Long.MAX_VALUE : Math.min(suspectBelow, tail);
  }

  boolean needsRound(Doubt doubt) {
    return doubt.ordinal() < suspectBelow;
  }

  long size() {
    return size;
  }

  /** Every doubt so far has a smaller ordinal than this. */
  long tail() {
    return tail;
  }

  long nextOrdinal() {
    return tail++;
  }

  @Nullable Doubt get(Key key) {
    return size == 0 ? null : doubts.get(key);
  }

  /** Whether that side has written the key since it has been in doubt. */
  boolean wasWritten(Key key, Side side) {
    Doubt doubt = get(key);
    return doubt != null && (side == Side.SOURCE ? doubt.source() : doubt.target()) != null;
  }

  void add(Key key, Doubt doubt) {
    doubts.put(key, doubt);
    queue.put(doubt.ordinal(), key);
    size++;
    again(doubt);
  }

  void update(Key key, Doubt doubt) {
    doubts.put(key, doubt);
  }

  void remove(Key key, Doubt doubt) {
    doubts.remove(key);
    queue.remove(doubt.ordinal());
    size--;
  }

  /** Lets a doubt that was handed out be taken again. */
  void again(Doubt doubt) {
    if (doubt.ordinal() < cursor) {
      returned.add(doubt.ordinal());
    }
  }

  /** Hands out the oldest doubts raised by this time. */
  List<Key> take(long raisedBy, int limit) {
    List<Key> taken = new ArrayList<>();
    while (taken.size() < limit && !returned.isEmpty()) {
      Key key = queue.get(returned.pollFirst());
      if (key != null) {
        taken.add(key);
      }
    }
    for (cursor = Math.max(cursor, oldest()); taken.size() < limit && cursor < tail; cursor++) {
      Key key = queue.get(cursor);
      if (key != null) {
        if (requireNonNull(doubts.get(key)).since() > raisedBy) {
          break;
        }
        taken.add(key);
      }
    }
    return taken;
  }

  /** Every doubt with a smaller ordinal than this is settled. */
  long oldest() {
    if (size == 0) {
      head = tail;
    }
    while (head < tail && queue.get(head) == null) {
      head++;
    }
    return head;
  }

  /** In milliseconds, and 0 with no doubt. */
  long oldestAge(long now) {
    Key key = size == 0 ? null : queue.get(oldest());
    return key == null ? 0 : Math.max(0, now - requireNonNull(doubts.get(key)).since());
  }

  /** The action may not change the doubts. */
  void forEach(BiConsumer<Key, Doubt> action) {
    doubts.forEach(action);
  }

  void clear() {
    if (size > 0) {
      doubts.clear();
      queue.clear();
    }
    returned.clear();
    size = 0;
  }
}

package dev.lockstep.watch.inference;

import java.util.ArrayDeque;
import java.util.Deque;

/** The memory that the histories of one task's tables share. What is oldest is forgotten first. */
public final class HistoryBudget {
  interface Entry {
    int bytes();

    void evict();
  }

  private final Deque<Entry> entries = new ArrayDeque<>();
  private long freeBytes;

  public HistoryBudget(long bytes) {
    this.freeBytes = bytes;
  }

  void add(Entry entry) {
    entries.addLast(entry);
    freeBytes -= entry.bytes();
    while (freeBytes < 0) {
      Entry oldest = entries.removeFirst();
      freeBytes += oldest.bytes();
      oldest.evict();
    }
  }
}

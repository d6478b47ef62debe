package dev.lockstep.watch.converge;

import java.util.Collection;

/** Bounds the reads that a table's rounds have under way, and the rows that they hold. */
final class RoundBudget {
  private static final int READS_AT_ONCE = 2;
  private static final int BATCHES_AT_ONCE = 8;
  private static final long MAX_HELD_BYTES = 4 * RoundRead.MAX_BYTES;

  private final int maxBatch;
  private int batch;
  private long heldBytes;

  RoundBudget(int maxBatch) {
    this.maxBatch = maxBatch;
    this.batch = maxBatch;
  }

  /** The most keys that the next round may take. */
  int batch() {
    return batch;
  }

  boolean mayRead(Collection<Round> running) {
    return running.stream().filter(Round::isReading).limit(READS_AT_ONCE).count() < READS_AT_ONCE;
  }

  boolean hasRoom(int members) {
    return members < BATCHES_AT_ONCE * maxBatch && heldBytes < MAX_HELD_BYTES;
  }

  void onRead(long bytes) {
    batch = bytes < RoundRead.MAX_BYTES / 4 ? Math.min(maxBatch, batch * 2) : batch;
  }

  void onTooLarge(int keys) {
    batch = Math.max(1, keys / 4);
  }

  void hold(Round round, long bytes) {
    round.heldBytes += bytes;
    heldBytes += bytes;
  }

  /** Keeps a version that the source's stream has shown during a round, if there is room. */
  void remember(Round.Member member, RowVersion version) {
    member.versionsDropped |= heldBytes > 2 * MAX_HELD_BYTES;
    if (!member.versionsDropped) {
      member.versions.add(version);
      hold(member.round, version.weight());
    }
  }
}

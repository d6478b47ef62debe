package dev.lockstep.watch.inference;

import dev.lockstep.model.Key;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/**
 * What both streams have lately shown of one key. Its numbers are those of {@link
 * SourceChange#sequence}.
 */
final class KeyHistory {
  /** A write of the target that no change of the source has accounted for yet. */
  static final class UnmatchedWrite {
    final ObservedWrite write;
    final KeyHistory key;
    final long at;

    /** The source's newest change when it came. */
    final long sequence;

    boolean classified;

    UnmatchedWrite(ObservedWrite write, KeyHistory key, long at, long sequence) {
      this.write = write;
      this.key = key;
      this.at = at;
      this.sequence = sequence;
    }
  }

  final Key key;

  /** Its writes that are still remembered. */
  int entries;

  @Nullable SourceChange latest;
  @Nullable SourceChange oldestPending;

  /** The newest change whose version is not the latest one's. */
  long otherVersion;

  boolean wasInserted;
  boolean deletedOnTarget;
  long arrivedThrough;

  /**
   * The target wrote a version that is not known while these were pending, so it may match one by
   * chance.
   */
  long ambiguousThrough;

  /** The newest change that the target seems to have applied with other values. */
  long alteredThrough;

  /** Whether the target is known to have a version that a later one should replace. */
  boolean behind;

  /** Neither side has written the key since this change of the table. */
  long restingSince;

  long writtenAt;
  long replayedAt = Long.MIN_VALUE;
  @Nullable Long targetVersion;
  final Deque<UnmatchedWrite> unmatched = new ArrayDeque<>(0);

  KeyHistory(Key key, long restingSince, long writtenAt) {
    this.key = key;
    this.restingSince = restingSince;
    this.writtenAt = writtenAt;
  }

  void append(SourceChange change) {
    if (latest != null) {
      latest.nextOfKey = change;
      otherVersion =
          latest.write.version() == change.write.version() ? otherVersion : latest.sequence;
    }
    latest = change;
    oldestPending = oldestPending == null ? change : oldestPending;
    wasInserted |= change.write.operation() == Operation.INSERT;
    behind = true;
    touch(change.sequence, change.at);
  }

  void touch(long sequence, long at) {
    restingSince = Math.max(restingSince, sequence);
    writtenAt = Math.max(writtenAt, at);
  }

  /** Expects nothing more of the changes up to this one. */
  void passThrough(long sequence) {
    while (oldestPending != null && oldestPending.sequence <= sequence) {
      oldestPending = oldestPending.nextOfKey;
    }
  }

  /** Whether the latest change has not arrived, and no write looks like it with other values. */
  boolean isPendingAndUnaltered() {
    return latest != null && latest.isPending() && alteredThrough < latest.sequence;
  }

  boolean isPendingThrough(long sequence) {
    return oldestPending != null && oldestPending.sequence <= sequence;
  }
}

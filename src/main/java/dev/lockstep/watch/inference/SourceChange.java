package dev.lockstep.watch.inference;

import org.jspecify.annotations.Nullable;

/** One change of the source, in the lists of its table, of its key and of its version. */
final class SourceChange {
  /** Its place among the table's changes, from 1. */
  final long sequence;

  final long at;
  final ObservedWrite write;
  final KeyHistory key;

  /** That of the key's change before it, or 0. */
  final long previousSequence;

  /**
   * Whether the key is not known to have had this version before, so that no replay could show it.
   */
  final boolean novel;

  /** How long neither side had written the key. */
  final long restedMillis;

  @Nullable SourceChange next;
  @Nullable SourceChange nextOfKey;
  @Nullable SourceChange previousOfKey;
  @Nullable SourceChange nextOfVersion;

  SourceChange(long sequence, long at, ObservedWrite write, KeyHistory key, boolean novel) {
    this.sequence = sequence;
    this.at = at;
    this.write = write;
    this.key = key;
    this.novel = novel;
    this.previousOfKey = key.latest;
    this.previousSequence = key.latest == null ? 0 : key.latest.sequence;
    this.restedMillis = at - key.writtenAt;
  }

  /** Whether the target has shown neither this version nor a later one. */
  boolean isPending() {
    return key.oldestPending != null && key.oldestPending.sequence <= sequence;
  }

  /** Whether the target has shown it, or a later one, in a way that was not chance. */
  boolean hasArrived() {
    return sequence <= key.arrivedThrough;
  }

  boolean isLatest() {
    return equals(key.latest);
  }
}

package dev.lockstep.watch.converge;

import dev.lockstep.model.Key;
import dev.lockstep.watch.inference.ObservedWrite;
import dev.lockstep.watch.inference.Operation;
import java.util.Arrays;
import java.util.BitSet;
import org.apache.commons.lang3.ArrayUtils;
import org.jspecify.annotations.Nullable;

/** A row as one side's stream last showed it: a digest for each column, or nothing if deleted. */
public final class RowDigests {
  static final long NULL = 0;

  /** The column is as it was when the doubt was raised. */
  static final long UNCHANGED = 1;

  /** The stream has not shown the column, and cannot vouch that it is unchanged. */
  static final long UNKNOWN = 2;

  private final boolean existed;
  private final long[] digests;

  /** {@code existed} is whether there was a row when the doubt was raised. Takes the array over. */
  public RowDigests(boolean existed, long[] digests) {
    this.existed = existed;
    this.digests = digests;
  }

  public boolean existed() {
    return existed;
  }

  public long[] digests() {
    return digests.clone();
  }

  boolean isUpdate() {
    return existed && digests.length > 0;
  }

  /** Adds the columns whose values the stream has not shown. */
  void addUnshown(BitSet columns) {
    for (int i = 0; i < digests.length; i++) {
      if (digests[i] == UNCHANGED || digests[i] == UNKNOWN) {
        columns.set(i);
      }
    }
  }

  /** The write as it can be told from others on both sides, which is without these columns. */
  ObservedWrite without(BitSet columns, Key key) {
    int[] kept = new int[digests.length];
    long version = digests.length;
    for (int i = 0; i < kept.length; i++) {
      long digest = columns.get(i) ? NULL : digests[i];
      kept[i] = Long.hashCode(digest);
      version = Long.rotateLeft(version, 23) * 0x9e3779b97f4a7c15L + digest;
    }
    return new ObservedWrite(
        key,
        kept.length == 0 ? Operation.DELETE : existed ? Operation.UPDATE : Operation.INSERT,
        version,
        kept);
  }

  /** This image, with what it leaves out filled in from the one before it. */
  RowDigests after(@Nullable RowDigests earlier) {
    if (earlier == null) {
      return this;
    }
    long[] merged = digests.clone();
    for (int i = 0; i < merged.length; i++) {
      if (merged[i] == UNCHANGED) {
        merged[i] = earlier.digests.length == 0 ? UNKNOWN : earlier.digests[i];
      }
    }
    return new RowDigests(earlier.existed, merged);
  }

  /** This image once a round has shown that both sides had the same rows. */
  RowDigests rebased() {
    return new RowDigests(true, digests);
  }

  /**
   * Whether the sides are now equal, given that they were when the doubt was raised. An insert does
   * not agree with an update: it may have put a second spelling of the key beside the first.
   */
  boolean agrees(RowDigests other) {
    return existed == other.existed
        && Arrays.equals(digests, other.digests)
        && !ArrayUtils.contains(digests, UNKNOWN);
  }
}

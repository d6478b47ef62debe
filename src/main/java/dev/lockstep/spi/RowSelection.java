package dev.lockstep.spi;

import dev.lockstep.model.Fingerprint;
import dev.lockstep.model.KeyRange;
import java.util.List;

/** Some of a table's rows, in numbered leaves. */
public sealed interface RowSelection {
  /**
   * Leaves that are ranges of keys.
   *
   * @param upTo whether a leaf holds its upper bound in place of its lower, as a load's ranges do
   */
  record Ranges(List<KeyRange> leaves, boolean upTo) implements RowSelection {
    public Ranges(List<KeyRange> leaves) {
      this(leaves, false);
    }

    public static Ranges of(KeyRange leaf) {
      return new Ranges(List.of(leaf));
    }
  }

  /**
   * Leaves that are some of {@code count} buckets, into which a fingerprint's hash of the key sorts
   * rows.
   */
  record Buckets(Fingerprint fingerprint, int count, List<Integer> leaves)
      implements RowSelection {}

  /** The whole table as one leaf. */
  record Everything() implements RowSelection {}
}

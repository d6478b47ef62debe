package dev.lockstep.spi;

import dev.lockstep.model.Fingerprint;
import dev.lockstep.model.KeyRange;
import java.util.List;

/** Some of a table's rows, in numbered leaves. */
public sealed interface Selection {
  /** Leaves that are ranges of keys. */
  record Ranges(List<KeyRange> leaves) implements Selection {}

  /**
   * Leaves that are some of {@code count} buckets, into which a fingerprint's hash of the key sorts
   * rows.
   */
  record Buckets(Fingerprint fingerprint, int count, List<Integer> leaves) implements Selection {}

  /** The whole table as one leaf. */
  record Everything() implements Selection {}
}

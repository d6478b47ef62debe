package dev.lockstep.spi;

import dev.lockstep.model.Side;
import dev.lockstep.model.result.KeyMismatch;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * A pair of tables whose rows are keys with values of their own structure. Such a table has no
 * order and no checksum, and a value may be too large to hold, so the two are compared side by
 * side. Safe for use by several threads.
 */
public interface Keyspace {
  /** The column that names a key. */
  String KEY = "key";

  /** How much of a value is compared. */
  enum Depth {
    VALUES,
    LENGTHS,
    TYPES,
    /** Values, but only the length of a large collection. */
    SMALL_VALUES
  }

  /**
   * How to compare.
   *
   * @param large the elements past which a collection is large
   * @param tolerance the gap between two expiries that is no difference
   * @param batch the keys to read at once
   * @param batchBytes about the most that one call holds of each side's values
   * @param maxParts the most differences to name in one key
   */
  record Options(
      Depth depth,
      long large,
      boolean expiries,
      Duration tolerance,
      int batch,
      int batchBytes,
      int maxParts) {
    public static final Duration TOLERANCE = Duration.ofSeconds(5);
    public static final int BATCH = 1024;
    public static final int BATCH_BYTES = 4 << 20;
  }

  /**
   * Some of one side's keys, in the connector's own spelling.
   *
   * @param plain those that are likely to hold a plain value
   * @param repeated whether they may have been in an earlier page, and so should not be counted
   */
  record Page(Side side, List<String> plain, List<String> others, boolean repeated) {
    public int size() {
      return plain.size() + others.size();
    }
  }

  /**
   * One pass over the source and then the target, for one thread at a time. It meets every key that
   * is there throughout, and may meet one twice.
   */
  interface Scan {
    /** Empty at the end. After a failure it can be called again. */
    Optional<Page> next();

    /**
     * How many keys each side has, if they have as many and neither has changed since the scan
     * began. A target that has all the source's keys then has no other, and need not be listed.
     */
    default OptionalLong sharedSize() {
      return OptionalLong.empty();
    }
  }

  /** Hears of each key that is compared. */
  interface Results {
    default void equal(String type, int keys) {}

    void differs(KeyMismatch mismatch);
  }

  Scan scan();

  /** Of the target's keys, only those that the source lacks are looked at. */
  void compare(Page page, Results results);

  /** Compares keys that are spelt as in findings. */
  void compare(List<String> keys, Results results);

  /** Looks at keys again, and in a large one perhaps only at the parts that differed. */
  void recheck(List<KeyMismatch> earlier, Results results);
}

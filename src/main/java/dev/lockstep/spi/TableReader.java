package dev.lockstep.spi;

import dev.lockstep.model.Fingerprint;
import dev.lockstep.model.Key;
import dev.lockstep.model.KeyRange;
import dev.lockstep.model.Row;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Reads one table, as far as its filter lets rows through. Every call is a transaction of its own.
 * Safe for use by several threads.
 */
public interface TableReader {
  /** Takes the rows of a look-up. */
  @FunctionalInterface
  interface VersionedRows {
    /** {@code version} changes whenever the row is written; it is 0 if the store cannot tell. */
    void accept(Row row, long version);
  }

  /** This table, seen against another in the same database. */
  interface Join {
    long count(KeyRange range);

    /** Hands over at least the rows for which the other table has no identical one. */
    void unmatched(KeyRange range, Consumer<Row> rows);
  }

  /** Equal for two readers only if equal native checksums from them mean equal rows. */
  String checksumScheme();

  /**
   * Up to {@code limit} rising keys strictly inside the range, about {@code step} rows apart, as
   * rows of the key's columns. There are fewer only where the range runs out.
   */
  List<Row> cut(KeyRange range, int step, int limit);

  /** Whether a key that the other side cut at can bound a range here. */
  boolean admits(Key bound);

  /** The native or portable checksum of each leaf, in the selection's order. */
  List<Checksum> checksum(Selection selection, Fingerprint fingerprint, long seed);

  /** Hands over the rows in any order, holding few in memory. */
  void scan(Selection selection, Consumer<Row> rows);

  /** Hands over every row that has one of the keys, and perhaps others. */
  void lookUp(Collection<Key> keys, VersionedRows rows);

  /** Empty unless one query can reach both tables and match their rows one to one. */
  default Optional<Join> joinTo(TableReader other) {
    return Optional.empty();
  }
}

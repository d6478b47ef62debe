package dev.lockstep.spi;

import dev.lockstep.model.Fingerprint;
import dev.lockstep.model.Key;
import dev.lockstep.model.KeyRange;
import dev.lockstep.model.Row;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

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

  /** Takes rows as their hashes. */
  @FunctionalInterface
  interface RowHashes {
    /** {@code key} holds the key's columns alone. */
    void accept(long hash, Row key);
  }

  /** This table, seen against another in the same database. */
  @FunctionalInterface
  interface Join {
    Joined over(KeyRange range);
  }

  /**
   * One side of a join: its count, and at least the rows that the other has no identical one for.
   */
  record Half(long rows, Consumer<Consumer<Row>> unmatched) {}

  record Joined(Half own, Half other) {}

  /** Equal for two readers only if equal native checksums from them mean equal rows. */
  String checksumScheme();

  /** Whether a native checksum costs the store less than sending the rows would. */
  boolean hashesCheaply();

  /**
   * Why the store cannot be trusted to sum these rows' hashes, if so. Its checksums then read every
   * row.
   */
  default Optional<String> cannotSum() {
    return Optional.empty();
  }

  /**
   * Whether rows with near keys lie far apart, so that a checksum reads many pages whatever its
   * range.
   */
  boolean isScattered();

  /** Whether the link to the store carries rows faster than the store could hash them in SQL. */
  boolean sendsCheaply();

  /**
   * Rising keys above {@code lower}, about {@code step} rows apart, found without reading the rows
   * between them. It is empty where the store has no means to, and takes no account of a filter.
   */
  Optional<List<Row>> sample(@Nullable Key lower, int step);

  /**
   * Up to {@code limit} rising keys strictly inside the range, about {@code step} rows apart, as
   * rows of the key's columns. There are fewer only where the range runs out.
   */
  List<Row> cut(KeyRange range, int step, int limit);

  /** The greatest key, as a row of the key's columns. It is empty if there is no row. */
  Optional<Row> last();

  /** Whether there is any row. */
  boolean hasRows();

  /** Whether a key that the other side cut at can bound a range here. */
  boolean admits(Key bound);

  /** The native or portable checksum of each leaf, in the selection's order. */
  List<Checksum> checksum(RowSelection selection, Fingerprint fingerprint, long seed);

  /** Whether {@link #hashes} takes the streamed fingerprint, as well as those that sum. */
  boolean hashesInWorker();

  /** Hands over every row's hash, which a row on the other side shares only if it is equal. */
  void hashes(RowSelection.Ranges leaves, Fingerprint fingerprint, long seed, RowHashes out);

  /** Empty unless every field has a hash that Java can work out too. */
  default Optional<LongFunction<NativeHashInJava>> nativeHashBySeed() {
    return Optional.empty();
  }

  /** Sums the rows of some leaves under another store's hash. */
  @FunctionalInterface
  interface ForeignSum {
    Checksum of(RowSelection.Ranges leaves, NativeHashInJava hash);
  }

  /** Empty unless it can hand over every field as that needs it. */
  default Optional<ForeignSum> foreignSum() {
    return Optional.empty();
  }

  /** Hands over the rows in any order, holding few in memory. */
  void scan(RowSelection selection, Consumer<Row> rows);

  /** Hands over every row that has one of the keys, and perhaps others. */
  void fetch(Collection<Key> keys, Consumer<Row> rows);

  /** The same with the rows' versions, which may need more privileges than their columns do. */
  void lookUp(Collection<Key> keys, VersionedRows rows);

  /** Empty unless one query can reach both tables and match their rows one to one. */
  default Optional<Join> joinTo(TableReader other) {
    return Optional.empty();
  }
}

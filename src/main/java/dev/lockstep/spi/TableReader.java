package dev.lockstep.spi;

import dev.lockstep.model.Key;
import dev.lockstep.model.KeyRange;
import dev.lockstep.model.Row;
import java.util.Collection;
import java.util.List;
import java.util.function.Consumer;

/** Reads one table. Every call is a transaction of its own. Safe for use by several threads. */
public interface TableReader {
  /** Takes the rows of a look-up. */
  @FunctionalInterface
  interface VersionedRows {
    /** {@code version} changes whenever the row is written; it is 0 if the store cannot tell. */
    void accept(Row row, long version);
  }

  /** Equal for two readers only if equal checksums from them mean equal rows. */
  String checksumScheme();

  /**
   * Up to {@code limit} rising keys strictly inside the range, about {@code step} rows apart, as
   * rows of the key's columns. There are fewer only where the range runs out.
   */
  List<Row> cut(KeyRange range, int step, int limit);

  /** The checksum of each leaf, in the selection's order. */
  List<Checksum> checksum(Selection selection, long seed);

  /** Hands over the rows in any order, holding few in memory. */
  void scan(Selection selection, Consumer<Row> rows);

  /** Hands over every row that has one of the keys, and perhaps others. */
  void lookUp(Collection<Key> keys, VersionedRows rows);
}

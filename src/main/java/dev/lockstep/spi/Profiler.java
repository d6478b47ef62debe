package dev.lockstep.spi;

import dev.lockstep.model.Key;
import dev.lockstep.model.Projection;
import java.util.List;
import java.util.Optional;

/** What a store does to explain differences. It changes nothing. */
public interface Profiler {
  TableInspector inspector(Projection projection);

  /**
   * A query that counts the pairs of rows that differ in any of the fields, if the store can join
   * them.
   */
  Optional<String> joiningProof(Projection source, Projection target);

  /**
   * The settings, and a query for the count and the checksum of the rows that have none of the
   * keys. It is empty if the store cannot sum those.
   */
  Optional<String> summingProof(Projection rows, List<Key> except, long seed);
}

package dev.lockstep.diff.output;

import dev.lockstep.compare.Comparison;
import dev.lockstep.diff.DifferenceCollector;
import dev.lockstep.spi.Stores;

/** Collects one table's differences, and writes them to a table once the run has ended. */
public interface ResultTableWriter extends DifferenceCollector, AutoCloseable {
  /** Writes the table, and says what it holds. */
  String write(Stores stores, Comparison comparison);

  @Override
  default void close() {}
}

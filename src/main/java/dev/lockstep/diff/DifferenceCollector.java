package dev.lockstep.diff;

import dev.lockstep.compare.Comparison;
import dev.lockstep.compare.Difference;

/** Makes something of the differences that a run finds. Its methods are called one at a time. */
public interface DifferenceCollector {
  /** Comes before the table's first difference. */
  default void begin(Comparison comparison) {}

  /** Those of one key come from one thread, one after another. */
  void add(Comparison comparison, Difference difference);

  /** Two rows that differ only within tolerance, in a run that measures. */
  default void tolerated(Difference difference) {}
}

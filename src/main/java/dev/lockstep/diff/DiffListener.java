package dev.lockstep.diff;

import dev.lockstep.compare.Comparison;
import dev.lockstep.compare.Difference;
import dev.lockstep.model.Fingerprint;
import dev.lockstep.model.result.Finding;

/** Hears what a {@link DiffRun} finds. Its methods are called one at a time. */
public interface DiffListener {
  void note(String text);

  /** Tells the user of a failure, and returns it in words that may be recorded. */
  String failed(Throwable failure);

  /** Columns that the target lacks, or a table that is on one side only. */
  void schema(Finding finding);

  /** A table is read from now until {@link #end}. Differences that are read again come later. */
  void begin(Comparison comparison, Fingerprint fingerprint);

  /** Returns false once nobody is left to hear more. */
  boolean difference(Comparison comparison, Difference difference);

  /** Replication has not caught up, so the table's differences may be only lag. */
  default void lagging(String text) {
    note(text);
  }

  /** Two rows that differ only within tolerance, in a run that measures. */
  default void tolerated(Difference difference) {}

  void progress(long sourceRows);

  void end();
}

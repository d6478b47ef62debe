package dev.lockstep.cli;

import dev.lockstep.compare.Comparison;
import dev.lockstep.compare.Difference;
import dev.lockstep.model.Finding;
import dev.lockstep.model.Summary;
import dev.lockstep.report.TextRecords;

/** One of the forms in which {@code diff} prints its results. */
sealed interface DiffOutput permits RecordOutput, RowOutput, StatsOutput {
  void difference(Comparison comparison, Difference difference);

  /** reladiff's forms have no place for this, so by default it goes to standard error. */
  default void schema(Finding finding) {
    Console.note(TextRecords.write(finding));
  }

  /** The same goes for this. Where nothing was compared, the errors have said it all. */
  default void summary(Summary summary) {
    if (!summary.isBlank()) {
      TextRecords.write(summary).lines().forEach(Console::note);
    }
  }
}

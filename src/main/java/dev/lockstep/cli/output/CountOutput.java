package dev.lockstep.cli.output;

import dev.lockstep.compare.Comparison;
import dev.lockstep.compare.Difference;
import dev.lockstep.model.result.DiffSummary;
import dev.lockstep.report.RecordFormat;
import org.jspecify.annotations.Nullable;

/** The number of rows that differ, or as JSON the summary record. */
public record CountOutput(RecordFormat format, @Nullable String name) implements DiffOutput {
  @Override
  public void difference(Comparison comparison, Difference difference) {}

  /** The number is printed only if everything was compared. */
  @Override
  public void summary(DiffSummary summary) {
    if (format == RecordFormat.JSONL) {
      System.out.println(format.render(summary, name));
      return;
    }
    if (summary.notCompared().isEmpty()) {
      System.out.println(summary.total(DiffSummary.Table::differing));
    }
    DiffOutput.super.summary(summary);
  }
}

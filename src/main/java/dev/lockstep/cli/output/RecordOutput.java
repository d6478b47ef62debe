package dev.lockstep.cli.output;

import dev.lockstep.compare.Comparison;
import dev.lockstep.compare.Difference;
import dev.lockstep.compare.FindingWriter;
import dev.lockstep.model.result.DiffSummary;
import dev.lockstep.model.result.Finding;
import dev.lockstep.report.RecordFormat;
import org.jspecify.annotations.Nullable;

/** Lockstep's own records. */
public record RecordOutput(RecordFormat format, @Nullable String name, boolean values)
    implements DiffOutput {
  @Override
  public void difference(Comparison comparison, Difference difference) {
    System.out.println(
        format.render(new FindingWriter(comparison, values, Long.MAX_VALUE).of(difference), name));
  }

  @Override
  public void schema(Finding finding) {
    System.out.println(format.render(finding, name));
  }

  @Override
  public void summary(DiffSummary summary) {
    if (!summary.isBlank() || format == RecordFormat.JSONL) {
      System.out.println(format.render(summary, name));
    }
  }
}

package dev.lockstep.cli.output;

import dev.lockstep.compare.Comparison;
import dev.lockstep.compare.Difference;
import dev.lockstep.model.result.DiffSummary;
import dev.lockstep.model.result.Finding;
import dev.lockstep.report.TextRecords;
import dev.lockstep.spi.Stores;

/** One of the forms in which {@code diff} prints its results. */
public sealed interface DiffOutput
    permits CountOutput,
        RecordOutput,
        ReladiffRowOutput,
        ReladiffStatsOutput,
        DiffOutput.Silent,
        DiffOutput.Abridged {
  /** For a command that prints something else once the comparison has ended. */
  record Silent() implements DiffOutput {
    @Override
    public void difference(Comparison comparison, Difference difference) {}
  }

  /** Prints only so many differences, and lets all be counted. */
  final class Abridged implements DiffOutput {
    private final DiffOutput whole;
    private final long most;
    private long seen;

    public Abridged(DiffOutput whole, long most) {
      this.whole = whole;
      this.most = most;
    }

    @Override
    public void difference(Comparison comparison, Difference difference) {
      if (seen++ < most) {
        whole.difference(comparison, difference);
      }
    }

    @Override
    public void schema(Finding finding) {
      whole.schema(finding);
    }

    @Override
    public void summary(DiffSummary summary) {
      if (seen > most) {
        Console.note(
            "note: %s of the %s differences are shown, by --max-display-rows"
                .formatted(most, seen));
      }
      whole.summary(summary);
    }
  }

  void difference(Comparison comparison, Difference difference);

  /** Called before {@link #summary}, if one whole table was compared within one database. */
  default void joined(Stores stores, Comparison comparison) {}

  /** reladiff's forms have no place for this, so by default it goes to standard error. */
  default void schema(Finding finding) {
    Console.note(TextRecords.write(finding));
  }

  /** The same goes for this. Where nothing was compared, the errors have said it all. */
  default void summary(DiffSummary summary) {
    if (!summary.isBlank()) {
      TextRecords.write(summary).lines().forEach(Console::note);
    }
  }
}

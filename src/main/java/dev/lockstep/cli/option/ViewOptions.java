package dev.lockstep.cli.option;

import static java.util.Objects.requireNonNullElse;

import dev.lockstep.model.result.DiffReport;
import dev.lockstep.report.ReportFormat;
import dev.lockstep.report.ReportOptions;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that say how a result is printed. */
public final class ViewOptions {
  @Option(
      names = "--format",
      paramLabel = "FORMAT",
      description =
          "For a report: table, verbose, html, markdown or junit. For records: text or jsonl.")
  public @Nullable ReportFormat layout;

  @Option(names = "--only-diffs", description = "Show only the columns that differ.")
  public boolean onlyDifferences;

  @Option(
      names = "--sort-columns",
      paramLabel = "ORDER",
      description = "table (the default), alphabetical or significance.")
  ReportOptions.Order order = ReportOptions.Order.TABLE;

  public void print(DiffReport report, @Nullable String name) {
    System.out.print(
        requireNonNullElse(layout, ReportFormat.TABLE)
            .render(report, new ReportOptions(onlyDifferences, order), name));
    System.out.flush();
  }
}

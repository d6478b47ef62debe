package dev.lockstep.cli.option;

import static java.util.Objects.requireNonNullElse;

import dev.lockstep.model.result.Report;
import dev.lockstep.report.Layout;
import dev.lockstep.report.View;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that say how a result is printed. */
public final class ViewOptions {
  @Option(
      names = "--format",
      paramLabel = "FORMAT",
      description =
          "For a report: table, verbose, html, markdown or junit. For records: text or jsonl.")
  public @Nullable Layout layout;

  @Option(names = "--only-diffs", description = "Show only the columns that differ.")
  public boolean onlyDifferences;

  @Option(
      names = "--sort-columns",
      paramLabel = "ORDER",
      description = "table (the default), alphabetical or significance.")
  View.Order order = View.Order.TABLE;

  public void print(Report report, @Nullable String name) {
    System.out.print(
        requireNonNullElse(layout, Layout.TABLE)
            .render(report, new View(onlyDifferences, order), name));
    System.out.flush();
  }
}

package dev.lockstep.cli.command;

import static java.util.Objects.requireNonNullElse;

import dev.lockstep.cli.ExitStatus;
import dev.lockstep.cli.option.OutputOptions;
import dev.lockstep.cli.option.TableArguments;
import dev.lockstep.cli.option.ViewOptions;
import dev.lockstep.cli.output.Console;
import dev.lockstep.cli.output.DiffOutput;
import dev.lockstep.cli.output.DiffTerminal;
import dev.lockstep.cli.output.DryRunPrinter;
import dev.lockstep.cli.output.SummaryFiles;
import dev.lockstep.compare.Comparison;
import dev.lockstep.compare.Digests;
import dev.lockstep.diff.DiffRun;
import dev.lockstep.diff.DifferenceCollector;
import dev.lockstep.diff.explain.DiffExplainer;
import dev.lockstep.diff.output.OutputDestination;
import dev.lockstep.diff.output.ResultTableWriter;
import dev.lockstep.diff.resume.ResumeFile;
import dev.lockstep.model.Fingerprint;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.Side;
import dev.lockstep.model.StoredText;
import dev.lockstep.model.result.DiffReport;
import dev.lockstep.model.result.DiffSummary;
import dev.lockstep.model.result.TableReport;
import dev.lockstep.model.spec.ComparisonRules;
import dev.lockstep.report.ReportFormat;
import dev.lockstep.spi.Stores;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** A command that compares tables once, prints the result in its own way, and can save it. */
abstract class ReportingCommand extends ComparingCommand {
  private static final int SAMPLES = 5;
  private static final int MAX_SAMPLES = 1_000;

  @Mixin ViewOptions view = new ViewOptions();

  @Option(
      names = "--max-display-rows",
      paramLabel = "N",
      description =
          "Print at most so many differences, and count all. In a report, the samples of each kind"
              + " (default: 5).")
  @Nullable Integer maxShown;

  @Option(
      names = "--dimension",
      paramLabel = "COLUMN",
      description = "Have a report count the differences by this column's values.")
  @Nullable String dimension;

  @Option(
      names = "--delta-col",
      paramLabel = "COLUMN",
      description = "Give this column's gaps for each of those values.")
  @Nullable String deltaColumn;

  @Option(
      names = "--max-diff-pct",
      paramLabel = "PERCENT",
      description = "Measure no columns if more of the rows than this differ.")
  @Nullable Double maxPercent;

  @Option(
      names = "--output-json",
      paramLabel = "FILE",
      description = "Save the summary here, for format and verify-query.")
  @Nullable Path savedAs;

  @Option(
      names = "--resume",
      paramLabel = "FILE",
      description =
          "Record the finished ranges here, and go on from those that it holds. It is deleted once"
              + " all are done.")
  @Nullable Path progressFile;

  @Mixin OutputOptions outputs = new OutputOptions();

  /** The most values of the dimension to show. */
  long buckets = 50;

  /** How the differences are printed as they come, or empty to print a report at the end. */
  abstract Optional<DiffOutput> output(TableArguments.Request request);

  TableArguments.Request request() {
    return request(ComparisonRules.NONE);
  }

  /** Whether a report is saved in the cache, if no file is named. */
  boolean keepsReport() {
    return false;
  }

  /** The tables that this command alone writes. */
  List<ResultTableWriter> ownTables(TableArguments.Request request, Stores stores) {
    return List.of();
  }

  @Override
  final int run() throws InterruptedException {
    TableArguments.Request request = request();
    Optional<DiffOutput> output = output(request);
    DiffExplainer.Options explaining = explaining(request, output.isEmpty());
    boolean measuring = output.isEmpty() || savedAs != null;
    try (Stores stores = open(request)) {
      if (dryRun) {
        Stream.of(Side.values()).forEach(side -> stores.on(side).observe(new DryRunPrinter(side)));
      }
      times.rewind(request, stores);
      List<ResultTableWriter> writers = new ArrayList<>(ownTables(request, stores));
      writers.addAll(outputs.tables(request, stores, view.onlyDifferences));
      try (DiffExplainer explainer = new DiffExplainer(stores, explaining);
          ResumeFile progress = openProgress(request, measuring)) {
        return report(
            request, stores, output.orElse(null), measuring ? explainer : null, writers, progress);
      } finally {
        writers.forEach(ResultTableWriter::close);
      }
    }
  }

  private @Nullable ResumeFile openProgress(TableArguments.Request request, boolean measuring) {
    if (progressFile == null) {
      return null;
    } else if (dryRun) {
      throw new LockstepException(
          "--dry-run compares nothing, so it has nothing to resume. Keep one");
    }
    return ResumeFile.open(
        progressFile,
        Digests.sha256(
            Stream.of(
                    request.source().address(),
                    request.target().address(),
                    StoredText.ofTables(request.tables()),
                    times.choices(),
                    tables.updateColumn,
                    measuring,
                    method.maxLag(request).isZero())
                .map(String::valueOf)
                .toList()));
  }

  private DiffExplainer.Options explaining(TableArguments.Request request, boolean printsReport) {
    if ((maxShown != null && (maxShown < 0 || (printsReport && maxShown > MAX_SAMPLES)))
        || (maxPercent != null && !(maxPercent >= 0 && maxPercent <= 100))) {
      throw new LockstepException(
          "--max-diff-pct must be from 0 to 100, and --max-display-rows at least 0, and for a"
              + " report at most 1000");
    }
    if ((deltaColumn != null && dimension == null)
        || (dimension != null && !printsReport && savedAs == null)) {
      throw new LockstepException(
          "--delta-col needs --dimension, which needs a report. Use lockstep breakdown --dimension"
              + " COLUMN");
    }
    if (dimension != null && !request.values()) {
      throw new LockstepException(
          "a breakdown shows a column's values, and the config has values: false");
    }
    if (savedAs != null) {
      SummaryFiles.requireNoInput(savedAs, request);
    }
    if (savedAs != null && outputs.whenExists != OutputDestination.WhenExists.REPLACE) {
      SummaryFiles.requireWritable(savedAs);
    }
    return new DiffExplainer.Options(
        request.values(),
        request.source().isOneDatabaseWith(request.target()) && !times.hasSnapshot(),
        dimension,
        deltaColumn,
        buckets,
        maxPercent,
        Math.min(MAX_SAMPLES, requireNonNullElse(maxShown, SAMPLES)),
        method.toOptions(request, interactive).rateLimiter());
  }

  private int report(
      TableArguments.Request request,
      Stores stores,
      @Nullable DiffOutput output,
      @Nullable DiffExplainer explainer,
      List<ResultTableWriter> writers,
      @Nullable ResumeFile progress)
      throws InterruptedException {
    DiffTerminal terminal =
        terminal(
            output == null || dryRun ? new DiffOutput.Silent() : output,
            Stream.<DifferenceCollector>concat(Stream.ofNullable(explainer), writers.stream())
                .toList());
    DiffRun run = newRun(request, stores, terminal);
    if (explainer != null) {
      run.measuring();
    }
    if (progress != null) {
      run.resuming(progress);
    }
    DiffSummary counts = compare(request, run);
    List<TableReport> explained = explainer == null ? List.of() : explainer.finish(counts);
    if (dryRun) {
      Console.note(
          "note: nothing was run, so there is no verdict. The queries that follow these depend on"
              + " their answers");
      return terminal.hasFailed() ? ExitStatus.NO_VERDICT : ExitStatus.SAME;
    }
    boolean done = true;
    Comparison comparison = terminal.comparison();
    for (ResultTableWriter writer : writers) {
      done &=
          comparison != null
              && !terminal.hasFailed()
              && succeeds(() -> terminal.note(writer.write(stores, comparison)));
    }
    if (output != null
        && comparison != null
        && request.isOneTable()
        && !run.wasCutShort()
        && method.toOptions(request, interactive).fingerprint() == Fingerprint.JOIN) {
      output.joined(stores, comparison);
    }
    DiffSummary summary =
        request.source().isBilled() || request.target().isBilled()
            ? counts.billed(commandBudget().spent())
            : counts;
    DiffReport report =
        DiffReport.of(
            Instant.now(),
            times.describe(Side.SOURCE, request.source()),
            times.describe(Side.TARGET, request.target()),
            summary,
            explained);
    if (output != null) {
      output.summary(summary);
    } else if (!summary.isBlank()
        || !Set.of(ReportFormat.TEXT, ReportFormat.TABLE, ReportFormat.VERBOSE)
            .contains(requireNonNullElse(view.layout, ReportFormat.TABLE))) {
      view.print(report, request.name());
    }
    done &= save(report);
    if (progress != null && done && !run.wasCutShort()) {
      progress.delete();
    }
    int exit = ExitStatus.of(summary.verdict());
    return done || exit == ExitStatus.DIFFERENT ? exit : ExitStatus.NO_VERDICT;
  }

  /** Returns false if a file that the user named could not be written. */
  private boolean save(DiffReport report) {
    Path file = savedAs;
    if (file != null) {
      return succeeds(() -> SummaryFiles.save(report, file));
    }
    if (keepsReport() && !report.summary().isBlank()) {
      try {
        Console.note("note: saved as " + SummaryFiles.keep(report));
      } catch (LockstepException unsaved) {
        Console.note("note: " + unsaved.getMessage());
      }
    }
    return true;
  }

  private boolean succeeds(Runnable step) {
    try {
      step.run();
      return true;
    } catch (LockstepException failure) {
      Console.failure(failure, isDebugging());
      return false;
    }
  }
}

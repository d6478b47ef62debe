package dev.lockstep.cli.output;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.lockstep.compare.ColumnPair;
import dev.lockstep.compare.Comparison;
import dev.lockstep.compare.Difference;
import dev.lockstep.diff.DiffListener;
import dev.lockstep.diff.DifferenceCollector;
import dev.lockstep.model.Fingerprint;
import dev.lockstep.model.result.Finding;
import dev.lockstep.report.EnumSpelling;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Shows a running diff: its results on standard output, and all else on standard error. */
public final class DiffTerminal implements DiffListener {
  private final DiffOutput output;
  private final List<DifferenceCollector> collectors;
  private final boolean verbose;
  private final boolean debug;
  private @Nullable Comparison comparison;
  private @Nullable ProgressLine progress;
  private long began;
  private boolean failed;
  private boolean lagging;

  public DiffTerminal(
      DiffOutput output,
      List<? extends DifferenceCollector> collectors,
      boolean verbose,
      boolean debug) {
    this.output = output;
    this.collectors = List.copyOf(collectors);
    this.verbose = verbose;
    this.debug = debug;
  }

  /** Whether an error has been shown. */
  public boolean hasFailed() {
    return failed;
  }

  /** Whether some of the differences may be only lag. */
  public boolean isLagging() {
    return lagging;
  }

  /** That of the last table that was begun. */
  public @Nullable Comparison comparison() {
    return comparison;
  }

  @Override
  public void note(String text) {
    print(() -> Console.note("note: " + text));
  }

  @Override
  public String failed(Throwable failure) {
    failed = true;
    Console.failure(failure, debug);
    return Console.safe(Console.explain(failure));
  }

  @Override
  public void schema(Finding finding) {
    output.schema(finding);
  }

  @Override
  public void begin(Comparison next, Fingerprint fingerprint) {
    if (verbose) {
      note(
          "comparing %s with %s by (%s), in %s, with the %s fingerprint"
              .formatted(
                  next.table(),
                  next.definition().target().name(),
                  String.join(", ", next.keyNames()),
                  next.columns().stream().map(ColumnPair::name).collect(joining(", ")),
                  EnumSpelling.of(fingerprint)));
    }
    collectors.forEach(collector -> collector.begin(next));
    comparison = next;
    began = System.nanoTime();
    progress = new ProgressLine(next.table(), next.definition().source().estimatedRows());
  }

  @Override
  public boolean difference(Comparison table, Difference difference) {
    print(() -> output.difference(table, difference));
    collectors.forEach(collector -> collector.add(table, difference));
    return !System.out.checkError();
  }

  @Override
  public void lagging(String text) {
    lagging = true;
    note(text);
  }

  @Override
  public void tolerated(Difference difference) {
    collectors.forEach(collector -> collector.tolerated(difference));
  }

  @Override
  public void progress(long sourceRows) {
    requireNonNull(progress).advanceTo(sourceRows);
  }

  @Override
  public void end() {
    requireNonNull(progress).close();
    progress = null;
    if (verbose) {
      note(String.format(Locale.ROOT, "it took %.2f s", (System.nanoTime() - began) / 1e9));
    }
  }

  private void print(Runnable printing) {
    if (progress == null) {
      printing.run();
    } else {
      progress.around(printing);
    }
  }
}

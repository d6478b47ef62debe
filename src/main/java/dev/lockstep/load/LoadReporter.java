package dev.lockstep.load;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.lockstep.model.Key;
import dev.lockstep.model.result.LoadSummary;
import dev.lockstep.model.result.RangeReport;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Puts a table's ranges into records. */
public final class LoadReporter {
  private final TableLoader loader;
  private final LoadedTable table;
  private final Set<String> landedBefore;

  public LoadReporter(TableLoader loader) {
    this.loader = loader;
    this.table = loader.table();
    this.landedBefore =
        loader.ranges().stream()
            .flatMap(range -> Stream.ofNullable(range.jobId()))
            .collect(toSet());
  }

  /** The ranges whose jobs have landed since this was made, and those that are pending. */
  public List<RangeReport> news() {
    return loader.ranges().stream()
        .filter(
            range ->
                range.pending() != null
                    || (range.jobId() != null && !landedBefore.contains(range.jobId())))
        .map(
            range ->
                of(
                    List.of(range),
                    range.pending() == null
                        ? RangeReport.State.LOADED
                        : range.error() == null
                            ? RangeReport.State.RUNNING
                            : RangeReport.State.FAILED,
                    range.rows(),
                    null))
        .toList();
  }

  public LoadSummary progress() {
    List<LoadRange> all = loader.ranges();
    return new LoadSummary(
        table.pair().source().toString(),
        table.name(),
        all.size(),
        all.stream()
            .filter(
                range -> range.pending() == null || range.pending().step() != LoadRange.Step.APPEND)
            .mapToLong(LoadRange::rows)
            .sum(),
        all.stream().filter(range -> range.pending() != null).count(),
        all.isEmpty() ? null : table.named(all.get(all.size() - 1).upper()));
  }

  RangeReport of(
      List<LoadRange> adjoining,
      RangeReport.State state,
      long rows,
      RangeReport.@Nullable Gap gap) {
    Key lower = adjoining.get(0).keys().lower();
    LoadRange last = adjoining.get(adjoining.size() - 1);
    return new RangeReport(
        table.pair().source().toString(),
        state,
        lower == null ? null : table.named(lower),
        table.named(last.upper()),
        rows,
        state == RangeReport.State.RUNNING ? requireNonNull(last.pending()).jobId() : last.jobId(),
        last.error(),
        gap);
  }
}

package dev.lockstep.load;

import static java.util.stream.Collectors.toSet;

import dev.lockstep.compare.Comparison;
import dev.lockstep.compare.PortableFingerprint;
import dev.lockstep.model.Fingerprint;
import dev.lockstep.model.KeyRange;
import dev.lockstep.model.Side;
import dev.lockstep.model.result.DiffSummary;
import dev.lockstep.model.result.RangeReport;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/** One table's part in {@code load sync}. */
public final class LoadSync {
  private final TableLoader loader;
  private final LoadedTable table;
  private final Comparison comparison;
  private final List<String> notCompared = new ArrayList<>();
  private final List<RangeAuditor.Part> equal = new ArrayList<>();
  private final List<RangeReport> repaired = new ArrayList<>();
  private List<RangeAuditor.Part> differing = List.of();

  /** Compares the loaded ranges: their keys alone, or with {@code values} all their columns. */
  public LoadSync(TableLoader loader, boolean values) {
    this.loader = loader;
    this.table = loader.table();
    this.comparison = values ? table.whole() : table.byKey();
    comparison.notCompared().forEach(column -> notCompared.add(comparison.table() + ": " + column));
    loader
        .trouble()
        .ifPresent(
            why ->
                notCompared.add(
                    comparison.table()
                        + ": a range is not loaded, which load check retries: "
                        + why));
    if (loader.ranges().isEmpty()
        && Stream.of(Side.values())
            .anyMatch(
                side -> table.reader(side, table.byKey().projection(side)).last().isPresent())) {
      notCompared.add(comparison.table() + ": no range has been loaded. Run load run, or use diff");
    }
    table.keys().requireNoNull();
    compare(loader.loaded());
  }

  private void compare(List<LoadRange> ranges) {
    List<LoadRange> all = loader.ranges();
    if (ranges.isEmpty()) {
      return;
    }
    RangeAuditor audit =
        new RangeAuditor(table, comparison, ranges, all.get(all.size() - 1).number());
    // The rows of a range that is left out would count as extra.
    List<RangeAuditor.Part> parts =
        audit.tellsRangesApart() || ranges.size() == all.size()
            ? audit.run(loader.time().now(), difference -> {})
            : List.of();
    parts.stream().filter(part -> !part.differs()).forEach(equal::add);
    differing = parts.stream().filter(RangeAuditor.Part::differs).toList();
  }

  /** Replaces the ranges that differ, and compares them again. */
  public void repair() {
    List<RangeAuditor.Part> wrong = differing;
    if (wrong.isEmpty()) {
      return;
    }
    loader.orderRepairOf(wrong.stream().flatMap(part -> part.ranges.stream()).toList());
    loader.finishHere();
    compare(wrong.stream().flatMap(part -> current(part).stream()).toList());
    wrong.stream()
        .filter(
            part ->
                differing.stream()
                    .noneMatch(
                        still -> still.ranges.get(0).number() == part.ranges.get(0).number()))
        .forEach(part -> repaired.add(report(part, RangeReport.State.REPAIRED)));
  }

  /** Whether the source has keys above those that were compared. */
  public boolean isBehind() {
    List<LoadRange> all = loader.ranges();
    return !all.isEmpty()
        && table.keys().after(new KeyRange(all.get(all.size() - 1).upper(), null), 1).isPresent();
  }

  public List<RangeReport> reports() {
    return Stream.concat(
            repaired.stream(),
            differing.stream().map(part -> report(part, RangeReport.State.DIFFERENT)))
        .toList();
  }

  public List<String> notCompared() {
    return notCompared;
  }

  public DiffSummary.Table counts() {
    List<RangeAuditor.Part> parts = Stream.concat(equal.stream(), differing.stream()).toList();
    ToLongFunction<ToLongFunction<RangeAuditor.Part>> total =
        count -> parts.stream().mapToLong(count).sum();
    return new DiffSummary.Table(
        table.pair().source().toString(),
        PortableFingerprint.serves(comparison.projection(Side.SOURCE))
            ? Fingerprint.PORTABLE
            : Fingerprint.STREAMED,
        total.applyAsLong(part -> part.sourceRows),
        total.applyAsLong(RangeAuditor.Part::targetRows),
        total.applyAsLong(part -> part.missing),
        total.applyAsLong(part -> part.extra),
        total.applyAsLong(part -> part.changed),
        0,
        0);
  }

  private RangeReport report(RangeAuditor.Part part, RangeReport.State state) {
    return new LoadReporter(loader)
        .of(
            current(part),
            state,
            part.sourceRows,
            new RangeReport.Gap(part.targetRows(), part.missing, part.extra, part.changed));
  }

  private List<LoadRange> current(RangeAuditor.Part part) {
    Set<Integer> numbers = part.ranges.stream().map(LoadRange::number).collect(toSet());
    return loader.ranges().stream().filter(range -> numbers.contains(range.number())).toList();
  }
}

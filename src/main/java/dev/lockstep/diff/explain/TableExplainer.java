package dev.lockstep.diff.explain;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import dev.lockstep.compare.Comparison;
import dev.lockstep.compare.Difference;
import dev.lockstep.model.Column;
import dev.lockstep.model.Projection;
import dev.lockstep.model.Side;
import dev.lockstep.model.result.ColumnFigures;
import dev.lockstep.model.result.DiffSummary;
import dev.lockstep.model.result.Finding;
import dev.lockstep.model.result.TableReport;
import dev.lockstep.model.spec.Filter;
import dev.lockstep.spi.Stores;
import dev.lockstep.spi.TableInspector;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Explains one pair of tables. Its memory does not grow with the number of differences. */
final class TableExplainer implements AutoCloseable {
  private final Stores stores;
  private final Comparison comparison;
  private final DiffExplainer.Options options;
  private final ReportValueFormatter showing;
  private final List<ColumnStatistics> columns;
  private final DifferingKeys keys;
  private final DifferenceSamples samples;
  private final @Nullable DimensionBuckets buckets;
  private final long sourceRows;
  private final DifferenceCounts rows = new DifferenceCounts();
  private boolean measuring = true;

  TableExplainer(Stores stores, Comparison comparison, DiffExplainer.Options options) {
    this.stores = stores;
    this.comparison = comparison;
    this.options = options;
    this.showing = new ReportValueFormatter(comparison, options.values());
    this.columns =
        IntStream.range(0, comparison.columns().size())
            .mapToObj(index -> new ColumnStatistics(showing, index))
            .toList();
    this.keys = new DifferingKeys(showing);
    this.samples = new DifferenceSamples(showing, options.samples());
    this.buckets =
        options.dimension() == null
            ? null
            : new DimensionBuckets(comparison, options, inspectors(Side.SOURCE));
    this.sourceRows =
        options.maxPercent() == null
            ? 0
            : inspectors(Side.SOURCE).stream().mapToLong(shard -> shard.count(null, null)).sum();
  }

  void add(Difference difference, boolean tolerated) {
    rows.add(difference, tolerated);
    if (buckets != null) {
      buckets.add(difference, tolerated);
    }
    if (!tolerated) {
      keys.add(difference);
      samples.add(difference);
    }
    // The share never falls, so the order of the rows does not decide this.
    measuring &= options.maxPercent() == null || rows.percentOf(sourceRows) <= options.maxPercent();
    if (measuring && difference.kind() == Finding.Type.CHANGED) {
      for (ColumnStatistics column : columns) {
        column.add(difference);
      }
    }
  }

  TableReport finish(DiffSummary.Table counts, boolean complete) {
    List<String> notes = new ArrayList<>(comparison.notes());
    comparison.definition().pair().scope().transforms().inWords().forEach(notes::add);
    List<TableReport.Cause> causes = new ArrayList<>();
    List<ColumnFigures> figures = List.of();
    if (measuring) {
      figures = columns.stream().flatMap(column -> column.figures(complete).stream()).toList();
      columns.forEach(column -> causes.addAll(column.causes()));
    } else {
      notes.add(
          "more than %s%% of the rows differ, so the columns were not measured"
              .formatted(
                  GapStatistics.text(BigDecimal.valueOf(requireNonNull(options.maxPercent())))));
    }
    List<TableReport.Repeats> repeats =
        complete
            ? Stream.of(Side.values()).flatMap(side -> repeats(side).stream()).toList()
            : List.of();
    if (complete) {
      keys.missingRun(stores).ifPresent(causes::add);
    }
    return new TableReport(
        comparison.table(),
        comparison.definition().target().name().toString(),
        counts.fingerprint(),
        comparison.wholeRowKey() ? List.of() : comparison.keyNames(),
        complete,
        rows.of(counts.sourceRows()),
        repeats,
        comparison.lacking().stream().map(Column::name).toList(),
        leftOut(),
        notes,
        figures,
        causes,
        complete ? keys.spread(inspectors(Side.SOURCE)) : null,
        buckets == null || !complete ? null : buckets.finish(),
        samples.finish(),
        complete && measuring
            ? new ProofQueryBuilder(stores, comparison, options.oneDatabase())
                .prove(
                    columns.stream().map(ColumnStatistics::isIdentical).toList(),
                    !repeats.isEmpty(),
                    keys)
            : new TableReport.Proof(
                List.of(),
                List.of(),
                List.of("not every row was measured, so no column is known to be equal")),
        complete && measuring ? suggestions() : List.of());
  }

  private List<String> suggestions() {
    return new RuleSuggester(stores, comparison, options.rateLimiter())
        .suggest(
            columns.stream()
                .filter(column -> !column.rules().isEmpty())
                .collect(
                    toMap(
                        ColumnStatistics::column,
                        ColumnStatistics::rules,
                        (one, same) -> one,
                        LinkedHashMap::new)));
  }

  private Optional<TableReport.Repeats> repeats(Side side) {
    Projection projection = comparison.projection(side);
    if (comparison.wholeRowKey() || projection.keyIsEnforced() || comparison.forbidsRepeats(side)) {
      return Optional.empty();
    }
    TableInspector.Repeats found = inspectors(side).get(0).repeats();
    return found.keys() == 0
        ? Optional.empty()
        : Optional.of(
            new TableReport.Repeats(
                side,
                found.keys(),
                found.rows(),
                found.example() == null
                    ? null
                    : showing.key(comparison.keyOfParts(found.example()))));
  }

  private List<String> leftOut() {
    List<String> left = new ArrayList<>();
    for (Side side : Side.values()) {
      Filter filter = comparison.projection(side).filter();
      if (filter.where() != null) {
        left.add("the %s's rows that do not meet %s".formatted(side, filter.where()));
      }
      if (filter.softDelete() != null) {
        left.add("the %s's rows that %s marks as deleted".formatted(side, filter.softDelete()));
      }
    }
    Filter.Window window = comparison.projection(Side.SOURCE).filter().window();
    if (window != null) {
      Stream.ofNullable(window.from())
          .forEach(
              from ->
                  left.add(
                      "rows whose %s is before %s"
                          .formatted(window.column(), Instant.ofEpochMilli(from))));
      Stream.ofNullable(window.before())
          .forEach(
              before ->
                  left.add(
                      "rows whose %s is %s or later"
                          .formatted(window.column(), Instant.ofEpochMilli(before))));
    }
    List<String> unread =
        comparison.definition().source().columns().stream()
            .filter(
                column ->
                    !comparison.lacking().contains(column)
                        && comparison.columns().stream()
                            .noneMatch(
                                pair ->
                                    comparison
                                        .definition()
                                        .source()
                                        .inputsOf(pair.name())
                                        .contains(column.name()))
                        && comparison.columns().stream()
                            .noneMatch(pair -> pair.on(Side.SOURCE).equals(column)))
            .map(Column::name)
            .toList();
    if (!unread.isEmpty()) {
      left.add((unread.size() == 1 ? "the column " : "the columns ") + String.join(", ", unread));
    }
    return left;
  }

  private List<TableInspector> inspectors(Side side) {
    return stores.inspectors(side, comparison.projection(side));
  }

  @Override
  public void close() {
    keys.close();
  }
}

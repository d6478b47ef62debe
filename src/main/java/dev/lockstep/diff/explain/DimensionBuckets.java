package dev.lockstep.diff.explain;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.lockstep.compare.ColumnPair;
import dev.lockstep.compare.ColumnPart;
import dev.lockstep.compare.Comparison;
import dev.lockstep.compare.Difference;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.NameMatching;
import dev.lockstep.model.Side;
import dev.lockstep.model.result.Excerpts;
import dev.lockstep.model.result.Finding;
import dev.lockstep.model.result.TableReport;
import dev.lockstep.spi.TableInspector;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** Counts the rows by the value of one column. */
final class DimensionBuckets {
  private static final int MAX = 10_000;

  private static final class Bucket {
    final DifferenceCounts rows = new DifferenceCounts();
    final GapStatistics gaps = new GapStatistics();
    long sourceRows;
  }

  /** A part of a column, by their indexes. */
  private record Delta(int column, int index, ColumnPart part) {}

  private final Comparison comparison;
  private final int dimension;
  private final @Nullable Delta delta;
  private final long shown;
  private final Map<Optional<String>, Bucket> buckets = new HashMap<>();

  /** Fails if the options name a column that cannot serve. */
  DimensionBuckets(
      Comparison comparison, DiffExplainer.Options options, List<TableInspector> source) {
    List<Integer> columns = IntStream.range(0, comparison.columns().size()).boxed().toList();
    this.comparison = comparison;
    this.shown = options.buckets();
    this.dimension =
        pick(
            "--dimension",
            requireNonNull(options.dimension()),
            columns.stream()
                .filter(
                    i ->
                        comparison.columns().get(i).isPlain()
                            && comparison.columns().get(i).on(Side.SOURCE).isScalar())
                .toList(),
            i -> comparison.columns().get(i).name());
    List<Delta> measurable = new ArrayList<>();
    for (int column : columns) {
      List<ColumnPart> parts = comparison.columns().get(column).parts();
      IntStream.range(0, parts.size())
          .filter(i -> parts.get(i).measure() != null && !comparison.key().contains(column))
          .forEach(i -> measurable.add(new Delta(column, i, parts.get(i))));
    }
    this.delta =
        options.deltaColumn() == null
            ? null
            : pick("--delta-col", options.deltaColumn(), measurable, each -> each.part().name());
    source.forEach(
        shard ->
            shard.group(
                comparison.columns().get(dimension).field(Side.SOURCE),
                MAX + 1,
                (value, rows) -> bucket(value.get(0)).sourceRows += rows));
  }

  private static <T> T pick(
      String flag, String written, List<T> candidates, Function<T, String> name) {
    List<T> found = NameMatching.matching(written, candidates, name);
    if (found.size() != 1) {
      throw new LockstepException(
          "%s cannot be %s. The compared columns that can serve are: %s"
              .formatted(
                  flag,
                  written,
                  candidates.isEmpty()
                      ? "none"
                      : StringUtils.abbreviate(
                          candidates.stream().map(name).collect(joining(", ")), 400)));
    }
    return found.get(0);
  }

  void add(Difference difference, boolean tolerated) {
    Bucket bucket =
        bucket(
            difference.value(difference.source() == null ? Side.TARGET : Side.SOURCE, dimension));
    bucket.rows.add(difference, tolerated);
    if (delta != null && difference.kind() == Finding.Type.CHANGED) {
      ColumnPair column = comparison.columns().get(delta.column());
      String source = difference.value(Side.SOURCE, delta.column());
      String target = difference.value(Side.TARGET, delta.column());
      String one = column.split(source).get(delta.index());
      String other = column.split(target).get(delta.index());
      if (!Objects.equals(one, other) && !column.same(source, target)) {
        bucket.gaps.add(delta.part().measure(), delta.part().gaps(one, other));
      }
    }
  }

  private Bucket bucket(@Nullable String value) {
    ColumnPair column = comparison.columns().get(dimension);
    Bucket bucket =
        buckets.computeIfAbsent(
            Optional.ofNullable(column.canonical(value)), unused -> new Bucket());
    if (buckets.size() > MAX) {
      throw new LockstepException(
          "column %s has more than 10,000 values, which is the limit for --dimension. Choose a coarser column"
              .formatted(column.name()));
    }
    return bucket;
  }

  TableReport.Breakdown finish() {
    List<TableReport.Bucket> all =
        buckets.entrySet().stream()
            .map(
                each ->
                    new TableReport.Bucket(
                        Excerpts.start(each.getKey().orElse(null)),
                        each.getValue().rows.of(each.getValue().sourceRows),
                        delta == null
                            ? null
                            : each.getValue().gaps.figures(delta.part().measure())))
            .sorted(
                Comparator.comparingLong((TableReport.Bucket bucket) -> -bucket.rows().differing())
                    .thenComparing(
                        TableReport.Bucket::value, Comparator.nullsLast(Comparator.naturalOrder())))
            .toList();
    return new TableReport.Breakdown(
        comparison.columns().get(dimension).name(),
        delta == null ? null : delta.part().name(),
        all.stream().limit(shown).toList(),
        Math.max(0, all.size() - shown));
  }
}

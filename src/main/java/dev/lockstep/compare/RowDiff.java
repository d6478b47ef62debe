package dev.lockstep.compare;

import dev.lockstep.model.Key;
import dev.lockstep.model.Row;
import dev.lockstep.model.Side;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Compares the rows that share one key, as multisets. */
public final class RowDiff {
  private RowDiff() {}

  /**
   * A key that repeats where it may not is one difference, unless both sides have the very same
   * rows.
   */
  public static void compare(
      Comparison comparison,
      Key key,
      List<Row> source,
      List<Row> target,
      Consumer<Difference> out) {
    if (!(source.size() > 1 && comparison.forbidsRepeats(Side.SOURCE))
        && !(target.size() > 1 && comparison.forbidsRepeats(Side.TARGET))) {
      compareMultisets(comparison, key, source, target, out);
      return;
    }
    List<Difference> found = new ArrayList<>();
    compareMultisets(comparison, key, source, target, found::add);
    found.stream()
        .filter(difference -> !comparison.tolerates(difference))
        .findFirst()
        .ifPresent(
            first ->
                out.accept(
                    new Difference(
                        key,
                        example(first.source(), source),
                        example(first.target(), target),
                        new Difference.Duplicate(List.copyOf(source), List.copyOf(target)))));
  }

  private static @Nullable Row example(@Nullable Row unmatched, List<Row> all) {
    return unmatched != null || all.isEmpty() ? unmatched : all.get(0);
  }

  /** Equal rows cancel. Of the rest, pairs are changed, and the surplus is missing or extra. */
  private static void compareMultisets(
      Comparison comparison,
      Key key,
      List<Row> source,
      List<Row> target,
      Consumer<Difference> out) {
    if (source.size() == 1 && target.size() == 1) {
      if (!comparison.cancels(source.get(0), target.get(0))) {
        out.accept(new Difference(key, source.get(0), target.get(0)));
      }
      return;
    }
    List<Row> sources = without(comparison, source, target);
    List<Row> targets = without(comparison, target, source);
    if (comparison.columns().stream().anyMatch(ColumnPair::isLoose)) {
      pairOff(
          comparison,
          sources,
          targets,
          (one, other) -> {
            if (!comparison.cancels(one, other)) {
              out.accept(new Difference(key, one, other));
            }
          });
    }
    for (int i = 0; i < Math.max(sources.size(), targets.size()); i++) {
      out.accept(
          new Difference(
              key,
              i < sources.size() ? sources.get(i) : null,
              i < targets.size() ? targets.get(i) : null));
    }
  }

  private static List<Row> without(Comparison comparison, List<Row> rows, List<Row> others) {
    Map<Row, Integer> copies = new HashMap<>();
    others.forEach(row -> copies.merge(canonical(comparison, row), 1, Integer::sum));
    List<Row> left = new ArrayList<>();
    for (Row row : rows) {
      if (copies.merge(canonical(comparison, row), -1, Integer::sum) < 0) {
        left.add(row);
      }
    }
    // Which rows are paired must not depend on the order in which they were read.
    left.sort(Comparator.comparing(row -> canonical(comparison, row).toString()));
    return left;
  }

  /** Takes the rows that are equal, though not alike, out of both lists. */
  private static void pairOff(
      Comparison comparison, List<Row> sources, List<Row> targets, BiConsumer<Row, Row> paired) {
    sources.removeIf(
        source -> {
          Optional<Row> twin =
              targets.stream().filter(target -> comparison.equal(source, target)).findFirst();
          twin.ifPresent(
              target -> {
                targets.remove(target);
                paired.accept(source, target);
              });
          return twin.isPresent();
        });
  }

  private static Row canonical(Comparison comparison, Row row) {
    List<ColumnPair> columns = comparison.columns();
    return new Row(
        IntStream.range(0, columns.size())
            .mapToObj(i -> columns.get(i).canonical(row.get(i)))
            .toList());
  }
}

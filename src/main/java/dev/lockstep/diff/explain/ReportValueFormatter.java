package dev.lockstep.diff.explain;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.lockstep.compare.Comparison;
import dev.lockstep.model.Key;
import dev.lockstep.model.result.Excerpts;
import dev.lockstep.model.result.TableReport;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Puts keys and values as a report shows them.
 *
 * @param values whether it may show values
 */
record ReportValueFormatter(Comparison comparison, boolean values) {

  private static final Comparator<@Nullable String> SHORTER_FIRST =
      Comparator.nullsFirst(
          Comparator.comparingInt(String::length).thenComparing(Comparator.naturalOrder()));

  /** A cheap order, by which every route picks the same examples. Whole numbers rise in it. */
  static final Comparator<Key> KEYS =
      (one, other) -> {
        int order = 0;
        for (int i = 0; order == 0 && i < one.parts().size(); i++) {
          order = SHORTER_FIRST.compare(one.parts().get(i), other.parts().get(i));
        }
        return order;
      };

  /** Empty where the whole row is the key. */
  String key(Key key) {
    List<String> names = comparison.keyNames();
    return comparison.wholeRowKey()
        ? ""
        : IntStream.range(0, names.size())
            .mapToObj(
                i ->
                    names.get(i)
                        + "="
                        + requireNonNullElse(Excerpts.start(key.parts().get(i)), "NULL"))
            .collect(joining(" "));
  }

  static TableReport.Values abridged(@Nullable String source, @Nullable String target) {
    return new TableReport.Values(
        Excerpts.against(source, target), Excerpts.against(target, source));
  }
}

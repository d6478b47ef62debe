package dev.lockstep.diff.explain;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.lockstep.compare.Comparison;
import dev.lockstep.model.Key;
import dev.lockstep.model.result.TableReport;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * Puts keys and values as a report shows them.
 *
 * @param values whether it may show values
 */
record ReportValueFormatter(Comparison comparison, boolean values) {
  private static final int MAX_CHARS = 120;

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
                i -> names.get(i) + "=" + requireNonNullElse(around(key.parts().get(i), 0), "NULL"))
            .collect(joining(" "));
  }

  /** Long values are shown from just before they part. */
  static TableReport.Values abridged(@Nullable String source, @Nullable String target) {
    int parting =
        source == null || target == null ? 0 : StringUtils.indexOfDifference(source, target);
    int from = parting < MAX_CHARS ? 0 : parting - MAX_CHARS / 3;
    return new TableReport.Values(around(source, from), around(target, from));
  }

  static @Nullable String around(@Nullable String text, int from) {
    if (text == null || (from == 0 && text.length() <= MAX_CHARS)) {
      return text;
    }
    int end = whole(text, Math.min(text.length(), from + MAX_CHARS));
    return (from > 0 ? "…" : "")
        + text.substring(whole(text, from), end)
        + (end < text.length() ? "…" : "");
  }

  /** The place, or the one before it if it would split a character. */
  private static int whole(String text, int at) {
    return at > 0 && at < text.length() && Character.isLowSurrogate(text.charAt(at)) ? at - 1 : at;
  }
}

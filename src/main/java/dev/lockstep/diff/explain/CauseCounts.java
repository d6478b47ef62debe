package dev.lockstep.diff.explain;

import dev.lockstep.compare.ColumnPart;
import dev.lockstep.model.Key;
import dev.lockstep.model.result.TableReport;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Counts how many of one part's differences fit each pattern. */
final class CauseCounts {
  /** The rows that fit, and the one of them with the least key. */
  private static final class Fit {
    long rows;
    Key key;
    TableReport.Values values;

    Fit(Key key, TableReport.Values values) {
      this.key = key;
      this.values = values;
    }
  }

  private final ColumnPart part;
  private final Map<CausePatterns.Match, Fit> fits = new HashMap<>();

  CauseCounts(ColumnPart part) {
    this.part = part;
  }

  /** Whether a pattern is worth naming: it fits two rows or more, and a quarter of all. */
  static boolean isLikely(long rows, long of) {
    return rows >= 2 && rows * 4 >= of;
  }

  void add(
      Key key,
      @Nullable String source,
      @Nullable String target,
      List<CausePatterns.Match> matches) {
    for (CausePatterns.Match match : matches) {
      Fit fit = fits.get(match);
      if (fit == null || ReportValueFormatter.KEYS.compare(key, fit.key) < 0) {
        TableReport.Values values = ReportValueFormatter.abridged(source, target);
        fit = fits.computeIfAbsent(match, unused -> new Fit(key, values));
        fit.key = key;
        fit.values = values;
      }
      fit.rows++;
    }
  }

  /** Each likely pattern once, with the amount that most rows fit. The commonest comes first. */
  List<TableReport.Cause> likely(long differing, ReportValueFormatter showing) {
    Set<TableReport.Cause.Pattern> named = EnumSet.noneOf(TableReport.Cause.Pattern.class);
    List<TableReport.Cause> likely = new ArrayList<>();
    fits.entrySet().stream()
        .filter(each -> isLikely(each.getValue().rows, differing))
        .map(
            each ->
                new TableReport.Cause(
                    part.name(),
                    each.getKey().pattern(),
                    each.getKey().amount(),
                    each.getValue().rows,
                    differing,
                    new TableReport.Example(
                        showing.key(each.getValue().key),
                        null,
                        showing.values() ? each.getValue().values : null)))
        .sorted(
            Comparator.comparingLong((TableReport.Cause cause) -> -cause.rows())
                .thenComparing(TableReport.Cause::pattern)
                .thenComparingInt(TableReport.Cause::amount))
        .forEachOrdered(
            cause -> {
              // A change of daylight saving time gives two offsets, and both are worth knowing.
              if (named.add(cause.pattern())
                  || cause.pattern() == TableReport.Cause.Pattern.HOURS_OFF) {
                likely.add(cause);
              }
            });
    return likely;
  }
}

package dev.lockstep.diff.explain;

import dev.lockstep.compare.ColumnPair;
import dev.lockstep.compare.Comparison;
import dev.lockstep.compare.Difference;
import dev.lockstep.model.Side;
import dev.lockstep.model.result.Finding;
import dev.lockstep.model.result.TableReport;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Keeps a few differences of each kind: those with the least keys. */
final class DifferenceSamples {
  private static final Comparator<Difference> ORDER =
      Comparator.comparing(Difference::key, ReportValueFormatter.KEYS)
          .thenComparing(Difference::toString);

  private final ReportValueFormatter showing;
  private final int most;
  private final Map<Finding.Type, NavigableSet<Difference>> kept =
      new EnumMap<>(Finding.Type.class);

  DifferenceSamples(ReportValueFormatter showing, int most) {
    this.showing = showing;
    this.most = most;
  }

  void add(Difference difference) {
    NavigableSet<Difference> least =
        kept.computeIfAbsent(difference.kind(), unused -> new TreeSet<>(ORDER));
    if (least.size() < most || (most > 0 && ORDER.compare(difference, least.last()) < 0)) {
      least.add(difference);
      if (least.size() > most) {
        least.pollLast();
      }
    }
  }

  List<TableReport.Sample> finish() {
    return Stream.of(
            Finding.Type.CHANGED, Finding.Type.MISSING, Finding.Type.EXTRA, Finding.Type.DUPLICATE)
        .flatMap(kind -> Stream.ofNullable(kept.get(kind)))
        .flatMap(Collection::stream)
        .map(this::sample)
        .toList();
  }

  private TableReport.Sample sample(Difference difference) {
    Comparison comparison = showing.comparison();
    List<TableReport.Cell> cells = new ArrayList<>();
    for (int i = 0; i < comparison.columns().size(); i++) {
      ColumnPair column = comparison.columns().get(i);
      String source = difference.value(Side.SOURCE, i);
      String target = difference.value(Side.TARGET, i);
      if (comparison.wholeRowKey() || !comparison.key().contains(i)) {
        cells.add(
            new TableReport.Cell(
                column.name(),
                difference.source() != null
                    && difference.target() != null
                    && !column.equal(source, target),
                showing.values()
                    ? ReportValueFormatter.abridged(
                        column.shown(Side.SOURCE, source), column.shown(Side.TARGET, target))
                    : null));
      }
    }
    return new TableReport.Sample(difference.kind(), showing.key(difference.key()), cells);
  }
}

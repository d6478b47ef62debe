package dev.lockstep.diff;

import dev.lockstep.compare.ColumnNotes;
import dev.lockstep.compare.Comparison;
import dev.lockstep.compare.Difference;
import dev.lockstep.model.Side;
import dev.lockstep.model.result.DiffSummary;
import dev.lockstep.model.result.Finding;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * Notices a column or a key that differs in most rows, which has one cause far more often than
 * many.
 */
final class WholesaleDifferences {
  /** Among fewer rows than this, only all of them make a pattern. */
  private static final int FEW_ROWS = 10;

  private final Comparison comparison;
  private final long[] byColumn;

  WholesaleDifferences(Comparison comparison) {
    this.comparison = comparison;
    this.byColumn = new long[comparison.columns().size()];
  }

  void add(Difference difference) {
    if (difference.kind() == Finding.Type.CHANGED) {
      for (int i = 0; i < byColumn.length; i++) {
        byColumn[i] +=
            comparison
                    .columns()
                    .get(i)
                    .equal(difference.value(Side.SOURCE, i), difference.value(Side.TARGET, i))
                ? 0
                : 1;
      }
    }
  }

  /** {@code counts} are of the whole table. */
  Optional<String> note(DiffSummary.Table counts) {
    long paired = counts.sourceRows() - counts.missing();
    List<String> columns =
        IntStream.range(0, byColumn.length)
            .filter(
                i ->
                    byColumn[i] > 1
                        && (byColumn[i] == paired
                            || (paired >= FEW_ROWS && 2 * byColumn[i] > paired)))
            .mapToObj(i -> comparison.columns().get(i).name())
            .toList();
    String pattern =
        paired == 0 && counts.missing() > 1 && counts.extra() > 1
            ? comparison.wholeRowKey()
                ? "no row is on both sides"
                : "no key (%s) is on both sides".formatted(String.join(", ", comparison.keyNames()))
            : columns.isEmpty()
                ? null
                : "%s %s in %s"
                    .formatted(
                        ColumnNotes.listed(columns),
                        columns.size() == 1 ? "differs" : "differ",
                        LongStream.of(byColumn).filter(count -> count == paired).count()
                                == columns.size()
                            ? "every row"
                            : "most rows");
    return Optional.ofNullable(pattern)
        .map(
            text ->
                comparison.table()
                    + ": "
                    + text
                    + ". To see how, run lockstep summary with the same arguments");
  }
}

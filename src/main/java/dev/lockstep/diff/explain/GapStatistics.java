package dev.lockstep.diff.explain;

import dev.lockstep.compare.GapMeasure;
import dev.lockstep.model.result.ColumnFigures;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The largest and the mean of some gaps. The sum is exact, so their order does not matter. */
final class GapStatistics {
  private long count;
  private BigDecimal sum = BigDecimal.ZERO;
  private BigDecimal max = BigDecimal.ZERO;
  private double maxRelative;

  /** Takes one pair's gaps. An array's gap is the largest between its elements. */
  void add(@Nullable GapMeasure measure, List<GapMeasure.Gap> gaps) {
    BigDecimal largest = null;
    for (GapMeasure.Gap gap : gaps) {
      largest = largest == null ? gap.size() : largest.max(gap.size());
      maxRelative = measure == GapMeasure.NUMBER ? Math.max(maxRelative, gap.relative()) : 0;
    }
    if (largest != null) {
      count++;
      sum = sum.add(largest);
      max = max.max(largest);
    }
  }

  ColumnFigures.@Nullable Gaps figures(@Nullable GapMeasure measure) {
    return count == 0 || measure == null
        ? null
        : new ColumnFigures.Gaps(
            unit(measure),
            count,
            text(max),
            text(sum.divide(BigDecimal.valueOf(count), MathContext.DECIMAL64)),
            measure == GapMeasure.NUMBER
                ? text(BigDecimal.valueOf(maxRelative).round(new MathContext(12)))
                : null);
  }

  static String text(BigDecimal number) {
    BigDecimal shortest = number.round(MathContext.DECIMAL128).stripTrailingZeros();
    return shortest.scale() < 0 && shortest.scale() > -20
        ? shortest.toPlainString()
        : shortest.toString();
  }

  static ColumnFigures.Unit unit(@Nullable GapMeasure measure) {
    return measure == null ? ColumnFigures.Unit.NUMBER : ColumnFigures.Unit.valueOf(measure.name());
  }
}

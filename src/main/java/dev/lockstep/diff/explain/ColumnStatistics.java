package dev.lockstep.diff.explain;

import dev.lockstep.compare.ColumnPair;
import dev.lockstep.compare.ColumnPart;
import dev.lockstep.compare.Difference;
import dev.lockstep.compare.GapMeasure;
import dev.lockstep.model.Key;
import dev.lockstep.model.Side;
import dev.lockstep.model.result.ColumnFigures;
import dev.lockstep.model.result.TableReport;
import java.math.BigDecimal;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Measures one column, part by part, in the pairs of rows that differ. */
final class ColumnStatistics {
  private static final class PartTally {
    final ColumnPart part;
    final GapStatistics gaps = new GapStatistics();
    final CauseCounts causes;
    long beyond;
    long within;
    long nulls;

    /** The rules that fit every difference so far. */
    List<ExpectRule> rules = List.of();

    PartTally(ColumnPart part) {
      this.part = part;
      this.causes = new CauseCounts(part);
    }

    void add(Key key, @Nullable String source, @Nullable String target) {
      List<GapMeasure.Gap> found = part.gaps(source, target);
      gaps.add(part.measure(), found);
      if (part.tolerates(found)) {
        within++;
      } else {
        beyond++;
        nulls += (source == null) != (target == null) ? 1 : 0;
        List<CausePatterns.Match> matches = CausePatterns.of(part, source, target, found);
        causes.add(key, source, target, matches);
        if (beyond == 1 || !rules.isEmpty()) {
          List<ExpectRule> fitting = ExpectRule.fitting(matches, source, target);
          rules =
              beyond == 1 || rules.equals(fitting)
                  ? fitting
                  : rules.stream().filter(fitting::contains).toList();
        }
      }
    }
  }

  private final ReportValueFormatter showing;
  private final int index;
  private final ColumnPair column;
  private final boolean inKey;
  private final List<PartTally> parts;

  ColumnStatistics(ReportValueFormatter showing, int index) {
    this.showing = showing;
    this.index = index;
    this.column = showing.comparison().columns().get(index);
    this.inKey = showing.comparison().key().contains(index);
    this.parts = column.parts().stream().map(PartTally::new).toList();
  }

  void add(Difference pair) {
    String source = pair.value(Side.SOURCE, index);
    String target = pair.value(Side.TARGET, index);
    if (inKey || column.same(source, target)) {
      return;
    }
    List<@Nullable String> one = column.split(source);
    List<@Nullable String> other = column.split(target);
    // Where the user's own rule finds alike values unequal, the difference is the whole column's.
    boolean alike = one.equals(other);
    for (int i = 0; i < parts.size(); i++) {
      if (alike ? i == 0 : !Objects.equals(one.get(i), other.get(i))) {
        parts.get(i).add(pair.key(), one.get(i), other.get(i));
      }
    }
  }

  /** Whether no pair differs in it, even within tolerance. */
  boolean isIdentical() {
    return parts.stream().allMatch(tally -> tally.beyond + tally.within == 0);
  }

  /** A record is listed beside its fields only where it differs itself, as by being NULL. */
  List<ColumnFigures> figures(boolean complete) {
    return parts.stream()
        .filter(
            tally ->
                tally.part.form() != ColumnPart.Form.RECORD
                    || tally.beyond > 0
                    || parts.size() == 1)
        .map(
            tally ->
                new ColumnFigures(
                    tally.part.name(),
                    tally.part.declared(),
                    status(tally, complete),
                    tally.beyond,
                    tally.within,
                    tally.nulls,
                    GapStatistics.unit(tally.part.measure()),
                    // A gap and its relative size would give both values away.
                    showing.values() ? tally.gaps.figures(tally.part.measure()) : null,
                    unlessZero(tally.part.absolute()),
                    unlessZero(tally.part.relative())))
        .toList();
  }

  ColumnPair column() {
    return column;
  }

  /** The rules that fit all of its differences, if it has several and is read as a whole. */
  List<ExpectRule> rules() {
    return parts.size() == 1
            && parts.get(0).beyond > 1
            && column.isPlain()
            && column.on(Side.SOURCE).readAs() == null
        ? parts.get(0).rules
        : List.of();
  }

  List<TableReport.Cause> causes() {
    return parts.stream()
        .flatMap(tally -> tally.causes.likely(tally.beyond, showing).stream())
        .toList();
  }

  private ColumnFigures.Status status(PartTally tally, boolean complete) {
    if (inKey) {
      return ColumnFigures.Status.KEY;
    }
    if (tally.beyond > 0) {
      return ColumnFigures.Status.DIFFERENT;
    }
    return !complete
        ? ColumnFigures.Status.UNKNOWN
        : tally.within > 0 ? ColumnFigures.Status.WITHIN_TOLERANCE : ColumnFigures.Status.EQUAL;
  }

  private static @Nullable String unlessZero(BigDecimal tolerance) {
    return tolerance.signum() == 0 ? null : GapStatistics.text(tolerance);
  }
}

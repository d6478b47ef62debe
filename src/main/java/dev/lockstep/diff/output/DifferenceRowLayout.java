package dev.lockstep.diff.output;

import dev.lockstep.compare.ColumnPair;
import dev.lockstep.compare.Comparison;
import dev.lockstep.compare.Difference;
import dev.lockstep.model.Row;
import dev.lockstep.model.Side;
import dev.lockstep.spi.write.ResultTable;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Differences as the rows of a table, with reladiff's columns. */
record DifferenceRowLayout(Comparison comparison, List<Integer> order) {
  /** The first column, by which such a table is known. */
  static final String MARKER = "is_exclusive_a";

  DifferenceRowLayout(Comparison comparison) {
    this(comparison, comparison.keyFirst());
  }

  List<ResultTable.Heading> headings() {
    List<ResultTable.Heading> headings =
        new ArrayList<>(
            List.of(
                new ResultTable.Heading(MARKER, ResultTable.Holds.BOOLEAN),
                new ResultTable.Heading("is_exclusive_b", ResultTable.Holds.BOOLEAN)));
    order.forEach(
        i ->
            headings.add(
                new ResultTable.Heading(
                    "is_diff_" + comparison.columns().get(i).name(), ResultTable.Holds.INTEGER)));
    for (ColumnPair column : order.stream().map(comparison.columns()::get).toList()) {
      headings.add(new ResultTable.Heading(column.name() + "_a", ResultTable.Holds.TEXT));
      headings.add(
          new ResultTable.Heading(column.on(Side.TARGET).name() + "_b", ResultTable.Holds.TEXT));
    }
    return headings;
  }

  Row of(Difference row) {
    List<@Nullable String> values =
        new ArrayList<>(List.of(flag(row.target() == null), flag(row.source() == null)));
    order.forEach(
        i ->
            values.add(
                flag(
                    !comparison
                        .columns()
                        .get(i)
                        .equal(row.value(Side.SOURCE, i), row.value(Side.TARGET, i)))));
    order.forEach(
        i ->
            Stream.of(Side.values())
                .forEach(
                    side ->
                        values.add(comparison.columns().get(i).shown(side, row.value(side, i)))));
    return new Row(values);
  }

  /** The indexes of the headings that are about the whole row, or about some of its columns. */
  List<Integer> placesOf(IntPredicate columns) {
    int count = order.size();
    return IntStream.range(0, 2 + 3 * count)
        .filter(
            place ->
                place < 2
                    || columns.test(
                        order.get(place < 2 + count ? place - 2 : (place - 2 - count) / 2)))
        .boxed()
        .toList();
  }

  private static String flag(boolean set) {
    return set ? "1" : "0";
  }
}

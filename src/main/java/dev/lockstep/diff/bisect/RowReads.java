package dev.lockstep.diff.bisect;

import dev.lockstep.compare.Comparison;
import dev.lockstep.compare.Difference;
import dev.lockstep.model.Key;
import dev.lockstep.model.KeyRange;
import dev.lockstep.spi.Selection;
import dev.lockstep.spi.Stride;
import dev.lockstep.spi.TableReader;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * Reads rows from both sides and compares them. Nothing is handed over until both sides are read,
 * so a second attempt repeats no difference.
 */
final class RowReads {
  private final Comparison comparison;
  private final TableReader source;
  private final TableReader target;
  private final Method method;
  private final Cutter cutter;
  private final Stride stride;

  RowReads(
      Comparison comparison, TableReader source, TableReader target, Method method, Cutter cutter) {
    Tuning tuning = method.tuning();
    this.comparison = comparison;
    this.source = source;
    this.target = target;
    this.method = method;
    this.cutter = cutter;
    this.stride = new Stride(tuning.leafRows(), Math.max(tuning.leafRows(), tuning.batchRows()));
  }

  Stride stride() {
    return stride;
  }

  Tally read(Leaves leaves, Consumer<Difference> out) {
    Cutter.Pass pass =
        new Cutter.Pass(
            stride,
            some -> method.timed(stride, some.rows(), () -> match(some.selection())).report(out));
    return cutter.inStrides(leaves, () -> pass);
  }

  Tally read(Selection selection, Consumer<Difference> out) {
    return match(selection).report(out);
  }

  /**
   * Compares the rows that have these keys. If some key finds no row, it hands over nothing and
   * returns false: the row may have gone, but its key may also be one that no look-up can spell.
   */
  boolean lookUp(Set<Key> keys, Consumer<Difference> out) {
    Set<Key> unseen = new HashSet<>(keys);
    Function<TableReader, RowJoin.Rows> having =
        side ->
            rows ->
                side.fetch(
                    keys,
                    row -> {
                      Key key = comparison.keyOf(row);
                      if (keys.contains(key)) {
                        unseen.remove(key);
                        rows.accept(row);
                      }
                    });
    try (RowJoin join = match(having.apply(source), having.apply(target))) {
      if (unseen.isEmpty()) {
        join.report(out);
      }
      return unseen.isEmpty();
    }
  }

  /** Has one database join its two tables, and reads only the rows that found no twin. */
  Tally join(Leaves leaves, Stride joining, Consumer<Difference> out) {
    List<KeyRange> ranges = leaves.ranges();
    KeyRange range = new KeyRange(ranges.get(0).lower(), ranges.get(ranges.size() - 1).upper());
    TableReader.Join join = source.joinTo(target).orElseThrow();
    TableReader.Joined joined = method.attempts().run(() -> join.over(range));
    method
        .timed(
            joining,
            leaves.rows(),
            () -> match(joined.own().unmatched()::accept, joined.other().unmatched()::accept))
        .report(out);
    return new Tally(joined.own().rows(), joined.other().rows());
  }

  private RowJoin match(Selection selection) {
    return match(rows -> source.scan(selection, rows), rows -> target.scan(selection, rows));
  }

  private RowJoin match(RowJoin.Rows sources, RowJoin.Rows targets) {
    return method
        .attempts()
        .run(() -> RowJoin.of(comparison, method.tuning().memoryBytes(), sources, targets));
  }
}

package dev.lockstep.diff.bisect;

import dev.lockstep.compare.Comparison;
import dev.lockstep.compare.Difference;
import dev.lockstep.model.Key;
import dev.lockstep.model.KeyRange;
import dev.lockstep.spi.AdaptiveBatchSize;
import dev.lockstep.spi.RowSelection;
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
final class RowByRowComparer {
  private final Comparison comparison;
  private final TableReader source;
  private final TableReader target;
  private final BisectOptions method;
  private final ChunkSplitter splitter;
  private final AdaptiveBatchSize batchSize;

  RowByRowComparer(
      Comparison comparison,
      TableReader source,
      TableReader target,
      BisectOptions method,
      ChunkSplitter splitter) {
    BisectSizes tuning = method.tuning();
    this.comparison = comparison;
    this.source = source;
    this.target = target;
    this.method = method;
    this.splitter = splitter;
    this.batchSize =
        new AdaptiveBatchSize(tuning.leafRows(), Math.max(tuning.leafRows(), tuning.batchRows()));
  }

  AdaptiveBatchSize batchSize() {
    return batchSize;
  }

  RowCounts read(LeafRanges leaves, Consumer<Difference> out) {
    ChunkSplitter.Pass pass =
        new ChunkSplitter.Pass(
            batchSize,
            some ->
                method.timed(batchSize, some.rows(), () -> match(some.selection())).report(out));
    return splitter.inBatches(leaves, () -> pass);
  }

  RowCounts read(RowSelection selection, Consumer<Difference> out) {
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
  RowCounts join(LeafRanges leaves, AdaptiveBatchSize joining, Consumer<Difference> out) {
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
    return new RowCounts(joined.own().rows(), joined.other().rows());
  }

  private RowJoin match(RowSelection selection) {
    return match(rows -> source.scan(selection, rows), rows -> target.scan(selection, rows));
  }

  private RowJoin match(RowJoin.Rows sources, RowJoin.Rows targets) {
    return method
        .attempts()
        .run(() -> RowJoin.of(comparison, method.tuning().memoryBytes(), sources, targets));
  }
}

package dev.lockstep.diff.bisect;

import dev.lockstep.compare.Comparison;
import dev.lockstep.model.Key;
import dev.lockstep.model.KeyRange;
import dev.lockstep.model.PairDefinition;
import dev.lockstep.model.Row;
import dev.lockstep.model.Side;
import dev.lockstep.spi.AdaptiveBatchSize;
import dev.lockstep.spi.TableReader;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Cuts a table whose sides sort alike into chunks, and ranges into pieces. */
final class ChunkSplitter {
  private static final int MAX_PIECES = 1024;
  private static final int MAX_LEAVES = 65_536;

  /** A way to compare leaves, and how many rows it should take at a time. */
  record Pass(AdaptiveBatchSize batchSize, Function<LeafRanges, RowCounts> step) {}

  private final Comparison comparison;
  private final BisectSizes tuning;
  private final BisectOptions.Attempts attempts;

  /**
   * The side whose keys say where to cut: the source, unless the target is far larger, or alone can
   * list its keys in order.
   */
  private final TableReader guide;

  private final TableReader other;

  /** The sampled keys after {@link #handedOut}, if there is a sample. */
  private @Nullable Deque<Key> ahead;

  private @Nullable Key handedOut;

  ChunkSplitter(
      Comparison comparison, TableReader source, TableReader target, BisectOptions method) {
    PairDefinition tables = comparison.definition();
    boolean bySource =
        !comparison.projection(Side.TARGET).keyIsStored()
            || (comparison.projection(Side.SOURCE).keyIsStored()
                && tables.target().estimatedRows() <= 2 * tables.source().estimatedRows());
    this.comparison = comparison;
    this.tuning = method.tuning();
    this.attempts = method.attempts();
    this.guide = bySource ? source : target;
    this.other = bySource ? target : source;
  }

  /** A sample spares the table a second scan, so the index is walked only where there is none. */
  synchronized Chunk chunkFrom(@Nullable Key lower) {
    if (lower == null || !lower.equals(handedOut)) {
      ahead =
          attempts
              .run(() -> guide.sample(lower, tuning.leafRows()))
              .map(rows -> new ArrayDeque<>(admitted(rows)))
              .orElse(null);
    }
    int wanted = tuning.leavesPerChunk();
    List<Key> cuts = new ArrayList<>();
    boolean last;
    if (ahead == null) {
      List<Row> found =
          attempts.run(() -> guide.cut(new KeyRange(lower, null), tuning.leafRows(), wanted));
      cuts.addAll(admitted(found));
      last = found.size() < wanted || cuts.isEmpty();
    } else {
      while (cuts.size() < wanted && !ahead.isEmpty()) {
        cuts.add(ahead.removeFirst());
      }
      last = cuts.size() < wanted;
    }
    handedOut = last ? null : cuts.remove(cuts.size() - 1);
    return new Chunk(new KeyRange(lower, handedOut), List.copyOf(cuts));
  }

  /** One chunk for all of a range. */
  Chunk chunkOf(KeyRange range) {
    return new Chunk(
        range, admitted(attempts.run(() -> guide.cut(range, tuning.leafRows(), MAX_LEAVES))));
  }

  /** Takes as many leaves at a time as fit one query, and cuts up a leaf that is far over one. */
  RowCounts inBatches(LeafRanges leaves, Supplier<Pass> next) {
    List<KeyRange> ranges = leaves.ranges();
    RowCounts tally = RowCounts.NONE;
    for (int from = 0, to; from < ranges.size(); from = to) {
      Pass pass = next.get();
      long rows = pass.batchSize().rows();
      // The leaves that are left are shared out evenly, so that the last query is not a stub.
      int left = ranges.size() - from;
      long steps = Math.max(1, Math.round((double) left * leaves.rowsEach() / rows));
      to = from + (int) Math.max(1, left / steps);
      List<LeafRanges> batches =
          rows * 2 >= leaves.rowsEach()
              ? List.of(new LeafRanges(ranges.subList(from, to), leaves.rowsEach()))
              : pieces(ranges.get(from), rows, MAX_PIECES).stream()
                  .map(piece -> new LeafRanges(List.of(piece), rows))
                  .toList();
      for (LeafRanges batch : batches) {
        tally = tally.plus(pass.step().apply(batch));
      }
    }
    return tally;
  }

  /** At most {@code most} pieces of about {@code rows} each. The last takes what is left. */
  List<KeyRange> pieces(KeyRange range, long rows, int most) {
    int step = (int) Math.max(1, Math.min(Integer.MAX_VALUE, rows));
    return range.splitAt(admitted(attempts.run(() -> guide.cut(range, step, most - 1))));
  }

  private List<Key> admitted(List<Row> keys) {
    return keys.stream()
        .map(comparison::keyOfParts)
        .filter(guide::admits)
        .filter(other::admits)
        .toList();
  }
}

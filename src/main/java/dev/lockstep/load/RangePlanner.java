package dev.lockstep.load;

import dev.lockstep.model.Key;
import dev.lockstep.model.KeyRange;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Cuts keys into ranges by counting rows, so that a gap in the keys costs nothing. */
final class RangePlanner {
  /** More jobs than this pay only once each has a great many rows. */
  private static final int FEW_RANGES = 16;

  private static final long MANY_ROWS = 4_000_000;

  /** Past this many ranges, the ledger joins those that are small. */
  private static final int MAX_KEPT = 512;

  private RangePlanner() {}

  /**
   * Ranges of {@code batchRows} each, or of two, four or eight times as many where there would be
   * more than {@code most}.
   */
  static List<LoadRange> cut(
      SourceKeys keys, KeyRange span, int firstNumber, long batchRows, int most) {
    List<Key> cuts = new ArrayList<>();
    long step = batchRows;
    for (Optional<Key> next = keys.after(span, step); next.isPresent(); ) {
      cuts.add(next.get());
      if (cuts.size() >= (step < MANY_ROWS ? Math.min(FEW_RANGES, most) : most)) {
        for (int i = 0; i < cuts.size(); i++) {
          cuts.remove(i);
        }
        step *= 2;
      }
      next =
          keys.after(
              new KeyRange(cuts.isEmpty() ? span.lower() : cuts.get(cuts.size() - 1), span.upper()),
              step);
    }
    List<LoadRange> ranges = new ArrayList<>();
    for (KeyRange piece : span.splitAt(cuts)) {
      ranges.add(LoadRange.of(firstNumber + ranges.size(), piece, step));
    }
    return ranges;
  }

  /** The same keys in fewer ranges, if they are many. */
  static List<LoadRange> joined(List<LoadRange> ranges) {
    if (ranges.size() <= MAX_KEPT) {
      return ranges;
    }
    long maxRows = ranges.stream().mapToLong(LoadRange::rows).sum() / (MAX_KEPT / 4);
    Deque<LoadRange> joined = new ArrayDeque<>();
    for (LoadRange range : ranges) {
      LoadRange before = joined.peekLast();
      boolean joins =
          before != null
              && before.rows() + range.rows() <= maxRows
              && Stream.of(before, range)
                  .allMatch(each -> each.pending() == null && each.seen() != null);
      joined.addLast(joins ? joined.removeLast().joinedTo(range) : range);
    }
    return List.copyOf(joined);
  }
}

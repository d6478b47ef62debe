package dev.lockstep.diff.resume;

import dev.lockstep.compare.Difference;
import dev.lockstep.diff.bisect.RowCounts;
import dev.lockstep.model.KeyRange;
import java.util.List;
import java.util.function.Consumer;

/**
 * What earlier runs have finished of one table, and where this run records its own work. Safe for
 * use by several threads.
 */
public interface TableJournal {
  /** For a run that cannot be resumed. */
  TableJournal NONE = new TableJournal() {};

  /**
   * Some of a chunk's differences, with all those of their keys.
   *
   * @param settled false if they were waiting to be read again, as they may have been only lag
   */
  record Batch(List<Difference> differences, boolean settled) {}

  default List<UnreadRange> unread() {
    return UnreadRange.WHOLE_TABLE;
  }

  /** The rows that earlier runs have compared. */
  default RowCounts finishedRows() {
    return RowCounts.NONE;
  }

  /** Hands over what earlier runs found in those rows. */
  default void replay(Consumer<Batch> batches) {}

  /** They count only once their chunk is finished. */
  default void add(long chunk, Batch batch) {}

  default void finish(long chunk, KeyRange range, RowCounts rows) {}
}

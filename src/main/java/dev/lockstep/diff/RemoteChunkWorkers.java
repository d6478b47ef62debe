package dev.lockstep.diff;

import dev.lockstep.compare.Comparison;
import dev.lockstep.compare.Difference;
import dev.lockstep.diff.bisect.BisectOptions;
import dev.lockstep.diff.bisect.BisectSizes;
import dev.lockstep.diff.bisect.RowCounts;
import dev.lockstep.diff.resume.UnreadRange;
import dev.lockstep.model.Fingerprint;
import dev.lockstep.model.KeyRange;
import dev.lockstep.model.PairDefinition;
import dev.lockstep.model.spec.MaxLoad;
import dev.lockstep.spi.Stores;
import java.io.Serializable;
import java.util.List;
import java.util.function.Consumer;

/** Compares a table's chunks in other processes. */
public interface RemoteChunkWorkers {
  /**
   * All that a worker needs to know of a table.
   *
   * @param workers how many share the work
   * @param rowsPerSecond the cap for each of them
   */
  record Assignment(
      PairDefinition definition,
      boolean measuring,
      Fingerprint fingerprint,
      BisectSizes tuning,
      long seed,
      int workers,
      long rowsPerSecond,
      MaxLoad maxLoad,
      List<UnreadRange> ranges)
      implements Serializable {
    /** {@code notes} hears when the worker backs off. */
    public ChunkComparer begin(Stores stores, Consumer<String> notes) {
      RowRateLimiter rateLimiter = new RowRateLimiter(rowsPerSecond, 1);
      LoadBackoff.protect(stores, maxLoad, rateLimiter, notes);
      return new ChunkComparer(
          stores,
          new Comparison(definition, measuring),
          new BisectOptions(
              fingerprint, tuning, seed, new RetryWhileUnavailable(cause -> {}), System::nanoTime),
          rateLimiter);
    }
  }

  /** Hears of each chunk by its number, one call at a time. */
  interface Results {
    /** The differences of one key come in one call. */
    void found(long chunk, List<Difference> differences);

    void finished(long chunk, KeyRange range, RowCounts rows);
  }

  /** Returns once every chunk is done. */
  void compare(Assignment assignment, Results results);
}

package dev.lockstep.diff;

import dev.lockstep.compare.Comparison;
import dev.lockstep.compare.Difference;
import dev.lockstep.diff.bisect.BisectOptions;
import dev.lockstep.diff.bisect.BisectSizes;
import dev.lockstep.diff.bisect.RowCounts;
import dev.lockstep.model.Fingerprint;
import dev.lockstep.model.PairDefinition;
import dev.lockstep.spi.Stores;
import java.io.Serializable;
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
      long rowsPerSecond)
      implements Serializable {
    public ChunkComparer begin(Stores stores) {
      return new ChunkComparer(
          stores,
          new Comparison(definition, measuring),
          new BisectOptions(
              fingerprint, tuning, seed, new RetryWhileUnavailable(cause -> {}), System::nanoTime),
          new RowRateLimiter(rowsPerSecond, 1));
    }
  }

  /** Returns once every chunk is done. The differences of one key come one after another. */
  void compare(Assignment assignment, Consumer<Difference> differences, Consumer<RowCounts> chunks);
}

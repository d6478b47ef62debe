package dev.lockstep.diff;

import dev.lockstep.compare.Comparison;
import dev.lockstep.compare.Difference;
import dev.lockstep.diff.bisect.Method;
import dev.lockstep.diff.bisect.Tally;
import dev.lockstep.diff.bisect.Tuning;
import dev.lockstep.model.Definition;
import dev.lockstep.model.Fingerprint;
import dev.lockstep.spi.Stores;
import java.io.Serializable;
import java.util.function.Consumer;

/** Compares a table's chunks in other processes. */
public interface Workers {
  /**
   * All that a worker needs to know of a table.
   *
   * @param workers how many share the work
   * @param rowsPerSecond the cap for each of them
   */
  record Assignment(
      Definition definition,
      boolean measuring,
      Fingerprint fingerprint,
      Tuning tuning,
      long seed,
      int workers,
      long rowsPerSecond)
      implements Serializable {
    public ChunkComparer begin(Stores stores) {
      return new ChunkComparer(
          stores,
          new Comparison(definition, measuring),
          new Method(fingerprint, tuning, seed, new Retries(cause -> {}), System::nanoTime),
          new Pace(rowsPerSecond, 1));
    }
  }

  /** Returns once every chunk is done. The differences of one key come one after another. */
  void compare(Assignment assignment, Consumer<Difference> differences, Consumer<Tally> chunks);
}

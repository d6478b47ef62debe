package dev.lockstep.diff.bisect;

import dev.lockstep.model.Fingerprint;
import dev.lockstep.spi.AdaptiveBatchSize;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * How to compare.
 *
 * @param fingerprint null to choose the cheapest
 * @param seed of the row hashes; a new one for each run keeps a collision from recurring
 * @param clock in nanoseconds, by which queries are sized
 */
public record BisectOptions(
    @Nullable Fingerprint fingerprint,
    BisectSizes tuning,
    long seed,
    Attempts attempts,
    LongSupplier clock) {
  /** Runs queries over so many rows, and has the batch size learn from how long they took. */
  <T> T timed(AdaptiveBatchSize batchSize, long rows, Supplier<T> queries) {
    long began = clock.getAsLong();
    T result = queries.get();
    batchSize.record(rows, clock.getAsLong() - began);
    return result;
  }

  public BisectOptions with(@Nullable Fingerprint newFingerprint, BisectSizes newTuning) {
    return new BisectOptions(newFingerprint, newTuning, seed, attempts, clock);
  }

  /** Runs a step that has no effect until it returns, and so may be run again if it fails. */
  public interface Attempts {
    Attempts ONE =
        new Attempts() {
          @Override
          public <T> T run(Supplier<T> step) {
            return step.get();
          }
        };

    <T> T run(Supplier<T> step);
  }
}

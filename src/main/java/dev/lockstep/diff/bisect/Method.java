package dev.lockstep.diff.bisect;

import dev.lockstep.model.Fingerprint;
import dev.lockstep.spi.Stride;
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
public record Method(
    @Nullable Fingerprint fingerprint,
    Tuning tuning,
    long seed,
    Attempts attempts,
    LongSupplier clock) {
  /** Runs queries over so many rows, and tells the stride how long they took. */
  <T> T timed(Stride stride, long rows, Supplier<T> queries) {
    long began = clock.getAsLong();
    T result = queries.get();
    stride.took(rows, clock.getAsLong() - began);
    return result;
  }

  public Method with(@Nullable Fingerprint newFingerprint, Tuning newTuning) {
    return new Method(newFingerprint, newTuning, seed, attempts, clock);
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

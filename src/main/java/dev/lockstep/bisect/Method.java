package dev.lockstep.bisect;

import dev.lockstep.model.Fingerprint;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * How to compare.
 *
 * @param fingerprint null to choose the cheapest
 * @param seed of the row hashes; a new one for each run keeps a collision from recurring
 */
public record Method(
    @Nullable Fingerprint fingerprint, Tuning tuning, long seed, Attempts attempts) {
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

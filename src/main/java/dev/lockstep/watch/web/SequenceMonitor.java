package dev.lockstep.watch.web;

import dev.lockstep.config.Config;
import dev.lockstep.model.result.Checklist;
import dev.lockstep.model.result.SequenceState;
import dev.lockstep.spi.Stores;
import dev.lockstep.watch.CutoverCheck;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Reads the sequences for the page. It does so only when asked, and for a tenth of the time at
 * most.
 */
final class SequenceMonitor {
  private static final long MIN_REST_NANOS = TimeUnit.SECONDS.toNanos(2);
  private static final int REST_PER_READ = 10;

  private final Config config;
  private final AtomicBoolean reading = new AtomicBoolean();
  private volatile Checklist.Part<SequenceState> latest =
      Checklist.Part.failed("they are being read");
  private volatile long freshUntil = System.nanoTime();

  SequenceMonitor(Config config) {
    this.config = config;
  }

  /** A side that is slow holds up one request, and the others get the last answer. */
  Checklist.Part<SequenceState> sequences() {
    long began = System.nanoTime();
    if (began - freshUntil >= 0 && reading.compareAndSet(false, true)) {
      try (Stores stores = Stores.open(config.source(), config.target(), 1)) {
        latest = CutoverCheck.sequences(config, stores);
      } finally {
        long now = System.nanoTime();
        freshUntil = now + Math.max(MIN_REST_NANOS, REST_PER_READ * (now - began));
        reading.set(false);
      }
    }
    return latest;
  }
}

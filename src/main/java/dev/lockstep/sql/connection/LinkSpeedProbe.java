package dev.lockstep.sql.connection;

import dev.lockstep.sql.Sql;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Finds out once whether rows come from a server faster than it could hash them. */
final class LinkSpeedProbe {
  /** Hashing a row in SQL costs about what sending it does at 20 MB a second. */
  private static final long NANOS_A_BYTE = 50;

  private static final long JITTER_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

  /** A slow link fails at a small size, and the largest outlasts a rate limiter's burst. */
  private static final List<Integer> SIZES = List.of(1 << 16, 1 << 18, 1_000_000);

  private static final int TRIES = 3;

  private final Database database;
  private @Nullable Boolean fast;

  LinkSpeedProbe(Database database) {
    this.database = database;
  }

  synchronized boolean isFast() {
    if (fast == null) {
      long latency = Math.min(nanosToFetch(1), nanosToFetch(1));
      fast = SIZES.stream().allMatch(bytes -> keepsUp(bytes, 2 * latency + JITTER_NANOS));
    }
    return fast;
  }

  private boolean keepsUp(int bytes, long commandBudget) {
    return IntStream.range(0, TRIES)
        .anyMatch(unused -> nanosToFetch(bytes) <= commandBudget + bytes * NANOS_A_BYTE);
  }

  private long nanosToFetch(int bytes) {
    long began = System.nanoTime();
    database.list(Sql.of("SELECT repeat('x', " + bytes + ")"), row -> true);
    return System.nanoTime() - began;
  }
}

package dev.lockstep.diff;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.Side;
import dev.lockstep.model.spec.MaxLoad;
import dev.lockstep.spi.Store;
import dev.lockstep.spi.Stores;
import dev.lockstep.spi.SupportsThrottling;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Has the threads that read one server rest after each query while that server is struggling. A
 * rest is a multiple of the query's own time, which rises for as long as the strain lasts, and
 * falls once it has passed. It has a ceiling, so the work always goes on.
 *
 * <p>Safe for use by several threads.
 */
public final class LoadBackoff {
  private static final long SECOND = TimeUnit.SECONDS.toNanos(1);
  private static final long MAX_REST_NANOS = 30 * SECOND;
  private static final int MAX_REST_RATIO = 9;

  /** A shorter query's time is mostly overhead. */
  private static final long MIN_TIMED_NANOS = SECOND / 10;

  /**
   * Rows that are wider or colder than the first ones are slower for good, so the best time is
   * allowed to double in so long.
   */
  private static final double BEST_DOUBLES_NANOS = 60.0 * SECOND;

  private static final int SLOW_IN_A_ROW = 2;

  /**
   * One look may fall in a lull, so the rests shrink only once the signs have stayed away for so
   * long.
   */
  private static final long CALM_NANOS = 10 * SECOND;

  private record Best(String work, double nanosPerRow, long at) {}

  private final String server;
  private final Supplier<SupportsThrottling.Load> load;
  private final MaxLoad limits;
  private final Consumer<String> notes;
  private long workSinceCheck;
  private long checkedAt;
  private long strainedAt;
  private int restRatio;
  private @Nullable String announced;
  private @Nullable Best best;
  private int slowQueries;
  private long leastLagMillis = Long.MAX_VALUE;
  private long lastLagMillis;

  LoadBackoff(
      String server,
      Supplier<SupportsThrottling.Load> load,
      MaxLoad limits,
      Consumer<String> notes,
      long now) {
    this.server = server;
    this.load = load;
    this.limits = limits;
    this.notes = notes;
    this.checkedAt = now;
  }

  /**
   * Puts one on each of the servers. {@code notes} hears when it backs off, and when it has stopped
   * doing so.
   */
  @CanIgnoreReturnValue
  public static List<LoadBackoff> protect(
      Stores stores, MaxLoad limits, RowRateLimiter rateLimiter, Consumer<String> notes) {
    List<LoadBackoff> all = new ArrayList<>();
    for (Side side : Side.values()) {
      for (Store store : stores.servers(side)) {
        if (store instanceof SupportsThrottling server && !limits.equals(MaxLoad.OFF)) {
          LoadBackoff backoff =
              new LoadBackoff("the " + side, server::load, limits, notes, System.nanoTime());
          // Under a cap, a query's time is mostly the cap's own waits.
          server.throttle(
              (work, rows, nanos) ->
                  InterruptibleSleep.nanos(
                      backoff.restAfter(
                          work, rateLimiter.isUnlimited() ? rows : 0, nanos, System.nanoTime())));
          all.add(backoff);
        }
      }
    }
    return all;
  }

  /** Why the reads are resting, if they are. */
  public synchronized Optional<String> cause() {
    return Optional.ofNullable(announced);
  }

  /** In nanoseconds. */
  synchronized long restAfter(String work, long rows, long nanos, long now) {
    if (rows > 0 && nanos >= MIN_TIMED_NANOS) {
      time(work, (double) nanos / rows, now);
    }
    workSinceCheck += nanos;
    // Work that has cost the server little is not worth a look at it.
    if (now - checkedAt >= SECOND && (restRatio > 0 || workSinceCheck >= SECOND)) {
      workSinceCheck = 0;
      checkedAt = now;
      adjust(strain(), now);
    }
    return Math.min(MAX_REST_NANOS, restRatio * nanos);
  }

  private void time(String work, double nanosPerRow, long now) {
    double expected =
        best == null || !best.work().equals(work)
            ? nanosPerRow
            : best.nanosPerRow() * Math.pow(2, (now - best.at()) / BEST_DOUBLES_NANOS);
    slowQueries = nanosPerRow > limits.slowdown() * expected ? slowQueries + 1 : 0;
    best = new Best(work, Math.min(expected, nanosPerRow), now);
  }

  private Optional<String> strain() {
    SupportsThrottling.Load now = currentLoad();
    long lag = now.replicationLag().toMillis();
    leastLagMillis = Math.min(leastLagMillis, lag);
    boolean lagGrows = lag >= lastLagMillis && lag - leastLagMillis > limits.lag().toMillis();
    lastLagMillis = lag;
    boolean slow = slowQueries >= SLOW_IN_A_ROW;
    // Queries that are too short to be timed must not leave it slow for good.
    slowQueries = slow ? SLOW_IN_A_ROW - 1 : slowQueries;
    int sessions = limits.sessionsOn(now.cores());
    if (now.activeSessions() > sessions) {
      return Optional.of("%s has over %d active sessions".formatted(server, sessions));
    } else if (lagGrows) {
      return Optional.of(
          "replication at %s has fallen over %d s further behind"
              .formatted(server, limits.lag().toSeconds()));
    }
    return Optional.of(server + " answers much more slowly than it did").filter(unused -> slow);
  }

  /** A server that is away fails the next query of rows too, which is tried again. */
  private SupportsThrottling.Load currentLoad() {
    try {
      return load.get();
    } catch (LockstepException refused) {
      return SupportsThrottling.Load.UNKNOWN;
    }
  }

  private void adjust(Optional<String> strain, long now) {
    if (strain.isPresent()) {
      strainedAt = now;
      restRatio = Math.min(MAX_REST_RATIO, 2 * restRatio + 1);
    } else if (now - strainedAt >= CALM_NANOS) {
      restRatio /= 2;
    }
    if (announced == null && strain.isPresent() && restRatio > 1) {
      announced = strain.get();
      notes.accept(
          "waiting between queries, as " + announced + ". max-load sets or lifts this limit");
    } else if (announced != null && restRatio == 0) {
      announced = null;
      notes.accept(server + " has recovered, and is read at full speed again");
    }
  }
}

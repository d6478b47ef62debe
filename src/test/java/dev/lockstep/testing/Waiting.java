package dev.lockstep.testing;

import java.time.Duration;
import java.util.concurrent.Callable;
import org.awaitility.Awaitility;
import org.awaitility.core.ThrowingRunnable;

/** Waits for conditions. The patience is no measure of speed: it only ends a test that has hung. */
public final class Waiting {
  public static final Duration PATIENCE = Duration.ofSeconds(Long.getLong("patience", 120));

  private Waiting() {}

  public static void until(String what, Callable<Boolean> condition) {
    Awaitility.await(what)
        .dontCatchUncaughtExceptions()
        .pollInSameThread()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(40))
        .atMost(PATIENCE)
        .until(condition);
  }

  public static void untilAsserted(ThrowingRunnable assertion) {
    Awaitility.await()
        .dontCatchUncaughtExceptions()
        .pollInSameThread()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(40))
        .atMost(PATIENCE)
        .untilAsserted(assertion);
  }
}

package dev.lockstep.testing;

import java.time.Duration;
import java.util.concurrent.Callable;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.awaitility.core.ThrowingRunnable;

/** Waits for conditions. The patience is no measure of speed: it only ends a test that has hung. */
public final class Waiting {
  public static final Duration PATIENCE = Duration.ofSeconds(Long.getLong("patience", 120));

  private Waiting() {}

  public static void until(String what, Callable<Boolean> condition) {
    patiently(Awaitility.await(what)).until(condition);
  }

  public static void untilAsserted(ThrowingRunnable assertion) {
    patiently(Awaitility.await()).untilAsserted(assertion);
  }

  /** Most conditions open a connection, so a long wait asks less often. */
  private static ConditionFactory patiently(ConditionFactory wait) {
    return wait.dontCatchUncaughtExceptions()
        .pollInSameThread()
        .pollDelay(Duration.ZERO)
        .pollInterval((count, last) -> Duration.ofMillis(Math.min(25L * count, 200)))
        .atMost(PATIENCE);
  }
}

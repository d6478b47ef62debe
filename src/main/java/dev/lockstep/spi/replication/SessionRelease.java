package dev.lockstep.spi.replication;

import dev.failsafe.Failsafe;
import dev.failsafe.RetryPolicy;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.Side;
import java.time.Duration;
import java.util.function.BooleanSupplier;

/**
 * A server takes a moment to notice that a killed watch has gone, and to free what its sessions
 * held.
 */
public final class SessionRelease {
  private static final RetryPolicy<Boolean> UNTIL_FREE =
      RetryPolicy.<Boolean>builder()
          .handleResult(true)
          .abortOn(failure -> true)
          .withDelay(Duration.ofMillis(200))
          .withMaxAttempts(25)
          .build();

  private SessionRelease() {}

  public static boolean staysHeld(BooleanSupplier held) {
    return Failsafe.with(UNTIL_FREE).get(held::getAsBoolean);
  }

  /** Fails if another watch of this name goes on reading the side's slot. */
  public static void requireFreeSlot(String watch, Side side, BooleanSupplier inUse) {
    if (staysHeld(inUse)) {
      throw new LockstepException(
          "another watch named '%s' is reading the %s's slot. Stop it, or give this one another name"
              .formatted(watch, side));
    }
  }
}

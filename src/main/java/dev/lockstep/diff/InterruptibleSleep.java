package dev.lockstep.diff;

import java.util.concurrent.CancellationException;
import java.util.concurrent.TimeUnit;

/** A sleep that an interrupt turns into a cancellation. */
public final class InterruptibleSleep {
  private InterruptibleSleep() {}

  public static void nanos(long nanos) {
    try {
      TimeUnit.NANOSECONDS.sleep(nanos);
    } catch (InterruptedException stopped) {
      Thread.currentThread().interrupt();
      throw new CancellationException();
    }
  }
}

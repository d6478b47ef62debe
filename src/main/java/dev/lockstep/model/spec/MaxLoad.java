package dev.lockstep.model.spec;

import java.io.Serializable;
import java.time.Duration;

/**
 * The signs of strain on a server past which long reads back off.
 *
 * @param sessions the most sessions of others that may be active, or 0 to go by the server's cores
 * @param lag by how much replication may fall further behind
 * @param slowdown how many times slower than their best Lockstep's own queries may be
 */
public record MaxLoad(int sessions, Duration lag, double slowdown) implements Serializable {
  public static final MaxLoad DEFAULT = new MaxLoad(0, Duration.ofSeconds(10), 3);
  public static final MaxLoad OFF =
      new MaxLoad(Integer.MAX_VALUE, Duration.ofMillis(Long.MAX_VALUE), Double.POSITIVE_INFINITY);

  private static final int MIN_SESSIONS = 8;

  public int sessionsOn(int cores) {
    return sessions > 0 ? sessions : Math.max(MIN_SESSIONS, 2 * cores);
  }
}

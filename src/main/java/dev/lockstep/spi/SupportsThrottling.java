package dev.lockstep.spi;

import java.time.Duration;

/** A store whose long reads can be slowed down while its server is struggling. */
public interface SupportsThrottling extends Store {
  /**
   * What a server says of how busy it is. A figure that it does not give is 0.
   *
   * @param activeSessions those that are running a statement
   * @param replicationLag of the server, or of its slowest replica
   */
  record Load(int activeSessions, int cores, Duration replicationLag) {
    public static final Load UNKNOWN = new Load(0, 0, Duration.ZERO);
  }

  /** Hears of each query that reads many rows, on its thread, once it has ended. It may sleep. */
  @FunctionalInterface
  interface Throttle {
    Throttle NONE = (work, rows, nanos) -> {};

    /**
     * Queries with the same {@code work} should take equally long for each row. {@code rows} is 0
     * if that cannot be said.
     */
    void afterQuery(String work, long rows, long nanos);
  }

  default Load load() {
    return Load.UNKNOWN;
  }

  void throttle(Throttle throttle);
}

package dev.lockstep.spi;

/**
 * How many rows one query should cover so that it lasts about a second, learnt from the queries
 * before it. Safe for use by several threads.
 */
public final class AdaptiveBatchSize {
  private static final double SECOND = 1e9;
  private static final int GROWTH = 8;
  private static final int MIN_ROWS = 16;

  private final long maxRows;
  private double rows;
  private final double minAimNanos;
  private double aimNanos;
  private long lastRows;
  private long lastNanos;

  private AdaptiveBatchSize(long firstRows, long maxRows, double aimNanos) {
    this.rows = (double) firstRows;
    this.maxRows = maxRows;
    this.minAimNanos = aimNanos;
    this.aimNanos = aimNanos;
  }

  public AdaptiveBatchSize(long firstRows, long maxRows) {
    this(firstRows, maxRows, SECOND);
  }

  /** A query of scattered keys pays for pages more than for rows, so it gets three seconds. */
  public static AdaptiveBatchSize inBulk(long firstRows, boolean scattered) {
    return new AdaptiveBatchSize(firstRows, Integer.MAX_VALUE, (scattered ? 3 : 1) * SECOND);
  }

  public synchronized long rows() {
    return Math.min(maxRows, (long) rows);
  }

  /** Takes note that a query covered so many rows in so long. */
  public synchronized void record(long covered, long nanos) {
    // A cost that fewer rows do not lessen, such as a filter's subquery, calls for fewer queries.
    boolean fixedCost = covered * 2 <= lastRows && nanos * 4 > lastNanos * 3;
    aimNanos = Math.max(minAimNanos, fixedCost ? 4.0 * nanos : Math.min(aimNanos, 4.0 * nanos));
    double fitting = covered * aimNanos / Math.max(1, nanos);
    rows =
        nanos > aimNanos
            ? Math.max(MIN_ROWS, fitting)
            : Math.max(rows, Math.min(fitting, (double) covered * GROWTH));
    lastRows = covered;
    lastNanos = nanos;
  }
}

package dev.lockstep.spi;

/** The bytes that queries may be billed for. Safe for use by several threads. */
public interface BillingBudget {
  /**
   * Sets a query's estimate aside, and returns the most that it may be billed. Fails if the
   * estimate is more than is left.
   */
  long reserve(long estimate);

  /** Takes note of what a query was billed, in place of its estimate. */
  void settle(long estimate, long billed);
}

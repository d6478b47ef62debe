package dev.lockstep.load;

/**
 * Keeps a table's jobs under BigQuery's 1,500 a day, failed ones included. It may have 200 at once
 * and earns one back every 72 seconds, which is at most 1,400 in any 24 hours.
 */
record LoadJobQuota(LoadLog log, String table, LoadClock time) {
  private static final int BURST = 200;
  private static final long MILLIS_A_JOB = 72_000;

  /** The jobs that could be started now. */
  int spare() {
    long now = time.now();
    return (int)
        Math.max(0, (now + BURST * MILLIS_A_JOB - log.payForJob(table, now, 0)) / MILLIS_A_JOB);
  }

  /** Takes one, and waits for it if there is none. */
  void take() {
    long now = time.now();
    time.sleep(Math.max(0, log.payForJob(table, now, MILLIS_A_JOB) - now - BURST * MILLIS_A_JOB));
  }
}

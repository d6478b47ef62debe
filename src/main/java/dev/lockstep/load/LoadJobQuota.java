package dev.lockstep.load;

import java.util.List;
import org.apache.commons.lang3.StringUtils;

/**
 * Keeps jobs under BigQuery's 1,500 a day for a table and 100,000 for a project, failed ones
 * included. Each has some jobs that it may start at once, and earns them back at a steady pace.
 *
 * @param table its full name, which begins with its project's
 */
record LoadJobQuota(LoadLog log, String table, LoadClock time) {
  private record Allowance(String account, int burst, long millisAJob) {}

  /** The project has a row among the ledger's tables, with nothing in it but its jobs' time. */
  private static final LoadLog.Takeover NO_TABLE = new LoadLog.Takeover("", "", "", false, null);

  /** The jobs that could be started now. */
  int spare() {
    return Math.min(spare(ofTable()), spare(ofProject()));
  }

  private int spare(Allowance allowance) {
    long now = time.now();
    long owed = log.payForJob(allowance.account(), now, 0) - now;
    return (int)
        Math.max(0, (allowance.burst() * allowance.millisAJob() - owed) / allowance.millisAJob());
  }

  /** Takes one, and waits for it if there is none. */
  void take() {
    for (Allowance allowance : List.of(ofTable(), ofProject())) {
      long now = time.now();
      long owed = log.payForJob(allowance.account(), now, allowance.millisAJob()) - now;
      time.sleep(Math.max(0, owed - allowance.burst() * allowance.millisAJob()));
    }
  }

  /** At most 1,400 in any 24 hours. */
  private Allowance ofTable() {
    return new Allowance(table, 200, 72_000);
  }

  /** At most 90,000 in any 24 hours. */
  private Allowance ofProject() {
    // A project's name may hold a dot, and a dataset's and a table's may not.
    String account =
        "project "
            + StringUtils.substringBeforeLast(StringUtils.substringBeforeLast(table, "."), ".");
    if (log.takeover(account).isEmpty()) {
      log.begin(account, NO_TABLE, List.of());
    }
    return new Allowance(account, 3_600, 1_000);
  }
}

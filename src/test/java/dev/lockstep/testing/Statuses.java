package dev.lockstep.testing;

import dev.lockstep.model.result.Evidence;
import dev.lockstep.model.result.TableGauges;
import dev.lockstep.model.result.TableStatus;
import dev.lockstep.model.result.Verdict;
import dev.lockstep.model.result.WatchStatus;
import java.time.Instant;
import java.util.List;

/** Statuses of a watch of one table, {@code t}. */
public final class Statuses {
  private Statuses() {}

  public static WatchStatus of(long open, long lagSeconds) {
    return new WatchStatus(
        List.of(
            new TableStatus(
                "t",
                open > 0 ? Verdict.DRIFTED : Verdict.IN_SYNC,
                null,
                open,
                0,
                0,
                Instant.now(),
                Evidence.BARRIER,
                0,
                lagSeconds,
                0,
                0,
                0,
                TableGauges.NONE)),
        null);
  }
}

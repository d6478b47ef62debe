package dev.lockstep.model.result;

import java.io.Serializable;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * What {@code watch} knows of one table.
 *
 * @param reason why the verdict is unknown
 * @param unlisted rows that differ beyond {@code max-open}
 * @param asOf the verdict covers everything committed before this time
 * @param request the newest {@code cutover} request that the verdict covers
 * @param lagSeconds how long the barrier, or the oldest change on its way, has been awaited
 * @param sweptRows rows covered so far by the running sweep, or by the last one
 * @param changes source changes seen since the job started
 * @param queried keys read in rounds since the job started
 */
public record TableStatus(
    String table,
    Verdict verdict,
    @Nullable Reason reason,
    long open,
    long unlisted,
    long inDoubt,
    @Nullable Instant asOf,
    @Nullable Evidence evidence,
    long request,
    long lagSeconds,
    long sweptRows,
    long changes,
    long queried,
    TableGauges gauges)
    implements Serializable {

  /** A table of which nothing has been heard. */
  public static TableStatus unknown(String table, Reason reason, long open) {
    return new TableStatus(
        table, Verdict.UNKNOWN, reason, open, 0, 0, null, null, 0, 0, 0, 0, 0, TableGauges.NONE);
  }

  /** Whether the table has been dropped from both sides, and so is in sync on no evidence. */
  public boolean isDropped() {
    return verdict == Verdict.IN_SYNC && evidence == null;
  }

  /**
   * This status once it can no longer be relied on. The counts stay, as the last that were known.
   */
  public TableStatus withdrawn(Reason why) {
    return new TableStatus(
        table,
        Verdict.UNKNOWN,
        why,
        open,
        unlisted,
        inDoubt,
        null,
        evidence,
        0,
        lagSeconds,
        sweptRows,
        changes,
        queried,
        gauges);
  }
}

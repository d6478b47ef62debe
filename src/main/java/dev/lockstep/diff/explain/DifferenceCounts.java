package dev.lockstep.diff.explain;

import dev.lockstep.compare.Difference;
import dev.lockstep.diff.bisect.RowCounts;
import dev.lockstep.model.Side;
import dev.lockstep.model.result.TableReport;

/** Counts differences by their kind. */
final class DifferenceCounts {
  private long tolerated;
  private long changed;
  private long missing;
  private long extra;
  private long duplicate;

  /** The rows of those keys, on each side. */
  private RowCounts inDuplicates = RowCounts.NONE;

  void add(Difference difference, boolean isTolerated) {
    if (isTolerated) {
      tolerated++;
    } else if (difference.duplicate() != null) {
      duplicate++;
      inDuplicates =
          inDuplicates.plus(
              new RowCounts(
                  difference.rows(Side.SOURCE).size(), difference.rows(Side.TARGET).size()));
    } else if (difference.source() == null) {
      extra++;
    } else if (difference.target() == null) {
      missing++;
    } else {
      changed++;
    }
  }

  /** The differing rows' share of all that are on either side. */
  double percentOf(long sourceRows) {
    return 100.0 * (changed + missing + extra + duplicate) / Math.max(1, sourceRows + extra);
  }

  /**
   * {@code sourceRows} may fall short of those seen, if the run was cut short or the table is live.
   */
  TableReport.Rows of(long sourceRows) {
    long equal = Math.max(tolerated, sourceRows - changed - missing - inDuplicates.sourceRows());
    return new TableReport.Rows(
        equal + changed + missing + inDuplicates.sourceRows(),
        equal + changed + extra + inDuplicates.targetRows(),
        equal,
        tolerated,
        changed,
        missing,
        extra,
        duplicate);
  }
}

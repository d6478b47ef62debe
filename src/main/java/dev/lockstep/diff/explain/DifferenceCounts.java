package dev.lockstep.diff.explain;

import dev.lockstep.compare.Difference;
import dev.lockstep.model.result.TableReport;

/** Counts differences by their kind. */
final class DifferenceCounts {
  private long tolerated;
  private long changed;
  private long missing;
  private long extra;

  void add(Difference difference, boolean isTolerated) {
    if (isTolerated) {
      tolerated++;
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
    return 100.0 * (changed + missing + extra) / Math.max(1, sourceRows + extra);
  }

  /**
   * {@code sourceRows} may fall short of those seen, if the run was cut short or the table is live.
   */
  TableReport.Rows of(long sourceRows) {
    long equal = Math.max(tolerated, sourceRows - changed - missing);
    return new TableReport.Rows(
        equal + changed + missing,
        equal + changed + extra,
        equal,
        tolerated,
        changed,
        missing,
        extra);
  }
}

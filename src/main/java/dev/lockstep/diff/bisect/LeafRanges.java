package dev.lockstep.diff.bisect;

import dev.lockstep.model.KeyRange;
import dev.lockstep.spi.RowSelection;
import java.util.List;

/** Rising ranges of keys, each of about so many rows. */
record LeafRanges(List<KeyRange> ranges, long rowsEach) {
  long rows() {
    return ranges.size() * rowsEach;
  }

  RowSelection.Ranges selection() {
    return new RowSelection.Ranges(ranges);
  }
}

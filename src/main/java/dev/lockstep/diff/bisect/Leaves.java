package dev.lockstep.diff.bisect;

import dev.lockstep.model.KeyRange;
import dev.lockstep.spi.Selection;
import java.util.List;

/** Rising ranges of keys, each of about so many rows. */
record Leaves(List<KeyRange> ranges, long rowsEach) {
  long rows() {
    return ranges.size() * rowsEach;
  }

  Selection.Ranges selection() {
    return new Selection.Ranges(ranges);
  }
}

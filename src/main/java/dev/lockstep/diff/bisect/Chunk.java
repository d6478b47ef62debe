package dev.lockstep.diff.bisect;

import dev.lockstep.model.Key;
import dev.lockstep.model.KeyRange;
import java.io.Serializable;
import java.util.List;

/**
 * The unit of work: a range of keys, and where its leaves are cut. A table whose sides do not sort
 * alike is one chunk with no cuts.
 */
public record Chunk(KeyRange range, List<Key> cuts) implements Serializable {
  public boolean isLast() {
    return range.upper() == null;
  }
}

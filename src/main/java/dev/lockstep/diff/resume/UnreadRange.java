package dev.lockstep.diff.resume;

import dev.lockstep.model.KeyRange;
import java.io.Serializable;
import java.util.List;

/**
 * Keys that no run has compared yet. A range that has an end is one chunk. One that has none is cut
 * into many, which are numbered on from it.
 *
 * @param number its place among the table's chunks, in the order of their keys
 */
public record UnreadRange(long number, KeyRange range) implements Serializable {
  public static final List<UnreadRange> WHOLE_TABLE = List.of(new UnreadRange(0, KeyRange.ALL));
}

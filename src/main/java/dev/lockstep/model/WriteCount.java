package dev.lockstep.model;

import java.io.Serializable;
import java.util.Set;

/**
 * How many rows a server says have been written to a table, whether or not its log has them.
 *
 * @param epoch changes when the count may have begun anew
 * @param accesses the count of reads and writes together, which falls only if the counts are reset
 * @param position taken just before the count, so that all that it covers was counted
 * @param openWriters the transactions that had written and were still open just after the count
 * @param exact whether none was, and none had committed since the position
 */
public record WriteCount(
    String epoch,
    long rows,
    long accesses,
    Position position,
    Set<String> openWriters,
    boolean exact)
    implements Serializable {
  /** The count of two tables that were read at one time. */
  public WriteCount plus(WriteCount other) {
    return new WriteCount(
        epoch + ", " + other.epoch,
        rows + other.rows,
        accesses + other.accesses,
        position,
        openWriters,
        exact);
  }
}

package dev.lockstep.model;

import java.io.Serializable;

/**
 * A point in one database's log. It covers every transaction that had committed when it was taken.
 */
public record Position(long offset) implements Serializable {
  public static final Position NONE = new Position(0);

  public boolean covers(Position other) {
    return offset >= other.offset;
  }
}

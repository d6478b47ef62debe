package dev.lockstep.model;

import java.io.Serializable;

/**
 * A source table and its copy.
 *
 * @param byWildcard whether a whole schema was asked for, so that either table may be absent
 */
public record TablePair(TableName source, TableName target, Scope scope, boolean byWildcard)
    implements Serializable {

  /** The name under which the pair is reported. */
  public String id() {
    return source.toString();
  }

  public TableName on(Side side) {
    return side == Side.SOURCE ? source : target;
  }
}

package dev.lockstep.model;

import java.io.Serializable;
import java.util.List;

/** A source table and its copy, with the user's choice of key and of columns to ignore. */
public record TablePair(TableName source, TableName target, List<String> key, List<String> ignore)
    implements Serializable {
  /** The name under which the pair is reported. */
  public String id() {
    return source.toString();
  }

  public TableName on(Side side) {
    return side == Side.SOURCE ? source : target;
  }
}

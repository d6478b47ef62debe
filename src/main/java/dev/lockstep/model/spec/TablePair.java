package dev.lockstep.model.spec;

import dev.lockstep.model.Side;
import dev.lockstep.model.TableName;
import java.io.Serializable;

/**
 * A source table and its copy.
 *
 * @param byWildcard whether a whole schema was asked for, so that either table may be absent
 */
public record TablePair(TableName source, TableName target, Scope scope, boolean byWildcard)
    implements Serializable {

  /** Begins the target's schema, and the id, of a copy that is loaded beside another target. */
  public static final String BESIDE = "bigquery:";

  /** The name under which the pair is reported. */
  public String id() {
    return (isBeside(target) ? BESIDE : "") + source;
  }

  public static boolean isBeside(TableName target) {
    return target.schema().startsWith(BESIDE);
  }

  public TableName on(Side side) {
    return side == Side.SOURCE ? source : target;
  }

  public TablePair with(Scope newScope) {
    return new TablePair(source, target, newScope, byWildcard);
  }
}

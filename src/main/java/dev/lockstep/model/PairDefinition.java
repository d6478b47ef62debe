package dev.lockstep.model;

import dev.lockstep.model.spec.Scope;
import dev.lockstep.model.spec.TablePair;
import java.io.Serializable;

/** A pair of tables as the two catalogs described them at one time. */
public record PairDefinition(TablePair pair, TableSchema source, TableSchema target)
    implements Serializable {
  public TableSchema on(Side side) {
    return side == Side.SOURCE ? source : target;
  }

  public PairDefinition with(Scope scope) {
    return new PairDefinition(pair.with(scope), source, target);
  }
}

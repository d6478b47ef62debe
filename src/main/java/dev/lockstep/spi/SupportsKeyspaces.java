package dev.lockstep.spi;

import dev.lockstep.model.spec.TablePair;

/** A store that holds keys with values of their own structure, and not rows. */
public interface SupportsKeyspaces extends Store {
  /** Fails if the target is not of its kind. */
  Keyspace keyspace(Store target, TablePair pair, Keyspace.Options options);
}

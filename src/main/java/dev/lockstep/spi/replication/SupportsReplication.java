package dev.lockstep.spi.replication;

import dev.lockstep.model.TableName;
import dev.lockstep.model.spec.TablePair;
import dev.lockstep.spi.Store;
import java.util.Optional;

/** A store whose engine has replication of its own, and can say how far that has come. */
public interface SupportsReplication extends Store {
  /** The barrier of the engine's own replication from {@code source} into this store. */
  Barrier barrierFrom(Store source);

  /** Whether its replication reads a slot of this name, on whatever server. */
  default boolean readsSlot(String name) {
    return false;
  }

  /**
   * Why a table may lack rows that its own source has, if this store is a replica that is behind.
   */
  default Optional<String> staleness(TableName table) {
    return Optional.empty();
  }

  /**
   * What replication may be writing a pair's target, which is in this store, and how to make its
   * progress known. It is asked of a pair that has no barrier.
   */
  default Optional<String> replicationInto(TablePair pair, Store source) {
    return Optional.empty();
  }
}

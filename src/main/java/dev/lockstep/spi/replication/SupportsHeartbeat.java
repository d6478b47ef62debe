package dev.lockstep.spi.replication;

import dev.lockstep.model.LockstepException;
import dev.lockstep.model.TableName;
import dev.lockstep.spi.Store;

/** A store that can hold a heartbeat table. */
public interface SupportsHeartbeat extends Store {
  /** The row that the watch with this name keeps in that table. */
  Heartbeat heartbeat(TableName table, String watch);

  /** Fails if the store cannot hold one. */
  static SupportsHeartbeat require(Store store) {
    if (store instanceof SupportsHeartbeat able) {
      return able;
    }
    throw new LockstepException(
        "a heartbeat needs a table that SQL can write twice a second. Take it out of the config");
  }
}

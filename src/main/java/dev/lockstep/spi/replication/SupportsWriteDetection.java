package dev.lockstep.spi.replication;

import dev.lockstep.model.TableName;
import dev.lockstep.spi.Store;

/** A store that can tell whether it is being written. */
public interface SupportsWriteDetection extends Store {
  WriteActivity activity(TableName table);
}

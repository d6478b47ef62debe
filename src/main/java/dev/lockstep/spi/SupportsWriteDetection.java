package dev.lockstep.spi;

import dev.lockstep.model.TableName;

/** A store that can tell whether it is being written. */
public interface SupportsWriteDetection extends Store {
  Activity activity(TableName table);
}

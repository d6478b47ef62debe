package dev.lockstep.diff.output;

import dev.lockstep.model.LockstepException;
import dev.lockstep.model.Side;
import dev.lockstep.model.TableName;
import dev.lockstep.spi.Stores;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A table that a run is to write.
 *
 * @param expiry null to keep it
 */
public record OutputDestination(
    Side side, TableName name, WhenExists whenExists, @Nullable Duration expiry) {
  /** What to do if there is a table of that name. */
  public enum WhenExists {
    ERROR,
    REPLACE,
    IF_NOT_EXISTS
  }

  /** Whether to write it. Fails if it is one of the inputs, or exists and must not. */
  public boolean isWanted(Stores stores, List<TableName> inputs) {
    if (inputs.stream().anyMatch(input -> input.toString().equalsIgnoreCase(name.toString()))) {
      throw new LockstepException(
          name + " is being compared, so it will not be written. Choose another name");
    }
    boolean exists = stores.writable(side).writeOperations().exists(name);
    if (exists && whenExists == WhenExists.ERROR) {
      throw new LockstepException(
          "%s exists on the %s. Choose another name, or give --write-mode replace"
              .formatted(name, side));
    }
    if (exists
        && whenExists == WhenExists.REPLACE
        && stores.on(side).tables().stream()
            .anyMatch(entry -> !entry.baseTable() && entry.name().equals(name))) {
      throw new LockstepException(
          name
              + " is a view or a part of another table, so it will not be replaced. Choose another"
              + " name");
    }
    return !exists || whenExists == WhenExists.REPLACE;
  }

  void expire(Stores stores) {
    if (expiry != null) {
      stores.writable(side).writeOperations().expire(name, expiry);
    }
  }
}

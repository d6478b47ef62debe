package dev.lockstep.spi;

import dev.lockstep.model.LockstepException;
import dev.lockstep.model.Row;
import java.util.List;

/** A store that runs a brief query of the user's own, at no cost. */
public interface SupportsQueries extends Store {
  /** The rows, of which there must be few. */
  List<Row> query(String sql);

  /** Fails if the store runs none. */
  static SupportsQueries require(Store store) {
    if (store instanceof SupportsQueries able) {
      return able;
    }
    throw new LockstepException(
        "position-query needs a target that SQL can ask twice a second, at no cost. Take it out of"
            + " the config");
  }
}

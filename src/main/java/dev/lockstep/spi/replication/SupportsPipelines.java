package dev.lockstep.spi.replication;

import dev.lockstep.model.LockstepException;
import dev.lockstep.model.LogPlace;
import dev.lockstep.model.Position;
import dev.lockstep.model.TableName;
import dev.lockstep.spi.Store;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A source whose log is read by pipelines that say how far they have come. */
public interface SupportsPipelines extends Store {
  /** Reads a position as the engine writes it. It fails with the forms that it takes. */
  Position parsePosition(String text);

  /** Where a Debezium connector with this committed offset is. */
  LogPlace placeOf(Map<String, String> debeziumOffset);

  /** Why a Debezium connector with these settings cannot be reading this database, if so. */
  Optional<String> whyNotReadBy(Map<String, String> debeziumSettings);

  /** Those of the tables in whose updates the log can leave out a value that did not change. */
  default List<TableName> omittingValues(List<TableName> tables) {
    return List.of();
  }

  /** Fails if the store is no such source. */
  static SupportsPipelines require(Store source) {
    if (source instanceof SupportsPipelines able) {
      return able;
    }
    throw new LockstepException(
        "a pipeline's position can only be held against a PostgreSQL, MySQL or MariaDB source with"
            + " one URL. Take connect and position-query out of the config");
  }
}

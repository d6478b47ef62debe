package dev.lockstep.spi.write;

import dev.lockstep.model.TableName;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** What a table does by itself when it is written: its triggers, and rules. */
public interface TriggerCatalog {
  TriggerCatalog NONE = (table, events) -> List.of();

  enum Event {
    INSERT,
    UPDATE,
    DELETE
  }

  /** Those that these writes would fire, and that the engine's own replication would not. */
  List<String> firedBy(TableName table, Set<Event> events);

  /** A statement that keeps them from firing in its transaction, if the account may run one. */
  default Optional<String> suspension() {
    return Optional.empty();
  }

  /** What else may fire: triggers that replication fires too, or that the account cannot see. */
  default Optional<String> unpreventable(TableName table, Set<Event> events) {
    return Optional.empty();
  }
}

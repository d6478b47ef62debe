package dev.lockstep.stream;

import dev.lockstep.model.StreamEvent;
import dev.lockstep.model.TableName;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * What a running watch wants of a stream, beside the tables that it was opened with. The reading
 * thread calls it.
 */
public interface StreamPlan {
  /** All the tables that the stream is to carry, with the event that says so. */
  record Tables(Set<TableName> names, StreamEvent.Following announcement) {}

  /** Empty unless they have changed since the last call. */
  default Optional<Tables> newTables() {
    return Optional.empty();
  }

  /** The batch, with the events that follow from it. */
  default List<StreamEvent> complete(List<StreamEvent> batch) {
    return batch;
  }

  /** Called by any thread. */
  default void close() {}
}

package dev.lockstep.watch.notify;

import dev.lockstep.model.SweepOrder;
import dev.lockstep.model.result.Event;
import dev.lockstep.model.result.TableStatus;
import dev.lockstep.watch.ledger.Entry;
import java.io.Serializable;

/** What the convergers tell the sinks, in order. */
public sealed interface Notice extends Serializable {
  /** A record for the terminal, Kafka and the ledger. */
  record Announced(Event event) implements Notice {}

  /** A record for the ledger alone. */
  record Recorded(Event event) implements Notice {}

  /** A point of the history. */
  record Charted(Entry entry) implements Notice {}

  record Ordered(SweepOrder order) implements Notice {}

  /** One table's status, which the reporter folds into the watch's. */
  record Reported(TableStatus status) implements Notice {}
}

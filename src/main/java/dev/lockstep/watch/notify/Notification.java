package dev.lockstep.watch.notify;

import dev.lockstep.model.SweepOrder;
import dev.lockstep.model.result.OutputRecord;
import dev.lockstep.model.result.TableStatus;
import dev.lockstep.watch.ledger.LedgerEntry;
import java.io.Serializable;

/** What the convergers tell the sinks, in order. */
public sealed interface Notification extends Serializable {
  /** A record for the terminal, Kafka and the ledger. */
  record Announced(OutputRecord event) implements Notification {}

  /** A record for the ledger alone. */
  record Recorded(OutputRecord event) implements Notification {}

  /** An entry of the ledger that is no record, such as a point of the history. */
  record Stored(LedgerEntry entry) implements Notification {}

  record SweepOrdered(SweepOrder order) implements Notification {}

  /** One table's status, which the reporter folds into the watch's. */
  record Reported(TableStatus status) implements Notification {}
}

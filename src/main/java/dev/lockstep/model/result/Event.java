package dev.lockstep.model.result;

import java.io.Serializable;

/** A record for users: a line of output, and a message in Kafka. */
public sealed interface Event extends Serializable
    permits Finding,
        Status,
        Summary,
        SchemaDifference,
        Load,
        RangeReport,
        Event.Lagging,
        Event.Overflow {
  /** A barrier has not come within {@code max-lag}. */
  record Lagging(long seconds) implements Event {}

  /** A table has {@code open} findings, its limit, and {@code unlisted} more rows that differ. */
  record Overflow(String table, long open, long unlisted) implements Event {}
}

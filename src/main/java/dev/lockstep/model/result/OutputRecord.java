package dev.lockstep.model.result;

import java.io.Serializable;

/** A record for users: a line of output, and a message in Kafka. */
public sealed interface OutputRecord extends Serializable
    permits Finding,
        WatchStatus,
        DiffSummary,
        SchemaDifference,
        LoadSummary,
        RangeReport,
        RowTrace,
        Checklist,
        OutputRecord.Lagging,
        OutputRecord.Overflow {
  /** A barrier has not come within {@code max-lag}. */
  record Lagging(long seconds) implements OutputRecord {}

  /** A table has {@code open} findings, its limit, and {@code unlisted} more rows that differ. */
  record Overflow(String table, long open, long unlisted) implements OutputRecord {}
}

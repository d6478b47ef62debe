package dev.lockstep.model.result;

import dev.lockstep.model.Side;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * The figures of a watched table that no verdict depends on.
 *
 * @param sourceStreamLag how long, in seconds, the job takes to read up to a position of the source
 * @param sweep null unless one is running
 * @param loadBacklog new rows that the stream has shown and that are not loaded yet, or null if the
 *     table is not loaded
 */
public record TableGauges(
    long oldestDoubtSeconds,
    long sourceStreamLag,
    long targetStreamLag,
    @Nullable SweepEstimate sweep,
    @Nullable Long loadBacklog,
    OverdueKeys overdue)
    implements Serializable {
  public static final TableGauges NONE = new TableGauges(0, 0, 0, null, null, OverdueKeys.NONE);

  /** How far a sweep has come, from 0 to 1. Both figures are estimates, and null without one. */
  public record SweepEstimate(@Nullable Double progress, @Nullable Long secondsLeft)
      implements Serializable {}

  public long streamLag(Side side) {
    return side == Side.SOURCE ? sourceStreamLag : targetStreamLag;
  }
}

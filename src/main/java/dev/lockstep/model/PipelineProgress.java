package dev.lockstep.model;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * How far a pipeline has come with one table. Unlike an engine's own replication, it stands still
 * while its tables are idle.
 *
 * @param delay what is known to hold it up
 * @param trouble why nothing can be told of it
 */
public record PipelineProgress(
    LogPlace applied, Backlog backlog, @Nullable String delay, @Nullable String trouble)
    implements Serializable {
  /** Whether it is running, and has applied all that it has taken from the source. */
  public enum Backlog {
    NONE,
    SOME,
    UNKNOWN
  }

  public static PipelineProgress at(Position applied) {
    return new PipelineProgress(LogPlace.after(applied), Backlog.UNKNOWN, null, null);
  }

  public static PipelineProgress unknown(String trouble) {
    return new PipelineProgress(LogPlace.NONE, Backlog.SOME, null, trouble);
  }
}

package dev.lockstep.spi.replication;

import dev.lockstep.model.PipelineProgress;
import dev.lockstep.model.Position;
import dev.lockstep.model.TableName;
import dev.lockstep.model.spec.TablePair;
import java.util.Collection;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Tells how far replication has come. */
public interface Barrier {
  /** That of tables which the engine's own replication does not carry. */
  Barrier NONE = pairs -> Map.of();

  /**
   * How far one target table has come.
   *
   * @param applied every source transaction that this covers is visible on the target
   * @param copying whether the first copy is still under way, so that {@code applied} says nothing
   * @param via what carries the table, for the user
   * @param pipeline more of a position that stands still while the tables are idle, or null for one
   *     that moves on
   */
  record Progress(
      Position applied, boolean copying, String via, @Nullable PipelineProgress pipeline) {
    public Progress(Position applied, boolean copying, String via) {
      this(applied, copying, via, null);
    }

    public static Progress of(PipelineProgress pipeline, boolean copying, String via) {
      return new Progress(pipeline.applied().commit(), copying, via, pipeline);
    }

    /** Of two that carry one table, the one that is further behind. */
    public Progress slower(Progress other) {
      if (copying != other.copying) {
        return copying ? this : other;
      }
      return applied.covers(other.applied) ? other : this;
    }
  }

  /** By target table, the progress of those pairs for which this barrier holds. */
  Map<TableName, Progress> progress(Collection<TablePair> pairs);
}

package dev.lockstep.spi.replication;

import dev.lockstep.model.Position;
import dev.lockstep.model.TableName;
import dev.lockstep.model.spec.TablePair;
import java.util.Collection;
import java.util.Map;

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
   */
  record Progress(Position applied, boolean copying, String via) {}

  /** By target table, the progress of those pairs for which this barrier holds. */
  Map<TableName, Progress> progress(Collection<TablePair> pairs);
}

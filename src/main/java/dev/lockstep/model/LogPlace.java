package dev.lockstep.model;

import java.io.Serializable;

/**
 * A place in a source's log that is exact to one row's change. Pipelines often record the last
 * change that they carried, and not the commit after it. Its fields are a stored format.
 *
 * @param commit for a pipeline, it has carried every transaction that this covers; for a change,
 *     any later commit covers this and no earlier one does
 * @param transaction tells the transaction from those around it, or 0
 * @param step grows from change to change within it
 */
public record LogPlace(Position commit, long transaction, long step) implements Serializable {
  public static final LogPlace NONE = after(Position.NONE);

  public static LogPlace after(Position commit) {
    return new LogPlace(commit, 0, 0);
  }

  /** Whether a pipeline that is here has carried the change. */
  public boolean covers(LogPlace change) {
    return commit.covers(change.commit)
        || (transaction != 0 && transaction == change.transaction && step >= change.step);
  }
}

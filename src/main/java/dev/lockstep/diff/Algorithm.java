package dev.lockstep.diff;

import dev.lockstep.model.Endpoint;
import dev.lockstep.model.Fingerprint;
import dev.lockstep.model.LockstepException;
import org.jspecify.annotations.Nullable;

/** Whether two tables are joined in their database, or compared by their hashes. */
public enum Algorithm {
  /** Joins two tables of one database, and hashes all others. */
  AUTO,
  HASHDIFF,
  JOINDIFF;

  /**
   * The fingerprint to ask for, or null to choose the cheapest for each table. Fails if a join is
   * demanded and cannot be had.
   *
   * @param demanded the user's choice for this run
   * @param preferred a config's, which yields to both that and this algorithm
   */
  public @Nullable Fingerprint fingerprint(
      Endpoint source,
      Endpoint target,
      @Nullable Fingerprint demanded,
      @Nullable Fingerprint preferred) {
    boolean oneDatabase = source.isOneDatabaseWith(target);
    if (this == JOINDIFF || demanded == Fingerprint.JOIN) {
      if (!oneDatabase || (demanded != null && demanded != Fingerprint.JOIN)) {
        throw new LockstepException(
            "joindiff needs both tables behind one URL, and no --fingerprint. Use -a hashdiff");
      }
      return Fingerprint.JOIN;
    }
    Fingerprint asked = demanded == null ? preferred : demanded;
    return asked == null && this == AUTO && oneDatabase ? Fingerprint.JOIN : asked;
  }
}

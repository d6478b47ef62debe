package dev.lockstep.watch.converge;

import dev.lockstep.model.SweepOrder;
import dev.lockstep.model.result.Finding;
import dev.lockstep.model.result.OutputRecord;
import dev.lockstep.model.result.TableStatus;

/**
 * What a {@link Converger} asks of the job. Everything but the reads must be passed on in order.
 */
public interface ConvergerEffects {
  /** Starts a read, whose outcome comes back later through {@link Converger#finishRead}. */
  void read(RoundRead read);

  /** Tells users of a finding that has opened, changed or been resolved, or of an overflow. */
  void announce(OutputRecord event);

  /** Whether the ledger's last word on this finding is that it was resolved. */
  boolean wasResolved(Finding finding);

  void order(SweepOrder order);

  void report(TableStatus status);

  /** Tells the operator of a change in the table's state. */
  void log(String change);
}

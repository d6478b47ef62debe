package dev.lockstep.spi;

import dev.lockstep.model.ByteSizes;
import dev.lockstep.model.LockstepException;

/** The budget of one command. */
public final class CommandBillingBudget implements BillingBudget {
  private final long most;
  private long spent;

  public CommandBillingBudget(long most) {
    this.most = most;
  }

  @Override
  public synchronized long reserve(long estimate) {
    long left = most - spent;
    if (estimate > left) {
      throw new LockstepException(
          "the next query would bill up to %s, and --max-bytes-billed leaves %s. Raise it, or compare fewer columns or partitions"
              .formatted(ByteSizes.print(estimate), ByteSizes.print(Math.max(0, left))));
    }
    spent += estimate;
    return left;
  }

  @Override
  public synchronized void settle(long estimate, long billed) {
    spent += billed - estimate;
  }

  public synchronized long spent() {
    return spent;
  }
}

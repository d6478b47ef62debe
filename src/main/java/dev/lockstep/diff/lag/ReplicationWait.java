package dev.lockstep.diff.lag;

import dev.lockstep.diff.InterruptibleSleep;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.Position;
import dev.lockstep.model.UnavailableException;
import dev.lockstep.model.spec.TablePair;
import dev.lockstep.spi.Store;
import dev.lockstep.spi.Stores;
import dev.lockstep.spi.replication.Barrier;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/** Waits, for a command that runs once, until the engine's own replication has caught up. */
public final class ReplicationWait {
  private static final long POLL_MILLIS = 20;

  /** A position of the source, and when to give up on it, by {@link System#nanoTime}. */
  public record Goal(Position position, long deadline) {}

  private final Store source;
  private final Barrier barrier;
  private final Duration maxLag;

  public ReplicationWait(Stores stores, Duration maxLag) {
    this.source = stores.source();
    this.barrier = stores.barrier();
    this.maxLag = maxLag;
  }

  public Duration maxLag() {
    return maxLag;
  }

  /** What carries the table, or empty if it has no barrier that the account may read. */
  public synchronized Optional<String> carrier(TablePair pair) {
    try {
      return progress(pair).map(Barrier.Progress::via);
    } catch (UnavailableException away) {
      throw away;
    } catch (LockstepException denied) {
      return Optional.empty();
    }
  }

  /** Everything that the source has committed by now. */
  public Goal goal() {
    return new Goal(source.position(), System.nanoTime() + maxLag.toNanos());
  }

  public synchronized boolean hasReached(TablePair pair, Goal goal) {
    return progress(pair)
        .filter(progress -> !progress.copying() && progress.applied().covers(goal.position()))
        .isPresent();
  }

  /** Returns false if the goal's time runs out first. */
  public boolean await(TablePair pair, Goal goal) {
    while (!hasReached(pair, goal)) {
      if (System.nanoTime() - goal.deadline() >= 0) {
        return false;
      }
      InterruptibleSleep.nanos(TimeUnit.MILLISECONDS.toNanos(POLL_MILLIS));
    }
    return true;
  }

  /**
   * With no stream to show that the tables are idle, a position that stands still tells nothing.
   */
  private Optional<Barrier.Progress> progress(TablePair pair) {
    return Optional.ofNullable(barrier.progress(List.of(pair)).get(pair.target()))
        .filter(progress -> progress.pipeline() == null);
  }
}

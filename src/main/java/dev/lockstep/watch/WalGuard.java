package dev.lockstep.watch;

import dev.lockstep.model.ByteSizes;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.Side;
import dev.lockstep.spi.Stores;
import dev.lockstep.spi.replication.ChangeCapture;
import dev.lockstep.watch.progress.SideCapture;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.apache.commons.lang3.concurrent.BasicThreadFactory;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Gives up a slot that keeps more of its server's log than {@code max-wal}, whatever holds it back.
 * It has a thread and connections of its own, so that it works while the job's tasks are stuck.
 */
public final class WalGuard implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(WalGuard.class);
  private static final long EVERY_SECONDS = 2;

  private final WatchSpec spec;
  private final Stores stores;
  private final ScheduledExecutorService thread =
      Executors.newSingleThreadScheduledExecutor(
          BasicThreadFactory.builder().namingPattern("lockstep-wal-guard").daemon(true).build());

  public WalGuard(WatchSpec spec) {
    this.spec = spec;
    this.stores = Stores.open(spec.config().source(), spec.config().target(), 1);
  }

  public void start() {
    var unused =
        thread.scheduleWithFixedDelay(this::check, EVERY_SECONDS, EVERY_SECONDS, TimeUnit.SECONDS);
  }

  public void check() {
    spec.streamed()
        .forEach(
            side ->
                new SideCapture(stores, spec.config(), side)
                    .servers()
                    .forEach(capture -> check(side, capture)));
  }

  private void check(Side side, ChangeCapture capture) {
    try {
      long held = capture.heldBytes().orElse(0);
      if (held > spec.config().safeguards().maxWalBytes()) {
        capture.release();
        LOG.warn(
            "The {}'s slot kept {}, which is past max-wal, so it was given up",
            side,
            ByteSizes.print(held));
      }
    } catch (LockstepException failure) {
      LOG.debug("The {}'s slot could not be checked", side, failure);
    }
  }

  @Override
  public void close() {
    thread.shutdownNow();
    stores.close();
  }
}

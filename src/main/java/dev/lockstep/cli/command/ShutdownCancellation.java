package dev.lockstep.cli.command;

import dev.lockstep.spi.Stores;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/**
 * Cancels a command on Ctrl-C or SIGTERM. A server goes on with a query after its client has left,
 * and a join of two large tables can take hours.
 *
 * <p>The command's thread makes and closes it. A shutdown hook does the cancelling.
 */
final class ShutdownCancellation implements AutoCloseable {
  /** A server that does not answer must not keep the process from ending. */
  private static final int MAX_WAIT_SECONDS = 3;

  private final Thread command = Thread.currentThread();
  private final Thread hook = new Thread(this::cancel, "lockstep-cancel");
  private final List<Stores> opened = new CopyOnWriteArrayList<>();
  private final CountDownLatch ended = new CountDownLatch(1);

  ShutdownCancellation() {
    Runtime.getRuntime().addShutdownHook(hook);
  }

  void add(Stores stores) {
    opened.add(stores);
  }

  private void cancel() {
    command.interrupt();
    // An interrupt does not reach a thread that waits for a server, but closing its store does.
    Thread closing = new Thread(() -> opened.forEach(Stores::close), "lockstep-cancel-queries");
    closing.start();
    try {
      TimeUnit.SECONDS.timedJoin(closing, MAX_WAIT_SECONDS);
      ended.await(MAX_WAIT_SECONDS, TimeUnit.SECONDS);
    } catch (InterruptedException unexpected) {
      Thread.currentThread().interrupt();
    }
  }

  @Override
  public void close() {
    ended.countDown();
    try {
      Runtime.getRuntime().removeShutdownHook(hook);
    } catch (IllegalStateException shuttingDown) {
      // The hook is running, and has been waiting for this.
    }
  }
}

package dev.lockstep.diff.keyspace;

import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletionService;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.apache.commons.lang3.exception.ExceptionUtils;

/**
 * Threads that take work from one other, which waits while they are all busy, and hears of their
 * first failure.
 */
final class WorkerPool implements AutoCloseable {
  private final ExecutorService pool;
  private final CompletionService<Boolean> finished;
  private final int most;
  private int running;

  WorkerPool(int threads) {
    this.pool = Executors.newFixedThreadPool(threads);
    this.finished = new ExecutorCompletionService<>(pool);
    this.most = threads + 1;
  }

  void submit(Runnable work) {
    awaitFewerThan(most);
    var unused = finished.submit(work, true);
    running++;
  }

  void awaitAll() {
    awaitFewerThan(1);
  }

  private void awaitFewerThan(int count) {
    try {
      for (; running >= count; running--) {
        finished.take().get();
      }
    } catch (ExecutionException failure) {
      throw ExceptionUtils.asRuntimeException(failure.getCause());
    } catch (InterruptedException stopped) {
      Thread.currentThread().interrupt();
      throw new CancellationException();
    }
  }

  @Override
  public void close() {
    pool.shutdownNow();
  }
}

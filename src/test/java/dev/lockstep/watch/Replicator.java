package dev.lockstep.watch;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.testing.Scratch;
import dev.lockstep.testing.Waiting;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/** A pipeline that carries a source's writes to a target late, in batches, and in their order. */
final class Replicator implements AutoCloseable {
  private static final long BATCH_MILLIS = 1500;

  private final Scratch source;
  private final Scratch target;
  private final List<String> queue = new ArrayList<>();
  private final ScheduledExecutorService thread = Executors.newSingleThreadScheduledExecutor();
  private final Future<?> running;

  /** {@code heartbeat} is whether it carries the table {@code beat} too. */
  Replicator(Scratch source, Scratch target, boolean heartbeat) {
    this.source = source;
    this.target = target;
    this.running =
        thread.scheduleWithFixedDelay(
            () -> apply(heartbeat), BATCH_MILLIS, BATCH_MILLIS, TimeUnit.MILLISECONDS);
  }

  /** Writes to the source, and queues the same write as the target spells it. */
  synchronized void write(String onSource, String onTarget) {
    source.execute(onSource);
    queue.add(onTarget);
  }

  private void apply(boolean heartbeat) {
    List<String> batch = new ArrayList<>(List.of("BEGIN"));
    synchronized (this) {
      batch.addAll(queue);
      queue.clear();
      if (heartbeat) {
        batch.add("DELETE FROM beat");
        source
            .query(
                "SELECT concat('INSERT INTO beat VALUES (''', name, ''', ', \"position\", ')') FROM"
                    + " beat")
            .forEach(batch::add);
      }
    }
    batch.add("COMMIT");
    target.execute(batch.toArray(String[]::new));
  }

  /** Fails if a batch did. */
  @Override
  public void close() throws InterruptedException, ExecutionException {
    if (running.isDone()) {
      running.get();
    }
    thread.shutdown();
    assertThat(thread.awaitTermination(Waiting.PATIENCE.toSeconds(), TimeUnit.SECONDS)).isTrue();
  }
}

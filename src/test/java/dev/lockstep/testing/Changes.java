package dev.lockstep.testing;

import static java.util.stream.Collectors.toSet;

import dev.lockstep.model.Endpoint;
import dev.lockstep.model.Position;
import dev.lockstep.model.Side;
import dev.lockstep.model.StreamEvent;
import dev.lockstep.spi.Store;
import dev.lockstep.stream.ChangeEventBatcher;
import dev.lockstep.stream.ChangeLog;
import dev.lockstep.stream.ChangeLogFactory;
import dev.lockstep.stream.StreamPlan;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** Reads a side's change log on a thread of its own, as the job's source does. */
public final class Changes implements AutoCloseable {
  private final List<StreamEvent> events = Collections.synchronizedList(new ArrayList<>());
  private final Store store;
  private final ChangeEventBatcher batcher;
  private final CompletableFuture<Void> running;
  private volatile ChangeLog.Cursor cursor;

  /** Starts at a cursor, and waits until it has caught up. */
  public Changes(Scratch database, Store store, ChangeLog.Cursor from, String... tables) {
    Endpoint endpoint = Endpoint.parse(database.url());
    this.store = store;
    this.batcher =
        new ChangeEventBatcher(
            ChangeLogFactory.of(endpoint)
                .log(
                    Side.SOURCE,
                    endpoint,
                    database.name(),
                    Stream.of(tables).map(database::table).collect(toSet()))
                .open(),
            from,
            new StreamPlan() {},
            (batch, next) -> {
              if (batch.contains(new StreamEvent.Gap())) {
                // The log may have been reset, and its positions with it.
                events.removeIf(StreamEvent.Reached.class::isInstance);
              }
              events.addAll(batch);
              cursor = next;
              return true;
            });
    this.running =
        CompletableFuture.runAsync(
            () -> {
              try {
                batcher.run();
              } catch (InterruptedException interrupted) {
                throw new IllegalStateException(interrupted);
              }
            },
            task -> new Thread(task).start());
    catchUp();
  }

  public ChangeLog.Cursor cursor() {
    return cursor;
  }

  private void catchUp() {
    Position end = store.position();
    Waiting.until(
        "the stream has reached " + end,
        () ->
            running.isDone()
                || List.copyOf(events).stream()
                    .anyMatch(
                        event ->
                            event instanceof StreamEvent.Reached reached
                                && reached.position().covers(end)));
    running.getNow(null);
  }

  /** What has come since the last call, up to now, but for positions and layouts. */
  public List<StreamEvent> take() {
    catchUp();
    return takeSoFar();
  }

  public List<StreamEvent> takeSoFar() {
    synchronized (events) {
      List<StreamEvent> taken =
          events.stream()
              .filter(
                  event ->
                      !(event instanceof StreamEvent.Reached
                          || event instanceof StreamEvent.ColumnLayout))
              .toList();
      events.removeIf(event -> !(event instanceof StreamEvent.Reached));
      return taken;
    }
  }

  @Override
  public void close() {
    batcher.close();
    running.join();
  }
}

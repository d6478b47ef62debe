package dev.lockstep.watch;

import dev.lockstep.config.Config;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.Side;
import dev.lockstep.spi.Stores;
import dev.lockstep.spi.replication.ChangeCapture;
import dev.lockstep.spi.replication.SessionRelease;
import dev.lockstep.watch.ledger.Ledger;
import dev.lockstep.watch.ledger.LedgerLocator;
import dev.lockstep.watch.notify.KafkaTopicAdmin;
import dev.lockstep.watch.progress.SideCapture;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;

/** Makes what a watch keeps outside its process. {@link WatchReset} takes it away. */
public final class WatchResources {

  private final Config config;
  private final Stores stores;
  private final Consumer<String> notes;
  private final List<ChangeCapture> created = new ArrayList<>();

  public WatchResources(Config config, Stores stores, Consumer<String> notes) {
    this.config = config;
    this.stores = stores;
    this.notes = notes;
  }

  /**
   * Makes whatever is missing. That can take as long as the longest open transaction, and meanwhile
   * {@code waiting} is told why, once a second.
   */
  public void create(Set<Side> streamed, Consumer<String> waiting) {

    Config.Kafka kafka = config.kafka();
    if (kafka != null) {
      try (KafkaTopicAdmin broker = new KafkaTopicAdmin(kafka)) {
        if (!broker.hasTopic()) {
          broker.createTopic();
        }
      }
    }
    record(streamed);
    for (Side side : streamed) {
      for (ChangeCapture capture : captures(side)) {
        if (!capture.exists()) {
          created.add(capture);
        }
        await(
            CompletableFuture.runAsync(capture::start),
            () ->
                waiting.accept(
                    "the "
                        + side
                        + "'s stream cannot start until the transactions open there have ended,"
                        + " such as a subscription's first copy"));
      }
    }
  }

  /** The record comes first, so that nothing is ever made that it lacks. */
  private void record(Set<Side> streamed) {
    try (Ledger ledger = LedgerLocator.open(config)) {
      for (Side side : Side.values()) {
        List<ChangeCapture> servers = captures(side);
        for (int server = 0; server < servers.size(); server++) {
          ResourceLocation site =
              ResourceLocation.of(
                  config,
                  side,
                  server,
                  streamed.contains(side) ? servers.get(server).locator().orElse(null) : null);
          if (site.locator() != null || site.heartbeat() != null) {
            site.record(ledger);
          }
        }
      }
    }
  }

  private static void await(Future<?> work, Runnable eachSecond) {
    while (true) {
      try {
        work.get(1, TimeUnit.SECONDS);
        return;
      } catch (TimeoutException notYet) {
        eachSecond.run();
      } catch (ExecutionException failure) {
        throw failure.getCause() instanceof RuntimeException cause
            ? cause
            : new IllegalStateException(failure);
      } catch (InterruptedException interrupted) {
        Thread.currentThread().interrupt();
        throw new CancellationException();
      }
    }
  }

  /** Takes back the captures that {@link #create} made, after a start that failed. */
  void undo() {
    for (ChangeCapture capture : created) {
      try {
        capture.remove(Optional.empty(), what -> {});
      } catch (LockstepException failure) {
        notes.accept(
            "a slot may be left behind, which lockstep reset removes: " + failure.getMessage());
      }
    }
  }

  void requireFree(Side side) {
    captures(side)
        .forEach(capture -> SessionRelease.requireFreeSlot(config.name(), side, capture::inUse));
  }

  private List<ChangeCapture> captures(Side side) {
    return new SideCapture(stores, config, side).servers();
  }
}

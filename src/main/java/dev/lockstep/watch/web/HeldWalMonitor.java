package dev.lockstep.watch.web;

import dev.lockstep.config.Config;
import dev.lockstep.model.Endpoint;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.Side;
import dev.lockstep.spi.Store;
import dev.lockstep.spi.Stores;
import dev.lockstep.spi.replication.ChangeCapture;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/**
 * Asks each side how much of its log it keeps for the watch. The job does not report this, because
 * it matters most when the job is dead. A side that is away holds up no request, and has no figure.
 */
final class HeldWalMonitor implements AutoCloseable {
  private static final int EVERY_SECONDS = 5;

  private final ScheduledExecutorService threads = Executors.newScheduledThreadPool(2);
  private final Map<Side, Long> held = new ConcurrentHashMap<>();
  private final List<Store> stores = new ArrayList<>();

  HeldWalMonitor(Config config) {
    for (Side side : Side.values()) {
      if (config.on(side).isPostgres()) {
        List<ChangeCapture> captures = new ArrayList<>();
        for (Endpoint server : config.on(side).servers()) {
          Store store = Stores.open(side, server, 1);
          stores.add(store);
          captures.add(store.capture(config.nameOn(side, captures.size())));
        }
        var unused =
            threads.scheduleWithFixedDelay(
                () -> ask(side, captures), 0, EVERY_SECONDS, TimeUnit.SECONDS);
      }
    }
  }

  /** Of several servers, the one that keeps the most counts. */
  private void ask(Side side, List<ChangeCapture> servers) {
    try {
      servers.stream()
          .flatMapToLong(server -> server.heldBytes().stream())
          .max()
          .ifPresentOrElse(bytes -> held.put(side, bytes), () -> held.remove(side));
    } catch (LockstepException away) {
      held.remove(side);
    }
  }

  Map<Side, Long> heldBytes() {
    return new TreeMap<>(held);
  }

  @Override
  public void close() {
    threads.shutdownNow();
    stores.forEach(Store::close);
  }
}

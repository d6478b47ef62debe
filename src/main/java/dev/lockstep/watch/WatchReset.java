package dev.lockstep.watch;

import dev.lockstep.config.Config;
import dev.lockstep.config.StateDirectory;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.Position;
import dev.lockstep.model.Side;
import dev.lockstep.spi.Store;
import dev.lockstep.spi.Stores;
import dev.lockstep.spi.TableFinder;
import dev.lockstep.spi.replication.ChangeCapture;
import dev.lockstep.spi.replication.SupportsHeartbeat;
import dev.lockstep.watch.ledger.Ledger;
import dev.lockstep.watch.ledger.LedgerLocator;
import dev.lockstep.watch.ledger.Outbox;
import dev.lockstep.watch.notify.KafkaPublisher;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Removes all that a watch has made, wherever it made it, and names what it could not. */
public final class WatchReset {
  private final Config config;
  private final Consumer<String> notes;
  private final Set<String> left = new LinkedHashSet<>();

  public WatchReset(Config config, Consumer<String> notes) {
    this.config = config;
    this.notes = notes;
  }

  /**
   * Returns what is left. The state is then kept, as it is the record of that, unless {@code
   * forget}. It refuses while the watch is running.
   */
  public List<String> run(boolean forget) {
    StateDirectory state = config.state();
    try (StateDirectory.Claim unused = state.claim();
        // Opening the ledger refuses another watch's state.
        Ledger ledger = LedgerLocator.open(config)) {
      LedgerLocator.requireUnattended(config, ledger);
      Stream.concat(
              ResourceLocation.recorded(ledger).stream(),
              ResourceLocation.configured(config).stream())
          .distinct()
          .forEach(site -> at(site, store -> clear(site, store)));
      for (ResourceLocation site : ResourceLocation.configured(config)) {
        at(site, store -> store.capture(site.watch()).leftover().ifPresent(left::add));
      }
      Stream.of(Side.values())
          .forEach(
              side ->
                  config.on(side).servers().stream()
                      .flatMap(server -> Stream.ofNullable(server.provided().slot()))
                      .forEach(
                          slot ->
                              notes.accept(
                                  "left the provided slot %s on the %s, which keeps WAL until an administrator runs SELECT pg_drop_replication_slot('%1$s')"
                                      .formatted(slot, side))));
      deliverFindings(ledger);
      if (left.isEmpty() || forget) {
        if (LedgerLocator.areShared(config)) {
          ledger.drop();
          notes.accept("removed the ledger in " + LedgerLocator.place(config));
        }
        ledger.close();
        state.erase();
        notes.accept("removed the state in " + state.root());
      }
    }
    return List.copyOf(left);
  }

  /** A database that fails does not keep the others from being cleared. */
  private void at(ResourceLocation site, Consumer<Store> step) {
    try (Store store = Stores.open(site.side(), site.endpoint(config), 1)) {
      step.accept(store);
    } catch (LockstepException failure) {
      left.add(
          failure.getMessage()
              + (site.isIn(config)
                  ? ""
                  : ". That is the watch's former "
                      + site.side()
                      + ", where it has left its slot and publication, or its heartbeat row"));
    }
  }

  private void clear(ResourceLocation site, Store store) {
    String where =
        site.isIn(config)
            ? "the " + site.side()
            : "the former " + site.side() + ", " + site.endpoint(config);
    ChangeCapture capture = store.capture(site.watch());
    capture.remove(
        Optional.ofNullable(site.locator()),
        what -> notes.accept("removed " + what + " on " + where));
    String heartbeat = site.heartbeat();
    if (heartbeat != null) {
      new TableFinder(site.side(), store)
          .lookFor(heartbeat)
          .map(table -> SupportsHeartbeat.require(store).heartbeat(table, site.watch()))
          .filter(row -> !row.read().equals(Position.NONE))
          .ifPresent(
              row -> {
                row.remove();
                notes.accept("removed the heartbeat row on " + where);
              });
    }
  }

  /** The ledger is the only place that has the records which Kafka is yet to get. */
  private void deliverFindings(Ledger ledger) {
    if (config.kafka() != null && ledger.outbox(Outbox.Output.KAFKA).holdsFindings()) {
      try (KafkaPublisher publisher = new KafkaPublisher(config, ledger, table -> true)) {
        publisher.deliver();
      } catch (LockstepException failure) {
        left.add("some findings have not reached Kafka: " + failure.getMessage());
      }
    }
  }
}

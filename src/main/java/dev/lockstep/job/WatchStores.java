package dev.lockstep.job;

import dev.lockstep.config.Config;
import dev.lockstep.ledger.DailyBudget;
import dev.lockstep.model.Side;
import dev.lockstep.plan.TablePlanner;
import dev.lockstep.spi.Budget;
import dev.lockstep.spi.Pairing;
import dev.lockstep.spi.Stores;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/** Opens a watch's databases, and finds its tables in them. */
public final class WatchStores {
  private WatchStores() {}

  /** The stores of a running watch, whose queries are charged to its daily budget. */
  static Stores open(Config config, int connections) {
    return unbudgeted(config, connections).spendingFrom(budget(config));
  }

  /** For checks, which run only queries that bill nothing. */
  public static Stores unbudgeted(Config config, int connections) {
    Stores stores = Stores.open(config.source(), config.target(), connections);
    Config.Loading loading = config.loading();
    return loading == null || !config.hasOtherTarget()
        ? stores
        : new Stores(
            stores.source(),
            new TwoTargets(
                stores.target(), Stores.open(Side.TARGET, loading.dataset(), connections)));
  }

  static Budget budget(Config config) {
    return new DailyBudget(
        Ledgers.ofLoads(config), config.billing().bytesPerDay(), System::currentTimeMillis);
  }

  /** The pairs with the target, and then those with the loaded copies. */
  static Pairing pairing(Config config, Stores stores) {
    return joined(
        config,
        () -> Pairing.of(stores, config.tables(), config.heartbeat()),
        () -> Loads.pairing(config, stores.source()));
  }

  /** The same, less those that the planner refuses. */
  static Pairing plan(Config config, Stores stores) {
    return joined(
        config,
        () -> TablePlanner.plan(stores, config.tables(), config.heartbeat()),
        () -> Loads.plan(config, stores.source()));
  }

  private static Pairing joined(
      Config config, Supplier<Pairing> withTarget, Supplier<Pairing> loaded) {
    List<Pairing> parts = new ArrayList<>();
    if (config.hasOtherTarget()) {
      parts.add(withTarget.get());
    }
    if (config.loading() != null) {
      parts.add(loaded.get());
    }
    return new Pairing(
        parts.stream().flatMap(part -> part.pairs().stream()).toList(),
        parts.get(0).onlyIn(),
        parts.stream().flatMap(part -> part.problems().stream()).distinct().toList());
  }
}

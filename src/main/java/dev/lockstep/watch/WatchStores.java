package dev.lockstep.watch;

import dev.lockstep.config.Config;
import dev.lockstep.model.Side;
import dev.lockstep.spi.BillingBudget;
import dev.lockstep.spi.Stores;
import dev.lockstep.watch.ledger.DailyBillingBudget;
import dev.lockstep.watch.ledger.LedgerLocator;
import dev.lockstep.watch.progress.TargetWithDataset;

/** Opens a watch's databases. */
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
            new TargetWithDataset(
                stores.target(), Stores.open(Side.TARGET, loading.dataset(), connections)));
  }

  public static BillingBudget budget(Config config) {
    return new DailyBillingBudget(
        LedgerLocator.ofLoads(config), config.billing().bytesPerDay(), System::currentTimeMillis);
  }
}

package dev.lockstep.watch.load;

import dev.lockstep.compare.Digests;
import dev.lockstep.config.Config;
import dev.lockstep.config.StateDirectory;
import dev.lockstep.diff.InterruptibleSleep;
import dev.lockstep.load.LoadClock;
import dev.lockstep.load.LoadedTable;
import dev.lockstep.load.MigbqProgress;
import dev.lockstep.load.RangeUploader;
import dev.lockstep.load.TableLoader;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.Side;
import dev.lockstep.model.spec.TablePair;
import dev.lockstep.plan.Pairing;
import dev.lockstep.plan.TablePlanner;
import dev.lockstep.spi.BillingBudget;
import dev.lockstep.spi.Store;
import dev.lockstep.spi.Stores;
import dev.lockstep.watch.ledger.LedgerLocator;
import dev.lockstep.watch.ledger.LoadLedger;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A config's loads: its databases, its ledger, and the locks that keep one loader to a table. */
public final class LoadContext implements AutoCloseable {
  /** Under the minute after which cron may start the same command again. */
  private static final Duration LOCK_PATIENCE = Duration.ofSeconds(45);

  public static final LoadClock CLOCK =
      new LoadClock() {
        @Override
        public long now() {
          return System.currentTimeMillis();
        }

        @Override
        public void sleep(long millis) {
          InterruptibleSleep.nanos(Duration.ofMillis(millis).toNanos());
        }
      };

  private final Config config;
  private final Config.Loading loading;
  private final Stores stores;
  private final LoadLedger ledger;
  private final @Nullable MigbqProgress migbq;

  public LoadContext(Config config, BillingBudget budget) {
    if (config.loading() == null) {
      throw new LockstepException(
          "the config has no bigquery section, so there is nothing to load. Add one, with a project"
              + " and a dataset");
    }
    this.config = config;
    this.loading = config.loading();
    this.stores = Stores.open(config.source(), loading.dataset(), 2).spendingFrom(budget);
    this.ledger = LedgerLocator.ofLoads(config);
    Config.Migbq progress = loading.migbq();
    this.migbq =
        progress == null
            ? null
            : new MigbqProgress(
                Stores.open(Side.SOURCE, progress.database(), 1),
                progress.table(),
                progress.logTable());
  }

  public List<String> caveats() {
    return stores.caveats();
  }

  /** Fails if the dataset is not there, or may not be seen. */
  public Pairing pairing() {
    var unused = stores.target().tables();
    return TablePlanner.planLoads(config, stores.source(), LoadedTable::survey);
  }

  /** Waits a while for any other loader of the table to end. */
  public StateDirectory.Claim lock(TablePair pair) {
    String table = stores.warehouse().fullName(pair.target());
    Optional<StateDirectory.Claim> claim =
        LedgerLocator.areShared(config)
            ? ledger.lock(table, LOCK_PATIENCE).map(release -> release::run)
            : config
                .state()
                .claimLoad(Digests.sha256(List.of(table)).substring(0, 16), LOCK_PATIENCE);
    return claim.orElseThrow(
        () ->
            new LockstepException(
                "another command is loading " + table + ", so this one left it alone"));
  }

  /** The caller must hold the table's lock. */
  public TableLoader loader(TablePair pair) {
    return new TableLoader(
        LoadedTable.provide(stores, pair),
        ledger,
        CLOCK,
        loading.batchRows(),
        migbq,
        HexFormat.of().toHexDigits(new SecureRandom().nextLong()));
  }

  public RangeUploader uploader(TablePair pair) {
    return new RangeUploader(new LoadedTable(stores, pair), ledger, CLOCK);
  }

  Store source() {
    return stores.source();
  }

  LoadLedger ledger() {
    return ledger;
  }

  @Override
  public void close() {
    try (stores) {
      if (migbq != null) {
        migbq.store().close();
      }
    }
  }
}

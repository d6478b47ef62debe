package dev.lockstep.watch.load;

import dev.lockstep.compare.Digests;
import dev.lockstep.config.Config;
import dev.lockstep.config.StateDirectory;
import dev.lockstep.load.LoadedTable;
import dev.lockstep.load.Loader;
import dev.lockstep.load.MigbqProgress;
import dev.lockstep.load.Shipper;
import dev.lockstep.load.Time;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.Side;
import dev.lockstep.model.spec.TablePair;
import dev.lockstep.plan.Pairing;
import dev.lockstep.plan.TablePlanner;
import dev.lockstep.spi.Budget;
import dev.lockstep.spi.Store;
import dev.lockstep.spi.Stores;
import dev.lockstep.watch.ledger.Ledgers;
import dev.lockstep.watch.ledger.LoadLedger;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;

/** A config's loads: its databases, its ledger, and the locks that keep one loader to a table. */
public final class Loads implements AutoCloseable {
  /** Under the minute after which cron may start the same command again. */
  private static final Duration LOCK_PATIENCE = Duration.ofSeconds(45);

  public static final Time CLOCK =
      new Time() {
        @Override
        public long now() {
          return System.currentTimeMillis();
        }

        @Override
        public void sleep(long millis) {
          try {
            Thread.sleep(millis);
          } catch (InterruptedException stopped) {
            Thread.currentThread().interrupt();
            throw new CancellationException();
          }
        }
      };

  private final Config config;
  private final Config.Loading loading;
  private final Stores stores;
  private final LoadLedger ledger;
  private final @Nullable MigbqProgress migbq;

  public Loads(Config config, Budget budget) {
    if (config.loading() == null) {
      throw new LockstepException(
          "the config has no bigquery section, so there is nothing to load. Add one, with a project"
              + " and a dataset");
    }
    this.config = config;
    this.loading = config.loading();
    this.stores = Stores.open(config.source(), loading.dataset(), 2).spendingFrom(budget);
    this.ledger = Ledgers.ofLoads(config);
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
        Ledgers.areShared(config)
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
  public Loader loader(TablePair pair) {
    return new Loader(
        LoadedTable.provide(stores, pair),
        ledger,
        CLOCK,
        loading.batchRows(),
        migbq,
        HexFormat.of().toHexDigits(new SecureRandom().nextLong()));
  }

  public Shipper shipper(TablePair pair) {
    return new Shipper(new LoadedTable(stores, pair), ledger, CLOCK);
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

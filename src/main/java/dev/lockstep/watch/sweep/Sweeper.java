package dev.lockstep.watch.sweep;

import dev.lockstep.compare.Comparison;
import dev.lockstep.config.Config;
import dev.lockstep.diff.ChunkComparer;
import dev.lockstep.diff.Pace;
import dev.lockstep.diff.bisect.Method;
import dev.lockstep.diff.bisect.Tuning;
import dev.lockstep.model.spec.TablePair;
import dev.lockstep.plan.EmptyFilters;
import dev.lockstep.spi.Stores;
import dev.lockstep.watch.Keyspaces;
import dev.lockstep.watch.WatchSpec;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;

/**
 * The database work of sweeps, for one thread. It keeps each table's bisector while its sweep
 * lasts.
 */
public final class Sweeper implements AutoCloseable {
  private record Prepared(long attempt, Sweep sweep) {}

  private final Stores stores;
  private final Config config;
  private final Pace pace;
  private final int maxTables;

  /** The table that was used least recently comes first. */
  private final Map<TablePair, Prepared> prepared = new LinkedHashMap<>(16, 0.75f, true);

  /**
   * @param among the number of sweepers that share the cap on rows a second
   * @param maxTables the most unfinished sweeps to keep
   */
  public Sweeper(WatchSpec spec, int among, int maxTables) {
    this.maxTables = maxTables;
    this.stores = spec.openStores(1);
    this.config = spec.config();
    long cap = config.sweep().maxRowsPerSecond();
    this.pace = new Pace(cap == Pace.UNLIMITED ? cap : Math.max(1, cap / among), 1);
  }

  public static ChunkComparer comparer(
      Stores stores, Config config, Comparison comparison, Pace pace) {
    return new ChunkComparer(
        stores,
        comparison,
        new Method(
            config.sweep().fingerprint(),
            Tuning.DEFAULT,
            ThreadLocalRandom.current().nextLong(),
            Method.Attempts.ONE,
            System::nanoTime),
        pace);
  }

  public Sweep sweep(TablePair pair, long attempt) {
    Prepared known = prepared.get(pair);
    if (known == null || known.attempt() != attempt) {
      Comparison comparison = new Comparison(stores.describe(pair));
      known =
          new Prepared(
              attempt,
              Keyspaces.of(stores, comparison)
                  .<Sweep>map(keyspace -> new Sweep.OfKeys(comparison, keyspace, pace))
                  .orElseGet(() -> new Sweep.OfRows(comparer(stores, config, comparison, pace))));
      prepared.put(pair, known);
      if (prepared.size() > maxTables) {
        finish(prepared.keySet().iterator().next());
      }
    }
    return known.sweep();
  }

  public void requireLiveRows(Sweep sweep) {
    new EmptyFilters(stores).requireLiveRows(sweep.comparison());
  }

  /** Lets go of what is kept for a table, such as its sample of keys. */
  public void finish(TablePair pair) {
    prepared.remove(pair);
  }

  @Override
  public void close() {
    stores.close();
  }
}

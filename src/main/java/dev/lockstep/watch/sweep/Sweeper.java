package dev.lockstep.watch.sweep;

import dev.lockstep.compare.Comparison;
import dev.lockstep.config.Config;
import dev.lockstep.diff.ChunkComparer;
import dev.lockstep.diff.LoadBackoff;
import dev.lockstep.diff.RowRateLimiter;
import dev.lockstep.diff.bisect.BisectOptions;
import dev.lockstep.diff.bisect.BisectSizes;
import dev.lockstep.model.PairDefinition;
import dev.lockstep.model.spec.TablePair;
import dev.lockstep.plan.EmptyFilters;
import dev.lockstep.spi.Stores;
import dev.lockstep.watch.KeyspaceAdapter;
import dev.lockstep.watch.WatchSpec;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The database work of sweeps, for one thread. It keeps each table's bisector while its sweep
 * lasts.
 */
public final class Sweeper implements AutoCloseable {
  private record Prepared(long attempt, TableSweep sweep) {}

  private static final Logger LOG = LoggerFactory.getLogger(Sweeper.class);

  private final Stores stores;
  private final Config config;
  private final RowRateLimiter rateLimiter;
  private final int maxTables;
  private final List<LoadBackoff> backoffs;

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
    this.rateLimiter =
        new RowRateLimiter(cap == RowRateLimiter.UNLIMITED ? cap : Math.max(1, cap / among), 1);
    this.backoffs =
        LoadBackoff.protect(
            stores, config.sweep().maxLoad(), rateLimiter, note -> LOG.info("Sweeps: {}", note));
  }

  /** Why it is resting between queries, if it is. */
  public Optional<String> slowedBy() {
    return backoffs.stream().flatMap(backoff -> backoff.cause().stream()).findFirst();
  }

  public static ChunkComparer comparer(
      Stores stores, Config config, Comparison comparison, RowRateLimiter rateLimiter) {
    return new ChunkComparer(
        stores,
        comparison,
        new BisectOptions(
            config.sweep().fingerprint(),
            BisectSizes.DEFAULT,
            ThreadLocalRandom.current().nextLong(),
            BisectOptions.Attempts.ONE,
            System::nanoTime),
        rateLimiter);
  }

  /** See {@link Stores#describeAll}. */
  public Function<TablePair, PairDefinition> describeAll(List<TablePair> pairs) {
    return stores.describeAll(pairs);
  }

  public TableSweep sweep(TablePair pair, long attempt) {
    return sweep(pair, attempt, stores::describe);
  }

  /** A sweep that is not prepared yet takes its definition from {@code definitions}. */
  public TableSweep sweep(
      TablePair pair, long attempt, Function<TablePair, PairDefinition> definitions) {
    Prepared known = prepared.get(pair);
    if (known == null || known.attempt() != attempt) {
      Comparison comparison = new Comparison(definitions.apply(pair)).agedAt(stores.source()::now);
      known =
          new Prepared(
              attempt,
              KeyspaceAdapter.of(stores, comparison)
                  .<TableSweep>map(
                      keyspace -> new TableSweep.OfKeys(comparison, keyspace, rateLimiter))
                  .orElseGet(
                      () ->
                          new TableSweep.OfRows(
                              comparer(stores, config, comparison, rateLimiter))));
      prepared.put(pair, known);
      if (prepared.size() > maxTables) {
        finish(prepared.keySet().iterator().next());
      }
    }
    return known.sweep();
  }

  public void requireLiveRows(TableSweep sweep) {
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

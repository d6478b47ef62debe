package dev.lockstep.job;

import dev.lockstep.bisect.Bisector;
import dev.lockstep.compare.Comparison;
import dev.lockstep.model.Fingerprint;
import dev.lockstep.model.TablePair;
import dev.lockstep.spi.Stores;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * The database work of sweeps, for one thread. It keeps each table's bisector while its sweep
 * lasts.
 */
final class Sweeper implements AutoCloseable {
  private record Prepared(long attempt, Bisector bisector) {}

  private final Stores stores;
  private final @Nullable Fingerprint fingerprint;
  private final Map<TablePair, Prepared> prepared = new HashMap<>();

  Sweeper(WatchSpec spec) {
    this.stores = spec.openStores(1);
    this.fingerprint = spec.config().sweep().fingerprint();
  }

  Bisector bisector(TablePair pair, long attempt) {
    Prepared known = prepared.get(pair);
    if (known == null || known.attempt() != attempt) {
      known =
          new Prepared(
              attempt,
              Bisector.of(
                  stores,
                  new Comparison(stores.describe(pair)),
                  fingerprint,
                  ThreadLocalRandom.current().nextLong()));
      prepared.put(pair, known);
    }
    return known.bisector();
  }

  @Override
  public void close() {
    stores.close();
  }
}

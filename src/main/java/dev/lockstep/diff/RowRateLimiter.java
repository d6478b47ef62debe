package dev.lockstep.diff;

import static java.util.Objects.requireNonNull;

import dev.lockstep.compare.Comparison;
import dev.lockstep.diff.bisect.BisectOptions;
import dev.lockstep.diff.bisect.BisectSizes;
import dev.lockstep.diff.bisect.Bisector;
import dev.lockstep.model.Fingerprint;
import dev.lockstep.model.Key;
import dev.lockstep.model.KeyRange;
import dev.lockstep.model.PairDefinition;
import dev.lockstep.model.Row;
import dev.lockstep.model.Side;
import dev.lockstep.spi.Checksum;
import dev.lockstep.spi.RowSelection;
import dev.lockstep.spi.Stores;
import dev.lockstep.spi.TableReader;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A cap on the rows that are read from each side in a second. Safe for use by several threads. */
public final class RowRateLimiter {
  public static final long UNLIMITED = Long.MAX_VALUE;

  private static final long SECOND = TimeUnit.SECONDS.toNanos(1);

  private final long rowsPerSecond;
  private final int threads;

  /** For each side, when the rows read so far will have been paid for. */
  private final Map<Side, AtomicLong> paidUntil =
      Map.of(
          Side.SOURCE,
          new AtomicLong(System.nanoTime()),
          Side.TARGET,
          new AtomicLong(System.nanoTime()));

  public RowRateLimiter(long rowsPerSecond, int threads) {
    this.rowsPerSecond = rowsPerSecond;
    this.threads = threads;
  }

  /**
   * A bisector that keeps to the cap. A query that sums rows cannot be slowed, so the threads'
   * chunks hold a second's rows between them, and a table that cannot be cut into chunks is
   * streamed.
   */
  public Bisector bisector(Stores stores, Comparison comparison, BisectOptions method) {
    TableReader source = stores.reader(Side.SOURCE, comparison.projection(Side.SOURCE));
    TableReader target = stores.reader(Side.TARGET, comparison.projection(Side.TARGET));
    PairDefinition tables = comparison.definition();
    BisectSizes tuning =
        method
            .tuning()
            .scaledTo(Math.max(tables.source().estimatedRows(), tables.target().estimatedRows()));
    if (rowsPerSecond == UNLIMITED) {
      return new Bisector(comparison, source, target, method.with(method.fingerprint(), tuning));
    }
    return new Bisector(
        comparison,
        new LimitedReader(Side.SOURCE, source),
        new LimitedReader(Side.TARGET, target),
        method.with(
            comparison.sortsAlike() ? method.fingerprint() : Fingerprint.STREAMED,
            tuning.chunksOf(rowsPerSecond / threads)));
  }

  /**
   * A second's unused rows may be made up for, so that a wait for one side serves the other too.
   */
  public void acquire(Side side, long rows) {
    if (rowsPerSecond == UNLIMITED) {
      return;
    }
    long cost = (long) ((double) rows * SECOND / rowsPerSecond);
    long until =
        requireNonNull(paidUntil.get(side))
            .updateAndGet(paid -> Math.max(paid, System.nanoTime() - SECOND) + cost);
    InterruptibleSleep.nanos(until - System.nanoTime());
  }

  boolean isUnlimited() {
    return rowsPerSecond == UNLIMITED;
  }

  /** The cap for one thread. */
  long share() {
    return rowsPerSecond == UNLIMITED ? UNLIMITED : Math.max(1, rowsPerSecond / threads);
  }

  private final class LimitedReader implements TableReader {
    private final Side side;
    private final TableReader reader;

    LimitedReader(Side side, TableReader reader) {
      this.side = side;
      this.reader = reader;
    }

    @Override
    public List<Checksum> checksum(RowSelection selection, Fingerprint fingerprint, long seed) {
      List<Checksum> sums = reader.checksum(selection, fingerprint, seed);
      acquire(side, sums.stream().mapToLong(Checksum::rows).sum());
      return sums;
    }

    @Override
    public void scan(RowSelection selection, Consumer<Row> rows) {
      reader.scan(selection, rows.andThen(row -> acquire(side, 1)));
    }

    @Override
    public boolean hashesInWorker() {
      return reader.hashesInWorker();
    }

    @Override
    public void hashes(
        RowSelection.Ranges leaves, Fingerprint fingerprint, long seed, RowHashes out) {
      reader.hashes(
          leaves,
          fingerprint,
          seed,
          (hash, key) -> {
            out.accept(hash, key);
            acquire(side, 1);
          });
    }

    @Override
    public String checksumScheme() {
      return reader.checksumScheme();
    }

    @Override
    public boolean hashesCheaply() {
      return reader.hashesCheaply();
    }

    @Override
    public Optional<String> cannotSum() {
      return reader.cannotSum();
    }

    /** Chunks must stay as small as the cap has made them. */
    @Override
    public boolean isScattered() {
      return false;
    }

    @Override
    public boolean sendsCheaply() {
      return reader.sendsCheaply();
    }

    @Override
    public Optional<List<Row>> sample(@Nullable Key lower, int step) {
      return reader.sample(lower, step);
    }

    @Override
    public List<Row> cut(KeyRange range, int step, int limit) {
      return reader.cut(range, step, limit);
    }

    @Override
    public Optional<Row> last() {
      return reader.last();
    }

    @Override
    public boolean hasRows() {
      return reader.hasRows();
    }

    @Override
    public boolean admits(Key bound) {
      return reader.admits(bound);
    }

    @Override
    public void fetch(Collection<Key> keys, Consumer<Row> rows) {
      reader.fetch(keys, rows.andThen(row -> acquire(side, 1)));
    }

    @Override
    public void lookUp(Collection<Key> keys, VersionedRows rows) {
      reader.lookUp(keys, rows);
    }
  }
}

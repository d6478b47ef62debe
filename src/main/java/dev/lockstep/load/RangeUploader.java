package dev.lockstep.load;

import static java.util.Objects.requireNonNull;

import dev.lockstep.compare.Difference;
import dev.lockstep.model.Key;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.Row;
import dev.lockstep.model.Side;
import dev.lockstep.spi.Checksum;
import dev.lockstep.spi.TableReader;
import dev.lockstep.spi.write.Warehouse;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;

/** Reads the rows of one ordered job, and sends them. Doing so twice does no harm. */
public final class RangeUploader {
  private static final int KEYS_AT_ONCE = 4000;

  private final LoadedTable table;
  private final LoadLog log;
  private final LoadClock time;
  private final TableReader source;

  public RangeUploader(LoadedTable table, LoadLog log, LoadClock time) {
    this.table = table;
    this.log = log;
    this.time = time;
    this.source = table.reader(Side.SOURCE, table.rows());
  }

  /** A failure is left in the ledger, on the job's ranges. */
  public void upload(String jobId) {
    try {
      if (!ordered(jobId).isEmpty() && table.warehouse().job(jobId) instanceof Warehouse.Absent) {
        send(jobId);
      }
    } catch (LockstepException failure) {
      save(ordered(jobId), range -> range.withError(failure.getMessage()));
    }
  }

  private void send(String jobId) {
    save(ordered(jobId), range -> seenAgain(range).withError(null));
    List<LoadRange> ranges = ordered(jobId);
    LoadRange.Step step = requireNonNull(ranges.get(0).pending()).step();
    try (Warehouse.RowBatch parcel =
        table
            .warehouse()
            .newBatch(table.pair().target(), table.rows(), step == LoadRange.Step.REPLACE)) {
      List<Warehouse.UnfitValueException> unfit = new ArrayList<>();
      switch (step) {
        case APPEND ->
            ranges.forEach(
                range -> table.keys().inSlices(range, slice -> source.scan(slice, parcel::add)));
        case REPLACE -> addDifferences(ranges, true, parcel::add, parcel::drop);
        case FILL ->
            addDifferences(ranges, false, row -> addIfFit(row, parcel, unfit), parcel::drop);
      }
      unfit.forEach(failure -> save(ranges, range -> range.withError(failure.getMessage())));
      if (!parcel.isEmpty()) {
        new LoadJobQuota(log, table.name(), time).take();
        parcel.send(jobId);
      } else if (unfit.isEmpty()) {
        save(ranges, LoadRange::needless);
      }
    }
  }

  /**
   * The late rows of many ranges share a job, so one that does not fit must not hold the others up.
   */
  private static void addIfFit(
      Row row, Warehouse.RowBatch parcel, List<Warehouse.UnfitValueException> first) {
    try {
      parcel.add(row);
    } catch (Warehouse.UnfitValueException unfit) {
      if (first.isEmpty()) {
        first.add(unfit);
      }
    }
  }

  /**
   * The upload that lands may be an earlier one than this, so a checksum stands only if all agree.
   */
  private LoadRange seenAgain(LoadRange range) {
    Checksum now = table.keys().checksum(range);
    if (requireNonNull(range.pending()).step() == LoadRange.Step.REPLACE
        || (range.seen() != null && !now.equals(range.seen()))) {
      return range.unsure(now.rows());
    }
    return range.seeing(now, time.now());
  }

  private void addDifferences(
      List<LoadRange> ranges, boolean replaces, Consumer<Row> rows, Consumer<Row> drops) {
    List<LoadRange> all = log.ranges(table.name());
    Set<Key> wanted = new HashSet<>();
    Consumer<Difference> add =
        difference -> {
          // A key's differences come together, and it must be fetched once.
          if (wanted.size() >= KEYS_AT_ONCE && !wanted.contains(difference.key())) {
            fetch(wanted, rows);
          }
          wanted.add(difference.key());
          Optional.ofNullable(difference.target()).ifPresent(drops);
        };
    int last = all.get(all.size() - 1).number();
    if (replaces) {
      new RangeAuditor(table, table.whole(), ranges, last).run(time.now(), add);
    } else {
      new RangeAuditor(table, table.byKey(), ranges, last).findMissing(time.now(), add);
    }
    fetch(wanted, rows);
  }

  private void fetch(Set<Key> wanted, Consumer<Row> rows) {
    Set<Key> found = new HashSet<>();
    source.fetch(
        wanted,
        row -> {
          Key key = table.whole().keyOf(row);
          if (wanted.contains(key)) {
            if (!found.add(key)) {
              throw new LockstepException(
                  "%s has two rows with the key %s, so a load cannot tell them apart. Name a key that is unique"
                      .formatted(table.pair().source(), table.named(key)));
            }
            rows.accept(row);
          }
        });
    wanted.clear();
  }

  private List<LoadRange> ordered(String jobId) {
    return log.ranges(table.name()).stream()
        .filter(range -> range.pending() != null && range.pending().jobId().equals(jobId))
        .toList();
  }

  private void save(List<LoadRange> ranges, UnaryOperator<LoadRange> change) {
    log.save(table.name(), ranges.stream().map(change).toList(), List.of());
  }
}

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
public final class Shipper {
  private static final int KEYS_AT_ONCE = 4000;

  private final LoadedTable table;
  private final LoadLog log;
  private final Time time;
  private final TableReader source;

  public Shipper(LoadedTable table, LoadLog log, Time time) {
    this.table = table;
    this.log = log;
    this.time = time;
    this.source = table.reader(Side.SOURCE, table.rows());
  }

  /** A failure is left in the ledger, on the job's ranges. */
  public void ship(String jobId) {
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
    List<Range> ranges = ordered(jobId);
    Range.Step step = requireNonNull(ranges.get(0).pending()).step();
    try (Warehouse.Parcel parcel =
        table.warehouse().parcel(table.pair().target(), table.rows(), step == Range.Step.REPLACE)) {
      List<Warehouse.Unfit> unfit = new ArrayList<>();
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
        new Quota(log, table.name(), time).take();
        parcel.send(jobId);
      } else if (unfit.isEmpty()) {
        save(ranges, Range::needless);
      }
    }
  }

  /**
   * The late rows of many ranges share a job, so one that does not fit must not hold the others up.
   */
  private static void addIfFit(Row row, Warehouse.Parcel parcel, List<Warehouse.Unfit> first) {
    try {
      parcel.add(row);
    } catch (Warehouse.Unfit unfit) {
      if (first.isEmpty()) {
        first.add(unfit);
      }
    }
  }

  /**
   * The upload that lands may be an earlier one than this, so a checksum stands only if all agree.
   */
  private Range seenAgain(Range range) {
    Checksum now = table.keys().checksum(range);
    if (requireNonNull(range.pending()).step() == Range.Step.REPLACE
        || (range.seen() != null && !now.equals(range.seen()))) {
      return range.unsure(now.rows());
    }
    return range.seeing(now, time.now());
  }

  private void addDifferences(
      List<Range> ranges, boolean replaces, Consumer<Row> rows, Consumer<Row> drops) {
    List<Range> all = log.ranges(table.name());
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
      new Audit(table, table.whole(), ranges, last).run(time.now(), add);
    } else {
      new Audit(table, table.byKey(), ranges, last).findMissing(time.now(), add);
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

  private List<Range> ordered(String jobId) {
    return log.ranges(table.name()).stream()
        .filter(range -> range.pending() != null && range.pending().jobId().equals(jobId))
        .toList();
  }

  private void save(List<Range> ranges, UnaryOperator<Range> change) {
    log.save(table.name(), ranges.stream().map(change).toList(), List.of());
  }
}

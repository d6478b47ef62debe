package dev.lockstep.load;

import static java.util.Objects.requireNonNullElse;

import dev.lockstep.compare.FindingWriter;
import dev.lockstep.model.Key;
import dev.lockstep.model.KeyRange;
import dev.lockstep.model.result.Finding;
import dev.lockstep.model.spec.TablePair;
import dev.lockstep.spi.Checksum;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What one command does with one table's ranges. The caller must hold the table's lock.
 *
 * <p>It is made once the lock is held and dropped before it is released, and one thread owns it
 * meanwhile. All that it must remember is in the ledger.
 */
public final class TableLoader {
  /** The rows of a review's newest ranges, and as many again of those longest unchecked. */
  private static final long REVIEWED_ROWS = 5_000_000;

  private static final long FIRST_BACKOFF_MILLIS = 1000;

  /** One job to send. */
  public record PendingUpload(TablePair pair, String jobId) implements Serializable {}

  private final LoadedTable table;
  private final LoadLog log;
  private final LoadClock time;
  private final long batchRows;
  private final LoadJobTracker jobs;
  private final String owner;

  /** New ranges are filled where the table may already have some of their keys. */
  private final LoadRange.Step forNewRanges;

  /**
   * Takes the table over, unless the ledger knows all that is in it. {@code newOwner} must be
   * unique.
   */
  public TableLoader(
      LoadedTable table,
      LoadLog log,
      LoadClock time,
      long batchRows,
      @Nullable MigbqProgress migbq,
      String newOwner) {
    this.table = table;
    this.log = log;
    this.time = time;
    this.batchRows = batchRows;
    this.jobs = new LoadJobTracker(table, log, time);
    LoadLog.Takeover takeover =
        new TableOwnership(table, log, jobs, migbq).claim(newOwner, batchRows);
    this.owner = takeover.owner();
    this.forNewRanges = takeover.bounded() ? LoadRange.Step.APPEND : LoadRange.Step.FILL;
  }

  public TablePair pair() {
    return table.pair();
  }

  /** Waits for the jobs that earlier commands left. */
  public void settle() {
    var unused = jobs.settle(owner);
  }

  /** Orders the keys above the mark, in few enough ranges to leave half of the spare jobs. */
  public void orderNew() {
    List<LoadRange> known = ranges();
    List<LoadRange> kept = RangePlanner.joined(known);
    if (kept.size() < known.size()) {
      log.save(table.name(), kept, known.stream().filter(range -> !kept.contains(range)).toList());
    }
    LoadRange top = known.isEmpty() ? null : known.get(known.size() - 1);
    Key mark = top == null ? null : top.upper();
    table
        .keys()
        .lastAbove(mark)
        .ifPresent(
            last ->
                log.save(
                    table.name(),
                    RangePlanner.cut(
                            table.keys(),
                            new KeyRange(mark, last),
                            top == null ? 1 : top.number() + 1,
                            batchRows,
                            Math.max(1, new LoadJobQuota(log, table.name(), time).spare() / 2))
                        .stream()
                        .flatMap(
                            range -> jobs.ordered(owner, forNewRanges, List.of(range)).stream())
                        .toList(),
                    List.of()));
  }

  /** Looks for late rows in the newest ranges, and in the others in turn. */
  public void reviewSome() {
    List<LoadRange> newestFirst = new ArrayList<>(loaded());
    Collections.reverse(newestFirst);
    List<LoadRange> chosen = new ArrayList<>(upTo(REVIEWED_ROWS, newestFirst));
    chosen.addAll(
        upTo(
            REVIEWED_ROWS,
            newestFirst.stream()
                .skip(chosen.size())
                .sorted(Comparator.comparing(LoadRange::checkedAt))
                .toList()));
    review(chosen.stream().sorted(Comparator.comparing(LoadRange::number)).toList());
  }

  private static List<LoadRange> upTo(long rows, List<LoadRange> ranges) {
    int count = 0;
    for (long taken = 0; count < ranges.size() && taken < rows; count++) {
      taken += ranges.get(count).rows();
    }
    return ranges.subList(0, count);
  }

  /**
   * Looks for late rows in every range that could hold this key or a greater one; in all, given
   * null.
   */
  public void reviewFrom(@Nullable Key lowest) {
    Comparator<Key> order = table.order().orElse(null);
    review(
        loaded().stream()
            .filter(
                range ->
                    lowest == null || order == null || order.compare(range.upper(), lowest) >= 0)
            .toList());
  }

  /** Only the source is read. The copy is asked only about ranges whose keys have changed. */
  private void review(List<LoadRange> ranges) {
    List<LoadRange> changed = new ArrayList<>();
    List<LoadRange> written = new ArrayList<>();
    for (LoadRange range : ranges) {
      Checksum now = table.keys().checksum(range);
      (now.equals(range.seen()) ? written : changed).add(range.seeing(now, time.now()));
    }
    written.addAll(jobs.ordered(owner, LoadRange.Step.FILL, changed));
    log.save(table.name(), written, List.of());
  }

  /** Orders that the ranges which hold these keys be replaced. */
  public void orderRepair(Collection<Key> keys) {
    List<LoadRange> all = ranges();
    Comparator<Key> order = table.sharedOrder().orElse(null);
    orderRepairOf(
        order == null || all.isEmpty()
            ? all
            : keys.stream()
                .map(key -> KeyOrder.placeOf(key, all, order))
                .distinct()
                .sorted()
                .map(all::get)
                .toList());
  }

  void orderRepairOf(List<LoadRange> ranges) {
    log.save(
        table.name(),
        jobs.ordered(
            owner,
            LoadRange.Step.REPLACE,
            ranges.stream().filter(range -> range.pending() == null).toList()),
        List.of());
  }

  /** The keys that findings about this table's rows name. */
  public List<Key> keysOf(List<Finding> findings) {
    FindingWriter writer = FindingWriter.bounded(table.whole(), true);
    return findings.stream().flatMap(finding -> writer.keyOf(finding).stream()).toList();
  }

  /**
   * Has every pending job sent and settled, and backs off between the tries of those that fail. New
   * ranges go to {@code append}. The other jobs are few and are billed, so they are sent from here.
   */
  public static void finish(List<TableLoader> loaders, Consumer<List<PendingUpload>> append) {
    for (int pass = 0; ; pass++) {
      Map<TableLoader, List<LoadRange.Order>> due = new LinkedHashMap<>();
      loaders.forEach(loader -> due.put(loader, loader.jobs.settle(loader.owner)));
      if (due.values().stream().allMatch(List::isEmpty)) {
        return;
      }
      loaders.get(0).time.sleep(pass == 0 ? 0 : FIRST_BACKOFF_MILLIS << pass);
      List<PendingUpload> appends = new ArrayList<>();
      due.forEach(
          (loader, orders) -> {
            loader.jobs.sending(orders);
            for (LoadRange.Order order : orders) {
              if (order.step() == LoadRange.Step.APPEND) {
                appends.add(new PendingUpload(loader.pair(), order.jobId()));
              } else {
                loader.ship(order.jobId());
              }
            }
          });
      if (!appends.isEmpty()) {
        append.accept(appends);
      }
    }
  }

  private void ship(String jobId) {
    new RangeUploader(table, log, time).upload(jobId);
  }

  /** Sends the pending jobs from this thread. */
  public void finishHere() {
    finish(List.of(this), appends -> appends.forEach(upload -> ship(upload.jobId())));
  }

  /** Why some range is not loaded, if one is not. */
  public Optional<String> trouble() {
    return jobs.pending().entrySet().stream()
        .findFirst()
        .map(
            job ->
                requireNonNullElse(
                    job.getValue().get(0).error(),
                    "the job " + job.getKey().jobId() + " has not ended"));
  }

  LoadedTable table() {
    return table;
  }

  LoadClock time() {
    return time;
  }

  List<LoadRange> ranges() {
    return log.ranges(table.name());
  }

  List<LoadRange> loaded() {
    return ranges().stream().filter(range -> range.pending() == null).toList();
  }
}

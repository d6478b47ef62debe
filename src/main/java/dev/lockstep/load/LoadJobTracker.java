package dev.lockstep.load;

import static java.util.Objects.requireNonNull;

import dev.lockstep.model.LockstepException;
import dev.lockstep.spi.write.Warehouse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.commons.lang3.StringUtils;

/**
 * Orders one table's jobs, and settles them.
 *
 * <p>Each row lands once because of two rules. A job is in the ledger, under its id, before
 * anything is sent. And ranges get a new id only once the job with the old one has been seen to
 * end: until then every upload bears that id, and the warehouse takes only one of them.
 */
final class LoadJobTracker {
  private static final int MAX_TRIES = 6;
  private static final long PATIENCE_MILLIS = Duration.ofMinutes(30).toMillis();

  private final LoadedTable table;
  private final LoadLog log;
  private final LoadClock time;

  /** By the number of a job's first range, how often this command has had it sent. */
  private final Map<Integer, Integer> tries = new HashMap<>();

  LoadJobTracker(LoadedTable table, LoadLog log, LoadClock time) {
    this.table = table;
    this.log = log;
    this.time = time;
  }

  /** The ranges, with one new job between them. */
  List<LoadRange> ordered(String owner, LoadRange.Step step, List<LoadRange> ranges) {
    if (ranges.isEmpty()) {
      return ranges;
    }
    int number = ranges.get(0).number();
    // A ledger that was restored from a backup has forgotten some jobs. An append would be the
    // same.
    int attempt =
        IntStream.iterate(
                ranges.stream().mapToInt(LoadRange::attempt).max().orElseThrow() + 1,
                next -> next + 1)
            .filter(next -> step == LoadRange.Step.APPEND || !exists(owner, number, next))
            .findFirst()
            .orElseThrow();
    return ranges.stream()
        .map(range -> range.ordered(new LoadRange.Order(step, id(owner, number, attempt)), attempt))
        .toList();
  }

  boolean exists(String owner, int number, int attempt) {
    return !(table.warehouse().job(id(owner, number, attempt)) instanceof Warehouse.Absent);
  }

  private String id(String owner, int number, int attempt) {
    return "lockstep_%s_%s_r%s_a%s"
        .formatted(
            StringUtils.left(table.pair().target().name().replaceAll("\\W", "_"), 200),
            owner,
            number,
            attempt);
  }

  /**
   * Waits for the pending jobs to end, and returns those to send: all that an earlier command left,
   * and of this one's, those whose failure should pass.
   */
  List<LoadRange.Order> settle(String owner) {
    long deadline = time.now() + PATIENCE_MILLIS;
    List<LoadRange.Order> due = new ArrayList<>();
    pending()
        .forEach(
            (order, ranges) -> {
              Warehouse.Job job = await(order.jobId(), deadline);
              List<LoadRange> now = ranges;
              boolean passing = false;
              if (job instanceof Warehouse.Landed
                  && order.step() == LoadRange.Step.FILL
                  && ranges.get(0).error() != null) {
                // It may have left rows out.
                now = ordered(owner, order.step(), ranges);
                log.save(table.name(), now, List.of());
                passing = true;
              } else if (job instanceof Warehouse.Landed landed) {
                log.save(
                    table.name(),
                    ranges.stream().map(range -> range.landed(landed.rows())).toList(),
                    List.of());
                tries.remove(ranges.get(0).number());
                return;
              } else if (job instanceof Warehouse.Failed failed) {
                now =
                    ordered(owner, order.step(), ranges).stream()
                        .map(range -> range.withError(failed.reason()))
                        .toList();
                log.save(table.name(), now, List.of());
                passing = failed.passing();
              } else if (job instanceof Warehouse.Running) {
                return;
              }
              int tried = tries.getOrDefault(ranges.get(0).number(), 0);
              if (tried == 0 || (tried < MAX_TRIES && (passing || now.get(0).error() == null))) {
                due.add(requireNonNull(now.get(0).pending()));
              }
            });
    return due;
  }

  /** Takes note that these jobs are about to be sent. */
  void sending(List<LoadRange.Order> orders) {
    pending()
        .forEach(
            (order, ranges) -> {
              if (orders.contains(order)) {
                tries.merge(ranges.get(0).number(), 1, Integer::sum);
              }
            });
  }

  private Warehouse.Job await(String jobId, long deadline) {
    for (long pause = 50; ; pause = Math.min(2 * pause, 3000)) {
      Warehouse.Job job = table.warehouse().job(jobId);
      if (!(job instanceof Warehouse.Running) || time.now() >= deadline) {
        return job;
      }
      time.sleep(pause);
    }
  }

  /** Fails unless all of these jobs end in good time. */
  void awaitAll(Collection<String> jobIds) {
    long deadline = time.now() + PATIENCE_MILLIS;
    for (String jobId : jobIds) {
      if (await(jobId, deadline) instanceof Warehouse.Running) {
        throw new LockstepException(
            "the job %s is still loading into %s. Try again when it has ended"
                .formatted(jobId, table.name()));
      }
    }
  }

  Map<LoadRange.Order, List<LoadRange>> pending() {
    Map<LoadRange.Order, List<LoadRange>> pending = new LinkedHashMap<>();
    for (LoadRange range : log.ranges(table.name())) {
      if (range.pending() != null) {
        pending.computeIfAbsent(range.pending(), unused -> new ArrayList<>()).add(range);
      }
    }
    return pending;
  }
}

package dev.lockstep.diff.lag;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.lockstep.compare.Comparison;
import dev.lockstep.compare.Difference;
import dev.lockstep.diff.InterruptibleSleep;
import dev.lockstep.diff.RowRateLimiter;
import dev.lockstep.diff.bisect.BisectOptions;
import dev.lockstep.model.Key;
import dev.lockstep.model.Row;
import dev.lockstep.model.Side;
import dev.lockstep.model.spec.TablePair;
import dev.lockstep.spi.Stores;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;

/**
 * Reads some differing keys again and again, until each has passed, is wrong, or has had its time.
 */
final class RowRechecker {
  /** A value that flips and flips back could look stuck in a few reads, but hardly in so many. */
  private static final int MIN_READS = 8;

  private static final long RESTING_PAUSE = TimeUnit.MILLISECONDS.toNanos(50);
  private static final long MAX_PAUSE = TimeUnit.MILLISECONDS.toNanos(500);
  private static final long MOVING_PAUSE = TimeUnit.MILLISECONDS.toNanos(1);
  private static final long QUICK_READ = TimeUnit.MILLISECONDS.toNanos(20);
  private static final long MIN_OBSERVATION = (MIN_READS - 1) * RESTING_PAUSE;
  private static final long VERSION_BYTES = 32 << 20;

  /** Hears what becomes of each key. */
  interface Outcomes {
    default void passed(RowHistory row) {}

    default void differs(RowHistory row, List<Difference> differences) {}

    default void unjudged(RowHistory row) {}
  }

  private final Stores stores;
  private final Comparison comparison;
  private final BisectOptions.Attempts attempts;
  private final RowRateLimiter rateLimiter;
  private final Outcomes outcomes;
  private final Map<Key, RowHistory> rows = new LinkedHashMap<>();
  private long lastReadNanos;

  RowRechecker(
      Stores stores,
      Comparison comparison,
      BisectOptions.Attempts attempts,
      RowRateLimiter rateLimiter,
      Map<Key, List<Difference>> found,
      Outcomes outcomes) {
    this.stores = stores;
    this.comparison = comparison;
    this.attempts = attempts;
    this.rateLimiter = rateLimiter;
    this.outcomes = outcomes;
    found.forEach((key, differences) -> rows.put(key, new RowHistory(comparison, differences)));
  }

  /** Reads every key once more, and returns those that have not passed. */
  @CanIgnoreReturnValue
  Collection<RowHistory> read() {
    return read(0);
  }

  /** See {@link RowHistory#passes} for {@code minAbsenceNanos}. */
  @CanIgnoreReturnValue
  private Collection<RowHistory> read(long minAbsenceNanos) {
    long began = System.nanoTime();
    Map<Key, List<Row>> source = read(Side.SOURCE);
    Map<Key, List<Row>> target = read(Side.TARGET);
    lastReadNanos = System.nanoTime() - began;
    long share = VERSION_BYTES / rows.size();
    for (Iterator<Map.Entry<Key, RowHistory>> each = rows.entrySet().iterator(); each.hasNext(); ) {
      Map.Entry<Key, RowHistory> row = each.next();
      if (row.getValue()
          .passes(
              source.getOrDefault(row.getKey(), List.of()),
              target.getOrDefault(row.getKey(), List.of()),
              share,
              minAbsenceNanos)) {
        outcomes.passed(row.getValue());
        each.remove();
      }
    }
    return rows.values();
  }

  private Map<Key, List<Row>> read(Side side) {
    rateLimiter.acquire(side, rows.size());
    return attempts.run(
        () -> {
          Map<Key, List<Row>> found = new HashMap<>();
          stores
              .reader(side, comparison.projection(side))
              .fetch(
                  rows.keySet(),
                  row -> {
                    Key key = comparison.keyOf(row);
                    if (rows.containsKey(key)) {
                      found.computeIfAbsent(key, unused -> new ArrayList<>(1)).add(row);
                    }
                  });
          return found;
        });
  }

  /**
   * For a table whose barrier has passed a position that was taken after the keys were found. Keys
   * that cannot be judged by that position are judged by a newer one, and so on.
   */
  void followPastBarriers(ReplicationWait replication, long deadline) {
    TablePair pair = comparison.definition().pair();
    while (!rows.isEmpty()) {
      readUntil(System.nanoTime() + MIN_OBSERVATION);
      judge(row -> true);
      if (rows.isEmpty() || isPast(deadline)) {
        break;
      }
      rows.values().forEach(RowHistory::restart);
      ReplicationWait.Goal goal = replication.goal();
      while (!rows.isEmpty() && !replication.hasReached(pair, goal)) {
        if (isPast(deadline)) {
          giveUp();
        }
        readUntil(System.nanoTime());
      }
    }
    giveUp();
  }

  /**
   * For a table with no barrier, in which only time tells lag from drift.
   *
   * @param restingDeadline for the keys that have stood still since they were found
   */
  void followUntil(long restingDeadline, long deadline) {
    readUntil(restingDeadline);
    judge(row -> !row.hasMoved());
    readUntil(deadline);
    conclude();
  }

  /** Reports the keys that are wrong, and gives up on the others. */
  void conclude() {
    judge(row -> true);
    giveUp();
  }

  /** The last read begins after the deadline. */
  private void readUntil(long deadline) {
    for (int reads = 1; !rows.isEmpty(); reads++) {
      boolean last = reads >= MIN_READS && isPast(deadline);
      read(MIN_OBSERVATION);
      if (last || rows.isEmpty()) {
        return;
      }
      // Only quick reads catch enough of a busy row's versions. Slow ones get as long a rest.
      boolean moving = rows.values().stream().anyMatch(RowHistory::hasMoved);
      InterruptibleSleep.nanos(
          Math.max(
              lastReadNanos > QUICK_READ ? lastReadNanos : 0,
              moving
                  ? MOVING_PAUSE
                  : reads < MIN_READS
                      ? RESTING_PAUSE
                      : Math.min(MAX_PAUSE, deadline - System.nanoTime())));
    }
  }

  private void judge(Predicate<RowHistory> due) {
    for (Iterator<RowHistory> each = rows.values().iterator(); each.hasNext(); ) {
      RowHistory row = each.next();
      List<Difference> wrong = due.test(row) ? row.wrong() : List.of();
      if (!wrong.isEmpty()) {
        each.remove();
        outcomes.differs(row, wrong);
      }
    }
  }

  private void giveUp() {
    rows.values().forEach(outcomes::unjudged);
    rows.clear();
  }

  private static boolean isPast(long deadline) {
    return System.nanoTime() - deadline >= 0;
  }
}

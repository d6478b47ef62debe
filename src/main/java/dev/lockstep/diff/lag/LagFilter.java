package dev.lockstep.diff.lag;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.lockstep.compare.Comparison;
import dev.lockstep.compare.Difference;
import dev.lockstep.diff.DiffListener;
import dev.lockstep.diff.InterruptibleSleep;
import dev.lockstep.diff.RowRateLimiter;
import dev.lockstep.diff.bisect.BisectOptions;
import dev.lockstep.diff.bisect.RowCounts;
import dev.lockstep.model.Key;
import dev.lockstep.model.Side;
import dev.lockstep.model.spec.TablePair;
import dev.lockstep.spi.Stores;
import dev.lockstep.spi.SupportsBilling;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * Keeps one table's diff from reporting what is only on its way to the target. While both servers
 * are idle, differences go straight through. Otherwise they wait on disk until {@link #settle} has
 * read their keys again. Safe for use by several threads.
 */
public final class LagFilter implements AutoCloseable {
  private static final int MAX_NAMED_KEYS = 10;

  /** What all the tables of a run share. */
  public record Context(
      Stores stores,
      ReplicationWait replication,
      BisectOptions.Attempts attempts,
      RowRateLimiter rateLimiter,
      DiffListener listener) {}

  private final Context context;
  private final Comparison comparison;
  private final TablePair pair;
  private final Consumer<Difference> out;

  /** Null where waiting could change nothing, or the user wants none. */
  private final @Nullable WriteDetector writes;

  private final List<String> unjudgedKeys = new ArrayList<>();
  private HeldDifferences held;
  private Optional<String> carrier = Optional.empty();
  private boolean carrierKnown;
  private boolean sourceIdle;
  private long lastFound;
  private long unjudged;
  private RowCounts correction = RowCounts.NONE;

  /** It must be made before the first row is read. */
  public LagFilter(Context context, Comparison comparison, Consumer<Difference> out) {
    this.context = context;
    this.comparison = comparison;
    this.pair = comparison.definition().pair();
    this.out = out;
    this.held = new HeldDifferences(comparison);
    this.writes =
        context.replication().maxLag().isZero() || context.stores().target().isImmutable()
            ? null
            : context.attempts().run(() -> new WriteDetector(context.stores(), pair));
  }

  /** Takes all the differences of some keys. Returns whether they were reported at once. */
  @CanIgnoreReturnValue
  public synchronized boolean offer(List<Difference> differences) {
    if (writes == null
        || (held.count() == 0 && carrier().isEmpty() && context.attempts().run(writes::areIdle))) {
      differences.forEach(out);
      return true;
    }
    differences.forEach(held::add);
    lastFound = System.nanoTime();
    sourceIdle = carrier().isPresent() && context.attempts().run(() -> writes.isIdle(Side.SOURCE));
    return false;
  }

  /**
   * The same for differences that an earlier run was holding back. They are read again first, as
   * the tables may have been written since.
   */
  public synchronized void offerStale(List<Difference> differences) {
    Map<Key, List<Difference>> byKey = differences.stream().collect(groupingBy(Difference::key));
    List<Difference> standing =
        follower(byKey, new RowRechecker.Outcomes() {}).read().stream()
            .flatMap(row -> row.latest().stream())
            .toList();
    Set<Key> standingKeys = standing.stream().map(Difference::key).collect(toSet());
    RowCounts before = rowsIn(differences);
    long healed =
        rowsIn(differences.stream().filter(each -> !standingKeys.contains(each.key())).toList())
            .sourceRows();
    correction =
        correction
            .plus(rowsIn(standing))
            .plus(new RowCounts(healed - before.sourceRows(), healed - before.targetRows()));
    if (!standing.isEmpty()) {
      offer(standing);
    }
  }

  private Optional<String> carrier() {
    if (!carrierKnown) {
      carrier = context.attempts().run(() -> context.replication().carrier(pair));
      carrierKnown = true;
    }
    return carrier;
  }

  public synchronized long held() {
    return held.count();
  }

  /** Reports those held that stand. The goal must be taken after the last of them was found. */
  public synchronized void settle(Supplier<ReplicationWait.Goal> goal) {
    if (writes == null || held.count() == 0) {
      return;
    }
    try (HeldDifferences found = held) {
      held = new HeldDifferences(comparison);
      if (carrier().isPresent()) {
        settlePastBarrier(found, writes, context.attempts().run(goal));
      } else if (context.attempts().run(() -> writes.wereWrittenBy(lastFound))
          || (context.attempts().run(writes::mayMissWrites) && haveMoved(found))) {
        settleInTime(found);
      } else {
        found.forEach(out);
      }
    }
  }

  /** Reads one batch of the keys again, to see whether any has changed since it was found. */
  private boolean haveMoved(HeldDifferences found) {
    List<Boolean> moved = new ArrayList<>();
    found.forEachBatch(
        batch -> {
          if (moved.isEmpty()) {
            Collection<RowHistory> left = follower(batch, new RowRechecker.Outcomes() {}).read();
            moved.add(left.size() < batch.size() || left.stream().anyMatch(RowHistory::hasMoved));
          }
        });
    return moved.contains(true);
  }

  private RowRechecker follower(Map<Key, List<Difference>> batch, RowRechecker.Outcomes outcomes) {
    return new RowRechecker(
        context.stores(), comparison, context.attempts(), context.rateLimiter(), batch, outcomes);
  }

  private void settlePastBarrier(
      HeldDifferences found, WriteDetector detector, ReplicationWait.Goal goal) {
    ReplicationWait replication = context.replication();
    boolean caughtUp = context.attempts().run(() -> replication.await(pair, goal));
    if (!caughtUp) {
      synchronized (context.listener()) {
        context
            .listener()
            .lagging(
                "%s: replication is still behind after %d s (%s), so its differences may be only lag"
                    .formatted(
                        pair.id(), replication.maxLag().toSeconds(), carrier().orElseThrow()));
      }
    }
    if (sourceIdle && context.attempts().run(() -> detector.isIdle(Side.TARGET))) {
      found.forEach(out);
    } else if (!caughtUp) {
      forEachBatch(found, batch -> batch.read().forEach(row -> report(row, row.latest())));
    } else {
      long deadline = System.nanoTime() + replication.maxLag().toNanos();
      try (HeldDifferences rest = found.fitOneBatch() ? found : thinned(found, true)) {
        forEachBatch(rest, batch -> batch.followPastBarriers(replication, deadline));
      }
    }
  }

  private void settleInTime(HeldDifferences found) {
    Duration maxLag = context.replication().maxLag();
    long restingDeadline = lastFound + maxLag.toNanos();
    long deadline = System.nanoTime() + maxLag.toNanos();
    synchronized (context.listener()) {
      context
          .listener()
          .note(
              "%s is being written, so the keys that differ are read again, for up to %d s"
                  .formatted(pair.id(), maxLag.toSeconds()));
    }
    if (!context.stores().supporting(SupportsBilling.class).isEmpty()) {
      // Each read is billed, so there is only one.
      InterruptibleSleep.nanos(restingDeadline - System.nanoTime());
      context.stores().freeze();
      forEachBatch(
          found,
          batch -> {
            batch.read();
            batch.conclude();
          });
      return;
    }
    HeldDifferences rest = found;
    try {
      for (boolean last = false; !last && !rest.fitOneBatch(); ) {
        InterruptibleSleep.nanos(
            Math.min(maxLag.toNanos() / 4, restingDeadline - System.nanoTime()));
        last = System.nanoTime() - restingDeadline >= 0;
        try (HeldDifferences before = rest) {
          rest = thinned(before, last);
        }
      }
      forEachBatch(rest, batch -> batch.followUntil(restingDeadline, deadline));
    } finally {
      rest.close();
    }
  }

  /**
   * Reads each of many keys once, and returns those that need more. Once the target has had its
   * chance, a key that has stood still is reported.
   */
  private HeldDifferences thinned(HeldDifferences many, boolean hadItsChance) {
    HeldDifferences rest = new HeldDifferences(comparison);
    forEachBatch(
        many,
        batch ->
            batch
                .read()
                .forEach(
                    row -> {
                      if (hadItsChance && !row.hasMoved()) {
                        report(row, row.latest());
                      } else {
                        row.first().forEach(rest::add);
                      }
                    }));
    return rest;
  }

  private void forEachBatch(HeldDifferences differences, Consumer<RowRechecker> action) {
    RowRechecker.Outcomes outcomes =
        new RowRechecker.Outcomes() {
          @Override
          public void passed(RowHistory row) {
            RowCounts first = rowsIn(row.first());
            correction = correction.plus(new RowCounts(0, first.sourceRows() - first.targetRows()));
          }

          @Override
          public void differs(RowHistory row, List<Difference> now) {
            report(row, now);
          }

          @Override
          public void unjudged(RowHistory row) {
            report(row, List.of());
            // A key that is a whole row would give its values away.
            if (unjudged++ < MAX_NAMED_KEYS && !comparison.wholeRowKey()) {
              unjudgedKeys.add(
                  StringUtils.abbreviate(row.first().get(0).key().parts().toString(), 100));
            }
          }
        };
    differences.forEachBatch(found -> action.accept(follower(found, outcomes)));
  }

  /** The counts of rows go by these differences, in place of the first ones. */
  private void report(RowHistory row, List<Difference> differences) {
    RowCounts first = rowsIn(row.first());
    correction =
        correction
            .plus(rowsIn(differences))
            .plus(new RowCounts(-first.sourceRows(), -first.targetRows()));
    differences.forEach(out);
  }

  private static RowCounts rowsIn(List<Difference> differences) {
    return new RowCounts(
        differences.stream().mapToLong(each -> each.rows(Side.SOURCE).size()).sum(),
        differences.stream().mapToLong(each -> each.rows(Side.TARGET).size()).sum());
  }

  /** What to add to the rows that the diff counted, so that they agree with what was reported. */
  public synchronized RowCounts correction() {
    return correction;
  }

  /** Says which keys could be neither passed nor reported. */
  public synchronized Optional<String> notCompared() {
    return unjudged == 0
        ? Optional.empty()
        : Optional.of(
            String.format(
                Locale.ROOT,
                "%s: %,d %s differed and kept changing, and could not be judged%s%s. Raise"
                    + " --max-lag, or use watch",
                pair.id(),
                unjudged,
                unjudged == 1 ? "key" : "keys",
                unjudgedKeys.isEmpty() ? "" : ": " + String.join(", ", unjudgedKeys),
                unjudged > MAX_NAMED_KEYS && !unjudgedKeys.isEmpty() ? ", ..." : ""));
  }

  @Override
  public synchronized void close() {
    held.close();
  }
}

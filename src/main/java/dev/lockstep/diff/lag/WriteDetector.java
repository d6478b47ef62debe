package dev.lockstep.diff.lag;

import static java.util.Objects.requireNonNull;

import dev.lockstep.diff.InterruptibleSleep;
import dev.lockstep.model.Side;
import dev.lockstep.model.spec.TablePair;
import dev.lockstep.spi.Stores;
import dev.lockstep.spi.replication.SupportsWriteDetection;
import dev.lockstep.spi.replication.WriteActivity;
import java.util.EnumMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** Tells whether a pair of tables has been written since this was made. */
final class WriteDetector {
  /** How late a table's own mark may change, with a margin. */
  private static final long MARK_DELAY_NANOS = TimeUnit.MILLISECONDS.toNanos(1500);

  private final Stores stores;
  private final TablePair pair;
  private final Map<Side, WriteActivity> before = new EnumMap<>(Side.class);
  private final long began;

  WriteDetector(Stores stores, TablePair pair) {
    this.stores = stores;
    this.pair = pair;
    Stream.of(Side.values()).forEach(side -> before.put(side, now(side)));
    this.began = System.nanoTime();
  }

  private WriteActivity now(Side side) {
    return pair.shards(side).stream()
        .flatMap(
            shard ->
                shard.tables().stream()
                    .map(
                        table ->
                            stores.servers(side).get(shard.server())
                                    instanceof SupportsWriteDetection store
                                ? store.activity(table)
                                : WriteActivity.UNKNOWN))
        .reduce(WriteActivity::plus)
        .orElseThrow();
  }

  /** Whether nothing at all has been written on a side's server. */
  boolean isIdle(Side side) {
    return now(side).server().equals(requireNonNull(before.get(side)).server());
  }

  /** The same for both, and for long enough: a client may write just once a second. */
  boolean areIdle() {
    boolean tooSoon =
        System.nanoTime() - began < MARK_DELAY_NANOS
            && before.values().stream().anyMatch(WriteActivity::clientsBusy);
    return !tooSoon && Stream.of(Side.values()).allMatch(this::isIdle);
  }

  /** Whether a table may have been written though its mark does not show it. */
  boolean mayMissWrites() {
    return Stream.of(Side.values()).anyMatch(side -> now(side).tableMayLag() && !isIdle(side));
  }

  /** Whether either table had been written by this moment. It waits until their marks can tell. */
  boolean wereWrittenBy(long moment) {
    while (true) {
      boolean late = System.nanoTime() - moment >= MARK_DELAY_NANOS;
      if (Stream.of(Side.values())
          .anyMatch(side -> !now(side).table().equals(requireNonNull(before.get(side)).table()))) {
        return true;
      } else if (late) {
        return false;
      }
      InterruptibleSleep.nanos(MARK_DELAY_NANOS / 10);
    }
  }
}

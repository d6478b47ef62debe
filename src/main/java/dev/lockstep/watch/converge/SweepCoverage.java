package dev.lockstep.watch.converge;

import static java.util.Objects.requireNonNull;

import dev.lockstep.model.Key;
import dev.lockstep.model.SweepOrder;
import dev.lockstep.model.result.TableGauges;
import dev.lockstep.model.spec.RowSlice;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Which sweep is running for a table, and whether a complete one still vouches for it. */
final class SweepCoverage {
  private long lastToken;
  private ConvergerState.@Nullable SweepProgress running;
  private ConvergerState.@Nullable SweepProgress complete;

  private ConvergerState.Partitions partitions;

  private FloodedRanges flooded;

  /**
   * Why some chunks of the running sweep could not be read, by their numbers. They are being tried
   * again.
   */
  private final Map<Long, String> failures = new TreeMap<>();

  private @Nullable String slowedBy;

  SweepCoverage(ConvergerState.Sweeps saved) {
    this.flooded = new FloodedRanges(saved.flooded());
    this.partitions = saved.partitions();
    this.lastToken = saved.lastToken();
    this.running = saved.running();
    this.complete = saved.complete();
  }

  ConvergerState.Sweeps save() {
    return new ConvergerState.Sweeps(lastToken, running, complete, partitions, flooded.intervals());
  }

  /** Takes the table's partitions as they are now, and says whether that leaves rows to sweep. */
  boolean onPartitions(Map<String, RowSlice> now) {
    Map<String, RowSlice> before = partitions.known();
    if (now.keySet().equals(before.keySet())) {
      return false;
    }
    List<RowSlice> changed =
        awaitsSweepOrder()
            ? List.of()
            : Stream.concat(before.entrySet().stream(), now.entrySet().stream())
                .filter(each -> before.containsKey(each.getKey()) != now.containsKey(each.getKey()))
                .map(Map.Entry::getValue)
                .toList();
    partitions =
        new ConvergerState.Partitions(
            now,
            Stream.concat(partitions.unswept().stream(), changed.stream()).toList(),
            partitions.sweeping());
    return !changed.isEmpty();
  }

  /** How many partitions and flooded ranges are yet to be swept. */
  int unswept() {
    return partitions.unswept().size() + flooded.intervals().size();
  }

  /** Whether the sides may differ in some rows that are still being put in doubt. */
  boolean hasUnsweptSlices() {
    return !partitions.unswept().isEmpty();
  }

  FloodedRanges flooded() {
    return flooded;
  }

  void setFlooded(FloodedRanges ranges) {
    flooded = ranges;
  }

  /**
   * Whether a sweep that is yet to be ordered will read this key, so that its changes need no
   * doubt.
   */
  boolean willSweep(Key key) {
    return awaitsSweepOrder() || flooded.contain(key);
  }

  void onChunkFailure(long chunk, String reason) {
    failures.put(chunk, reason);
  }

  Optional<String> failure() {
    return failures.values().stream().findFirst();
  }

  /** Why the running sweep is backing off. */
  Optional<String> slowedBy() {
    return Optional.ofNullable(running == null ? null : slowedBy);
  }

  /** Whether the running sweep is one that no verdict waits for. */
  boolean isSweepingRoutinely() {
    return running != null && running.routine();
  }

  /** The rows that the running sweep is of, or null for all. */
  @Nullable RowSlice slice() {
    return partitions.sweeping() == 0
        ? null
        : RowSlice.union(partitions.unswept().subList(0, partitions.sweeping()));
  }

  /** A routine sweep gives way to one of slices, as a verdict waits for that. */
  boolean maySweepSlices() {
    return complete != null && unswept() > 0 && (running == null || running.routine());
  }

  /** Flooded ranges go one at a time, as an index serves one range better than a list of them. */
  void beginWithSlices(ConvergerInput.@Nullable IntegerColumn leadingKey, long request, long now) {
    List<RowSlice> slices = partitions.unswept();
    if (slices.isEmpty()) {
      slices = List.of(requireNonNull(leadingKey).within(flooded.intervals().get(0)));
      flooded = flooded.withoutFirst();
    }
    begin(false, request, now);
    partitions = new ConvergerState.Partitions(partitions.known(), slices, slices.size());
  }

  /**
   * Whether the next sweep is yet to be ordered, so that it will see whatever has been streamed.
   */
  boolean awaitsSweepOrder() {
    return running == null && complete == null;
  }

  boolean isSweeping() {
    return running != null;
  }

  ConvergerState.@Nullable SweepProgress complete() {
    return complete;
  }

  long rows() {
    ConvergerState.SweepProgress shown = running == null ? complete : running;
    return shown == null ? 0 : shown.rows();
  }

  /** The last sweep's count goes before the catalog's estimate. */
  TableGauges.@Nullable SweepEstimate progress(long estimatedRows) {
    if (running == null) {
      return null;
    }
    long expected = slice() != null ? 0 : complete == null ? estimatedRows : complete.rows();
    long done = running.rows();
    if (expected <= done) {
      return new TableGauges.SweepEstimate(null, null);
    }
    double spent = (running.advancedAt() - running.orderedAt()) / 1000.0;
    return new TableGauges.SweepEstimate(
        Math.floor(1000.0 * done / expected) / 1000,
        done == 0 ? null : Math.round(spent * (expected - done) / done));
  }

  SweepOrder order(String table) {
    return running == null
        ? new SweepOrder(table, 0, false, null)
        : new SweepOrder(table, running.token(), running.routine(), slice());
  }

  void invalidate() {
    partitions = new ConvergerState.Partitions(partitions.known(), List.of(), 0);
    running = null;
    complete = null;
    flooded = FloodedRanges.NONE;
    failures.clear();
  }

  /** Stops relying on the last complete sweep, while the running one goes on. */
  void dropCompleteSweep() {
    complete = null;
  }

  /** Tokens come from the clock, so that one lost in a restore is not given out again. */
  void begin(boolean routine, long request, long now) {
    lastToken = Math.max(lastToken + 1, now);
    failures.clear();
    slowedBy = null;
    running = new ConvergerState.SweepProgress(lastToken, routine, now, request, 0, 0, -1, 0, now);
  }

  /** Whether this is the current attempt at the running sweep. A newer attempt becomes it. */
  boolean accepts(ConvergerInput.SweepAttempt sweep) {
    if (running == null
        || sweep.token() != running.token()
        || sweep.attempt() < running.attempt()) {
      return false;
    }
    if (sweep.attempt() > running.attempt()) {
      running = progressed(running, sweep.attempt(), 0, -1, 0, running.advancedAt());
      failures.clear();
    }
    return true;
  }

  /** Counts a chunk of the accepted attempt, and says whether that completed the sweep. */
  boolean count(ConvergerInput.ChunkSwept swept, long now) {
    ConvergerState.SweepProgress before = requireNonNull(running);
    failures.remove(swept.chunk());
    slowedBy = swept.slowedBy();
    long chunks = swept.last() ? swept.chunk() + 1 : before.chunks();
    running =
        progressed(
            before, before.attempt(), before.done() + 1, chunks, before.rows() + swept.rows(), now);
    if (running.done() != chunks) {
      return false;
    }
    complete = slice() == null ? running : complete;
    partitions =
        new ConvergerState.Partitions(
            partitions.known(),
            List.copyOf(
                partitions.unswept().subList(partitions.sweeping(), partitions.unswept().size())),
            0);
    running = null;
    failures.clear();
    return true;
  }

  private static ConvergerState.SweepProgress progressed(
      ConvergerState.SweepProgress sweep,
      long attempt,
      long done,
      long chunks,
      long rows,
      long now) {
    return new ConvergerState.SweepProgress(
        sweep.token(),
        sweep.routine(),
        sweep.orderedAt(),
        sweep.request(),
        attempt,
        done,
        chunks,
        rows,
        now);
  }
}

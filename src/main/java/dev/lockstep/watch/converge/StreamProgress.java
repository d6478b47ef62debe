package dev.lockstep.watch.converge;

import dev.lockstep.compare.Comparison;
import dev.lockstep.model.Position;
import dev.lockstep.model.Side;
import dev.lockstep.model.result.Reason;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What is known of the two streams since the job last started. */
final class StreamProgress {
  private final Map<Side, Position> reached = new EnumMap<>(Side.class);
  private final Map<Side, String> interruptions = new EnumMap<>(Side.class);
  private final Map<Side, List<String>> layouts = new EnumMap<>(Side.class);
  private final Map<Side, ChangeDecoder> readers = new EnumMap<>(Side.class);
  private final Map<Side, Timed> timed = new EnumMap<>(Side.class);
  private final Map<Side, Long> lastLags = new EnumMap<>(Side.class);
  private @Nullable VerdictPoint lastProbe;
  private Position newestTargetWrite = Position.NONE;

  /** A position that a stream is on its way to. */
  private record Timed(Position position, long since) {}

  /** Starts timing the streams that are not being timed yet. */
  void time(VerdictPoint probe, Set<Side> sides, long now) {
    timed.keySet().retainAll(sides);
    for (Side side : sides) {
      Timed running = timed.get(side);
      if (reached(side).covers(probe.on(side))) {
        timed.remove(side);
        lastLags.remove(side);
      } else if (running == null) {
        timed.put(side, new Timed(probe.on(side), now));
      }
    }
  }

  /** How long the stream took to reach a position, or has been taking, in milliseconds. */
  long lag(Side side, long now) {
    Timed running = timed.get(side);
    return Math.max(lastLags.getOrDefault(side, 0L), running == null ? 0 : now - running.since());
  }

  /** Whether a log has been reset since the last probe, so that old positions say nothing. */
  boolean wentBack(VerdictPoint probe, Set<Side> sides) {
    VerdictPoint before = lastProbe;
    lastProbe = probe;
    return before != null
        && probe.at() > before.at()
        && sides.stream().anyMatch(side -> !probe.on(side).covers(before.on(side)));
  }

  /** Notes that the target has been written at this position, or may have been just before it. */
  void onTargetWrite(Position position) {
    newestTargetWrite = position.covers(newestTargetWrite) ? position : newestTargetWrite;
  }

  Position newestTargetWrite() {
    return newestTargetWrite;
  }

  /** Positions from before a gap may be another log's. */
  void forgetWrites() {
    newestTargetWrite = Position.NONE;
  }

  Position reached(Side side) {
    return reached.getOrDefault(side, Position.NONE);
  }

  void reach(Side side, Position position, long now) {
    Timed running = timed.get(side);
    if (running != null && position.covers(running.position())) {
      lastLags.put(side, now - running.since());
      timed.remove(side);
    }
    reached.put(side, position);
    interruptions.remove(side);
  }

  void interrupt(Side side, String reason) {
    reached.remove(side);
    interruptions.put(side, reason);
  }

  boolean isInterrupted(Side side) {
    return interruptions.containsKey(side);
  }

  @Nullable Reason interruption(Set<Side> sides) {
    return Stream.of(Side.values())
        .filter(sides::contains)
        .map(interruptions::get)
        .filter(Objects::nonNull)
        .map(Reason.Code.STREAM_INTERRUPTED::saying)
        .findFirst()
        .orElse(null);
  }

  /** The first of these sides whose stream has not reached the probe. */
  Optional<Side> behind(VerdictPoint probe, Set<Side> sides) {
    return Stream.of(Side.values())
        .filter(side -> sides.contains(side) && !reached(side).covers(probe.on(side)))
        .findFirst();
  }

  void setLayout(Side side, List<String> columns) {
    layouts.put(side, columns);
    readers.remove(side);
  }

  void comparisonChanged() {
    readers.clear();
  }

  ChangeDecoder reader(Side side, Comparison comparison) {
    return readers.computeIfAbsent(
        side, unused -> new ChangeDecoder(comparison, side, layouts.getOrDefault(side, List.of())));
  }
}

package dev.lockstep.watch.converge;

import static java.util.Objects.requireNonNull;

import dev.lockstep.compare.Comparison;
import dev.lockstep.model.Position;
import dev.lockstep.model.Side;
import dev.lockstep.model.StreamEvent;
import dev.lockstep.model.TableName;
import dev.lockstep.model.result.Reason;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What is known of each side's streams, one for each of its servers, since the job last started.
 */
final class StreamProgress {
  private final Map<Side, Position> reached = new EnumMap<>(Side.class);
  private final Map<Origin, String> interruptions = new HashMap<>();
  private final Map<TableOrigin, List<String>> layouts = new HashMap<>();
  private final Map<TableOrigin, ChangeDecoder> readers = new HashMap<>();
  private final Map<Side, Timed> timed = new EnumMap<>(Side.class);
  private final Map<Side, Long> lastLags = new EnumMap<>(Side.class);
  private @Nullable VerdictPoint lastProbe;
  private Position newestTargetWrite = Position.NONE;

  /** One stream. */
  record Origin(Side side, int server) {
    @Override
    public String toString() {
      return "the " + side + "'s stream" + (server == 0 ? "" : " from its server " + (server + 1));
    }
  }

  private record TableOrigin(Origin stream, TableName table) {}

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
    newestTargetWrite = newestTargetWrite.latest(position);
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

  void reach(Origin stream, Position own, long now) {
    Side side = stream.side();
    Position position = reached(side).with(stream.server(), own);
    Timed running = timed.get(side);
    if (running != null && position.covers(running.position())) {
      lastLags.put(side, now - running.since());
      timed.remove(side);
    }
    reached.put(side, position);
    interruptions.remove(stream);
  }

  void interrupt(Origin stream, String reason) {
    reached.put(stream.side(), reached(stream.side()).with(stream.server(), Position.NONE));
    interruptions.put(stream, reason);
  }

  boolean isInterrupted(Origin stream) {
    return interruptions.containsKey(stream);
  }

  @Nullable Reason interruption(Set<Side> sides) {
    return interruptions.keySet().stream()
        .filter(stream -> sides.contains(stream.side()))
        .min(Comparator.comparing(Origin::side).thenComparing(Origin::server))
        .map(
            stream ->
                Reason.Code.STREAM_INTERRUPTED.saying(requireNonNull(interruptions.get(stream))))
        .orElse(null);
  }

  /** The first of these sides whose stream has not reached the probe. */
  Optional<Side> behind(VerdictPoint probe, Set<Side> sides) {
    return Stream.of(Side.values())
        .filter(side -> sides.contains(side) && !reached(side).covers(probe.on(side)))
        .findFirst();
  }

  void setLayout(Origin stream, StreamEvent.ColumnLayout layout) {
    TableOrigin table = new TableOrigin(stream, layout.table());
    layouts.put(table, layout.columns());
    readers.remove(table);
  }

  void comparisonChanged() {
    readers.clear();
  }

  List<RowVersion> versions(Origin stream, StreamEvent.Change change, Comparison comparison) {
    return reader(stream, change.table(), comparison).read(change);
  }

  ChangeDecoder reader(Origin stream, TableName table, Comparison comparison) {
    return readers.computeIfAbsent(
        new TableOrigin(stream, table),
        origin ->
            new ChangeDecoder(
                comparison,
                stream.side(),
                stream.server(),
                table,
                layouts.getOrDefault(origin, List.of())));
  }
}

package dev.lockstep.watch.converge;

import dev.lockstep.model.Key;
import dev.lockstep.model.LogPlace;
import dev.lockstep.model.Position;
import dev.lockstep.model.Row;
import dev.lockstep.model.StreamEvent;
import dev.lockstep.testing.Schemas;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;

/** One table of (id, small, large), with a log. The large column is TOASTed. */
final class SimulatedDatabase {
  final Map<Key, Row> rows = new HashMap<>();

  /** A transaction's position is its place here, counted from 1. */
  final List<List<StreamEvent>> log = new ArrayList<>();

  /** What each heartbeat says, by its transaction's place in the log. */
  final NavigableMap<Long, Position> heartbeats = new TreeMap<>();

  private final Map<Key, Long> versions = new HashMap<>();
  private long writes;

  /** How often the table has been rewritten, which its catalog shows and its log does not. */
  int rewrites;

  static Key keyOf(Row row) {
    return Key.of(row.get(0));
  }

  Position position() {
    log.add(List.of());
    return new Position(log.size());
  }

  void commit(List<StreamEvent> events) {
    LogPlace place = LogPlace.after(new Position(log.size() + 1));
    log.add(
        events.stream()
            .map(
                event ->
                    event instanceof StreamEvent.Change change
                        ? change.at(Position.NONE, place)
                        : event)
            .toList());
  }

  RoundRead.Found lookUp(Key key) {
    return rows.containsKey(key)
        ? new RoundRead.Found(List.of(rows.get(key)), versions.getOrDefault(key, 0L))
        : RoundRead.Found.NOTHING;
  }

  /** Replaces the row at {@code key}, perhaps by one with another key, and gives the change. */
  StreamEvent.Change write(Key key, Row row) {
    Row old = rows.remove(key);
    Row identity = Row.of(key.parts().get(0), null, null);
    if (row == null) {
      return new StreamEvent.Change(Schemas.TABLE, false, identity, null, Set.of(), Set.of());
    }
    rows.put(keyOf(row), row);
    versions.put(keyOf(row), ++writes);
    boolean toastKept = old != null && old.get(2).equals(row.get(2));
    return new StreamEvent.Change(
        Schemas.TABLE,
        old == null,
        keyOf(row).equals(key) ? null : identity,
        toastKept ? Row.of(row.get(0), row.get(1), null) : row,
        toastKept ? Set.of(2) : Set.of(),
        Set.of());
  }

  /** Commits one write, unless there is nothing to delete. */
  void put(Key key, Row row) {
    if (row != null || rows.containsKey(key)) {
      commit(List.of(write(key, row)));
    }
  }

  /**
   * Applies a replicated event as a subscriber does, and gives what this side's stream will show.
   */
  List<StreamEvent> apply(StreamEvent event) {
    if (!(event instanceof StreamEvent.Change change)) {
      rows.clear();
      return List.of(event);
    }
    Key key = keyOf(change.before() == null ? change.after() : change.before());
    Row old = rows.get(key);
    if (old == null && !change.insert()) {
      return List.of();
    }
    Row row =
        change.omitted().isEmpty()
            ? change.after()
            : Row.of(change.after().get(0), change.after().get(1), old.get(2));
    if (row != null && !keyOf(row).equals(key) && rows.containsKey(keyOf(row))) {
      return List.of(write(keyOf(row), null), write(key, row));
    }
    return List.of(write(key, row));
  }
}

package dev.lockstep.watch.converge;

import static java.util.stream.Collectors.toSet;

import dev.lockstep.model.Key;
import dev.lockstep.model.Position;
import dev.lockstep.model.Side;
import java.util.List;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * Two databases and what copies the one to the other. It is also the oracle, which knows every
 * version of every row.
 */
abstract class SimulatedWorld {
  final SimulatedDatabase source = new SimulatedDatabase();
  final SimulatedDatabase target = new SimulatedDatabase();

  /** What each heartbeat says, by its transaction's place in the source's log. */
  final NavigableMap<Long, Position> heartbeats = new TreeMap<>();

  SimulatedDatabase on(Side side) {
    return side == Side.SOURCE ? source : target;
  }

  /** How far in the source's log a barrier or a heartbeat has come. */
  abstract int applied();

  abstract boolean wasEverWrong(Key key);

  /** The keys that rule out a verdict of in sync as of this time. */
  abstract List<Key> wrongEverSinceBefore(long time);

  /** Hears what the job logs. */
  void hear(String change, long now) {}

  /** Hears that the job no longer knows the versions that it has seen. */
  void onVersionsForgotten(long now) {}

  Set<Key> differing() {
    return Stream.concat(source.rows.keySet().stream(), target.rows.keySet().stream())
        .filter(key -> !Objects.equals(source.rows.get(key), target.rows.get(key)))
        .collect(toSet());
  }
}

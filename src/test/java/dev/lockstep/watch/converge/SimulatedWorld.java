package dev.lockstep.watch.converge;

import static java.util.stream.Collectors.toSet;

import dev.lockstep.model.Key;
import dev.lockstep.model.Row;
import dev.lockstep.model.Side;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Two databases and what copies the one to the other. It is also the oracle, which knows every
 * version of every row.
 */
abstract class SimulatedWorld {
  final SimulatedDatabase source = new SimulatedDatabase();
  final SimulatedDatabase target = new SimulatedDatabase();

  /** The source's servers, of which {@link #source} is the first. */
  final List<SimulatedDatabase> shards = new ArrayList<>(List.of(source));

  List<SimulatedDatabase> on(Side side) {
    return side == Side.SOURCE ? shards : List.of(target);
  }

  /** How far in the log of one of the source's servers a barrier or a heartbeat has come. */
  abstract int applied(int server);

  /** What the source's servers hold of a key. */
  List<Row> sourceRows(Key key) {
    return shards.stream().flatMap(shard -> Stream.ofNullable(shard.rows.get(key))).toList();
  }

  abstract boolean wasEverWrong(Key key);

  /** The keys that rule out a verdict of in sync as of this time. */
  abstract List<Key> wrongEverSinceBefore(long time);

  /** Hears what the job logs. */
  void hear(String change, long now) {}

  /** Hears that the job no longer knows the versions that it has seen. */
  void onVersionsForgotten(long now) {}

  Set<Key> differing() {
    return Stream.concat(shards.stream(), Stream.of(target))
        .flatMap(database -> database.rows.keySet().stream())
        .filter(key -> !sourceRows(key).equals(Stream.ofNullable(target.rows.get(key)).toList()))
        .collect(toSet());
  }
}

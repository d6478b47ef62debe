package dev.lockstep.watch.converge;

import static java.util.Objects.requireNonNullElse;

import dev.lockstep.model.Key;
import dev.lockstep.model.Row;
import dev.lockstep.model.StreamEvent;
import dev.lockstep.testing.Schemas;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * An application, the source's servers, a replica that keeps each one's commit order, and their
 * faults.
 */
final class SimulatedReplication extends SimulatedWorld {
  static final List<Key> KEYS =
      IntStream.range(0, 6).mapToObj(id -> Key.of(Integer.toString(id))).toList();

  private static final int MAX_WRITES = 3;

  private final int[] applied;
  private final SplittableRandom random;

  /** Few values make rows return to earlier states; many make every write unique. */
  private final int values;

  /**
   * For each server, its rows after each write that the target is yet to apply, and after the last
   * it did.
   */
  private final List<NavigableMap<Integer, Map<Key, Row>>> histories = new ArrayList<>();

  /** The server on which the application writes each key. */
  private final Map<Key, Integer> homes = new HashMap<>();

  /** The position of each key's last write on its home. */
  private final Map<Key, Integer> lastWrites = new HashMap<>();

  private final Map<Key, Long> wrongSince = new HashMap<>();
  private final Map<Key, Long> duplicateSince = new HashMap<>();

  /** Every row that the source has had. */
  private final Set<Row> versions = new HashSet<>();

  private final Set<Key> everWrong = new HashSet<>();

  SimulatedReplication(SplittableRandom random, int servers, boolean driftAtStart) {
    this.random = random;
    this.applied = new int[servers];
    this.values = random.nextBoolean() ? 2 : 1_000_000;
    Stream.generate(SimulatedDatabase::new).limit(servers - 1).forEach(shards::add);
    KEYS.forEach(key -> homes.put(key, KEYS.indexOf(key) % servers));
    KEYS.subList(0, 4).forEach(key -> shards.get(homes.get(key)).rows.put(key, fresh(key)));
    for (SimulatedDatabase shard : shards) {
      target.rows.putAll(shard.rows);
      histories.add(new TreeMap<>(Map.of(0, Map.copyOf(shard.rows))));
    }
    if (driftAtStart) {
      Key key = anyKey();
      target.rows.put(key, fresh(key));
    }
    judge(0);
  }

  @Override
  int applied(int server) {
    return applied[server];
  }

  int anyServer() {
    return shards.size() == 1 ? 0 : random.nextInt(shards.size());
  }

  /** One transaction of the application. The first key is a row that never rests. */
  void transact(long now) {
    int server = anyServer();
    SimulatedDatabase shard = shards.get(server);
    List<StreamEvent> events = new ArrayList<>();
    if (shards.size() == 1 && random.nextInt(400) == 0) {
      shard.rows.clear();
      events.add(new StreamEvent.Truncated(Schemas.TABLE));
    }
    for (int writes = 1 + random.nextInt(MAX_WRITES); writes > 0; writes--) {
      Key key = random.nextInt(3) > 0 ? KEYS.get(0) : anyKey();
      if (mayWrite(server, key)) {
        events.add(shard.write(key, successor(server, key, shard.rows.get(key))));
        histories.get(server).put(endOf(shard.log.size() + 1) - writes + 1, Map.copyOf(shard.rows));
      }
    }
    shard.commit(events);
    judge(now);
  }

  /** A key moves to another shard once its delete has reached the target. */
  private boolean mayWrite(int server, Key key) {
    if (applied[homes.get(key)] >= lastWrites.getOrDefault(key, 0)
        && histories.stream()
            .flatMap(history -> history.values().stream())
            .noneMatch(rows -> rows.containsKey(key))) {
      homes.put(key, server);
    }
    if (homes.get(key) != server) {
      return false;
    }
    lastWrites.put(key, shards.get(server).log.size() + 1);
    return true;
  }

  private Row successor(int server, Key key, Row old) {
    int dice = random.nextInt(key.equals(KEYS.get(0)) ? 60 : 8);
    Key other = anyKey();
    if (old == null || dice == 0) {
      return fresh(key);
    } else if (dice == 1) {
      return null;
    } else if (dice == 2
        && !shards.get(server).rows.containsKey(other)
        && mayWrite(server, other)) {
      return Row.of(other.parts().get(0), old.get(1), old.get(2));
    }
    return Row.of(old.get(0), value(), old.get(2));
  }

  /** Applies a server's next transaction, or loses part of it. */
  void replicate(int server, boolean lose, long now) {
    List<List<StreamEvent>> log = shards.get(server).log;
    if (applied[server] < log.size()) {
      List<StreamEvent> events = log.get(applied[server]++);
      if (!events.isEmpty()) {
        target.commit(
            events.stream()
                .skip(lose ? 1 : 0)
                .flatMap(event -> target.apply(event).stream())
                .toList());
        NavigableMap<Integer, Map<Key, Row>> history = histories.get(server);
        // A row that has just been given a version of the source's is no longer wrong as it was.
        KEYS.stream().filter(this::isExplained).forEach(wrongSince::remove);
        history.headMap(history.floorKey(endOf(applied[server])), false).clear();
        judge(now);
      }
    }
  }

  /** Gives a key to a shard that is not its home, often with the very row that it has there. */
  void duplicate(long now) {
    Key key = anyKey();
    int server = anyServer();
    if (homes.get(key) != server && !shards.get(server).rows.containsKey(key)) {
      put(
          server,
          key,
          sourceRows(key).stream()
              .filter(row -> random.nextBoolean())
              .findFirst()
              .orElseGet(() -> fresh(key)));
      judge(now);
    }
  }

  private void put(int server, Key key, Row row) {
    SimulatedDatabase shard = shards.get(server);
    shard.put(key, row);
    histories.get(server).put(endOf(shard.log.size()), Map.copyOf(shard.rows));
  }

  /** The place in a history of a transaction's last write. */
  private static int endOf(int transaction) {
    return transaction * MAX_WRITES;
  }

  void strayWrite(long now) {
    Key key = anyKey();
    Row old = target.rows.get(key);
    target.put(
        key,
        switch (old == null ? 0 : random.nextInt(4)) {
          case 0 -> fresh(key);
          case 1 -> Row.of(old.get(0), old.get(1), value());
          case 2 -> Row.of(old.get(0), value(), old.get(2));
          default -> null;
        });
    // A round may have read that very row on the source, so this fault takes the place of an
    // earlier one.
    if (versions.contains(target.rows.get(key))) {
      wrongSince.remove(key);
    }
    judge(now);
  }

  /** An ALTER TABLE on the target, which may change a row with no word in the log. */
  void rewriteTarget(boolean damaging, long now) {
    if (damaging) {
      Key key = anyKey();
      var unused = target.write(key, fresh(key));
    }
    target.rewrites++;
    judge(now);
  }

  /** Takes the key off every shard but its home, and then mends the target. */
  void heal(Key key, long now) {
    for (int server = 0; server < shards.size(); server++) {
      if (server != homes.get(key) && shards.get(server).rows.containsKey(key)) {
        put(server, key, null);
        while (applied[server] < shards.get(server).log.size()) {
          replicate(server, false, now);
        }
      }
    }
    target.put(key, histories.get(homes.get(key)).firstEntry().getValue().get(key));
    judge(now);
  }

  Key anyKey() {
    return KEYS.get(random.nextInt(KEYS.size()));
  }

  private Row fresh(Key key) {
    return Row.of(key.parts().get(0), value(), value());
  }

  private boolean isExplained(Key key) {
    Row copy = target.rows.get(key);
    Predicate<NavigableMap<Integer, Map<Key, Row>>> explains =
        history -> history.values().stream().anyMatch(rows -> Objects.equals(rows.get(key), copy));
    return copy == null
        ? histories.stream().allMatch(explains)
        : histories.stream().anyMatch(explains);
  }

  private String value() {
    return Integer.toString(random.nextInt(values));
  }

  /**
   * A row is wrong if it is neither what replication should have made it, nor a later version, or
   * if two shards have had it all the while.
   */
  private void judge(long now) {
    shards.forEach(shard -> versions.addAll(shard.rows.values()));
    for (Key key : KEYS) {
      Row copy = target.rows.get(key);
      List<Row> due =
          histories.stream()
              .flatMap(history -> Stream.ofNullable(history.firstEntry().getValue().get(key)))
              .toList();
      if (!due.equals(Stream.ofNullable(copy).toList())
          || histories.stream()
                  .filter(
                      history -> history.values().stream().anyMatch(rows -> rows.containsKey(key)))
                  .count()
              > 1) {
        everWrong.add(key);
      }

      boolean duplicate =
          histories.stream()
                  .filter(
                      history -> history.values().stream().allMatch(rows -> rows.containsKey(key)))
                  .count()
              > 1;
      wrongSince.compute(
          key, (same, since) -> isExplained(key) ? null : requireNonNullElse(since, now));
      duplicateSince.compute(
          key, (same, since) -> duplicate ? requireNonNullElse(since, now) : null);
    }
  }

  @Override
  boolean wasEverWrong(Key key) {
    return everWrong.contains(key);
  }

  @Override
  List<Key> wrongEverSinceBefore(long time) {
    return KEYS.stream()
        .filter(
            key ->
                wrongSince.getOrDefault(key, time) < time
                    || duplicateSince.getOrDefault(key, time) < time)
        .toList();
  }
}

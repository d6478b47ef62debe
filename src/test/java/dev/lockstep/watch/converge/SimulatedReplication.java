package dev.lockstep.watch.converge;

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
import java.util.stream.IntStream;

/** An application, a source, a replica that keeps commit order, and their faults. */
final class SimulatedReplication extends SimulatedWorld {
  static final List<Key> KEYS =
      IntStream.range(0, 6).mapToObj(id -> Key.of(Integer.toString(id))).toList();

  private int applied;

  private final SplittableRandom random;

  /** Few values make rows return to earlier states; many make every write unique. */
  private final int values;

  /**
   * The source's rows after each write that the target is yet to apply, and after the last it did.
   */
  private final NavigableMap<Integer, Map<Key, Row>> history = new TreeMap<>();

  private final Map<Key, Long> wrongSince = new HashMap<>();
  private final Set<Key> everWrong = new HashSet<>();

  SimulatedReplication(SplittableRandom random, boolean driftAtStart) {
    this.random = random;
    this.values = random.nextBoolean() ? 2 : 1_000_000;
    KEYS.subList(0, 4).forEach(key -> source.rows.put(key, fresh(key)));
    target.rows.putAll(source.rows);
    if (driftAtStart) {
      Key key = anyKey();
      target.rows.put(key, fresh(key));
    }
    history.put(0, Map.copyOf(source.rows));
    judge(0);
  }

  @Override
  int applied() {
    return applied;
  }

  /** One transaction of the application. The first key is a row that never rests. */
  void transact(long now) {
    List<StreamEvent> events = new ArrayList<>();
    if (random.nextInt(400) == 0) {
      source.rows.clear();
      events.add(new StreamEvent.Truncated(Schemas.TABLE));
    }
    for (int writes = 1 + random.nextInt(3); writes > 0; writes--) {
      Key key = random.nextInt(3) > 0 ? KEYS.get(0) : anyKey();
      events.add(source.write(key, successor(key, source.rows.get(key))));
      history.put(source.log.size() + 1, Map.copyOf(source.rows));
    }
    source.commit(events);
    judge(now);
  }

  private Row successor(Key key, Row old) {
    int dice = random.nextInt(key.equals(KEYS.get(0)) ? 60 : 8);
    Key other = anyKey();
    if (old == null || dice == 0) {
      return fresh(key);
    } else if (dice == 1) {
      return null;
    } else if (dice == 2 && !source.rows.containsKey(other)) {
      return Row.of(other.parts().get(0), old.get(1), old.get(2));
    }
    return Row.of(old.get(0), value(), old.get(2));
  }

  /** Applies the next transaction, or loses part of it. */
  void replicate(boolean lose, long now) {
    if (applied < source.log.size()) {
      List<StreamEvent> events = source.log.get(applied++);
      if (!events.isEmpty()) {
        target.commit(
            events.stream()
                .skip(lose ? 1 : 0)
                .flatMap(event -> target.apply(event).stream())
                .toList());
        history.headMap(history.floorKey(applied), false).clear();
        judge(now);
      }
    }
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

  void heal(Key key, long now) {
    target.put(key, history.firstEntry().getValue().get(key));
    judge(now);
  }

  Key anyKey() {
    return KEYS.get(random.nextInt(KEYS.size()));
  }

  private Row fresh(Key key) {
    return Row.of(key.parts().get(0), value(), value());
  }

  private String value() {
    return Integer.toString(random.nextInt(values));
  }

  /** A row is wrong if it is neither what replication should have made it, nor a later version. */
  private void judge(long now) {
    for (Key key : KEYS) {
      Row copy = target.rows.get(key);
      if (!Objects.equals(copy, history.firstEntry().getValue().get(key))) {
        everWrong.add(key);
      }
      if (history.values().stream().anyMatch(rows -> Objects.equals(rows.get(key), copy))) {
        wrongSince.remove(key);
      } else {
        wrongSince.putIfAbsent(key, now);
      }
    }
  }

  @Override
  boolean wasEverWrong(Key key) {
    return everWrong.contains(key);
  }

  @Override
  List<Key> wrongEverSinceBefore(long time) {
    return KEYS.stream()
        .filter(key -> wrongSince.getOrDefault(key, Long.MAX_VALUE) < time)
        .toList();
  }
}

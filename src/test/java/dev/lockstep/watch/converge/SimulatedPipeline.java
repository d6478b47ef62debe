package dev.lockstep.watch.converge;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.groupingBy;

import dev.lockstep.compare.Digests;
import dev.lockstep.model.Key;
import dev.lockstep.model.Row;
import dev.lockstep.model.StreamEvent;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * A pipeline that spreads keys over lanes. Each lane keeps its order from batch to batch, but may
 * stall, go back, merge a key's changes, or apply a batch one kind of change at a time.
 */
final class SimulatedPipeline extends SimulatedWorld {
  enum Style {
    ONE_BY_ONE,
    MERGING,
    /** Merged, and then the deletes, the inserts and the updates in turn, with pauses between. */
    BY_KIND,
    /** An update is a delete and an insert. */
    REPLACING
  }

  enum Fault {
    NONE,
    LOSES,
    ALTERS,
    /** Applying the change damages another row, as a trigger may. */
    SPILLS
  }

  record Change(Key key, Row row, boolean insert, long at, Fault fault) {}

  static final class Lane {
    final List<Change> changes = new ArrayList<>();
    final Deque<List<Change>> parts = new ArrayDeque<>();
    int next;

    /** The changes before this one have been taken, perhaps more than once. */
    int taken;

    /** The first change of the batch that is half applied. */
    int batchStart;

    /** The oldest change of the replay that is under way. */
    int replayedFrom;

    long stalledUntil;

    int unfinished() {
      return parts.isEmpty() ? next : batchStart;
    }

    boolean isDrained() {
      return unfinished() == changes.size();
    }
  }

  final List<Lane> lanes = new ArrayList<>();
  final Style style;
  boolean dropsDeletes;
  boolean garbles;
  boolean versionsAreUnique = true;

  /** How long a change takes at least. */
  long delayMillis;

  /**
   * When the watch last began to follow the table, and when it last forgot the versions of rows.
   */
  long followedSince = Long.MAX_VALUE;

  long rememberedSince = Long.MAX_VALUE;
  long startedAt;
  int heartbeatsCarried;

  private final SplittableRandom random;
  private final int laneSeed;
  private final boolean logsNoOps;

  /** When the source last replaced each version of each key. */
  private final Map<Key, Map<Row, Long>> replacedAt = new HashMap<>();

  private final Map<Key, Long> targetWrittenAt = new HashMap<>();
  private final Set<Key> faulted = new HashSet<>();

  /**
   * For each key that differs, the last time as of which the target has had a version that was good
   * enough.
   */
  private final Map<Key, Long> goodUntil = new HashMap<>();

  /**
   * The keys that have had a write from before the watch, which may pass for a later one of the
   * same version.
   */
  private final Set<Key> mistakable = new HashSet<>();

  private long unseenChangeAt;

  SimulatedPipeline(SplittableRandom random, int laneCount, Style style) {
    this.random = random;
    this.style = style;
    this.laneSeed = random.nextInt();
    this.logsNoOps = random.nextBoolean();
    IntStream.range(0, laneCount).forEach(unused -> lanes.add(new Lane()));
  }

  Lane laneOf(Key key) {
    return lanes.get(Math.floorMod(Digests.of(key, laneSeed), lanes.size()));
  }

  /** A row that both sides have always had. */
  void seed(Row row) {
    Key key = SimulatedDatabase.keyOf(row);
    source.rows.put(key, row);
    target.rows.put(key, row);
  }

  /** The application writes a row, or deletes it given null. */
  void write(Key key, Row row, Fault fault, long now) {
    Change change = new Change(key, row, !source.rows.containsKey(key), now, fault);
    if (row != null || !change.insert()) {
      replacedAt.computeIfAbsent(key, unused -> new HashMap<>()).put(source.rows.get(key), now);
      source.put(key, row);
      laneOf(key).changes.add(change);
      judge(key, now);
    }
  }

  void strayWrite(Key key, Row row, long now) {
    faulted.add(key);
    target.put(key, row);
    judge(key, now);
  }

  /** Goes back so many changes, but to none that was made before this time. */
  void replay(Lane lane, int changes, long notBefore) {
    lane.next = lane.unfinished();
    lane.parts.clear();
    int under = lane.next < lane.taken ? lane.replayedFrom : Integer.MAX_VALUE;
    for (int left = changes;
        left > 0 && lane.next > 0 && lane.changes.get(lane.next - 1).at() >= notBefore;
        left--) {
      lane.next--;
    }
    lane.replayedFrom = Math.min(under, lane.next);
  }

  /** Applies one transaction: a batch of at most so many changes, or the next part of one. */
  void deliver(Lane lane, int most, long now) {
    if (lane.parts.isEmpty()) {
      lane.batchStart = lane.next;
      while (lane.next < lane.changes.size()
          && lane.next - lane.batchStart < most
          && lane.changes.get(lane.next).at() <= now - delayMillis) {
        lane.next++;
      }
      List<Change> batch = lane.changes.subList(lane.batchStart, lane.next);
      if (style == Style.MERGING || style == Style.BY_KIND) {
        Map<Key, Change> last = new LinkedHashMap<>();
        batch.forEach(change -> last.put(change.key(), change));
        batch = List.copyOf(last.values());
      }
      lane.parts.addAll(
          style != Style.BY_KIND
              ? List.of(List.copyOf(batch))
              : batch.stream()
                  .collect(
                      groupingBy(
                          change -> change.row() == null ? 0 : change.insert() ? 1 : 2,
                          TreeMap::new,
                          Collectors.toList()))
                  .values());
    }
    List<StreamEvent> events = new ArrayList<>();
    requireNonNullElse(lane.parts.pollFirst(), List.<Change>of())
        .forEach(change -> apply(change, events, now));
    lane.taken = Math.max(lane.taken, lane.unfinished());
    if (!events.isEmpty()) {
      target.commit(events);
    }
  }

  private void apply(Change change, List<StreamEvent> events, long now) {
    Key key = change.key();
    Row row = change.row();
    boolean altered = row != null && (garbles || change.fault() == Fault.ALTERS);
    if (change.fault() == Fault.LOSES || (row == null && dropsDeletes)) {
      faulted.add(key);
      return;
    } else if (altered) {
      faulted.add(key);
      row = Row.of(row.get(0), row.get(1) + "?", row.get(2));
    }
    Row old = target.rows.get(key);
    // A key that has come back to the target's version is awaited for no more than max-lag.
    boolean givenUp =
        now - change.at() > PipelineSimulation.MAX_LAG
            && goodUntil.getOrDefault(key, now) > change.at();
    if (Objects.equals(old, row) && (row == null || !logsNoOps)) {
      return;
    } else if (style == Style.REPLACING && old != null && row != null) {
      events.add(target.write(key, null));
    }
    events.add(target.write(key, row));
    targetWrittenAt.put(key, now);
    if (change.at() <= followedSince && !versionsAreUnique) {
      mistakable.add(key);
    }
    // A version that the key has again might be taken for that one.
    if (change.at() < startedAt && !Objects.equals(old, row) && row != null && versionsAreUnique) {
      unseenChangeAt = now;
    }
    judge(key, now);
    if (change.fault() == Fault.SPILLS) {
      Key other = Key.of("-" + random.nextInt(1_000_000));
      faulted.add(other);
      events.add(target.write(other, Row.of(other.parts().get(0), "spilt", "")));
      goodUntil.put(other, givenUp ? now : change.at());
    }
  }

  private void judge(Key key, long now) {
    Row copy = target.rows.get(key);
    if (Objects.equals(copy, source.rows.get(key))) {
      goodUntil.remove(key);
      return;
    }
    goodUntil.put(
        key,
        Math.max(
            goodUntil.getOrDefault(key, now),
            replacedAt.getOrDefault(key, Collections.emptyMap()).getOrDefault(copy, 0L)));
  }

  void heal(long now) {
    for (Key key : differing()) {
      target.put(key, source.rows.get(key));
      judge(key, now);
    }
  }

  boolean isDrained() {
    return lanes.stream().allMatch(Lane::isDrained);
  }

  /**
   * Whether the lane is yet to apply a change that the watch cannot know of, or to get past
   * versions that it has forgotten.
   */
  boolean holdsUnseenChanges(Lane lane) {
    int first = lane.unfinished();
    if (first >= lane.taken) {
      return first < lane.changes.size() && lane.changes.get(first).at() <= followedSince;
    }
    return lane.changes.get(Math.min(first, lane.replayedFrom)).at()
            <= Math.max(followedSince, rememberedSince)
        || (!versionsAreUnique
            && lane.changes.subList(first, lane.taken).stream()
                .map(Change::key)
                .anyMatch(this::differsOnlyInLargeValue));
  }

  /** The streams leave that column out at times, so versions are not told by it. */
  private boolean differsOnlyInLargeValue(Key key) {
    Row original = source.rows.get(key);
    Row copy = target.rows.get(key);
    return original != null
        && copy != null
        && original.get(1).equals(copy.get(1))
        && !original.equals(copy);
  }

  /**
   * Whether the lane holds a change that the watch has seen, and that nothing could be taken for.
   */
  boolean isVisiblyBehind(Lane lane) {
    return lane.changes.subList(Math.max(lane.next, lane.taken), lane.changes.size()).stream()
        .anyMatch(
            change ->
                change.at() > Math.max(followedSince, rememberedSince)
                    && change.fault() == Fault.NONE
                    && !faulted.contains(change.key())
                    && goodUntil.containsKey(change.key())
                    && !targetWrittenAt.containsKey(change.key()));
  }

  /** When the pipeline last wrote a version that is older than the watch. */
  long unseenChangeAt() {
    return unseenChangeAt;
  }

  /**
   * The keys that are equal for now, and that a change made since this time is going to part again.
   */
  List<Key> comingBack(long notBefore, long before) {
    return lanes.stream()
        .flatMap(
            lane ->
                lane.changes.subList(lane.next, lane.changes.size()).stream()
                    .collect(groupingBy(Change::key))
                    .values()
                    .stream())
        .filter(
            own ->
                own.get(0).at() > notBefore
                    && own.get(own.size() - 1).at() < before
                    && own.stream().map(Change::row).distinct().count() > 1)
        .map(own -> own.get(0).key())
        .filter(key -> !mistakable.contains(key))
        .toList();
  }

  @Override
  void onVersionsForgotten(long now) {
    rememberedSince = now;
  }

  @Override
  int applied(int server) {
    return heartbeatsCarried;
  }

  @Override
  boolean wasEverWrong(Key key) {
    // Where every change of a kind goes wrong, one that is still on its way is as good as lost.
    if (laneOf(key).changes.stream()
        .anyMatch(
            change ->
                (change.row() == null ? dropsDeletes : garbles) && change.key().equals(key))) {
      faulted.add(key);
    }
    return faulted.contains(key);
  }

  @Override
  List<Key> wrongEverSinceBefore(long time) {
    return goodUntil.entrySet().stream()
        .filter(key -> key.getValue() < time)
        .map(Map.Entry::getKey)
        .toList();
  }

  @Override
  void hear(String change, long now) {
    if (change.startsWith("it must be swept again")) {
      followedSince = Long.MAX_VALUE;
    } else if (change.startsWith("a sweep begins") && !change.endsWith("it is due")) {
      followedSince = now;
    }
  }
}

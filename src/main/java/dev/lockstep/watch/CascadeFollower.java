package dev.lockstep.watch;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toCollection;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import dev.lockstep.compare.ColumnPair;
import dev.lockstep.compare.Comparison;
import dev.lockstep.model.Key;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.Position;
import dev.lockstep.model.Row;
import dev.lockstep.model.Side;
import dev.lockstep.model.StreamEvent;
import dev.lockstep.model.TableName;
import dev.lockstep.model.spec.Roster;
import dev.lockstep.model.spec.TablePair;
import dev.lockstep.spi.Stores;
import dev.lockstep.watch.converge.ChangeDecoder;
import dev.lockstep.watch.progress.CascadePlan;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * Adds to one side's stream what its log leaves out of cascades. When a parent's row is deleted or
 * gets another key, the children that refer to it are looked up on both sides, and put in doubt. A
 * child that neither side has any longer is equal. One thread owns it.
 */
public final class CascadeFollower {
  /** A sweep is cheaper than rounds for more. */
  private static final int MAX_CHILDREN = 200_000;

  private static final int PARENTS_AT_ONCE = 1000;

  private final Stores stores;
  private final Side side;
  private final Map<TableName, List<String>> layouts = new HashMap<>();
  private final Map<String, Comparison> comparisons = new HashMap<>();
  private final Map<String, ChangeDecoder> decoders = new HashMap<>();
  private final Map<TableName, Set<String>> descendants = new HashMap<>();
  private Roster roster = Roster.EMPTY;
  private Map<String, TablePair> pairs = Map.of();
  private Map<TableName, List<Roster.Cascade>> byParent = Map.of();

  public CascadeFollower(Stores stores, Side side) {
    this.stores = stores;
    this.side = side;
  }

  public void follow(Roster latest, List<TablePair> atStart) {
    if (latest.equals(roster)) {
      return;
    }
    roster = latest;
    pairs = latest.with(atStart).stream().collect(toMap(TablePair::id, pair -> pair));
    byParent =
        latest.cascades().stream()
            .filter(
                cascade ->
                    pairs.containsKey(cascade.child()) && pairs.containsKey(cascade.parent()))
            .collect(groupingBy(cascade -> tableOf(cascade.parent())));
    Stream.of(comparisons, decoders, descendants).forEach(Map::clear);
    for (String child :
        latest.cascades().stream()
            .map(Roster.Cascade::child)
            .filter(pairs::containsKey)
            .collect(toSet())) {
      latest.ancestorsOf(child).stream()
          .filter(pairs::containsKey)
          .forEach(
              ancestor ->
                  descendants
                      .computeIfAbsent(tableOf(ancestor), unused -> new TreeSet<>())
                      .add(child));
    }
  }

  /**
   * The children come first, so that they are in doubt before any position that covers their
   * parents.
   */
  public List<StreamEvent> complete(List<StreamEvent> batch) {
    Lookups lookups = new Lookups();
    List<StreamEvent> events = new ArrayList<>(batch.size());
    for (StreamEvent event : batch) {
      events.add(event);
      if (event instanceof StreamEvent.ColumnLayout layout) {
        layouts.put(layout.table(), layout.columns());
        decoders.clear();
      } else if (event instanceof StreamEvent.Truncated truncated) {
        lookups.lost.addAll(descendants.getOrDefault(truncated.table(), Set.of()));
      } else if (event instanceof StreamEvent.Change change
          && byParent.containsKey(change.table())) {
        lookups.note(change);
        if (!change.begun().equals(Position.NONE)) {
          descendants
              .getOrDefault(change.table(), Set.of())
              .forEach(child -> events.add(new StreamEvent.AncestorChanged(child, change.begun())));
        }
      }
    }
    events.addAll(0, lookups.run());
    return events;
  }

  private TableName tableOf(String id) {
    return requireNonNull(pairs.get(id)).on(side);
  }

  private Comparison comparison(String id) {
    return comparisons.computeIfAbsent(
        id, unused -> new Comparison(stores.describe(requireNonNull(pairs.get(id)))));
  }

  /** Some rows of a table have been deleted, or else have moved from or to these keys. */
  private record Cause(String table, boolean deleted) {}

  /** The work for one batch. */
  private final class Lookups {
    /** The tables for which only a sweep will do. */
    final Set<String> lost = new TreeSet<>();

    private final Map<Cause, Set<Key>> waiting = new LinkedHashMap<>();
    private final Map<Cause, Set<Key>> seen = new HashMap<>();
    private final Map<String, Set<Key>> children = new TreeMap<>();

    void note(StreamEvent.Change change) {
      if (change.before() == null) {
        return;
      }
      String parent = requireNonNull(byParent.get(change.table())).get(0).parent();
      attempt(
          parent,
          () -> {
            List<Key> keys =
                decoders
                    .computeIfAbsent(
                        parent,
                        unused ->
                            new ChangeDecoder(
                                comparison(parent),
                                side,
                                0,
                                change.table(),
                                layouts.getOrDefault(change.table(), List.of())))
                    .keys(change);
            if (keys.isEmpty()) {
              throw new LockstepException("the change does not show its key");
            } else if (change.after() == null || keys.size() > 1) {
              keys.forEach(key -> add(new Cause(parent, change.after() == null), key));
            }
          });
    }

    private void add(Cause cause, Key key) {
      if (seen.computeIfAbsent(cause, unused -> new HashSet<>()).add(key)) {
        waiting.computeIfAbsent(cause, unused -> new LinkedHashSet<>()).add(key);
      }
    }

    List<StreamEvent> run() {
      while (!waiting.isEmpty()) {
        Cause cause = waiting.keySet().iterator().next();
        List<Key> parents = List.copyOf(requireNonNull(waiting.remove(cause)));
        byParent.getOrDefault(tableOf(cause.table()), List.of()).stream()
            .filter(cascade -> cascade.onDelete() || !cause.deleted())
            .forEach(
                cascade -> attempt(cause.table(), () -> lookUp(cascade, parents, cause.deleted())));
      }
      return Stream.<StreamEvent>concat(
              lost.stream().map(table -> new StreamEvent.Truncated(tableOf(table))),
              children.entrySet().stream()
                  .filter(child -> !lost.contains(child.getKey()))
                  .map(
                      child ->
                          new StreamEvent.Cascaded(
                              child.getKey(),
                              comparison(child.getKey()).signature(),
                              List.copyOf(child.getValue()))))
          .toList();
    }

    /** A side that is away must not hold up the other's stream. */
    private void attempt(String parent, Runnable step) {
      Set<String> below =
          requireNonNull(byParent.get(tableOf(parent))).stream()
              .map(Roster.Cascade::child)
              .collect(toCollection(HashSet::new));
      below.addAll(descendants.getOrDefault(tableOf(parent), Set.of()));
      try {
        if (!lost.containsAll(below)) {
          step.run();
        }
      } catch (LockstepException failure) {
        lost.addAll(below);
      }
    }

    private void lookUp(Roster.Cascade cascade, List<Key> parents, boolean deleted) {
      Comparison parent = comparison(cascade.parent());
      Comparison child = comparison(cascade.child());
      if (!cascade.signatures().equals(child.signature() + parent.signature())) {
        throw new LockstepException("the tables have changed");
      }
      Comparison lookup = CascadePlan.byForeignKey(child, cascade.columns());
      List<String> read = lookup.columns().stream().map(ColumnPair::name).toList();
      List<Key> references =
          parents.stream()
              .map(
                  key ->
                      lookup.keyOfParts(
                          new Row(
                              cascade.parentColumns().stream()
                                  .map(column -> key.parts().get(parent.keyNames().indexOf(column)))
                                  .toList())))
              .distinct()
              .toList();
      boolean goesOn =
          deleted ? cascade.deletes() : !Collections.disjoint(cascade.columns(), child.keyNames());
      Set<Key> found = children.computeIfAbsent(cascade.child(), unused -> new LinkedHashSet<>());
      for (int from = 0; from < references.size(); from += PARENTS_AT_ONCE) {
        for (Side each : Side.values()) {
          stores
              .on(each)
              .reader(lookup.projection(each))
              .fetch(
                  references.subList(from, Math.min(references.size(), from + PARENTS_AT_ONCE)),
                  row -> {
                    Key key =
                        child.keyOfParts(
                            new Row(
                                child.keyNames().stream()
                                    .map(name -> row.get(read.indexOf(name)))
                                    .toList()));
                    if (found.add(key) && found.size() > MAX_CHILDREN) {
                      throw new LockstepException("there are too many children");
                    } else if (goesOn) {
                      add(new Cause(cascade.child(), deleted), key);
                    }
                  });
        }
      }
    }
  }
}

package dev.lockstep.watch.progress;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toCollection;

import dev.lockstep.compare.ColumnPair;
import dev.lockstep.compare.Comparison;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.Side;
import dev.lockstep.model.UnavailableException;
import dev.lockstep.model.schema.SchemaObject;
import dev.lockstep.model.spec.Filter;
import dev.lockstep.model.spec.Roster;
import dev.lockstep.model.spec.Scope;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.stream.Stream;

/**
 * Decides for which tables the streams can make up for the cascades that a log leaves out: those
 * whose rows can be found, on both sides, from the key of a parent that is watched.
 *
 * @param obstacles by table, why the others must be swept
 */
public record CascadePlan(List<Roster.Cascade> cascades, Map<String, String> obstacles) {
  /**
   * * Makes the plan.
   *
   * @param tables those that both sides stream
   * @param unlogged the foreign keys of one side's table whose cascades its log leaves out
   */
  public static CascadePlan of(
      List<Comparison> tables, BiFunction<Comparison, Side, List<SchemaObject>> unlogged) {
    Map<String, String> obstacles = new TreeMap<>();
    Set<Roster.Cascade> cascades = new LinkedHashSet<>();
    Map<String, Integer> cascadingSides = new HashMap<>();
    for (Comparison child : tables) {
      try {
        List<Set<Roster.Cascade>> bySide =
            Stream.of(Side.values())
                .<Set<Roster.Cascade>>map(
                    side ->
                        unlogged.apply(child, side).stream()
                            .map(key -> cascade(child, side, key, tables))
                            .collect(toCollection(LinkedHashSet::new)))
                .filter(own -> !own.isEmpty())
                .toList();
        if (bySide.stream().distinct().count() > 1) {
          throw new LockstepException("its cascades are not the same on both sides");
        }
        bySide.forEach(cascades::addAll);
        cascadingSides.put(child.table(), bySide.size());
      } catch (UnavailableException away) {
        throw away;
      } catch (LockstepException unfit) {
        obstacles.put(child.table(), unfit.getMessage());
      }
    }
    // A parent's row that both sides remove unlogged can no longer lead to its children.
    cascades.stream()
        .filter(
            cascade ->
                cascadingSides.getOrDefault(cascade.parent(), 0)
                    > cascadingSides.getOrDefault(cascade.child(), 0))
        .forEach(
            cascade ->
                obstacles.putIfAbsent(
                    cascade.child(),
                    "only one side has its cascade from "
                        + cascade.parent()
                        + ", which has one of its own on both"));
    for (int known = -1; known < obstacles.size(); ) {
      known = obstacles.size();
      cascades.stream()
          .filter(cascade -> obstacles.containsKey(cascade.parent()))
          .forEach(
              cascade ->
                  obstacles.putIfAbsent(
                      cascade.child(), "the same holds for its parent " + cascade.parent()));
    }
    return new CascadePlan(
        cascades.stream().filter(cascade -> !obstacles.containsKey(cascade.child())).toList(),
        obstacles);
  }

  /** It fails with the obstacle. */
  private static Roster.Cascade cascade(
      Comparison child, Side side, SchemaObject key, List<Comparison> tables) {
    SchemaObject.Parent named = requireNonNull(key.parent());
    Comparison parent =
        tables.stream()
            .filter(table -> table.definition().on(side).name().equals(named.table()))
            .findFirst()
            .orElseThrow(
                () ->
                    new LockstepException(
                        "its parent "
                            + named.table()
                            + " is not watched and streamed. Add that to tables"));
    List<String> columns = sourceNames(child, side, key.columns());
    List<String> parentColumns = sourceNames(parent, side, named.columns());
    boolean deletes = key.traits().contains("on delete cascade");
    boolean onDelete = key.traits().stream().anyMatch(rule -> rule.startsWith("on delete"));
    if (!parent.keyNames().containsAll(parentColumns)) {
      throw new LockstepException(
          key.name() + " refers to other columns than the key of " + parent.table());
    } else if (deletes
        && key.traits().stream().anyMatch(rule -> rule.startsWith("on update set"))) {
      throw new LockstepException(
          key.name() + " leaves no trace of whether a parent was changed or deleted");
    }
    Comparison lookup = byForeignKey(child, columns);
    for (Side each : Side.values()) {
      if (onDelete && !lookup.projection(each).keyIsIndexed()) {
        throw new LockstepException(
            "the %s has no index on (%s). Create one"
                .formatted(each, String.join(", ", lookup.projection(each).keyNames())));
      }
    }
    if (lookup.projection(side).keyFields().stream()
        .anyMatch(
            field ->
                field.column().kind().isString()
                    && !String.valueOf(field.column().collation()).endsWith("_bin")
                    && !Objects.equals(
                        field.column().collation(), field.counterpart().collation()))) {
      throw new LockstepException(key.name() + " is on text that the two sides match differently");
    }
    return new Roster.Cascade(
        child.table(),
        columns,
        parent.table(),
        parentColumns,
        onDelete,
        deletes,
        child.signature() + parent.signature(),
        0);
  }

  private static List<String> sourceNames(Comparison table, Side side, List<String> names) {
    return names.stream()
        .map(
            name ->
                table.columns().stream()
                    .filter(pair -> pair.on(side).name().equalsIgnoreCase(name))
                    .map(ColumnPair::name)
                    .findFirst()
                    .orElseThrow(
                        () ->
                            new LockstepException(
                                "column " + name + " of " + table.table() + " is not compared")))
        .toList();
  }

  /**
   * The table with these columns for its key, with only its own key beside them, and with no
   * filter.
   */
  public static Comparison byForeignKey(Comparison table, List<String> columns) {
    Scope scope = table.definition().pair().scope();
    return new Comparison(
        table
            .definition()
            .with(
                new Scope(
                    columns,
                    List.of(),
                    table.keyNames(),
                    scope.renames(),
                    scope.exactNames(),
                    Filter.NONE,
                    Filter.NONE)));
  }
}

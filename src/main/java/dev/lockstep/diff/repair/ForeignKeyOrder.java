package dev.lockstep.diff.repair;

import static java.util.stream.Collectors.groupingBy;

import dev.lockstep.compare.ColumnPair;
import dev.lockstep.compare.Comparison;
import dev.lockstep.model.Key;
import dev.lockstep.model.Row;
import dev.lockstep.model.Side;
import dev.lockstep.model.TableName;
import dev.lockstep.model.result.Finding;
import dev.lockstep.spi.write.WriteOperations;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Puts the keys of a repair in an order that the target's foreign keys allow. */
final class ForeignKeyOrder {
  /** Some keys of one table, in the batches that are read and repaired together. */
  record Step(TableRepairer table, List<List<Key>> batches) {
    static Step of(TableRepairer table, List<Key> keys) {
      return new Step(
          table,
          IntStream.iterate(0, from -> from < keys.size(), from -> from + BATCH)
              .mapToObj(from -> keys.subList(from, Math.min(keys.size(), from + BATCH)))
              .toList());
    }

    /** Each batch with only some of its keys. */
    Step keeping(Set<Key> keys) {
      return new Step(
          table,
          batches.stream()
              .map(batch -> batch.stream().filter(keys::contains).toList())
              .filter(batch -> !batch.isEmpty())
              .toList());
    }

    int size() {
      return batches.stream().mapToInt(List::size).sum();
    }
  }

  /** So many keys are read and repaired together. */
  private static final int BATCH = 200;

  private ForeignKeyOrder() {}

  /**
   * Rows that nothing refers to are deleted first, which frees their unique values. Then rows are
   * written, parents first, and the other rows are deleted, children first.
   */
  static List<Step> of(List<TableRepairer> tables, List<WriteOperations.ForeignKey> foreignKeys) {
    Map<TableName, List<TableRepairer>> byName =
        tables.stream().collect(groupingBy(TableRepairer::target));
    List<TableRepairer> parentsFirst =
        parentsFirst(
            tables,
            table ->
                foreignKeys.stream()
                    .filter(key -> key.table().equals(table.target()))
                    .flatMap(key -> byName.getOrDefault(key.parent(), List.of()).stream())
                    .toList());
    Deque<Step> early = new ArrayDeque<>();
    List<Step> writes = new ArrayList<>();
    Deque<Step> late = new ArrayDeque<>();
    for (TableRepairer table : parentsFirst) {
      List<WriteOperations.ForeignKey> referring = table.referring();
      List<WriteOperations.ForeignKey> own =
          referring.stream().filter(key -> key.table().equals(table.target())).toList();
      writes.add(new Step(table, table.swaps().circles()));
      writes.add(
          Step.of(
              table,
              sorted(
                  table,
                  Side.SOURCE,
                  table
                      .swaps()
                      .outsideCircles(
                          Stream.of(
                                  Finding.Type.CHANGED,
                                  Finding.Type.MISSING,
                                  Finding.Type.DUPLICATE)
                              .flatMap(kind -> table.keys(kind).stream())
                              .toList()),
                  own)));
      List<Key> extra =
          new ArrayList<>(sorted(table, Side.TARGET, table.keys(Finding.Type.EXTRA), own));
      if (!own.isEmpty()) {
        Collections.reverse(extra);
      }
      (referring.isEmpty() ? early : late).addFirst(Step.of(table, extra));
    }
    return Stream.of(early, writes, late)
        .flatMap(Collection::stream)
        .filter(step -> step.size() > 0)
        .toList();
  }

  /**
   * The keys of a table that refers to itself, each after those that its row on one side refers to.
   */
  private static List<Key> sorted(
      TableRepairer table, Side side, List<Key> keys, List<WriteOperations.ForeignKey> own) {
    if (own.isEmpty()) {
      return keys;
    }
    Map<List<Object>, Key> holders = new HashMap<>();
    Map<Key, List<List<Object>>> references = new HashMap<>();
    for (List<Key> batch : Step.of(table, keys).batches()) {
      table
          .read(side, batch)
          .forEach(
              (key, rows) ->
                  rows.forEach(
                      row ->
                          own.forEach(
                              foreignKey -> {
                                holders.put(
                                    List.of(
                                        foreignKey,
                                        values(
                                            table.comparison(), row, foreignKey.parentColumns())),
                                    key);
                                references
                                    .computeIfAbsent(key, unused -> new ArrayList<>())
                                    .add(
                                        List.of(
                                            foreignKey,
                                            values(table.comparison(), row, foreignKey.columns())));
                              })));
    }
    return parentsFirst(
        keys,
        key ->
            references.getOrDefault(key, List.of()).stream()
                .flatMap(reference -> Stream.ofNullable(holders.get(reference)))
                .toList());
  }

  private static Row values(Comparison comparison, Row row, List<String> names) {
    List<ColumnPair> columns = comparison.columns();
    return new Row(
        names.stream()
            .flatMap(
                name ->
                    IntStream.range(0, columns.size())
                        .filter(i -> columns.get(i).on(Side.TARGET).name().equals(name))
                        .boxed())
            .<@Nullable String>map(i -> columns.get(i).canonical(row.get(i)))
            .toList());
  }

  /** A circle is broken where it is entered. A chain may be longer than the stack is deep. */
  static <T> List<T> parentsFirst(List<T> all, Function<T, List<T>> parents) {
    Set<T> entered = new HashSet<>();
    Set<T> placed = new LinkedHashSet<>();
    Deque<T> path = new ArrayDeque<>(all);
    while (!path.isEmpty()) {
      T next = path.getFirst();
      if (entered.add(next)) {
        parents.apply(next).stream()
            .filter(parent -> !entered.contains(parent))
            .forEach(path::addFirst);
      } else {
        placed.add(path.removeFirst());
      }
    }
    return List.copyOf(placed);
  }
}

package dev.lockstep.diff.repair;

import static java.util.Objects.requireNonNull;

import dev.lockstep.compare.ColumnPair;
import dev.lockstep.compare.Comparison;
import dev.lockstep.model.Column;
import dev.lockstep.model.Key;
import dev.lockstep.model.Kind;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.Row;
import dev.lockstep.model.Side;
import dev.lockstep.model.Type;
import dev.lockstep.model.result.Finding;
import java.math.BigInteger;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Stream;
import org.apache.commons.lang3.RandomStringUtils;
import org.apache.commons.lang3.function.TriConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The changed rows of a table that want a unique value which another still holds. Such a row must
 * wait for the other. Where they wait in a circle, as two that swap a value do, each first gives
 * its own up.
 */
final class UniqueValueSwaps {
  private final Map<Key, List<Key>> awaited = new LinkedHashMap<>();

  /** For each key, the columns whose values another wants. */
  private final Map<Key, Set<Integer>> wanted = new HashMap<>();

  private final Map<Key, List<Key>> circles = new HashMap<>();

  UniqueValueSwaps(TableRepairer table, List<List<String>> uniqueIndexes) {
    Comparison comparison = table.comparison();
    List<String> names =
        comparison.columns().stream().map(column -> column.on(Side.TARGET).name()).toList();
    List<List<Integer>> indexes =
        uniqueIndexes.stream()
            .filter(names::containsAll)
            .map(index -> index.stream().map(names::indexOf).toList())
            .filter(index -> !index.containsAll(comparison.key()))
            .distinct()
            .toList();
    List<Key> changed = table.keys(Finding.Type.CHANGED);
    if (indexes.isEmpty() || changed.size() < 2) {
      return;
    }
    Map<List<Object>, Key> holders = new HashMap<>();
    forEachEntry(
        table,
        Side.TARGET,
        changed,
        indexes,
        (key, index, values) -> holders.put(List.of(index, values), key));
    forEachEntry(
        table,
        Side.SOURCE,
        changed,
        indexes,
        (key, index, values) -> {
          Key holder = holders.get(List.of(index, values));
          if (holder != null && !holder.equals(key)) {
            awaited.computeIfAbsent(key, unused -> new ArrayList<>()).add(holder);
            wanted.computeIfAbsent(holder, unused -> new HashSet<>()).addAll(index);
          }
        });
    findCircles();
  }

  private static void forEachEntry(
      TableRepairer table,
      Side side,
      List<Key> keys,
      List<List<Integer>> indexes,
      TriConsumer<Key, List<Integer>, Row> action) {
    List<ColumnPair> columns = table.comparison().columns();
    for (List<Key> batch : ForeignKeyOrder.Step.of(table, keys).batches()) {
      table
          .read(side, batch)
          .forEach(
              (key, rows) ->
                  rows.forEach(
                      row ->
                          indexes.stream()
                              .filter(index -> index.stream().allMatch(i -> row.get(i) != null))
                              .forEach(
                                  index ->
                                      action.accept(
                                          key,
                                          index,
                                          new Row(
                                              index.stream()
                                                  .<@Nullable String>map(
                                                      i -> columns.get(i).canonical(row.get(i)))
                                                  .toList())))));
    }
  }

  /**
   * A key is in a circle, or waits for one, if it comes before one that it waits for or after such
   * a key.
   */
  private void findCircles() {
    Set<Key> free = new HashSet<>();
    for (Key key : inOrder(List.copyOf(awaited.keySet()))) {
      if (free.containsAll(awaitedBy(key))) {
        free.add(key);
      } else {
        awaitedBy(key).stream()
            .filter(other -> !free.contains(other))
            .forEach(other -> join(key, other));
      }
    }
  }

  private void join(Key one, Key other) {
    List<List<Key>> both =
        Stream.of(one, other)
            .map(key -> circles.computeIfAbsent(key, alone -> new ArrayList<>(List.of(alone))))
            .sorted(Comparator.comparingInt(List::size))
            .toList();
    if (!both.get(0).get(0).equals(both.get(1).get(0))) {
      both.get(1).addAll(both.get(0));
      both.get(0).forEach(key -> circles.put(key, both.get(1)));
    }
  }

  private List<Key> awaitedBy(Key key) {
    return awaited.getOrDefault(key, List.of());
  }

  private List<Key> inOrder(List<Key> keys) {
    return ForeignKeyOrder.parentsFirst(keys, this::awaitedBy);
  }

  /** Those of the keys that are in no circle, each after those that it waits for. */
  List<Key> outsideCircles(List<Key> keys) {
    return inOrder(keys).stream().filter(key -> !circles.containsKey(key)).toList();
  }

  /** The keys of each must be repaired in one transaction. */
  List<List<Key>> circles() {
    return awaited.keySet().stream()
        .filter(key -> circles.containsKey(key) && circles.get(key).get(0).equals(key))
        .map(key -> requireNonNull(circles.get(key)))
        .toList();
  }

  /** The columns whose values the key must give up before any key of its circle is repaired. */
  Set<Integer> yielded(Key key) {
    return circles.containsKey(key) ? wanted.getOrDefault(key, Set.of()) : Set.of();
  }

  /**
   * What a column holds meanwhile. If another row has it by chance, the transaction fails and loses
   * nothing.
   */
  static @Nullable String placeholder(Column column) {
    Type type = column.type();
    Random random = ThreadLocalRandom.current();
    if (column.nullable()) {
      return null;
    }
    return switch (type.array() ? Kind.OTHER : type.kind()) {
      case INTEGER ->
          new BigInteger(Math.min(type.size(), Long.SIZE - 1), random)
              .setBit(Math.min(type.size(), Long.SIZE - 1) - 1)
              .toString();
      case DECIMAL ->
          "9"
              + RandomStringUtils.insecure()
                  .nextNumeric(
                      Math.max(
                          0,
                          Math.min(
                              14,
                              type.size() == Type.UNLIMITED
                                  ? 14
                                  : type.size() - type.precision() - 1)));
      case TEXT, CHAR -> RandomStringUtils.insecure().nextAlphabetic(Math.min(type.size(), 24));
      case UUID -> UUID.randomUUID().toString();
      case BINARY ->
          "\\x"
              + RandomStringUtils.insecure()
                  .next(2 * Math.min(type.size(), 16), "0123456789abcdef");
      case DATE, TIMESTAMP, TIMESTAMP_WITH_ZONE ->
          LocalDate.ofEpochDay(1 + random.nextInt(7000)).toString();
      default ->
          throw new LockstepException(
              "it swaps its "
                  + column.name()
                  + " with another row, and no value of that type can stand in meanwhile");
    };
  }
}

package dev.lockstep.compare;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import dev.lockstep.model.LockstepException;
import dev.lockstep.model.PairDefinition;
import dev.lockstep.model.Side;
import dev.lockstep.model.TableSchema;
import dev.lockstep.model.UntypedReading;
import dev.lockstep.model.result.Finding;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Keeps a comparison from resting on a guess at how a side that has no types spells its values. */
public final class ReadingChecks {
  private ReadingChecks() {}

  /** Fails if a compared column could be read in two ways. */
  static void requireDecided(PairDefinition definition, List<ColumnPair> columns) {
    List<String> questions =
        Stream.of(Side.values())
            .flatMap(side -> remarks(definition.on(side), side, columns, UntypedReading::questions))
            .toList();
    if (!questions.isEmpty()) {
      throw new LockstepException(String.join("\n", questions));
    }
  }

  static List<String> notes(PairDefinition definition, List<ColumnPair> columns) {
    return Stream.of(Side.values())
        .flatMap(side -> remarks(definition.on(side), side, columns, UntypedReading::decisions))
        .toList();
  }

  /** One for all the columns of which the same is said. */
  private static Stream<String> remarks(
      TableSchema table,
      Side side,
      List<ColumnPair> columns,
      Function<UntypedReading, Map<String, String>> kind) {
    Map<String, String> byColumn = table.baseReading().map(kind).orElse(Map.of());
    Map<String, List<String>> named =
        columns.stream()
            .flatMap(pair -> table.inputsOf(pair.on(side).name()).stream())
            .distinct()
            .filter(byColumn::containsKey)
            .collect(
                groupingBy(
                    name -> requireNonNull(byColumn.get(name)), LinkedHashMap::new, toList()));
    return Stream.concat(
        Stream.ofNullable(byColumn.get("")).map(remark -> "in the " + side + ", " + remark),
        named.entrySet().stream()
            .map(
                each ->
                    "%s of the %s: %s"
                        .formatted(ColumnNotes.listed(each.getValue()), side, each.getKey())));
  }

  /** What makes two readings give other values. */
  static Stream<String> signature(PairDefinition definition) {
    return Stream.of(Side.values())
        .flatMap(side -> definition.on(side).baseReading().stream())
        .flatMap(
            reading ->
                Stream.concat(reading.fields().stream(), Stream.ofNullable(reading.condition())));
  }

  /**
   * Passes differences on, and fails at one that may be nothing but empty texts which were stored
   * as NULL is.
   */
  public static Consumer<Difference> guarding(Comparison comparison, Consumer<Difference> out) {
    if (Stream.of(Side.values()).allMatch(side -> emptyQuestion(comparison, side).isEmpty())) {
      return out;
    }
    return difference -> {
      List<Optional<String>> doubts = doubts(comparison, difference);
      // Where the whole row is the key, such a row finds no partner.
      if (difference.kind() == Finding.Type.CHANGED
          ? doubts.stream().allMatch(Optional::isPresent)
          : comparison.wholeRowKey()) {
        requireNone(doubts);
      }
      out.accept(difference);
    };
  }

  /** Fails if any of a changed row's columns may differ only in that way. */
  public static void requireCertain(Comparison comparison, Difference changed) {
    requireNone(doubts(comparison, changed));
  }

  private static void requireNone(List<Optional<String>> doubts) {
    doubts.stream()
        .flatMap(Optional::stream)
        .findFirst()
        .ifPresent(
            doubt -> {
              throw new LockstepException(doubt);
            });
  }

  /** For each column that differs, why it may not. */
  private static List<Optional<String>> doubts(Comparison comparison, Difference difference) {
    List<ColumnPair> columns = comparison.columns();
    return IntStream.range(0, columns.size())
        .filter(
            i ->
                !columns
                    .get(i)
                    .equal(difference.value(Side.SOURCE, i), difference.value(Side.TARGET, i)))
        .mapToObj(
            i ->
                Stream.of(Side.values())
                    .filter(
                        side ->
                            difference.value(side, i) == null
                                && "".equals(difference.value(side.other(), i)))
                    .findFirst()
                    .flatMap(
                        side ->
                            emptyQuestion(comparison, side)
                                .map(
                                    question ->
                                        "column %s has an empty text on the %s, and %s"
                                            .formatted(
                                                columns.get(i).name(), side.other(), question))))
        .toList();
  }

  private static Optional<String> emptyQuestion(Comparison comparison, Side side) {
    return comparison.definition().on(side).baseReading().map(UntypedReading::emptyQuestion);
  }
}

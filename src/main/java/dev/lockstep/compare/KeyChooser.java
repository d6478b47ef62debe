package dev.lockstep.compare;

import static java.util.stream.Collectors.joining;

import dev.lockstep.model.Derivation;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.PairDefinition;
import dev.lockstep.model.Side;
import dev.lockstep.model.TableSchema;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Chooses the columns by which rows are paired, among those that can be compared. */
record KeyChooser(
    PairDefinition definition, ColumnMatching matching, Collection<ColumnPair> comparable) {

  /** Empty if the user has named none, and neither table has one. */
  Optional<List<ColumnPair>> choose() {
    List<String> chosen = definition.pair().scope().key();
    if (!chosen.isEmpty()) {
      return Optional.of(
          withWayBack(
              named(Side.SOURCE, chosen)
                  .orElseThrow(
                      () ->
                          new LockstepException(
                              "%s: the key (%s) is not among the compared columns. Choose from: %s"
                                  .formatted(
                                      definition.pair().id(),
                                      String.join(", ", chosen),
                                      comparable.stream()
                                          .map(ColumnPair::name)
                                          .collect(joining(", ")))))));
    }
    // What is unique in a stored table need not be so once it is transformed or merged.
    return Stream.of(Side.values())
        .sorted(
            Comparator.comparing(side -> definition.on(side).derivation() != null || isLog(side)))
        .flatMap(
            side ->
                candidates(side)
                    .flatMap(names -> named(side, names).stream())
                    .map(key -> withShardConstants(side, key)))
        .findFirst()
        .map(this::withWayBack);
  }

  private boolean isLog(Side side) {
    return !matching.latestBy(side).isEmpty()
        && (side == Side.TARGET || matching.latestBy(Side.TARGET).isEmpty());
  }

  private Stream<List<String>> candidates(Side side) {
    TableSchema table = definition.on(side);
    return Stream.concat(table.uniqueKeys().stream(), table.madeBy().base().uniqueKeys().stream());
  }

  /** A shard's key is unique only together with what tells the shards apart. */
  private List<ColumnPair> withShardConstants(Side side, List<ColumnPair> key) {
    List<Derivation.ShardTable> shards = definition.on(side).madeBy().shards();
    return Stream.concat(
            comparable.stream()
                .filter(
                    pair ->
                        shards.stream()
                                .flatMap(
                                    shard ->
                                        shard
                                            .table()
                                            .expression(pair.on(side).name())
                                            .map(Derivation.Expression::value)
                                            .stream())
                                .distinct()
                                .count()
                            > 1),
            key.stream())
        .distinct()
        .toList();
  }

  /**
   * With the stored columns of an expression in the key too, each side can find a key by its own
   * index.
   */
  private List<ColumnPair> withWayBack(List<ColumnPair> key) {
    List<ColumnPair> whole = new ArrayList<>(key);
    for (Side side : Side.values()) {
      TableSchema own = definition.on(side);
      List<String> inputs =
          key.stream()
              .filter(pair -> isComputed(side, pair))
              .flatMap(pair -> own.inputsOf(pair.on(side).name()).stream())
              .toList();
      comparable.stream()
          .filter(
              pair ->
                  !whole.contains(pair)
                      && isComputed(side.other(), pair)
                      && !isComputed(side, pair)
                      && !Collections.disjoint(inputs, own.inputsOf(pair.on(side).name())))
          .toList()
          .forEach(whole::add);
    }
    return whole;
  }

  private boolean isComputed(Side side, ColumnPair pair) {
    return definition
        .on(side)
        .hasExpression(pair.on(side).name(), Derivation.Expression.Form.COMPUTED);
  }

  private Optional<List<ColumnPair>> named(Side side, List<String> names) {
    List<ColumnPair> pairs =
        names.stream()
            .flatMap(name -> matching.find(side, name).stream())
            .flatMap(column -> comparable.stream().filter(pair -> pair.on(side).equals(column)))
            .toList();
    return pairs.size() < names.size()
        ? Optional.empty()
        : Optional.of(pairs.stream().distinct().toList());
  }
}

package dev.lockstep.diff;

import static java.util.stream.Collectors.joining;

import dev.lockstep.compare.ColumnPair;
import dev.lockstep.compare.Comparison;
import dev.lockstep.model.Column;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.NameMatching;
import dev.lockstep.model.PairDefinition;
import dev.lockstep.model.Projection;
import dev.lockstep.model.Side;
import dev.lockstep.model.spec.ComparisonRules;
import dev.lockstep.spi.Stores;
import java.util.List;
import java.util.function.Function;
import org.apache.commons.lang3.StringUtils;

/** Has the stores work out the columns that are not compared as they are stored. */
final class DerivedColumns {
  private final Stores stores;
  private final PairDefinition stored;
  private final ComparisonRules leeway;
  private PairDefinition derived;

  DerivedColumns(Stores stores, PairDefinition stored) {
    this.stores = stores;
    this.stored = stored;
    this.leeway = stored.pair().scope().leeway();
    this.derived = stored;
  }

  /** The tables, with sketches read as their quantiles, and custom equality as its ruling. */
  PairDefinition applied() {
    if (leeway.custom().isEmpty() && leeway.sketches().isEmpty()) {
      return stored;
    }
    Comparison plain =
        new Comparison(stored.with(stored.pair().scope().allowing(ComparisonRules.NONE)));
    leeway
        .sketches()
        .forEach(
            (name, kind) -> {
              ColumnPair column = find(plain, name);
              replace(
                  column,
                  side -> stores.writable(side).writeOperations().quantiles(column.on(side), kind));
            });
    leeway
        .custom()
        .forEach(
            (name, condition) -> {
              ColumnPair column = find(plain, name);
              requireOneToOne(plain);
              replace(
                  column,
                  side ->
                      side == Side.SOURCE
                          ? stores
                              .writable(Side.SOURCE)
                              .writeOperations()
                              .withCustomEquality(
                                  column.field(side), plain.projection(Side.TARGET), condition)
                          : stores
                              .writable(Side.TARGET)
                              .writeOperations()
                              .withCustomEquality(column.field(side), null, null));
            });
    return derived;
  }

  private void requireOneToOne(Comparison plain) {
    for (Side side : Side.values()) {
      Projection rows = plain.projection(side);
      if (!rows.keyIsEnforced()
          && stores.writable(side).writeOperations().inspector(rows).repeats().keys() > 0) {
        throw new LockstepException(
            "--custom-eq needs a key that pairs rows one to one, and (%s) repeats in the %s. Choose another key"
                .formatted(String.join(", ", plain.keyNames()), side));
      }
    }
  }

  private static ColumnPair find(Comparison plain, String name) {
    List<ColumnPair> others =
        plain.columns().stream()
            .filter(column -> !plain.keyNames().contains(column.name()))
            .toList();
    List<ColumnPair> found = NameMatching.matching(name, others, ColumnPair::name);
    if (found.size() != 1) {
      throw new LockstepException(
          "%s is not among the compared columns outside the key, which are: %s"
              .formatted(
                  name,
                  others.isEmpty()
                      ? "none"
                      : StringUtils.abbreviate(
                          others.stream().map(ColumnPair::name).collect(joining(", ")), 400)));
    }
    return found.get(0);
  }

  private void replace(ColumnPair column, Function<Side, Column> reading) {
    if (!derived.source().columns().contains(column.on(Side.SOURCE))) {
      throw new LockstepException(
          "column " + column.name() + " is to be compared in two ways. Keep one");
    }
    derived =
        new PairDefinition(
            stored.pair(),
            derived.source().replacing(column.on(Side.SOURCE), reading.apply(Side.SOURCE)),
            derived.target().replacing(column.on(Side.TARGET), reading.apply(Side.TARGET)));
  }
}

package dev.lockstep.diff;

import static java.util.stream.Collectors.joining;

import dev.lockstep.compare.ColumnPair;
import dev.lockstep.compare.Comparison;
import dev.lockstep.model.Column;
import dev.lockstep.model.Definition;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.Names;
import dev.lockstep.model.Projection;
import dev.lockstep.model.Side;
import dev.lockstep.model.spec.Leeway;
import dev.lockstep.spi.Stores;
import java.util.List;
import java.util.function.Function;
import org.apache.commons.lang3.StringUtils;

/** Has the stores work out the columns that are not compared as they are stored. */
final class Derivations {
  private final Stores stores;
  private final Definition stored;
  private final Leeway leeway;
  private Definition derived;

  Derivations(Stores stores, Definition stored) {
    this.stores = stores;
    this.stored = stored;
    this.leeway = stored.pair().scope().leeway();
    this.derived = stored;
  }

  /** The tables, with sketches read as their quantiles, and custom equality as its ruling. */
  Definition applied() {
    if (leeway.custom().isEmpty() && leeway.sketches().isEmpty()) {
      return stored;
    }
    Comparison plain = new Comparison(stored.with(stored.pair().scope().allowing(Leeway.NONE)));
    leeway
        .sketches()
        .forEach(
            (name, kind) -> {
              ColumnPair column = find(plain, name);
              replace(
                  column,
                  side -> stores.writable(side).workshop().quantiles(column.on(side), kind));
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
                              .workshop()
                              .ruled(column.field(side), plain.projection(Side.TARGET), condition)
                          : stores
                              .writable(Side.TARGET)
                              .workshop()
                              .ruled(column.field(side), null, null));
            });
    return derived;
  }

  private void requireOneToOne(Comparison plain) {
    for (Side side : Side.values()) {
      Projection rows = plain.projection(side);
      if (!rows.keyIsEnforced()
          && stores.writable(side).workshop().inspector(rows).repeats().keys() > 0) {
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
    List<ColumnPair> found = Names.matching(name, others, ColumnPair::name);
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
        new Definition(
            stored.pair(),
            derived.source().replacing(column.on(Side.SOURCE), reading.apply(Side.SOURCE)),
            derived.target().replacing(column.on(Side.TARGET), reading.apply(Side.TARGET)));
  }
}

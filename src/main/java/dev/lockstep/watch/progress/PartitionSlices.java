package dev.lockstep.watch.progress;

import static java.util.stream.Collectors.joining;

import dev.lockstep.compare.ColumnPair;
import dev.lockstep.compare.Comparison;
import dev.lockstep.model.Column;
import dev.lockstep.model.Kind;
import dev.lockstep.model.Side;
import dev.lockstep.model.schema.SqlToken;
import dev.lockstep.model.spec.RowSlice;
import dev.lockstep.spi.Stores;
import dev.lockstep.spi.SupportsBilling;
import dev.lockstep.spi.SupportsDerivedTables;
import dev.lockstep.spi.SupportsSchemaObjects;
import dev.lockstep.spi.replication.ChangeCapture;
import dev.lockstep.watch.converge.ConvergerInput;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * Turns one side's partitions, and ranges of a key, into conditions that pick their rows on both
 * sides.
 */
final class PartitionSlices {
  private PartitionSlices() {}

  /** By their stamps. Empty if the two sides could disagree on which rows lie within a bound. */
  static Optional<Map<String, RowSlice>> of(
      Stores stores, Comparison table, Side side, List<ChangeCapture.Partition> partitions) {
    Map<String, RowSlice> slices = new HashMap<>();
    for (ChangeCapture.Partition partition : partitions) {
      ColumnPair column =
          table.columns().stream()
              .filter(pair -> pair.on(side).name().equals(partition.column()))
              .findFirst()
              .orElse(null);
      if (column == null
          || !isBoundedAlike(column, partition)
          || !(stores.source() instanceof SupportsSchemaObjects source
              && stores.target() instanceof SupportsSchemaObjects target)) {
        return Optional.empty();
      }
      slices.put(
          side + " " + partition.stamp(),
          new RowSlice(
              condition(partition, column.on(Side.SOURCE), source.quoting()),
              condition(partition, column.on(Side.TARGET), target.quoting())));
    }
    return Optional.of(slices);
  }

  /**
   * The key's first column, if it is an integer by which both sides can find a range at little
   * cost.
   */
  static Optional<ConvergerInput.IntegerColumn> leadingKey(Stores stores, Comparison table) {
    ColumnPair first = table.columns().get(table.key().get(0));
    boolean serves =
        table.definition().pair().isPlain()
            && table.sortsAlike()
            && stores.supporting(SupportsBilling.class).isEmpty()
            && Stream.of(Side.values())
                .map(side -> first.on(side).type())
                .allMatch(
                    type -> type.is(Kind.INTEGER) && type.size() > 0 && type.size() < Long.SIZE);
    return serves
            && stores.source() instanceof SupportsDerivedTables source
            && stores.target() instanceof SupportsDerivedTables target
        ? Optional.of(
            new ConvergerInput.IntegerColumn(
                quoted(first.on(Side.SOURCE), source.quoting()),
                quoted(first.on(Side.TARGET), target.quoting())))
        : Optional.empty();
  }

  private static String quoted(Column column, SqlToken.Quoting quoting) {
    String quote = quoting == SqlToken.Quoting.MYSQL ? "`" : "\"";
    return quote + column.name().replace(quote, quote + quote) + quote;
  }

  private static boolean isBoundedAlike(ColumnPair column, ChangeCapture.Partition partition) {
    Column one = column.on(Side.SOURCE);
    Column other = column.on(Side.TARGET);
    Predicate<Predicate<Column>> both = condition -> condition.test(one) && condition.test(other);
    return !column.isLoose()
        && !one.type().array()
        && (both.test(each -> each.kind() == Kind.INTEGER || each.kind() == Kind.DECIMAL)
            || both.test(each -> each.kind().isMoment())
            || (both.test(each -> each.kind() == Kind.TEXT)
                && (!partition.values().isEmpty()
                    || (one.order() != null && one.order().equals(other.order())))));
  }

  private static String condition(
      ChangeCapture.Partition partition, Column column, SqlToken.Quoting quoting) {
    String name = quoted(column, quoting);
    // Every connection is in UTC.
    UnaryOperator<String> literal =
        value ->
            column.kind() != Kind.TEXT && value.matches("-?[\\d.]+")
                ? value
                : "'" + (column.kind().isMoment() ? value.replace("+00", "") : value) + "'";
    if (!partition.values().isEmpty()) {
      return partition.values().stream().map(literal).collect(joining(", ", name + " IN (", ")"));
    }
    return name
        + (partition.from() == null ? " IS NOT NULL" : " >= " + literal.apply(partition.from()))
        + (partition.before() == null
            ? ""
            : " AND " + name + " < " + literal.apply(partition.before()));
  }
}

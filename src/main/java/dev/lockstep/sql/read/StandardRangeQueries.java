package dev.lockstep.sql.read;

import dev.lockstep.compare.CanonicalText;
import dev.lockstep.compare.ValueConversion;
import dev.lockstep.model.Key;
import dev.lockstep.model.KeyRange;
import dev.lockstep.model.Kind;
import dev.lockstep.model.Projection;
import dev.lockstep.model.Row;
import dev.lockstep.spi.RowSelection;
import dev.lockstep.sql.FilteredTable;
import dev.lockstep.sql.Sql;
import dev.lockstep.sql.connection.Database;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Ranges as conditions in standard SQL. */
public record StandardRangeQueries(Database database, FilteredTable relation)
    implements RangeQueries {
  /** Keys count as dense while there are at most so many values to a row. */
  private static final int SPARSEST = 4;

  /**
   * Unique integers that are dense can be cut by arithmetic, and no leaf is then much too large.
   */
  @Override
  public Optional<Sample> sample(@Nullable Key lower, int step) {
    Projection projection = relation.projection();
    Projection.Field key = projection.keyFields().get(0);
    if (projection.key().size() > 1
        || !projection.keyIsUnique()
        || !key.column().type().is(Kind.INTEGER)
        || ValueConversion.of(key) != ValueConversion.NONE) {
      return Optional.empty();
    }
    List<BigInteger> ends =
        database.one(
            Sql.of(
                "SELECT coalesce(min(%s), 0), coalesce(max(%1$s), 0) FROM %s t"
                    .formatted(
                        relation.keyValues(), relation.dialect().table(projection.table().name()))),
            row -> List.of(new BigInteger(row.getString(1)), new BigInteger(row.getString(2))));
    double span = ends.get(1).subtract(ends.get(0)).doubleValue();
    double spread = Math.max(1, span / Math.max(step, projection.table().estimatedRows()));
    BigDecimal from =
        lower == null ? null : CanonicalText.decimal(String.valueOf(lower.parts().get(0)));
    if (spread > SPARSEST || span / spread / step > MAX_SAMPLED) {
      return Optional.empty();
    }
    BigInteger gap = BigInteger.valueOf((long) (step * spread));
    return Optional.of(
        new Sample.Known(
            Stream.iterate(ends.get(0).add(gap), at -> at.compareTo(ends.get(1)) <= 0, gap::add)
                .filter(
                    at -> lower == null || (from != null && new BigDecimal(at).compareTo(from) > 0))
                .map(at -> Row.of(at.toString()))
                .toList()));
  }

  @Override
  public Sql cut(KeyRange range, int step, int limit) {
    String key = relation.keyValues();
    List<Sql> bounds = new ArrayList<>(List.of(Sql.TRUE));
    Stream.ofNullable(range.lower())
        .forEach(lower -> bounds.add(new KeyRangeConditions(relation).compare(">", ">", lower)));
    Stream.ofNullable(range.upper())
        .forEach(upper -> bounds.add(new KeyRangeConditions(relation).compare("<", "<", upper)));
    if (limit == 1) {
      return relation
          .select(relation.selected(relation.projection().keyFields()), Sql.join(" AND ", bounds))
          .within("", relation.dialect().limit(key, step - 1, 1));
    }
    return relation
        .select(key, Sql.join(" AND ", bounds))
        .within(
            "SELECT %s FROM (SELECT %s, row_number() OVER (ORDER BY %2$s) AS lockstep_place FROM ("
                .formatted(relation.selected(relation.projection().keyFields()), key),
            "%s) t) t WHERE %s = 0 ORDER BY lockstep_place"
                .formatted(
                    relation.dialect().limit(key, 0, (long) step * limit),
                    relation.dialect().remainder("lockstep_place", step)));
  }

  @Override
  public Sql sums(String hash, RowSelection.Ranges leaves) {
    KeyRangeConditions bounds = new KeyRangeConditions(relation);
    return RangeQueries.byLeaf(
        Sql.join(
            " WHERE ",
            List.of(
                bounds
                    .leafOf(leaves)
                    .within(
                        "SELECT " + hash + " AS lockstep_hash, ",
                        " AS lockstep_leaf FROM " + relation.from()),
                bounds.within(leaves))));
  }

  @Override
  public Sql rows(String what, RowSelection.Ranges leaves) {
    return relation.select(what, new KeyRangeConditions(relation).within(leaves));
  }
}

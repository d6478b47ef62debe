package dev.lockstep.sql.read;

import dev.lockstep.compare.Canonical;
import dev.lockstep.compare.Conversion;
import dev.lockstep.model.Key;
import dev.lockstep.model.KeyRange;
import dev.lockstep.model.Kind;
import dev.lockstep.model.Projection;
import dev.lockstep.model.Row;
import dev.lockstep.spi.Selection;
import dev.lockstep.sql.Relation;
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
public record PlainRanges(Database database, Relation relation) implements Ranges {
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
        || Conversion.of(key) != Conversion.NONE) {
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
        lower == null ? null : Canonical.decimal(String.valueOf(lower.parts().get(0)));
    if (spread > SPARSEST || span / spread / step > MOST_SAMPLED) {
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
        .forEach(lower -> bounds.add(new KeyBounds(relation).compare(">", ">", lower)));
    Stream.ofNullable(range.upper())
        .forEach(upper -> bounds.add(new KeyBounds(relation).compare("<", "<", upper)));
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
  public Sql sums(String hash, Selection.Ranges leaves) {
    KeyBounds bounds = new KeyBounds(relation);
    return Ranges.byLeaf(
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
  public Sql rows(String what, Selection.Ranges leaves) {
    return relation.select(what, new KeyBounds(relation).within(leaves));
  }
}

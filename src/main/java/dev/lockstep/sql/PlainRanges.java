package dev.lockstep.sql;

import static java.util.Objects.requireNonNull;

import dev.lockstep.model.Column;
import dev.lockstep.model.Key;
import dev.lockstep.model.KeyRange;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** Ranges as conditions in standard SQL. */
public record PlainRanges(Relation relation) implements Ranges {

  @Override
  public Sql cut(KeyRange range, int step, int limit) {
    String key = relation.keyValues();
    List<Sql> bounds = new ArrayList<>(List.of(Sql.of("true")));
    Stream.ofNullable(range.lower()).forEach(lower -> bounds.add(compare(">", ">", lower)));
    Stream.ofNullable(range.upper()).forEach(upper -> bounds.add(compare("<", "<", upper)));
    return relation
        .select(key, Sql.join(" AND ", bounds))
        .within(
            "SELECT %s FROM (SELECT %s, row_number() OVER (ORDER BY %2$s) AS lockstep_place FROM ("
                .formatted(relation.selected(relation.projection().keyFields()), key),
            " ORDER BY %s LIMIT %d) AS t) AS t WHERE lockstep_place %% %d = 0 ORDER BY lockstep_place"
                .formatted(key, (long) step * limit, step));
  }

  @Override
  public Sql aggregate(String aggregates, List<KeyRange> leaves) {
    return Sql.join(
        "",
        List.of(
            leafOf(leaves, 0, leaves.size())
                .within("SELECT " + aggregates + ", ", " AS lockstep_leaf FROM " + relation.from()),
            within(leaves).within(" WHERE ", " GROUP BY lockstep_leaf")));
  }

  @Override
  public Sql rows(String what, List<KeyRange> leaves) {
    return relation.select(what, within(leaves));
  }

  /** The condition that a row lies in one of the leaves, which must rise. */
  Sql within(List<KeyRange> leaves) {
    List<Sql> spans = new ArrayList<>();
    for (int last = 0, first = 0; last < leaves.size(); last++) {
      Key upper = leaves.get(last).upper();
      if (last + 1 == leaves.size() || !Objects.equals(upper, leaves.get(last + 1).lower())) {
        List<Sql> bounds = new ArrayList<>(List.of(Sql.of("true")));
        Stream.ofNullable(leaves.get(first).lower())
            .forEach(lower -> bounds.add(compare(">", ">=", lower)));
        Stream.ofNullable(upper).forEach(end -> bounds.add(compare("<", "<", end)));
        spans.add(Sql.join(" AND ", bounds).within("(", ")"));
        first = last + 1;
      }
    }
    return Sql.join(" OR ", spans).within("(", ")");
  }

  /** A binary search for the number of a row's leaf. */
  private Sql leafOf(List<KeyRange> leaves, int from, int to) {
    if (to - from == 1) {
      return Sql.of(Integer.toString(from));
    }
    int middle = (from + to) / 2;
    return Sql.join(
        "",
        List.of(
            compare("<", "<", requireNonNull(leaves.get(middle).lower()))
                .within("CASE WHEN ", " THEN "),
            leafOf(leaves, from, middle),
            leafOf(leaves, middle, to).within(" ELSE ", " END")));
  }

  /**
   * Compares column by column, since not every engine serves a comparison of tuples from an index.
   */
  private Sql compare(String leading, String last, Key bound) {
    List<Column> key = relation.key();
    Sql rest = null;
    for (int i = key.size() - 1; i >= 0; i--) {
      String column = relation.value(key.get(i));
      Sql value =
          relation
              .dialect()
              .literal(key.get(i), requireNonNull(bound.parts().get(i)))
              .orElseThrow();
      rest =
          rest == null
              ? value.within(column + " " + last + " ", "")
              : Sql.join(
                  "",
                  List.of(
                      value.within("(" + column + " " + leading + " ", " OR ("),
                      value.within(column + " = ", " AND "),
                      rest.within("", "))")));
    }
    return requireNonNull(rest);
  }
}

package dev.lockstep.sql.read;

import static java.util.Objects.requireNonNull;

import dev.lockstep.model.Column;
import dev.lockstep.model.Key;
import dev.lockstep.model.KeyRange;
import dev.lockstep.spi.RowSelection;
import dev.lockstep.sql.FilteredTable;
import dev.lockstep.sql.Sql;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** Conditions on a key, in standard SQL. */
public record KeyRangeConditions(FilteredTable relation) {
  /** The number of the leaf of a row that lies in one of them. */
  public Sql leafOf(RowSelection.Ranges selection) {
    return RangeQueries.leafOf(
        selection.leaves(),
        0,
        selection.leaves().size(),
        bound -> compare("<", selection.upTo() ? "<=" : "<", bound));
  }

  /** The condition that a row lies in one of the leaves, which must rise. */
  public Sql within(RowSelection.Ranges selection) {
    List<KeyRange> leaves = selection.leaves();
    List<Sql> spans = new ArrayList<>();
    for (int last = 0, first = 0; last < leaves.size(); last++) {
      Key upper = leaves.get(last).upper();
      if (last + 1 == leaves.size() || !Objects.equals(upper, leaves.get(last + 1).lower())) {
        List<Sql> bounds = new ArrayList<>(List.of(Sql.TRUE));
        Stream.ofNullable(leaves.get(first).lower())
            .forEach(lower -> bounds.add(compare(">", selection.upTo() ? ">" : ">=", lower)));
        Stream.ofNullable(upper)
            .forEach(end -> bounds.add(compare("<", selection.upTo() ? "<=" : "<", end)));
        spans.add(Sql.join(" AND ", bounds).within("(", ")"));
        first = last + 1;
      }
    }
    return Sql.join(" OR ", spans).within("(", ")");
  }

  /**
   * Compares column by column, since not every engine serves a comparison of tuples from an index.
   */
  Sql compare(String leading, String last, Key bound) {
    List<Column> key = relation.key();
    Sql rest = null;
    for (int i = key.size() - 1; i >= 0; i--) {
      String column = relation.sorted(relation.projection().keyFields().get(i));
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

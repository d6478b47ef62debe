package dev.lockstep.sql.read;

import static java.util.Objects.requireNonNull;

import dev.lockstep.model.Key;
import dev.lockstep.model.KeyRange;
import dev.lockstep.model.Row;
import dev.lockstep.spi.RowSelection;
import dev.lockstep.sql.Sql;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The queries of a {@code Relation} that go by ranges of its key. */
public interface RangeQueries {
  /** The most keys in a sample, which is held in memory. */
  int MAX_SAMPLED = 65_536;

  /** How to get the keys that {@link TableReader#sample} describes. */
  sealed interface Sample {
    record Known(List<Row> keys) implements Sample {}

    record Query(List<Sql> settings, Sql keys) implements Sample {}
  }

  /** What must run before {@link #cut} and {@link #rows}, in the same transaction. */
  default List<Sql> settings() {
    return List.of();
  }

  /** The same for {@link #sums}, and for rows that are many and may come in any order. */
  default List<Sql> bulkSettings() {
    return settings();
  }

  /** See {@link TableReader#isScattered}. */
  default boolean isScattered() {
    return false;
  }

  /** Empty if the table cannot be sampled. */
  Optional<Sample> sample(@Nullable Key lower, int step);

  /** Selects the key's fields of the rows that {@link TableReader#cut} describes. */
  Sql cut(KeyRange range, int step, int limit);

  /**
   * Selects a count of rows, the sum of their hashes and a leaf's number. A leaf may come any
   * number of times.
   */
  Sql sums(String hash, RowSelection.Ranges leaves);

  /** Selects from the rows of these leaves. It may add columns at the end. */
  Sql rows(String what, RowSelection.Ranges leaves);

  /** The count and the sum that {@link #sums} selects. */
  static String aggregates(String hash) {
    return "count(*), coalesce(sum(" + hash + "), 0)";
  }

  /** {@link #sums} over a query that selects {@code lockstep_hash} and {@code lockstep_leaf}. */
  static Sql byLeaf(Sql rows) {
    return rows.within(
        "SELECT " + aggregates("lockstep_hash") + ", lockstep_leaf FROM (",
        ") t GROUP BY lockstep_leaf");
  }

  /**
   * A search for the number of a row's leaf, given the test that it is below a key. It branches
   * four ways, as SQL Server nests {@code CASE} ten deep at most.
   */
  static Sql leafOf(List<KeyRange> leaves, int from, int to, Function<Key, Sql> isBelow) {
    if (to - from == 1) {
      return Sql.of(Integer.toString(from));
    }
    int step = (to - from + 3) / 4;
    List<Sql> branches = new ArrayList<>();
    int first = from;
    for (; first + step < to; first += step) {
      branches.add(
          isBelow
              .apply(requireNonNull(leaves.get(first + step).lower()))
              .within(" WHEN ", " THEN "));
      branches.add(leafOf(leaves, first, first + step, isBelow));
    }
    branches.add(leafOf(leaves, first, to, isBelow).within(" ELSE ", " END"));
    return Sql.join("", branches).within("CASE", "");
  }
}

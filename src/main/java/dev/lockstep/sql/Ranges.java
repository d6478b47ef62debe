package dev.lockstep.sql;

import dev.lockstep.model.KeyRange;
import java.util.List;

/** The queries of a {@link Relation} that go by ranges of its key. */
public interface Ranges {
  /** What must run first, in the same transaction. */
  default List<Sql> settings() {
    return List.of();
  }

  /** Selects the key's fields of the rows that {@link TableReader#cut} describes. */
  Sql cut(KeyRange range, int step, int limit);

  /** Selects aggregates and then a leaf's number. A leaf may have any number of result rows. */
  Sql aggregate(String aggregates, List<KeyRange> leaves);

  /** Selects from the rows of these leaves. It may add columns at the end. */
  Sql rows(String what, List<KeyRange> leaves);
}

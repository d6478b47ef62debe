package dev.lockstep.spi.write;

import dev.lockstep.model.Row;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Writes statements that change one table. Each does nothing unless the table is still as it was
 * seen. Rows hold a projection's fields as they are stored, and other columns are left alone.
 */
public interface RepairStatementBuilder {
  // These are part of the errors with which the checks fail.
  String OUTSIDE_FILTER = "the row would be outside the filter";
  String ALTERED = "a trigger would change its other columns";
  String ORPHANED = "a foreign key would be broken";

  /** Adds copies of a row, if so many rows have the key that {@code keyed} has. */
  String insert(Row values, int copies, Row keyed, int rowsWithKey);

  /** Sets some fields of a row that has no identical twin. */
  String update(Row seen, Map<Integer, @Nullable String> values);

  /**
   * The same for a row in which this transaction has set some fields, whatever else that has
   * changed in it.
   */
  String updateAgain(
      Row seen, Map<Integer, @Nullable String> set, Map<Integer, @Nullable String> values);

  /** Removes all but some of the copies of a row. */
  String delete(Row seen, int copies, int kept);

  /** Fails its transaction if so many rows have the key, and the filter lets fewer through. */
  String requireInFilter(Row keyed, int rowsWithKey);

  /**
   * Fails its transaction unless a row still has the values that were seen, in the other fields.
   */
  String requireUnaltered(Row seen, Collection<Integer> fieldsSet);

  /**
   * Fails its transaction if a row with the key has no parent. The foreign keys have the same
   * columns, and are several where the parent is partitioned.
   */
  String requireParent(Row keyed, List<WriteOperations.ForeignKey> alternatives);
}

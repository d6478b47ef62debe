package dev.lockstep.spi;

import dev.lockstep.model.Row;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Writes statements that change one table. Each does nothing unless the table is still as it was
 * seen. Rows hold a projection's fields as they are stored, and other columns are left alone.
 */
public interface Editor {
  /** Part of the error with which {@link #requireInFilter} fails. */
  String OUTSIDE_FILTER = "the row would be outside the filter";

  /** Adds copies of a row, if so many rows have the key that {@code keyed} has. */
  String insert(Row values, int copies, Row keyed, int rowsWithKey);

  /** Sets some fields of a row that has no identical twin. */
  String update(Row seen, Map<Integer, @Nullable String> values);

  /** Removes all but some of the copies of a row. */
  String delete(Row seen, int copies, int kept);

  /** Fails its transaction if so many rows have the key, and the filter lets fewer through. */
  String requireInFilter(Row keyed, int rowsWithKey);
}

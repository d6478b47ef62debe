package dev.lockstep.report;

import dev.lockstep.model.result.ColumnFigures;
import dev.lockstep.model.result.TableReport;
import java.util.Comparator;
import java.util.List;

/**
 * The user's choice of what a report shows.
 *
 * @param onlyDifferences whether columns in which nothing differs are left out
 */
public record ReportOptions(boolean onlyDifferences, Order order) {
  public enum Order {
    TABLE,
    ALPHABETICAL,
    SIGNIFICANCE
  }

  List<ColumnFigures> columns(TableReport table) {
    return table.columns().stream()
        .filter(column -> !onlyDifferences || column.differing() > 0)
        .sorted(
            switch (order) {
              case TABLE -> Comparator.comparingInt(table.columns()::indexOf);
              case ALPHABETICAL ->
                  Comparator.comparing(ColumnFigures::name, String.CASE_INSENSITIVE_ORDER);
              case SIGNIFICANCE ->
                  Comparator.comparingLong(ColumnFigures::beyond)
                      .thenComparingLong(ColumnFigures::within)
                      .reversed();
            })
        .toList();
  }
}

package dev.lockstep.diff.repair;

import static java.util.stream.Collectors.groupingBy;

import dev.lockstep.compare.Comparison;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.Projection;
import dev.lockstep.model.Row;
import dev.lockstep.model.Side;
import dev.lockstep.model.spec.Filter;
import dev.lockstep.spi.write.RepairStatementBuilder;
import dev.lockstep.spi.write.WriteOperations;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The statements that follow one table's writes and fail their transaction if the result is wrong.
 * Only the target knows what its defaults and triggers make of a row, so it does the checking.
 */
final class WriteChecks {
  private final Projection table;
  private final RepairStatementBuilder editor;
  private final List<WriteOperations.ForeignKey> foreignKeys;

  /** An editor under the target's own condition, if there is one. */
  private final @Nullable RepairStatementBuilder filtered;

  /** Whether that condition is the source's too, so that an update may take a row out of it. */
  private final boolean sharesCondition;

  /** The same, under the limits of age too. A new row may be too young, as it will come of age. */
  private final @Nullable RepairStatementBuilder admitting;

  private boolean foreignKeysSuspended;
  private boolean triggersMayFire;

  /** {@code table} has the target's columns as they are stored. */
  WriteChecks(
      WriteOperations target,
      Projection table,
      Comparison comparison,
      List<WriteOperations.ForeignKey> foreignKeys) {
    String condition = comparison.projection(Side.TARGET).filter().where();
    this.table = table;
    this.editor = target.statementBuilder(table, List.of());
    this.foreignKeys = foreignKeys;
    this.sharesCondition =
        Objects.equals(condition, comparison.projection(Side.SOURCE).filter().where());
    this.filtered =
        condition == null
            ? null
            : target.statementBuilder(
                new Projection(
                    table.table(), table.fields(), table.key(), new Filter(condition, null)),
                List.of());
    Filter.Window ages = comparison.projection(Side.TARGET).filter().window();
    this.admitting =
        ages == null
            ? filtered
            : target.statementBuilder(
                new Projection(
                    table.table(),
                    table.fields(),
                    table.key(),
                    new Filter(
                        condition, new Filter.Window(ages.column(), ages.from(), ages.horizon()))),
                List.of());
  }

  /** Suspending a table's triggers suspends its foreign keys too. */
  void standInForForeignKeys() {
    foreignKeysSuspended = true;
  }

  void guardAgainstTriggers() {
    triggersMayFire = true;
  }

  /** Fails if no check could make the update safe. */
  List<String> afterUpdate(Row seen, Set<Integer> fieldsSet, int rowsWithKey) {
    List<String> names =
        fieldsSet.stream().map(i -> table.fields().get(i).column().name()).toList();
    for (WriteOperations.ForeignKey key : foreignKeys) {
      if (foreignKeysSuspended
          && key.parent().equals(table.table().name())
          && !Collections.disjoint(key.parentColumns(), names)) {
        throw new LockstepException(
            "rows of %s may refer to the value that changes, and would not follow it while triggers are suspended. Give --fire-triggers"
                .formatted(key.table()));
      }
    }
    List<String> checks = parentChecks(seen, key -> !Collections.disjoint(key.columns(), names));
    if (triggersMayFire) {
      checks.add(editor.requireUnaltered(seen, fieldsSet));
    }
    if (filtered != null && !sharesCondition) {
      checks.add(filtered.requireInFilter(seen, rowsWithKey));
    }
    return checks;
  }

  List<String> afterInsert(Row keyed, int rowsWithKey) {
    List<String> checks = parentChecks(keyed, key -> true);
    if (admitting != null) {
      checks.add(admitting.requireInFilter(keyed, rowsWithKey));
    }
    return checks;
  }

  private List<String> parentChecks(Row keyed, Predicate<WriteOperations.ForeignKey> affected) {
    return foreignKeys.stream()
        .filter(key -> foreignKeysSuspended && key.table().equals(table.table().name()))
        .filter(affected)
        .collect(groupingBy(WriteOperations.ForeignKey::columns))
        .values()
        .stream()
        .map(alternatives -> editor.requireParent(keyed, alternatives))
        .collect(Collectors.toCollection(ArrayList::new));
  }

  /** Why the target refused a key, without the noise around the failure of a check. */
  static String reason(String error) {
    return Stream.of(
            Map.entry(
                RepairStatementBuilder.OUTSIDE_FILTER,
                ", by its own values or by a column's default"),
            Map.entry(RepairStatementBuilder.ALTERED, ". Disable it, or give --fire-triggers"),
            Map.entry(
                RepairStatementBuilder.ORPHANED, ". Repair the table that it refers to as well"))
        .filter(check -> error.contains(check.getKey()))
        .map(check -> check.getKey() + check.getValue())
        .findFirst()
        .orElse(error);
  }
}

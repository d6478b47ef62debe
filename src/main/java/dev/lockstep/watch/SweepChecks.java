package dev.lockstep.watch;

import dev.lockstep.compare.Comparison;
import dev.lockstep.config.Config;
import dev.lockstep.model.Side;
import dev.lockstep.model.TableName;
import dev.lockstep.model.spec.Filter;
import dev.lockstep.spi.Stores;
import dev.lockstep.spi.replication.DoctorAdvice;
import dev.lockstep.watch.progress.CascadePlan;
import dev.lockstep.watch.progress.RowCondition;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * The doctor's checks for streamed tables that a {@code cutover} would still have to sweep, while
 * the writes are frozen.
 */
final class SweepChecks {
  private SweepChecks() {}

  static List<DoctorAdvice> run(
      Config config, Stores stores, List<Comparison> tables, Set<Side> streamed) {
    if (streamed.size() < 2) {
      return List.of();
    }
    List<Comparison> followed = new ArrayList<>(tables);
    for (Side side : streamed) {
      Set<TableName> swept =
          stores
              .on(side)
              .capture(config.name())
              .sweptOnly(tables.stream().map(table -> table.projection(side)).toList());
      followed.removeIf(table -> swept.contains(table.definition().on(side).name()));
    }
    List<DoctorAdvice> advice = new ArrayList<>();
    CascadePlan.of(
            followed,
            (table, side) ->
                stores
                    .on(side)
                    .capture(config.name())
                    .unloggedCascades(table.definition().on(side).name()))
        .obstacles()
        .forEach(
            (table, why) ->
                advice.add(
                    DoctorAdvice.of(
                        DoctorAdvice.Level.WARNING,
                        "%s has a cascading foreign key, whose changes the binlog leaves out. Only"
                            + " sweeps see them, and cutover waits for a fresh one, as %s",
                        table,
                        why)));
    followed.stream()
        .filter(
            table ->
                streamed.stream()
                    .anyMatch(
                        side ->
                            !table.projection(side).filter().equals(Filter.NONE)
                                && !RowCondition.dependsOnTheRowAlone(
                                    table.projection(side), stores.on(side))))
        .forEach(
            table ->
                advice.add(
                    DoctorAdvice.of(
                        DoctorAdvice.Level.WARNING,
                        "%s has a filter that may depend on more than the row, such as the clock or"
                            + " another table, so cutover waits for a fresh sweep",
                        table.table())));
    return advice;
  }
}

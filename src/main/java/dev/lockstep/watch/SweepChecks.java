package dev.lockstep.watch;

import dev.lockstep.compare.Comparison;
import dev.lockstep.config.Config;
import dev.lockstep.model.Side;
import dev.lockstep.model.spec.TablePair;
import dev.lockstep.spi.Stores;
import dev.lockstep.spi.replication.DoctorAdvice;
import dev.lockstep.watch.progress.CascadePlan;
import dev.lockstep.watch.progress.RowCondition;
import dev.lockstep.watch.progress.SideCapture;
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
      Set<TablePair> swept = new SideCapture(stores, config, side).sweptOnly(tables);
      followed.removeIf(table -> swept.contains(table.definition().pair()));
    }
    List<DoctorAdvice> advice = new ArrayList<>();
    CascadePlan.of(
            followed.stream().filter(table -> table.definition().pair().isPlain()).toList(),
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
                            !RowCondition.dependsOnTheRowAlone(
                                table.projection(side), stores.servers(side).get(0))))
        .forEach(
            table ->
                advice.add(
                    DoctorAdvice.of(
                        DoctorAdvice.Level.WARNING,
                        "%s has a filter or an expression that may depend on more than the row,"
                            + " such as the clock or another table, so cutover waits for a fresh"
                            + " sweep",
                        table.table())));
    return advice;
  }
}

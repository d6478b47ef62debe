package dev.lockstep.plan;

import static java.util.Objects.requireNonNull;

import dev.lockstep.config.Config;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.Side;
import dev.lockstep.model.TableName;
import dev.lockstep.model.spec.TablePair;
import dev.lockstep.model.spec.TableSpec;
import dev.lockstep.spi.Store;
import dev.lockstep.spi.TableFinder;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;

/**
 * Pairs the tables that a config loads with their copies in the dataset, which need not exist yet.
 */
final class LoadPairing {
  private LoadPairing() {}

  /** Each table is loaded under its own name, unless the config gives it another. */
  static Pairing of(Config config, Store source) {
    Config.Loading loading = requireNonNull(config.loading());
    String dataset =
        (config.hasOtherTarget() ? TablePair.BESIDE : "") + loading.dataset().database();
    TableFinder finder = new TableFinder(Side.SOURCE, source);
    Pairing pairing = new Pairing(new ArrayList<>(), Map.of(), new ArrayList<>());
    for (TableSpec spec :
        loading.tables().stream()
            .sorted(Comparator.comparing(each -> TableFinder.isWildcard(each.source())))
            .toList()) {
      try {
        List<TableName> tables = finder.findAll(spec.source());
        if (TableFinder.isWildcard(spec.source())) {
          finder.hiddenTables(tables.get(0).schema()).ifPresent(pairing.problems()::add);
        }
        for (TableName table : tables) {
          String name =
              spec.target() == null || TableFinder.isWildcard(spec.target())
                  ? table.name()
                  : finder.newName(spec.target()).name();
          add(
              pairing,
              new TablePair(
                  table,
                  new TableName(dataset, name),
                  spec.scope(),
                  TableFinder.isWildcard(spec.source())));
        }
      } catch (LockstepException problem) {
        pairing.problems().add(problem.getMessage());
      }
    }
    return pairing;
  }

  private static void add(Pairing pairing, TablePair pair) {
    for (TablePair other : pairing.pairs()) {
      if (other.source().equals(pair.source()) && pair.byWildcard()) {
        return;
      }
      if (other.source().equals(pair.source()) || other.target().equals(pair.target())) {
        pairing
            .problems()
            .add(
                "%s and %s are listed for loading with the same source or the same target. Keep one, or give one a target of its own"
                    .formatted(other.source(), pair.source()));
        return;
      }
    }
    pairing.pairs().add(pair);
  }
}

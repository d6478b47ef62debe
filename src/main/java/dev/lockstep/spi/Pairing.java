package dev.lockstep.spi;

import dev.lockstep.model.LockstepException;
import dev.lockstep.model.Side;
import dev.lockstep.model.TableName;
import dev.lockstep.model.TablePair;
import dev.lockstep.model.TableSpec;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The pairs of tables that the user's list stands for.
 *
 * @param problems one for each entry that names no table, or names a table twice
 */
public record Pairing(List<TablePair> pairs, List<String> problems) {
  /** An entry that names a table outright wins over a wildcard that covers it. */
  public static Pairing of(Stores stores, List<TableSpec> specs, @Nullable String heartbeat) {
    TableFinder sources = new TableFinder(Side.SOURCE, stores.source());
    TableFinder targets = new TableFinder(Side.TARGET, stores.target());
    Pairing pairing = new Pairing(new ArrayList<>(), new ArrayList<>());
    Set<TableName> taken = new HashSet<>();
    if (heartbeat != null) {
      try {
        taken.add(sources.find(heartbeat));
      } catch (LockstepException absent) {
        // Then no wildcard can cover it. The doctor says how to create it.
      }
    }
    for (TableSpec spec :
        specs.stream()
            .sorted(Comparator.comparing(each -> TableFinder.isWildcard(each.source())))
            .toList()) {
      pairing.attempt(
          () -> {
            for (TableName source : sources.expand(spec.source())) {
              if (taken.add(source)) {
                pairing.attempt(
                    () ->
                        pairing.pairs.add(
                            new TablePair(
                                source,
                                targets.find(targetOf(spec, source)),
                                spec.key(),
                                spec.ignore())));
              } else if (!TableFinder.isWildcard(spec.source())) {
                pairing.problems.add(source + " is listed twice. Keep one entry");
              }
            }
          });
    }
    return pairing;
  }

  private static String targetOf(TableSpec spec, TableName source) {
    String target = spec.target();
    if (target == null) {
      return source.toString();
    }
    return TableFinder.isWildcard(target)
        ? target.substring(0, target.length() - 1) + '"' + source.name().replace("\"", "\"\"") + '"'
        : target;
  }

  private void attempt(Runnable step) {
    try {
      step.run();
    } catch (LockstepException problem) {
      problems.add(problem.getMessage());
    }
  }
}

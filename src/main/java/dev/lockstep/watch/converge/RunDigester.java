package dev.lockstep.watch.converge;

import dev.lockstep.compare.Comparison;
import java.util.HashMap;
import java.util.Map;

/**
 * Works out the keys and digests of runs of changes, which is most of what a change costs. It holds
 * nothing of a table but its definition, so any task can take any run. One thread owns it.
 */
public final class RunDigester {
  private final Map<String, ConvergerInput.Described> described = new HashMap<>();
  private final Map<String, Comparison> comparisons = new HashMap<>();

  public void describe(String table, ConvergerInput.Described description) {
    described.put(table, description);
    comparisons.remove(table);
  }

  /** A run of a table that has not been described is left for its converger to read. */
  public ConvergerInput.ChangeRun digest(String table, ConvergerInput.ChangeRun run) {
    ConvergerInput.Described description = described.get(table);
    if (description == null) {
      return run;
    }
    ChangeDecoder decoder =
        new ChangeDecoder(
            comparisons.computeIfAbsent(table, unused -> new Comparison(description.definition())),
            run.id().side(),
            run.id().server(),
            run.layout().table(),
            run.layout().columns());
    return new ConvergerInput.ChangeRun(
        run.id(),
        run.layout(),
        run.changes(),
        new ConvergerInput.RunDigests(
            description.catalog(), run.changes().stream().map(decoder::digest).toList()));
  }
}

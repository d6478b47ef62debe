package dev.lockstep.plan;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.Side;
import dev.lockstep.model.TableName;
import dev.lockstep.model.spec.TablePair;
import dev.lockstep.model.spec.TableSpec;
import dev.lockstep.spi.Stores;
import dev.lockstep.spi.TableFinder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The pairs of tables that the user's list stands for.
 *
 * @param onlyIn for each pair of which one side has no table, the side that has it
 * @param problems one for each entry that names no table, or names a table twice
 */
public record Pairing(List<TablePair> pairs, Map<TablePair, Side> onlyIn, List<String> problems) {

  /** An entry that names a table outright wins over a wildcard that covers it. */
  public static Pairing of(Stores stores, List<TableSpec> specs, @Nullable String heartbeat) {
    Builder builder =
        new Builder(
            new TableFinder(Side.SOURCE, stores.source()),
            new TableFinder(Side.TARGET, stores.target()));
    if (heartbeat != null) {
      builder.leaveOut(heartbeat);
    }
    Map<Boolean, List<TableSpec>> wild =
        specs.stream()
            .collect(Collectors.partitioningBy(spec -> TableFinder.isWildcard(spec.source())));
    requireNonNull(wild.get(false)).forEach(spec -> builder.attempt(() -> builder.addTable(spec)));
    List<TableSpec> schemas =
        requireNonNull(wild.get(true)).stream()
            .filter(spec -> builder.attempt(() -> builder.addSchema(spec)))
            .toList();
    schemas.forEach(builder::addSurplus);
    return builder.pairing;
  }

  /** The pairs that have a table on both sides. */
  public List<TablePair> twoSided() {
    return pairs.stream().filter(pair -> !onlyIn.containsKey(pair)).toList();
  }

  /** This, with a problem in place of each of the pairs that it concerns. */
  public Pairing refusing(Map<TablePair, String> refused) {
    return new Pairing(
        pairs.stream().filter(pair -> !refused.containsKey(pair)).toList(),
        onlyIn,
        Stream.concat(problems.stream(), refused.values().stream().distinct()).toList());
  }

  private static final class Builder {
    private final Pairing pairing =
        new Pairing(new ArrayList<>(), new HashMap<>(), new ArrayList<>());
    private final Set<TableName> takenSources = new HashSet<>();
    private final Set<TableName> takenTargets = new HashSet<>();
    private final TableFinder sources;
    private final TableFinder targets;

    Builder(TableFinder sources, TableFinder targets) {
      this.sources = sources;
      this.targets = targets;
    }

    /** A table that is not there is covered by no wildcard. The doctor says how to create it. */
    void leaveOut(String heartbeat) {
      sources
          .lookFor(heartbeat)
          .ifPresent(
              table -> {
                takenSources.add(table);
                targets.copyOf(table, sources).ifPresent(takenTargets::add);
              });
    }

    void addTable(TableSpec spec) {
      TableName source = sources.find(spec.source());
      if (!takenSources.add(source)) {
        throw new LockstepException(source + " is listed twice. Keep one entry");
      }
      String written = spec.target();
      if (written == null) {
        written =
            new TableName(targets.schemaFor(source.schema(), sources), source.name()).toString();
      } else if (TableFinder.isWildcard(written)) {
        written = new TableName(targets.schemaOf(written), source.name()).toString();
      }
      add(new TablePair(source, targets.find(written), spec.scope(), false));
    }

    void addSchema(TableSpec spec) {
      if (spec.target() != null && !TableFinder.isWildcard(spec.target())) {
        throw new LockstepException(
            spec.source() + " is a whole schema, so the target must be one too, as in copy.*");
      }
      List<TableName> tables = sources.findAll(spec.source());
      String schema = targetSchema(spec);
      sources.hiddenTables(sources.schemaOf(spec.source())).ifPresent(pairing.problems::add);
      targets.hiddenTables(schema).ifPresent(pairing.problems::add);
      for (TableName source : tables) {
        if (takenSources.add(source)) {
          TableName presumed = new TableName(schema, source.name());
          // A table that another source table names exactly is not up for a loose match.
          Optional<TableName> target =
              targets
                  .lookFor(presumed.toString())
                  .filter(
                      found ->
                          found.name().equals(source.name())
                              || !tables.contains(new TableName(source.schema(), found.name())));
          TablePair pair = new TablePair(source, target.orElse(presumed), spec.scope(), true);
          add(pair);
          if (target.isEmpty()) {
            pairing.onlyIn.put(pair, Side.SOURCE);
          }
        }
      }
    }

    /** The tables of a target's schema that are the copy of no source table. */
    void addSurplus(TableSpec spec) {
      for (TableName target : targets.tablesOf(targetSchema(spec))) {
        TableName presumed = new TableName(sources.schemaOf(spec.source()), target.name());
        if (takenTargets.contains(target)) {
          continue;
        }
        if (sources.isVacant(presumed) && takenSources.add(presumed)) {
          add(new TablePair(presumed, target, spec.scope(), true));
          continue;
        }
        // The source's table of this name may be compared with another, or be a view.
        TableName source =
            takenSources.add(presumed)
                    && sources.lookFor(presumed.toString()).filter(presumed::equals).isEmpty()
                ? presumed
                : new TableName(presumed.schema(), target.name() + " (target)");
        TablePair pair = new TablePair(source, target, spec.scope(), true);
        add(pair);
        pairing.onlyIn.put(pair, Side.TARGET);
      }
    }

    private String targetSchema(TableSpec spec) {
      return spec.target() == null
          ? targets.schemaFor(sources.schemaOf(spec.source()), sources)
          : targets.schemaOf(spec.target());
    }

    private void add(TablePair pair) {
      pairing.pairs.add(pair);
      takenTargets.add(pair.target());
    }

    @CanIgnoreReturnValue
    boolean attempt(Runnable step) {
      try {
        step.run();
        return true;
      } catch (LockstepException problem) {
        pairing.problems.add(problem.getMessage());
        return false;
      }
    }
  }
}

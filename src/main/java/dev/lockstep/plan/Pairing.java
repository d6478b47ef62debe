package dev.lockstep.plan;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.NameMatching;
import dev.lockstep.model.Side;
import dev.lockstep.model.TableName;
import dev.lockstep.model.spec.Filter;
import dev.lockstep.model.spec.Scope;
import dev.lockstep.model.spec.Shard;
import dev.lockstep.model.spec.TablePair;
import dev.lockstep.model.spec.TableSpec;
import dev.lockstep.model.spec.Transforms;
import dev.lockstep.spi.Stores;
import dev.lockstep.spi.TableFinder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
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
    Builder builder = new Builder(stores);
    if (heartbeat != null) {
      builder.leaveOut(heartbeat);
    }
    Map<Boolean, List<TableSpec>> wild =
        specs.stream()
            .collect(Collectors.partitioningBy(spec -> TableFinder.isWildcard(spec.source())));
    requireNonNull(wild.get(false)).forEach(spec -> builder.attempt(() -> builder.addTable(spec)));
    builder.markSplits();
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

  /**
   * This, with only the pair that records call by this name, with or without its schema. Fails
   * unless there is one.
   */
  public Pairing only(String table) {
    List<TablePair> named = NameMatching.matching(table, pairs, TablePair::id);
    if (named.isEmpty()) {
      named = NameMatching.matching(table, pairs, pair -> pair.source().name());
    }
    if (named.size() != 1) {
      throw new LockstepException(
          "'%s' %s of the config's tables. Choose from: %s"
              .formatted(
                  table,
                  named.isEmpty() ? "is not one" : "could be several",
                  StringUtils.abbreviate(
                      pairs.stream().map(TablePair::id).collect(joining(", ")), 1000)));
    }
    return new Pairing(named, onlyIn, problems);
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

    private final Stores stores;
    private final ShardFinder sourceShards;
    private final ShardFinder targetShards;

    Builder(Stores stores) {
      this.stores = stores;
      this.sources = new TableFinder(Side.SOURCE, stores.source());
      this.targets = new TableFinder(Side.TARGET, stores.target());
      this.sourceShards = new ShardFinder(stores, Side.SOURCE, sources);
      this.targetShards = new ShardFinder(stores, Side.TARGET, targets);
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
      Transforms transforms = spec.scope().transforms();
      boolean query = transforms.source().query() != null;
      boolean pattern = !query && sourceShards.isPattern(spec.source());
      TableName source =
          query
              ? TableFinder.asWritten(spec.source())
              : pattern ? sources.newName(spec.source()) : sources.find(spec.source());
      String written = targetOf(spec, source, query);
      boolean targetPattern =
          transforms.target().query() == null && targetShards.isPattern(written);
      if (pattern && spec.target() == null && transforms.target().query() == null) {
        throw new LockstepException(
            spec.source() + " stands for the shards of one table. Name that table as the target");
      }
      TableName target =
          transforms.target().query() != null
              ? TableFinder.asWritten(written)
              : targetPattern ? targets.newName(written) : targets.find(written);
      // A pattern such as orders_* may well match the other side's table too.
      TablePair pair =
          new TablePair(
              source,
              target,
              spec.scope(),
              false,
              new TablePair.Sharding(
                  pattern
                      ? sourceShards.matching(
                          spec.source(),
                          transforms.source(),
                          shard -> isOtherSide(Side.SOURCE, shard, target))
                      : sourceShards.of(source, transforms.source()),
                  targetPattern
                      ? targetShards.matching(
                          written,
                          transforms.target(),
                          shard -> isOtherSide(Side.TARGET, shard, source))
                      : targetShards.of(target, transforms.target()),
                  false));
      if (!takenSources.add(source) && !splitsWithOthers(pair)) {
        throw new LockstepException(
            source
                + " is listed twice. Keep one entry, or give each a where and a target of its own");
      }
      if (query) {
        sources.lookFor(spec.source()).ifPresent(takenSources::add);
      }
      pair.sharding().source().forEach(shard -> takenSources.add(shard.table()));
      pair.sharding().target().forEach(shard -> takenTargets.add(shard.table()));
      add(pair);
    }

    private String targetOf(TableSpec spec, TableName source, boolean query) {
      String written = spec.target();
      if (written == null) {
        return query
            ? spec.source()
            : new TableName(targets.schemaFor(source.schema(), sources), source.name()).toString();
      }
      return TableFinder.isWildcard(written)
          ? new TableName(targets.schemaOf(written), source.name()).toString()
          : written;
    }

    private boolean isOtherSide(Side side, Shard shard, TableName other) {
      return shard.table().equals(other)
          && stores
              .servers(side)
              .get(shard.server())
              .identity()
              .equals(stores.on(side.other()).identity());
    }

    /**
     * Whether it and the earlier pairs of its source each take some of the rows to a target of
     * their own.
     */
    private boolean splitsWithOthers(TablePair pair) {
      List<TablePair> all =
          Stream.concat(
                  pairing.pairs.stream().filter(other -> other.source().equals(pair.source())),
                  Stream.of(pair))
              .toList();
      return all.size() > 1
          && all.stream().allMatch(each -> each.scope().sourceFilter().where() != null)
          && all.stream().map(each -> split(each).id()).distinct().count() == all.size();
    }

    void markSplits() {
      Map<TableName, Long> listed =
          pairing.pairs.stream().collect(groupingBy(TablePair::source, Collectors.counting()));
      pairing.pairs.replaceAll(
          pair -> listed.getOrDefault(pair.source(), 0L) > 1 ? split(pair) : pair);
    }

    /** The condition says which rows belong in the target, and so must hide none that are there. */
    private static TablePair split(TablePair pair) {
      Scope scope = pair.scope();
      Filter target = scope.targetFilter();
      return pair.with(
              scope.filtered(
                  scope.sourceFilter(),
                  Objects.equals(target.where(), scope.sourceFilter().where())
                      ? new Filter(null, target.window(), target.softDelete())
                      : target))
          .with(new TablePair.Sharding(pair.sharding().source(), pair.sharding().target(), true));
    }

    private TablePair sharded(TablePair pair) {
      Transforms transforms = pair.scope().transforms();
      return pair.with(
          new TablePair.Sharding(
              sourceShards.of(pair.source(), transforms.source()),
              targetShards.of(pair.target(), transforms.target()),
              false));
    }

    void addSchema(TableSpec spec) {
      if (spec.scope().transforms().hasQuery()) {
        throw new LockstepException(
            "a query is one table, and "
                + spec.source()
                + " a whole schema. Give the query a name");
      }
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
          if (target.isPresent()) {
            takenTargets.add(target.get());
            attempt(() -> add(sharded(pair)));
          } else {
            add(pair);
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

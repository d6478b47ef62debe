package dev.lockstep.spi.shard;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.mapping;

import dev.lockstep.api.Progress;
import dev.lockstep.model.Position;
import dev.lockstep.model.Side;
import dev.lockstep.model.TableName;
import dev.lockstep.model.spec.Scope;
import dev.lockstep.model.spec.TablePair;
import dev.lockstep.spi.Stores;
import dev.lockstep.spi.replication.Barrier;
import dev.lockstep.spi.replication.SupportsReplication;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * The barrier of the engine's own replication between any two sides. A pair has one only if every
 * one of its shards does.
 */
public final class ShardedBarrier implements Barrier {
  /** A server that holds none of a table's rows holds up none of its positions. */
  private static final Position UNCONCERNED = new Position(Long.MAX_VALUE);

  private record Route(int source, int target) {
    Route(TablePair.Leg leg) {
      this(leg.sourceServer(), leg.targetServer());
    }
  }

  private final Stores stores;
  private final Map<Route, Barrier> barriers = new HashMap<>();

  public ShardedBarrier(Stores stores) {
    this.stores = stores;
  }

  @Override
  public Map<TableName, Progress> progress(Collection<TablePair> pairs) {
    Map<Route, Map<TableName, Progress>> answers = new HashMap<>();
    pairs.stream()
        .flatMap(pair -> legs(pair).stream())
        .collect(groupingBy(Route::new, mapping(TablePair.Leg::pair, Collectors.toList())))
        .forEach(
            (route, carried) ->
                answers.put(
                    route, barriers.computeIfAbsent(route, this::between).progress(carried)));
    Map<TableName, Progress> found = new HashMap<>();
    pairs.stream()
        .collect(groupingBy(TablePair::target))
        .forEach(
            (target, sharing) ->
                slowest(sharing.stream().flatMap(pair -> legs(pair).stream()).toList(), answers)
                    .ifPresent(progress -> found.put(target, progress)));
    return found;
  }

  private Barrier between(Route route) {
    Stores two = stores.between(route.source(), route.target());
    return two.target() instanceof SupportsReplication replica
        ? replica.barrierFrom(two.source())
        : Barrier.NONE;
  }

  /** A target's query has caught up once the tables that it reads have. */
  private static List<TablePair.Leg> legs(TablePair pair) {
    if (pair.scope().transforms().target().query() == null) {
      return pair.legs();
    }
    return pair.shards(Side.SOURCE).stream()
        .flatMap(
            from ->
                pair.shards(Side.TARGET).stream()
                    .flatMap(
                        to ->
                            to.tables().stream()
                                .map(
                                    table ->
                                        new TablePair.Leg(
                                            from.server(),
                                            to.server(),
                                            new TablePair(table, table, Scope.WHOLE, false)))))
        .toList();
  }

  private Optional<Progress> slowest(
      List<TablePair.Leg> legs, Map<Route, Map<TableName, Progress>> answers) {
    int servers = stores.servers(Side.SOURCE).size();
    Position applied = Position.of(Collections.nCopies(servers, UNCONCERNED));
    Set<Progress> all = new LinkedHashSet<>();
    for (TablePair.Leg leg : legs) {
      Progress own = requireNonNull(answers.get(new Route(leg))).get(leg.pair().target());
      if (own == null) {
        return Optional.empty();
      }
      all.add(own);
      applied =
          applied.with(leg.sourceServer(), own.applied().earliest(applied.on(leg.sourceServer())));
    }
    if (servers == 1 && all.size() == 1) {
      return all.stream().findFirst();
    }
    // A position that stands still while its table is idle can be moved on for one log only.
    return all.stream().anyMatch(progress -> progress.pipeline() != null)
        ? Optional.empty()
        : Optional.of(
            new Progress(
                applied,
                all.stream().anyMatch(Progress::copying),
                all.stream().map(Progress::via).distinct().collect(joining(" and "))));
  }
}

package dev.lockstep.watch.progress;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import dev.lockstep.config.Config;
import dev.lockstep.model.Side;
import dev.lockstep.model.spec.Roster;
import dev.lockstep.model.spec.TablePair;
import dev.lockstep.model.spec.TableSpec;
import dev.lockstep.plan.Pairing;
import dev.lockstep.plan.TablePlanner;
import dev.lockstep.spi.Stores;
import dev.lockstep.spi.TableFinder;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The pairs that a running watch stands for, which change as tables come and go under its
 * wildcards. It alone writes the roster, from which the other tasks learn of them.
 *
 * <p>Its {@link ProgressPoller} owns it.
 */
public final class WatchedTables {
  private static final long SEARCH_NANOS = Duration.ofSeconds(2).toNanos();

  /** Listing and pairing thousands of tables is too much work to do so often. */
  private static final long SEARCH_NANOS_PER_TABLE = Duration.ofMillis(12).toNanos();

  private final Stores stores;
  private final Config config;
  private final List<TablePair> atStart;
  private final ProgressPoller.Environment environment;
  private Roster roster;
  private List<TablePair> pairs;
  private Set<TablePair> dropped = Set.of();
  private @Nullable String caveat;
  private long searchedAt;
  private long searchedFor = -1;

  WatchedTables(
      Stores stores,
      Config config,
      List<TablePair> atStart,
      ProgressPoller.Environment environment) {
    this.stores = stores;
    this.config = config;
    this.atStart = atStart;
    this.environment = environment;
    this.roster = environment.roster();
    this.pairs = roster.with(atStart);
  }

  /** Those that have been dropped are among them, as they may come back. */
  List<TablePair> pairs() {
    return pairs;
  }

  /** The pairs that a wildcard no longer stands for. */
  Set<TablePair> dropped() {
    return dropped;
  }

  Roster roster() {
    return roster;
  }

  /** Why no verdict may be in sync: the config no longer stands for what it did at the start. */
  @Nullable String caveat() {
    return caveat;
  }

  /** Looks at the lists of tables again, now and then and for every request. */
  void search(long request) {
    if (request != searchedFor
        || environment.nanos() - searchedAt
            > Math.max(SEARCH_NANOS, SEARCH_NANOS_PER_TABLE * pairs.size())) {
      Optional<String> trouble = followWildcards();
      // An address can come to lead to the other side, as when a name is moved in a cut-over.
      caveat =
          TablePlanner.selfComparisons(stores, pairs).values().stream()
              .findFirst()
              .or(() -> trouble)
              .orElse(null);
      searchedAt = environment.nanos();
      searchedFor = request;
    }
  }

  private Optional<String> followWildcards() {
    if (Stream.concat(
            config.tables().stream(),
            Stream.ofNullable(config.loading()).flatMap(loading -> loading.tables().stream()))
        .noneMatch(WatchedTables::mayGrow)) {
      return Optional.empty();
    }
    Pairing now = TablePlanner.pairWatch(config, stores);
    Set<TablePair> known = new HashSet<>(pairs);
    Map<Boolean, List<TablePair>> fresh =
        now.pairs().stream()
            .filter(pair -> (pair.byWildcard() || hasNewShards(pair)) && !known.contains(pair))
            .collect(
                Collectors.partitioningBy(
                    pair ->
                        now.problems().isEmpty()
                            && !config.loads(pair)
                            && !config.source().isRedis()));
    List<TablePair> adopted = requireNonNull(fresh.get(true));
    if (!adopted.isEmpty()) {
      store(
          new Roster(
              config.scope(),
              new Roster("", adopted, List.of()).with(roster.adopted()),
              roster.cascades()));
      adopted.forEach(
          pair -> environment.log(pair.id() + ": it is new, and is watched from now on"));
    }
    Set<TablePair> present = new HashSet<>(now.pairs());
    dropped =
        pairs.stream()
            .filter(
                pair -> pair.byWildcard() && now.problems().isEmpty() && !present.contains(pair))
            .collect(toSet());
    return now.problems().stream()
        .findFirst()
        .or(
            () ->
                requireNonNull(fresh.get(false)).stream()
                    .findFirst()
                    .map(
                        pair ->
                            pair.on(now.onlyIn().getOrDefault(pair, Side.SOURCE))
                                + " is new, and is not watched yet. Restart watch to take it in"));
  }

  /** Whether tables may come to match an entry. */
  public static boolean mayGrow(TableSpec entry) {
    return TableFinder.isWildcard(entry.source())
        || Stream.of(entry.source(), requireNonNullElse(entry.target(), ""))
            .anyMatch(TableFinder::isPattern);
  }

  /**
   * A shard that is gone stays among those that are watched, so that its rows are unknown and not
   * extra.
   */
  private boolean hasNewShards(TablePair now) {
    return now.hasSeveralShards()
        && pairs.stream()
            .anyMatch(
                known ->
                    known.id().equals(now.id())
                        && Stream.of(Side.values())
                            .allMatch(side -> now.shards(side).containsAll(known.shards(side))));
  }

  /** Has the streams follow these cascades. One that they follow already keeps its time. */
  void follow(List<Roster.Cascade> cascades) {
    Map<Roster.Cascade, Roster.Cascade> known =
        roster.cascades().stream()
            .collect(toMap(cascade -> cascade.since(0), cascade -> cascade, (one, same) -> one));
    List<Roster.Cascade> dated =
        cascades.stream()
            .map(cascade -> known.getOrDefault(cascade, cascade.since(environment.millis())))
            .toList();
    if (!dated.equals(roster.cascades())) {
      store(new Roster(config.scope(), roster.adopted(), dated));
    }
  }

  private void store(Roster changed) {
    environment.setRoster(changed);
    roster = changed;
    pairs = changed.with(atStart);
  }
}

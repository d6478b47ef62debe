package dev.lockstep.watch.progress;

import static java.util.Objects.requireNonNull;

import dev.lockstep.config.Config;
import dev.lockstep.model.LoadProgress;
import dev.lockstep.model.Position;
import dev.lockstep.model.Side;
import dev.lockstep.model.TableName;
import dev.lockstep.model.result.Evidence;
import dev.lockstep.model.spec.TablePair;
import dev.lockstep.spi.Stores;
import dev.lockstep.spi.TableFinder;
import dev.lockstep.spi.replication.Barrier;
import dev.lockstep.spi.replication.Heartbeat;
import dev.lockstep.spi.replication.SupportsHeartbeat;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Takes the source's positions, and tells for each table which of them the target has applied.
 *
 * <p>Its {@link ProgressPoller} owns it. It keeps nothing over a restart.
 */
public final class BarrierTracker {
  /** A position of the source, with what was known just before it was taken. */
  record SourcePosition(long at, long nanos, long request, Position position) {}

  /**
   * One table's barrier.
   *
   * @param via what shows the progress, for the user
   * @param obstacle why the table cannot be judged for now
   * @param slackMillis how far behind it is meant to be
   */
  public record State(
      Evidence evidence,
      Position applied,
      boolean copying,
      String via,
      @Nullable String obstacle,
      long slackMillis) {
    State(Evidence evidence, Position applied, boolean copying, String via) {
      this(evidence, applied, copying, via, null, 0);
    }
  }

  private static final int MAX_TAKEN = 4096;

  private final Stores stores;
  private final Config config;
  private final List<TablePair> pairs;
  private final Barrier replication;
  private final ProgressPoller.Environment environment;
  private final Map<Side, Heartbeat> heartbeats;
  private List<SourcePosition> taken = new ArrayList<>();
  private Position heartbeatSeen = Position.NONE;
  private Position heartbeatWritten = Position.NONE;

  /** Whether the source refused the last heartbeat, as it takes no writes. */
  private boolean frozen;

  public BarrierTracker(
      Stores stores,
      Config config,
      List<TablePair> pairs,
      Map<Side, Heartbeat> heartbeats,
      ProgressPoller.Environment environment) {
    this.stores = stores;
    this.environment = environment;
    this.config = config;
    this.pairs = pairs;
    this.replication = stores.barrier();
    this.heartbeats = heartbeats;
  }

  /** The heartbeat row of each side, or none if the config asks for none. */
  public static Map<Side, Heartbeat> heartbeats(Stores stores, Config config) {
    Map<Side, Heartbeat> rows = new EnumMap<>(Side.class);
    String table = config.heartbeat();
    if (table != null) {
      TableFinder sources = new TableFinder(Side.SOURCE, stores.source());
      TableFinder targets = new TableFinder(Side.TARGET, stores.target());
      TableName source = sources.find(table);
      rows.put(
          Side.SOURCE, SupportsHeartbeat.require(stores.source()).heartbeat(source, config.name()));
      rows.put(
          Side.TARGET,
          SupportsHeartbeat.require(stores.target())
              .heartbeat(
                  targets.copyOf(source, sources).orElseGet(() -> targets.find(table)),
                  config.name()));
    }
    return rows;
  }

  void take(long request) {
    long at = environment.millis();
    Position position = stores.source().position();
    if (!taken.isEmpty() && !position.covers(taken.get(taken.size() - 1).position())) {
      // The log went backwards, so this is another server's, or a restored one's.
      taken.clear();
      heartbeatSeen = Position.NONE;
      heartbeatWritten = Position.NONE;
    }
    if (taken.size() == MAX_TAKEN) {
      List<SourcePosition> all = taken;
      taken =
          IntStream.range(0, all.size() / 2)
              .mapToObj(i -> all.get(2 * i))
              .collect(Collectors.toCollection(ArrayList::new));
    }
    taken.add(new SourcePosition(at, environment.nanos(), request, position));
    Heartbeat heartbeat = heartbeats.get(Side.SOURCE);
    if (heartbeat != null) {
      frozen = !heartbeat.write(position);
      heartbeatWritten = frozen ? heartbeatWritten : position;
    }
  }

  /** Each target table's barrier. A heartbeat, which the user asked for, goes before any other. */
  public Map<TableName, State> states() {
    Map<TableName, Barrier.Progress> replicated =
        replication.progress(pairs.stream().filter(pair -> !config.loads(pair)).toList());
    State beat = heartbeats.isEmpty() ? null : heartbeat();
    // Once a frozen source's last heartbeat has arrived, no other will tell of its last writes.
    boolean beating = beat != null && !(frozen && beat.applied().covers(heartbeatWritten));
    State fallback = beat != null && beating ? beat : timeout();
    Map<TableName, State> states = new HashMap<>();
    for (TableName target : pairs.stream().map(TablePair::target).toList()) {
      Barrier.Progress progress = replicated.get(target);
      boolean own = progress != null && (progress.copying() || !beating);
      states.put(
          target,
          progress != null && own
              ? new State(Evidence.BARRIER, progress.applied(), progress.copying(), progress.via())
              : fallback);
    }
    return states;
  }

  /** The same, with the loader's progress for the copies that the job loads. */
  Map<TableName, State> statesWithLoads() {
    Map<TableName, State> states = states();
    Config.Loading loading = config.loading();
    if (loading != null) {
      Map<String, LoadProgress> standings = environment.loadProgress();
      for (TablePair pair : pairs.stream().filter(config::loads).toList()) {
        LoadProgress standing =
            standings.getOrDefault(pair.id(), new LoadProgress(Position.NONE, null));
        states.put(
            pair.target(),
            new State(
                Evidence.BARRIER,
                standing.applied(),
                false,
                "the loader",
                standing.obstacle(),
                loading.every().toMillis()));
      }
    }
    return states;
  }

  private State heartbeat() {
    // Only a position that this job wrote counts. An older one may be from another server's log.
    Position seen = requireNonNull(heartbeats.get(Side.TARGET)).read();
    if (!taken.isEmpty()
        && seen.covers(taken.get(0).position())
        && taken.get(taken.size() - 1).position().covers(seen)) {
      heartbeatSeen = seen;
    }
    return new State(
        Evidence.BARRIER, heartbeatSeen, false, "the heartbeat row in " + config.heartbeat());
  }

  private State timeout() {
    long overdue = environment.nanos() - config.rounds().maxLag().toNanos();
    Position applied =
        taken.stream()
            .filter(each -> each.nanos() - overdue <= 0)
            .reduce((older, newer) -> newer)
            .map(SourcePosition::position)
            .orElse(Position.NONE);
    return new State(Evidence.TIMEOUT, applied, false, "max-lag");
  }

  /** The newest position taken that has been applied. */
  @Nullable SourcePosition newestPassed(State state) {
    int passed = passed(state.applied());
    return passed == 0 ? null : taken.get(passed - 1);
  }

  /** How long the oldest position that has not been applied has been waiting for a barrier. */
  long lagMillis(State state) {
    int passed = passed(state.applied());
    return state.evidence() == Evidence.TIMEOUT || passed == taken.size()
        ? 0
        : Math.max(
            0,
            Duration.ofNanos(environment.nanos() - taken.get(passed).nanos()).toMillis()
                - state.slackMillis());
  }

  /** Drops the positions that every table has left behind. */
  void forgetPassed(Collection<State> states) {
    int passed = states.stream().mapToInt(state -> passed(state.applied())).min().orElse(0);
    taken.subList(0, Math.max(0, passed - 1)).clear();
  }

  /** How many of the positions are applied. An idle binlog gives the same one again and again. */
  private int passed(Position applied) {
    return -1
        - Collections.binarySearch(
            taken,
            new SourcePosition(0, 0, 0, applied),
            (each, wanted) -> wanted.position().covers(each.position()) ? -1 : 1);
  }
}

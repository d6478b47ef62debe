package dev.lockstep.watch.progress;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.lockstep.config.Config;
import dev.lockstep.model.LoadProgress;
import dev.lockstep.model.PipelineProgress;
import dev.lockstep.model.Position;
import dev.lockstep.model.Side;
import dev.lockstep.model.TableName;
import dev.lockstep.model.result.Reason;
import dev.lockstep.model.spec.TablePair;
import dev.lockstep.spi.Store;
import dev.lockstep.spi.Stores;
import dev.lockstep.spi.TableFinder;
import dev.lockstep.spi.replication.Barrier;
import dev.lockstep.spi.replication.Heartbeat;
import dev.lockstep.spi.replication.SupportsHeartbeat;
import dev.lockstep.spi.shard.ShardedHeartbeat;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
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

  /** What a table's barrier rests on. */
  public enum Basis {
    /** The engine's own replication, or Lockstep's loader. */
    ENGINE,
    /** A pipeline's own record of what it has applied. */
    PIPELINE,
    HEARTBEAT,
    /** The user's word that no change takes longer than {@code max-delay}. */
    MAX_DELAY,
    /** There is no barrier, and only {@code max-lag} can stand in. */
    NONE
  }

  /**
   * One table's barrier.
   *
   * @param obstacle why the table cannot be judged for now
   * @param slackMillis how far behind it is meant to be
   */
  public record State(
      Basis basis, Barrier.Progress progress, @Nullable Reason obstacle, long slackMillis) {
    State(Basis basis, Position applied, String via) {
      this(basis, new Barrier.Progress(applied, false, via), null, 0);
    }

    static State of(Barrier.Progress progress) {
      PipelineProgress pipeline = progress.pipeline();
      String trouble = pipeline == null ? null : pipeline.trouble();
      return new State(
          pipeline == null ? Basis.ENGINE : Basis.PIPELINE,
          progress,
          trouble == null ? null : Reason.Code.BARRIER_UNAVAILABLE.saying(trouble),
          0);
    }

    Position applied() {
      return progress.applied();
    }

    /** What shows the progress, for the user. */
    public String via() {
      return progress.via();
    }

    boolean isTimer() {
      return basis == Basis.MAX_DELAY || basis == Basis.NONE;
    }

    /**
     * Whether the streams of these sides tell how far the pipeline has come. Redis's show no
     * values.
     */
    public boolean isInferredFrom(Set<Side> streamed, Config config) {
      return basis != Basis.ENGINE && streamed.size() == 2 && !config.source().isRedis();
    }
  }

  private static final int MAX_TAKEN = 4096;

  private final Stores stores;
  private final Config config;
  private final Supplier<List<TablePair>> pairs;
  private final Barrier replication;
  private final Barrier pipeline;
  private final ProgressPoller.Environment environment;
  private final Map<Side, Heartbeat> heartbeats;
  private List<SourcePosition> taken = new ArrayList<>();
  private Position heartbeatSeen = Position.NONE;
  private Position heartbeatWritten = Position.NONE;

  /** Whether the source refused the last heartbeat, as it takes no writes. */
  private boolean frozen;

  /** {@code pipeline} is the barrier that the config names, if it names one. */
  public BarrierTracker(
      Stores stores,
      Barrier pipeline,
      Config config,
      Supplier<List<TablePair>> pairs,
      Map<Side, Heartbeat> heartbeats,
      ProgressPoller.Environment environment) {
    this.stores = stores;
    this.environment = environment;
    this.config = config;
    this.pairs = pairs;
    this.replication = stores.barrier();
    this.heartbeats = heartbeats;
    this.pipeline = pipeline;
  }

  /** The heartbeat row of each side, or none if the config asks for none. */
  public static Map<Side, Heartbeat> heartbeats(Stores stores, Config config) {
    String table = config.heartbeat();
    if (table == null) {
      return Map.of();
    }
    List<List<Heartbeat>> written = new ArrayList<>();
    List<List<Heartbeat>> carried = new ArrayList<>();
    for (Store server : stores.servers(Side.SOURCE)) {
      String row = config.nameOn(Side.SOURCE, written.size());
      TableFinder sources = new TableFinder(Side.SOURCE, server);
      TableName source = sources.find(table);
      written.add(List.of(SupportsHeartbeat.require(server).heartbeat(source, row)));
      carried.add(
          stores.servers(Side.TARGET).stream()
              .map(
                  target -> {
                    TableFinder targets = new TableFinder(Side.TARGET, target);
                    return SupportsHeartbeat.require(target)
                        .heartbeat(
                            targets.copyOf(source, sources).orElseGet(() -> targets.find(table)),
                            row);
                  })
              .toList());
    }
    return new EnumMap<>(
        Map.of(
            Side.SOURCE,
            new ShardedHeartbeat(written),
            Side.TARGET,
            new ShardedHeartbeat(carried)));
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

  /** Each target table's barrier. What the user asked for goes before what was found. */
  public Map<TableName, State> states() {
    List<TablePair> carried = pairs.get().stream().filter(pair -> !config.loads(pair)).toList();
    Map<TableName, Barrier.Progress> named =
        pipeline.progress(
            carried.stream().filter(pair -> !pair.scope().transforms().hasQuery()).toList());
    Map<TableName, Barrier.Progress> found =
        named.isEmpty() ? replication.progress(carried) : named;
    State beat = heartbeats.isEmpty() ? null : heartbeat();
    // Once a frozen source's last heartbeat has arrived, no other will tell of its last writes.
    boolean beating =
        named.isEmpty() && beat != null && !(frozen && beat.applied().covers(heartbeatWritten));
    boolean timed = config.pipeline().maxDelay() != null;
    State fallback = beat != null && beating ? beat : timeout();
    Map<TableName, State> states = new HashMap<>();
    for (TablePair pair : pairs.get()) {
      Barrier.Progress progress = found.get(pair.target());
      boolean own =
          progress != null
              && (progress.copying() || !(beating || (timed && progress.pipeline() != null)));
      states.put(pair.target(), progress != null && own ? State.of(progress) : fallback);
    }
    return states;
  }

  /** The same, with the loader's progress for the copies that the job loads. */
  Map<TableName, State> statesWithLoads() {
    Map<TableName, State> states = states();
    Config.Loading loading = config.loading();
    if (loading != null) {
      Map<String, LoadProgress> standings = environment.loadProgress();
      for (TablePair pair : pairs.get().stream().filter(config::loads).toList()) {
        LoadProgress standing =
            standings.getOrDefault(pair.id(), new LoadProgress(Position.NONE, null));
        states.put(
            pair.target(),
            new State(
                Basis.ENGINE,
                new Barrier.Progress(standing.applied(), false, "the loader"),
                standing.obstacle() == null
                    ? null
                    : Reason.Code.LOAD_BLOCKED.saying(standing.obstacle()),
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
    return new State(Basis.HEARTBEAT, heartbeatSeen, "the heartbeat row in " + config.heartbeat());
  }

  private State timeout() {
    Duration promised = config.pipeline().maxDelay();
    long overdue =
        environment.nanos() - requireNonNullElse(promised, config.rounds().maxLag()).toNanos();
    Position applied =
        taken.stream()
            .filter(each -> each.nanos() - overdue <= 0)
            .reduce((older, newer) -> newer)
            .map(SourcePosition::position)
            .orElse(Position.NONE);
    return promised == null
        ? new State(Basis.NONE, applied, "max-lag")
        : new State(Basis.MAX_DELAY, applied, "max-delay");
  }

  SourcePosition newest() {
    return taken.get(taken.size() - 1);
  }

  /** The newest position taken that has been applied. */
  @Nullable SourcePosition newestPassed(State state) {
    int passed = passed(state.applied());
    return passed == 0 ? null : taken.get(passed - 1);
  }

  /** How long the oldest position that has not been applied has been waiting for a barrier. */
  long lagMillis(State state) {
    int passed = passed(state.applied());
    return state.isTimer() || passed == taken.size()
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

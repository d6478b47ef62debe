package dev.lockstep.watch.progress;

import static java.util.Objects.requireNonNull;

import dev.lockstep.config.Config;
import dev.lockstep.model.LoadProgress;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.PipelineProgress;
import dev.lockstep.model.Position;
import dev.lockstep.model.Side;
import dev.lockstep.model.TableName;
import dev.lockstep.model.WriteCount;
import dev.lockstep.model.result.Evidence;
import dev.lockstep.model.result.Reason;
import dev.lockstep.model.spec.Roster;
import dev.lockstep.model.spec.TablePair;
import dev.lockstep.spi.Stores;
import dev.lockstep.spi.replication.Barrier;
import dev.lockstep.watch.converge.ConvergerInput;
import dev.lockstep.watch.converge.TableInput;
import dev.lockstep.watch.converge.VerdictPoint;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The job's regular look at both databases. The order of its steps is what makes a probe sound:
 * whatever was committed before a request is covered by the source's position, whatever the target
 * did until it had applied that is covered by the target's, and the catalogs are read last.
 *
 * <p>It lives as long as one run of the job, and keeps nothing over a restart. One thread at a time
 * calls {@link #poll}.
 */
public final class ProgressPoller {
  /** All that it needs beside the two databases, so that a simulation can stand in for it. */
  public interface Environment {
    /** The newest {@code cutover} request. */
    long newestRequest();

    /** Whether the watch has said that a table is lagging, and not yet that all have caught up. */
    boolean isLagging();

    /** By the id of each pair that the watch loads. */
    Map<String, LoadProgress> loadProgress();

    Roster roster();

    /** It returns once every task would read this one. */
    void setRoster(Roster roster);

    /** The time of day, in epoch milliseconds. */
    long millis();

    /** A clock that never goes back. */
    long nanos();

    /** Tells the operator of a change of state. */
    void log(String change);
  }

  /**
   * A look costs both servers and the job something for each table, so a watch of thousands looks
   * less often.
   */
  private static final long NANOS_PER_TABLE = 1_000_000;

  private static final long MAX_PAUSE_NANOS = Duration.ofSeconds(5).toNanos();

  /** For so long after a request, it looks as often as it can. */
  private static final long HURRY_NANOS = Duration.ofSeconds(5).toNanos();

  private final Config config;
  private final WatchedTables watched;
  private final Stores stores;
  private final Barrier pipeline;
  private final Environment environment;
  private final CatalogTracker catalogs;
  private final Map<TablePair, BarrierTracker.SourcePosition> probed = new HashMap<>();
  private final Map<TablePair, String> barrierNames = new HashMap<>();
  private final Map<TablePair, ConvergerInput.Described> described = new HashMap<>();
  private @Nullable BarrierTracker barriers;
  private long lookedAt;
  private long lastRequest = -1;
  private long requestedAt;

  /**
   * @param streamed the sides that have a change stream
   * @param pipeline the barrier that the config names, or none
   */
  public ProgressPoller(
      Config config,
      List<TablePair> pairs,
      Set<Side> streamed,
      Stores stores,
      Barrier pipeline,
      Environment environment) {
    this.pipeline = pipeline;
    this.config = config;
    this.watched = new WatchedTables(stores, config, pairs, environment);
    this.stores = stores;
    this.environment = environment;
    this.catalogs = new CatalogTracker(stores, config, watched, streamed);
  }

  /** The inputs for every table, or none if it is too soon to look again. */
  public List<TableInput> poll() {
    try {
      return readBothSides();
    } catch (LockstepException failure) {
      Reason why = Reason.Code.DATABASE_ERROR.saying(failure.getMessage());
      return watched.pairs().stream()
          .map(pair -> new TableInput(pair.id(), new ConvergerInput.Blocked(why, false)))
          .toList();
    }
  }

  private boolean isDue(long request) {
    long now = environment.nanos();
    requestedAt = request == lastRequest ? requestedAt : now;
    lastRequest = request;
    boolean due =
        now - requestedAt < HURRY_NANOS
            || now - lookedAt
                >= Math.min(MAX_PAUSE_NANOS, NANOS_PER_TABLE * watched.pairs().size());
    lookedAt = due ? now : lookedAt;
    return due;
  }

  private List<TableInput> readBothSides() {
    long began = environment.millis();
    long request = environment.newestRequest();
    if (!isDue(request)) {
      return List.of();
    }
    if (barriers == null) {
      barriers =
          new BarrierTracker(
              stores,
              pipeline,
              config,
              watched::pairs,
              BarrierTracker.heartbeats(stores, config),
              environment);
    }
    watched.search(request);
    barriers.take(request);
    Map<TableName, BarrierTracker.State> states = barriers.statesWithLoads();
    Position target = stores.target().position();
    Map<TablePair, CatalogTracker.View> views = catalogs.refresh(request);
    Set<Side> bypassable = catalogs.bypassable();
    Map<Side, Map<TablePair, WriteCount>> counts = new EnumMap<>(Side.class);
    bypassable.forEach(side -> counts.put(side, catalogs.countWrites(side)));
    String caveat = watched.caveat() == null ? catalogs.caveat(request, began) : watched.caveat();

    boolean lagging = environment.isLagging();
    boolean inSweepWindow = config.sweep().window().contains(began);
    List<TableInput> inputs = new ArrayList<>();
    for (TablePair pair : watched.pairs()) {
      BarrierTracker.State barrier = requireNonNull(states.get(pair.target()));
      if (!barrier.via().equals(barrierNames.put(pair, barrier.via()))) {
        environment.log(
            pair.id()
                + (barrier.basis() == BarrierTracker.Basis.NONE
                    ? ": it has no barrier"
                    : ": its barrier is " + barrier.via()));
      }
      CatalogTracker.View view =
          barrier.progress().copying()
              ? new CatalogTracker.Unready(
                  Reason.Code.INITIAL_COPY.saying(barrier.via() + " is still copying the table"))
              : requireNonNull(views.get(pair));
      if (barrier.obstacle() != null) {
        inputs.add(
            new TableInput(pair.id(), new ConvergerInput.Blocked(barrier.obstacle(), false)));
      } else if (view instanceof CatalogTracker.Ready ready) {
        if (!ready.table().equals(described.put(pair, ready.table()))) {
          inputs.add(new TableInput(pair.id(), ready.table()));
        }
        ConvergerInput.Replication replication =
            replication(barriers, barrier, ready.table().streamed(), lagging);
        BarrierTracker.SourcePosition passed =
            replication.inference() == null && replication.pipeline() == null
                ? barriers.newestPassed(barrier)
                : barriers.newest();
        boolean fresh = passed != null && !passed.equals(probed.put(pair, passed));
        VerdictPoint probe =
            passed != null && fresh
                ? new VerdictPoint(passed.at(), passed.request(), passed.position(), target)
                : null;
        inputs.add(
            new TableInput(
                pair.id(),
                new ConvergerInput.Tick(
                    replication,
                    probe,
                    caveat,
                    request,
                    new ConvergerInput.Counts(began, bypassable, countsOf(pair, counts)),
                    inSweepWindow)));
      } else if (view instanceof CatalogTracker.Unpaired unpaired) {
        inputs.add(
            new TableInput(
                pair.id(), new ConvergerInput.Unpaired(unpaired.onlyIn(), began, caveat, request)));
      } else if (view instanceof CatalogTracker.Unready unready) {
        inputs.add(new TableInput(pair.id(), new ConvergerInput.Blocked(unready.reason(), true)));
      }
    }
    barriers.forgetPassed(states.values());
    return inputs;
  }

  private ConvergerInput.Replication replication(
      BarrierTracker tracker, BarrierTracker.State barrier, Set<Side> streamed, boolean lagging) {
    Evidence evidence = barrier.isTimer() ? Evidence.TIMEOUT : Evidence.BARRIER;
    PipelineProgress pipelineProgress =
        streamed.contains(Side.SOURCE) ? barrier.progress().pipeline() : null;
    if (!barrier.isInferredFrom(streamed, config)) {
      return new ConvergerInput.Replication(
          evidence, barrier.applied(), tracker.lagMillis(barrier), pipelineProgress, null);
    }
    // A heartbeat crosses one lane, and a timer none, so neither is exact.
    boolean none = barrier.basis() == BarrierTracker.Basis.NONE;
    boolean oneLane =
        barrier.basis() == BarrierTracker.Basis.HEARTBEAT && !config.pipeline().ordered();
    return new ConvergerInput.Replication(
        none ? Evidence.OVERTAKEN : evidence,
        none || oneLane ? Position.NONE : barrier.applied(),
        0,
        pipelineProgress,
        new ConvergerInput.Inference(
            oneLane ? barrier.applied() : Position.NONE, none || oneLane, lagging));
  }

  private static Map<Side, WriteCount> countsOf(
      TablePair pair, Map<Side, Map<TablePair, WriteCount>> all) {
    Map<Side, WriteCount> own = new EnumMap<>(Side.class);
    all.forEach(
        (side, tables) ->
            Stream.ofNullable(tables.get(pair)).forEach(count -> own.put(side, count)));
    return own;
  }
}

package dev.lockstep.watch;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.lockstep.compare.Comparison;
import dev.lockstep.config.Config;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.PipelineProgress;
import dev.lockstep.model.Side;
import dev.lockstep.model.TableName;
import dev.lockstep.model.UnavailableException;
import dev.lockstep.model.result.Reason;
import dev.lockstep.model.spec.TablePair;
import dev.lockstep.spi.Stores;
import dev.lockstep.spi.replication.DoctorAdvice;
import dev.lockstep.spi.replication.DoctorAdvice.Level;
import dev.lockstep.spi.replication.Heartbeat;
import dev.lockstep.watch.inference.PipelineObserver;
import dev.lockstep.watch.pipeline.ConnectorChecks;
import dev.lockstep.watch.pipeline.PipelineBarrier;
import dev.lockstep.watch.progress.BarrierTracker;
import dev.lockstep.watch.progress.SideCapture;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * The doctor's checks of what tells lag from drift. They say which evidence each table will have,
 * and why.
 */
final class BarrierChecks {
  private final Config config;
  private final Stores stores;
  private final List<Comparison> tables;
  private final Map<Side, Set<TablePair>> sweptOnly = new EnumMap<>(Side.class);
  private final List<DoctorAdvice> advice = new ArrayList<>();

  /** {@code streamed} are the sides that have a change stream. */
  BarrierChecks(Config config, Stores stores, List<Comparison> tables, Set<Side> streamed) {
    this.config = config;
    this.stores = stores;
    this.tables = tables;
    streamed.forEach(
        side -> sweptOnly.put(side, new SideCapture(stores, config, side).sweptOnly(tables)));
  }

  List<DoctorAdvice> run() {
    Optional<Map<Side, Heartbeat>> heartbeats = checkHeartbeats();
    if (heartbeats.isEmpty()) {
      return advice;
    }
    if (!checkConnectors()) {
      return advice;
    }
    List<TablePair> pairs = tables.stream().map(table -> table.definition().pair()).toList();
    try (PipelineBarrier pipeline = PipelineBarrier.of(config, stores)) {
      Map<TableName, BarrierTracker.State> states =
          new BarrierTracker(
                  stores,
                  pipeline,
                  config,
                  () -> pairs,
                  heartbeats.get(),
                  new LivePollerEnvironment(config, null))
              .states();
      pairs.forEach(pair -> checkTable(pair, requireNonNull(states.get(pair.target()))));
    }
    return advice;
  }

  /**
   * Says whether Connect answers. A watch must be able to start while it is away, as its slots keep
   * WAL.
   */
  private boolean checkConnectors() {
    Config.Connect connect = config.pipeline().connect();
    List<Comparison> carried =
        tables.stream()
            .filter(table -> !table.definition().pair().scope().transforms().hasQuery())
            .toList();
    if (connect != null
        && carried.stream()
            .anyMatch(
                table ->
                    !table.definition().on(Side.SOURCE).madeBy().shards().isEmpty()
                        || !table.definition().on(Side.TARGET).madeBy().shards().isEmpty())) {
      add(
          Level.ERROR,
          "pipeline.connect follows one table to one table, and so does not go with shards. Use a"
              + " heartbeat or pipeline.max-delay");
      return false;
    }
    try {
      advice.addAll(
          connect == null ? List.of() : ConnectorChecks.run(connect, stores.source(), carried));
      return true;
    } catch (UnavailableException away) {
      add(Level.WARNING, "%s. There is no verdict meanwhile", away.getMessage());
      return false;
    }
  }

  /** Empty if the config asks for a heartbeat that cannot be had. */
  private Optional<Map<Side, Heartbeat>> checkHeartbeats() {
    String table = config.heartbeat();
    if (table == null) {
      return Optional.of(Map.of());
    } else if (config.source().isBilled() || config.target().isBilled()) {
      add(
          Level.ERROR,
          "a heartbeat in BigQuery would be billed twice a second. Take it out of the config");
      return Optional.empty();
    }
    Map<Side, Heartbeat> rows;
    try {
      rows = BarrierTracker.heartbeats(stores, config);
    } catch (LockstepException absent) {
      add(
          Level.ERROR,
          "the heartbeat table %s is not on both sides. Run CREATE TABLE %1$s %s on the target"
              + " first, since a FOR ALL TABLES publication would otherwise stop its subscriber;"
              + " then on the source; then have your pipeline carry it",
          table,
          Heartbeat.COLUMNS);
      return Optional.empty();
    }
    rows.values().forEach(row -> advice.addAll(row.examine()));
    add(Level.CREATE, "one row in %s on the source, rewritten twice a second", table);
    return Optional.of(rows);
  }

  private void checkTable(TablePair pair, BarrierTracker.State barrier) {
    Reason obstacle = barrier.obstacle();
    if (obstacle != null) {
      add(Level.ERROR, "%s", obstacle.text());
      return;
    }
    Set<Side> streamed =
        sweptOnly.keySet().stream()
            .filter(side -> !requireNonNull(sweptOnly.get(side)).contains(pair))
            .collect(toSet());
    boolean inferred = barrier.isInferredFrom(streamed, config);
    String unstreamed =
        config.source().isRedis()
            ? "Redis's notifications show no values"
            : (streamed.isEmpty()
                ? "neither side streams it"
                : "the " + streamed.iterator().next().other() + " does not stream it");
    String beside =
        inferred && !pair.hasSeveralShards() ? ", or overtaken, whichever comes first" : "";
    switch (barrier.basis()) {
      case ENGINE, PIPELINE ->
          add(
              Level.OK,
              "%s will have the evidence barrier%s: the barrier is %s",
              pair.id(),
              beside,
              barrier.via());
      case HEARTBEAT -> checkHeartbeat(pair, barrier, inferred, unstreamed);
      case MAX_DELAY ->
          add(
              Level.OK,
              "%s will have the evidence timeout%s: max-delay says that a change is lost after %d"
                  + " s",
              pair.id(),
              beside,
              requireNonNull(config.pipeline().maxDelay()).toSeconds());
      case NONE -> {
        if (inferred && pair.hasSeveralShards()) {
          add(
              Level.WARNING,
              "%s has no barrier, and one shard's changes say nothing of another's. So a change"
                  + " that never arrives stays overdue, and is no finding. Set pipeline.max-delay,"
                  + " or a heartbeat with pipeline.ordered",
              pair.id());
        } else if (inferred) {
          add(
              Level.OK,
              "%s will have the evidence overtaken: it has no barrier, and both sides stream it",
              pair.id());
          add(
              Level.NOTE,
              "with no barrier, a change that does not arrive is a finding only once those of %,d"
                  + " later keys have, twice over. Until then it is overdue, and the verdict is"
                  + " unknown. For quiet tables, set pipeline.connect, pipeline.position-query or"
                  + " pipeline.max-delay",
              PipelineObserver.keysToOvertake(config.pipeline().lanes()));
        } else {
          add(
              Level.WARNING,
              "%s will have the evidence timeout: it has no barrier, and %s. Every round and every"
                  + " verdict waits out max-lag (%d s), and a longer stall gives false findings."
                  + " %s",
              pair.id(),
              unstreamed,
              config.rounds().maxLag().toSeconds(),
              config.source().isRedis()
                  ? "Set it to the longest that your pipeline takes"
                  : "Set pipeline.connect or pipeline.position-query or, if your pipeline keeps"
                      + " commit order, a heartbeat");
        }
      }
    }
    if (barrier.basis() == BarrierTracker.Basis.PIPELINE && !streamed.contains(Side.SOURCE)) {
      add(
          Level.WARNING,
          "%s gets no verdict while the pipeline is idle, since only the source's stream can show"
              + " that nothing is left to carry. Let the source stream it, or have the pipeline"
              + " carry a heartbeat",
          pair.id());
    }
    PipelineProgress pipeline = barrier.progress().pipeline();
    if (pipeline != null && pipeline.delay() != null) {
      add(
          Level.WARNING,
          "%s, so the copy is falling behind. Resume or restart it",
          pipeline.delay());
    }
    if (barrier.progress().copying()) {
      add(Level.NOTE, "%s is still being copied, and is unknown until that is done", pair.id());
    }
  }

  private void checkHeartbeat(
      TablePair pair, BarrierTracker.State barrier, boolean inferred, String unstreamed) {
    if (config.pipeline().ordered()) {
      add(
          Level.OK,
          "%s will have the evidence barrier: the barrier is %s",
          pair.id(),
          barrier.via());
    } else if (inferred) {
      add(
          Level.OK,
          "%s will have the evidence overtaken, or barrier for a stray write: the barrier is %s,"
              + " which may overtake the data. If your pipeline keeps commit order across tables,"
              + " set pipeline.ordered",
          pair.id(),
          barrier.via());
    } else {
      add(
          Level.WARNING,
          "%s will have the evidence barrier: the barrier is %s. As %s, nothing can contradict a"
              + " heartbeat that overtakes the data, as it does behind Debezium. Set"
              + " pipeline.connect there, or else pipeline.ordered",
          pair.id(),
          barrier.via(),
          unstreamed);
    }
  }

  private void add(Level level, String format, Object... arguments) {
    advice.add(DoctorAdvice.of(level, format, arguments));
  }
}

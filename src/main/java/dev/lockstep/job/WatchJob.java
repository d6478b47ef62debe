package dev.lockstep.job;

import static java.util.stream.Collectors.toSet;

import dev.lockstep.config.Config;
import dev.lockstep.config.StateDirectory;
import dev.lockstep.job.operator.ConvergeOperator;
import dev.lockstep.job.operator.DigestFunction;
import dev.lockstep.job.operator.LedgerSink;
import dev.lockstep.job.operator.LoadOperator;
import dev.lockstep.job.operator.ProgressOperator;
import dev.lockstep.job.operator.ReportOperator;
import dev.lockstep.job.operator.StreamEventRouter;
import dev.lockstep.job.runtime.RocksDbLimits;
import dev.lockstep.job.source.CdcSource;
import dev.lockstep.job.source.RosterStreamPlan;
import dev.lockstep.job.source.SweepSource;
import dev.lockstep.job.state.Encoding;
import dev.lockstep.model.Endpoint;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.Side;
import dev.lockstep.model.TableName;
import dev.lockstep.model.spec.TablePair;
import dev.lockstep.stream.ChangeLogFactory;
import dev.lockstep.watch.WatchSpec;
import dev.lockstep.watch.converge.ConvergerInput;
import dev.lockstep.watch.converge.TableInput;
import dev.lockstep.watch.notify.Notification;
import java.util.List;
import java.util.Set;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.functions.FilterFunction;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.connector.source.util.ratelimit.RateLimiterStrategy;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ExternalizedCheckpointRetention;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.connector.datagen.source.DataGeneratorSource;
import org.apache.flink.core.execution.CheckpointingMode;
import org.apache.flink.core.execution.RecoveryClaimMode;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.state.rocksdb.RocksDBOptions;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/**
 * The job's graph. The uids name state in users' checkpoints, and must not change.
 *
 * <pre>
 * source changes ─┐                                                  ┌─ terminal
 * target changes ─┼─ keyBy(table) ─ converge ─ report ─ ledger ─ outboxes
 * progress ───────┤                                       │          └─ Kafka
 * load ───────────┤                                       │ orders for sweeps
 * sweep ──────────┘                                       │
 *   └─────────────────────────────────────────────────────┘
 * </pre>
 *
 * <p>On their way, runs of changes pass through {@code digest}, which has as many tasks as the job
 * may use.
 */
public final class WatchJob {
  private WatchJob() {}

  /** The job for this process, set to resume from the newest checkpoint in its state folder. */
  public static JobGraph graph(WatchSpec spec, Configuration settings) {
    if (settings.getOptional(CheckpointingOptions.CHECKPOINTING_INTERVAL).isEmpty()) {
      throw new LockstepException(
          "the Flink settings lack execution.checkpointing.interval, and watch cannot run without"
              + " checkpoints. Add it");
    }
    StateDirectory state = spec.config().state();
    Configuration local =
        new Configuration(settings)
            .set(CheckpointingOptions.CHECKPOINTS_DIRECTORY, "file://" + state.checkpoints());
    local.addAll(requirements(spec.config()));
    state
        .latestCheckpoint()
        .ifPresent(
            checkpoint ->
                local
                    .set(StateRecoveryOptions.SAVEPOINT_PATH, "file://" + checkpoint)
                    .set(StateRecoveryOptions.RESTORE_MODE, RecoveryClaimMode.CLAIM));
    StreamExecutionEnvironment flink = new StreamExecutionEnvironment(local);
    define(flink, spec);
    JobGraph graph = flink.getStreamGraph().getJobGraph();
    // The same id for every run keeps all checkpoints in one folder.
    graph.setJobID(new JobID(0, 1));
    return graph;
  }

  public static String name(Config config) {
    return "lockstep " + config.name();
  }

  public static void define(StreamExecutionEnvironment flink, WatchSpec spec) {
    Config config = spec.config();
    DataStream<TableInput> sweep =
        flink
            .fromSource(
                new SweepSource(spec),
                WatermarkStrategy.noWatermarks(),
                "sweep",
                Encoding.ADDRESSED.typeInformation())
            .uid("sweep");
    DataStream<TableInput> poller =
        flink
            .fromSource(
                new DataGeneratorSource<>(
                    beat -> beat,
                    Long.MAX_VALUE,
                    RateLimiterStrategy.perSecond(ProgressOperator.BEATS_A_SECOND),
                    Types.LONG),
                WatermarkStrategy.noWatermarks(),
                "beat")
            .uid("beat")
            .setParallelism(1)
            .transform("pacer", Encoding.ADDRESSED.typeInformation(), new ProgressOperator(spec))
            .uid("pacer")
            .setParallelism(1);

    DataStream<TableInput> news = poller;
    DataStream<TableInput> toDigest =
        only(poller, "described", input -> input.input() instanceof ConvergerInput.Described)
            .broadcast();
    for (Side side : spec.streamed()) {
      for (int server = 0; server < config.on(side).servers().size(); server++) {
        DataStream<TableInput> routed = changes(flink, spec, side, server);
        String stream = side + "-" + server;
        news =
            news.union(
                only(
                    routed,
                    stream + "-events",
                    input -> !(input.input() instanceof ConvergerInput.ChangeRun)));
        toDigest =
            toDigest.union(
                only(
                        routed,
                        stream + "-runs",
                        input -> input.input() instanceof ConvergerInput.ChangeRun)
                    .rebalance());
      }
    }
    DataStream<TableInput> inputs =
        sweep.union(
            news,
            toDigest
                .flatMap(new DigestFunction(), Encoding.ADDRESSED.typeInformation())
                .name("digest")
                .uid("digest"));
    if (config.loading() != null) {
      inputs = inputs.union(loads(news, spec));
    }
    DataStream<Notification> notices =
        inputs
            .keyBy(TableInput::table, Types.STRING)
            .transform("converge", Encoding.NOTICE.typeInformation(), new ConvergeOperator(spec))
            .uid("converge")
            .transform("report", Encoding.NOTICE.typeInformation(), new ReportOperator(spec))
            .uid("report")
            .setParallelism(1);

    notices.sinkTo(new LedgerSink(spec)).name("ledger").uid("ledger-writer").setParallelism(1);
  }

  /** The filter runs as one task, so that it keeps each stream's order. */
  private static DataStream<TableInput> only(
      DataStream<TableInput> inputs, String name, FilterFunction<TableInput> wanted) {
    return inputs.filter(wanted).name(name).uid(name).setParallelism(1);
  }

  private static Set<String> loaded(WatchSpec spec) {
    return spec.loaded().stream().map(TablePair::id).collect(toSet());
  }

  private static DataStream<TableInput> loads(DataStream<TableInput> news, WatchSpec spec) {
    Set<String> loaded = loaded(spec);
    return only(news, "loaded", input -> loaded.contains(input.table()))
        .transform("load", Encoding.ADDRESSED.typeInformation(), new LoadOperator(spec))
        .uid("load")
        .setParallelism(1);
  }

  private static DataStream<TableInput> changes(
      StreamExecutionEnvironment flink, WatchSpec spec, Side side, int server) {
    Endpoint endpoint = spec.config().on(side).servers().get(server);
    String watch = spec.config().nameOn(side, server);
    // A further server's cursor stays with its address, wherever that is in the list.
    String suffix = watch.substring(spec.config().name().length());
    List<TablePair> pairs =
        spec.pairs().stream().filter(pair -> !TablePair.isBeside(pair.on(side))).toList();
    Set<TableName> tables =
        pairs.stream().flatMap(pair -> pair.streamedOn(side, server).stream()).collect(toSet());
    return flink
        .fromSource(
            new CdcSource(
                ChangeLogFactory.of(endpoint).log(side, endpoint, watch, tables),
                () -> new RosterStreamPlan(spec, side, server)),
            WatermarkStrategy.noWatermarks(),
            side + " changes" + (server == 0 ? "" : " " + (server + 1)),
            Encoding.EVENTS.typeInformation())
        .uid(side + "-changes" + suffix)
        .setParallelism(1)
        .flatMap(
            new StreamEventRouter(side, server, pairs, loaded(spec)),
            Encoding.ADDRESSED.typeInformation())
        .name("route")
        .uid(side + "-route" + suffix)
        .setParallelism(1);
  }

  /** The settings that the protocol depends on. They overrule the user's. */
  public static Configuration requirements(Config config) {
    return new Configuration()
        .set(PipelineOptions.NAME, name(config))
        .set(PipelineOptions.GENERIC_TYPES, false)
        .set(CheckpointingOptions.CHECKPOINTING_CONSISTENCY_MODE, CheckpointingMode.EXACTLY_ONCE)
        .set(CheckpointingOptions.ENABLE_UNALIGNED, false)
        .set(RocksDBOptions.OPTIONS_FACTORY, RocksDbLimits.class.getName())
        .set(
            CheckpointingOptions.EXTERNALIZED_CHECKPOINT_RETENTION,
            ExternalizedCheckpointRetention.RETAIN_ON_CANCELLATION)
        // A side's stream may have been taken out of the config since the checkpoint.
        .set(StateRecoveryOptions.SAVEPOINT_IGNORE_UNCLAIMED_STATE, true);
  }
}

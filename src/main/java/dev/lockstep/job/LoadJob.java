package dev.lockstep.job;

import static java.util.Objects.requireNonNull;

import dev.lockstep.config.Config;
import dev.lockstep.job.runtime.EmbeddedFlink;
import dev.lockstep.job.runtime.FlinkCluster;
import dev.lockstep.job.runtime.JdbcDriverCleanup;
import dev.lockstep.load.RangeUploader;
import dev.lockstep.load.TableLoader;
import dev.lockstep.model.spec.TablePair;
import dev.lockstep.spi.CommandBillingBudget;
import dev.lockstep.watch.load.LoadContext;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichMapFunction;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.RestartStrategyOptions;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.jspecify.annotations.Nullable;

/**
 * The bounded job that sends new ranges, several at once. It keeps no state of its own: a task that
 * is restarted goes through its uploads again, and the ledger tells it which are left.
 */
public final class LoadJob {
  private static final int RESTARTS = 3;

  private LoadJob() {}

  /** Runs it in this process, to its end. */
  public static void run(Config config, List<TableLoader.PendingUpload> uploads, Path flinkConf) {
    Configuration settings = settings(EmbeddedFlink.settings(flinkConf), config);
    StreamExecutionEnvironment flink = new StreamExecutionEnvironment(settings);
    define(flink, config, uploads);
    try (EmbeddedFlink embedded =
        new EmbeddedFlink(
            settings,
            flink.getStreamGraph().getJobGraph(),
            Path.of(System.getProperty("java.io.tmpdir")))) {
      embedded.start();
      embedded.await(cause -> {});
    }
  }

  /** What runs it on a cluster, to its end. */
  public static Consumer<List<TableLoader.PendingUpload>> on(FlinkCluster cluster, Config config) {
    FlinkCluster.requireSharedLedger(config);
    Configuration settings = settings(cluster.settings(), config);
    return uploads -> {
      StreamExecutionEnvironment flink = cluster.environment(settings);
      define(flink, config, uploads);
      try {
        flink.executeAsync().getJobExecutionResult().get();
      } catch (Exception failure) {
        throw FlinkCluster.failed(failure);
      }
    };
  }

  private static Configuration settings(Configuration given, Config config) {
    return FlinkCluster.bounded(given, "lockstep load " + config.name())
        .set(RestartStrategyOptions.RESTART_STRATEGY, "fixed-delay")
        .set(RestartStrategyOptions.RESTART_STRATEGY_FIXED_DELAY_ATTEMPTS, RESTARTS);
  }

  private static void define(
      StreamExecutionEnvironment flink, Config config, List<TableLoader.PendingUpload> uploads) {
    int tasks = Math.min(uploads.size(), flink.getParallelism());
    flink
        .fromSequence(0, uploads.size() - 1L)
        .uid("shipments")
        .setParallelism(1)
        .rebalance()
        .map(new Ship(config, List.copyOf(uploads)), Types.LONG)
        .name("ship")
        .uid("ship")
        .setParallelism(tasks)
        .sinkTo(new DiscardingSink<>())
        .uid("shipped")
        .setParallelism(tasks);
  }

  @SuppressWarnings("NullAway.Init") // Flink sets the function up in open().
  private static final class Ship extends RichMapFunction<Long, Long> {
    private static final long serialVersionUID = 1L;

    private final Config config;
    private final List<TableLoader.PendingUpload> uploads;

    private transient @Nullable LoadContext loads;
    private transient Map<TablePair, RangeUploader> uploaders;

    Ship(Config config, List<TableLoader.PendingUpload> uploads) {
      this.config = config;
      this.uploads = uploads;
    }

    @Override
    public void open(OpenContext context) {
      JdbcDriverCleanup.afterJob(getRuntimeContext());
      loads = new LoadContext(config, new CommandBillingBudget(0));
      uploaders = new HashMap<>();
    }

    @Override
    public Long map(Long index) {
      TableLoader.PendingUpload upload = uploads.get(index.intValue());
      uploaders
          .computeIfAbsent(upload.pair(), requireNonNull(loads)::uploader)
          .upload(upload.jobId());
      return index;
    }

    @Override
    public void close() {
      if (loads != null) {
        loads.close();
      }
    }
  }
}

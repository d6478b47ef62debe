package dev.lockstep.job;

import static java.util.Objects.requireNonNull;

import dev.lockstep.config.Config;
import dev.lockstep.job.runtime.Cluster;
import dev.lockstep.job.runtime.DriverRelease;
import dev.lockstep.job.runtime.EmbeddedFlink;
import dev.lockstep.load.Loader;
import dev.lockstep.load.Shipper;
import dev.lockstep.model.spec.TablePair;
import dev.lockstep.spi.Allowance;
import dev.lockstep.watch.load.Loads;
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
 * is restarted goes through its shipments again, and the ledger tells it which are left.
 */
public final class LoadJob {
  private static final int RESTARTS = 3;

  private LoadJob() {}

  /** Runs it in this process, to its end. */
  public static void run(Config config, List<Loader.Shipment> shipments, Path flinkConf) {
    Configuration settings = settings(EmbeddedFlink.settings(flinkConf), config);
    StreamExecutionEnvironment flink = new StreamExecutionEnvironment(settings);
    define(flink, config, shipments);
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
  public static Consumer<List<Loader.Shipment>> on(Cluster cluster, Config config) {
    Cluster.requireSharedLedger(config);
    Configuration settings = settings(cluster.settings(), config);
    return shipments -> {
      StreamExecutionEnvironment flink = cluster.environment(settings);
      define(flink, config, shipments);
      try {
        flink.executeAsync().getJobExecutionResult().get();
      } catch (Exception failure) {
        throw Cluster.failed(failure);
      }
    };
  }

  private static Configuration settings(Configuration given, Config config) {
    return Cluster.bounded(given, "lockstep load " + config.name())
        .set(RestartStrategyOptions.RESTART_STRATEGY, "fixed-delay")
        .set(RestartStrategyOptions.RESTART_STRATEGY_FIXED_DELAY_ATTEMPTS, RESTARTS);
  }

  private static void define(
      StreamExecutionEnvironment flink, Config config, List<Loader.Shipment> shipments) {
    int tasks = Math.min(shipments.size(), flink.getParallelism());
    flink
        .fromSequence(0, shipments.size() - 1L)
        .uid("shipments")
        .setParallelism(1)
        .rebalance()
        .map(new Ship(config, List.copyOf(shipments)), Types.LONG)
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
    private final List<Loader.Shipment> shipments;

    private transient @Nullable Loads loads;
    private transient Map<TablePair, Shipper> shippers;

    Ship(Config config, List<Loader.Shipment> shipments) {
      this.config = config;
      this.shipments = shipments;
    }

    @Override
    public void open(OpenContext context) {
      DriverRelease.afterJob(getRuntimeContext());
      loads = new Loads(config, new Allowance(0));
      shippers = new HashMap<>();
    }

    @Override
    public Long map(Long index) {
      Loader.Shipment shipment = shipments.get(index.intValue());
      shippers
          .computeIfAbsent(shipment.pair(), requireNonNull(loads)::shipper)
          .ship(shipment.jobId());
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

package dev.lockstep.job.runtime;

import dev.lockstep.config.Config;
import dev.lockstep.model.Endpoint;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.Side;
import dev.lockstep.watch.ledger.LedgerLocator;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.DeploymentOptions;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.configuration.StateBackendOptions;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** A Flink cluster that is already there. */
public abstract sealed class FlinkCluster permits RestCluster, FlinkCluster.Launcher {
  /** What a job gets where the cluster's settings are silent. */
  private static final Map<String, String> DEFAULTS =
      Map.of(
          "execution.checkpointing.interval", "5s",
          "state.backend.type", "rocksdb",
          "execution.checkpointing.incremental", "true");

  /**
   * The one that {@code flink run}, or an application's JobManager, has started this program for.
   */
  public static final class Launcher extends FlinkCluster {
    @Override
    public Configuration settings() {
      return Configuration.fromMap(
          StreamExecutionEnvironment.getExecutionEnvironment().getConfiguration().toMap());
    }

    @Override
    public StreamExecutionEnvironment environment(Configuration settings) {
      StreamExecutionEnvironment flink =
          StreamExecutionEnvironment.getExecutionEnvironment(settings);
      if (!settings.contains(CheckpointingOptions.CHECKPOINTING_INTERVAL)) {
        flink.getCheckpointConfig().disableCheckpointing();
      }
      return flink;
    }

    @Override
    public boolean hostsThisProgram() {
      return "embedded".equals(settings().get(DeploymentOptions.TARGET));
    }
  }

  public abstract Configuration settings();

  public abstract StreamExecutionEnvironment environment(Configuration settings);

  /** Whether this is a JobManager, which runs the program anew whenever it has failed over. */
  public boolean hostsThisProgram() {
    return false;
  }

  /** Where a job that runs until it is stopped is defined. */
  final StreamExecutionEnvironment streamingEnvironment(Configuration required) {
    Configuration all = Configuration.fromMap(DEFAULTS);
    all.addAll(settings());
    all.addAll(required);
    return environment(all);
  }

  /** The settings of a job that ends by itself, and so takes no checkpoints. */
  public static Configuration bounded(Configuration settings, String name) {
    Configuration bounded = new Configuration(settings);
    bounded.removeConfig(CheckpointingOptions.CHECKPOINTING_INTERVAL);
    return bounded
        .set(PipelineOptions.NAME, name)
        .set(PipelineOptions.GENERIC_TYPES, false)
        .set(StateBackendOptions.STATE_BACKEND, "hashmap");
  }

  /** Refuses what only this machine has. */
  public static void requireReachable(Endpoint endpoint) {
    if (endpoint.host().isEmpty()) {
      throw new LockstepException(
          "a cluster cannot read "
              + endpoint
              + ", which is a file on this machine. Run it here instead");
    }
  }

  public static void requireSharedLedger(Config config) {
    if (!LedgerLocator.areShared(config)) {
      throw new LockstepException(
          "a cluster cannot share a ledger in state-dir. Add ledger: postgresql://... to the"
              + " config");
    }
    Stream.of(Side.values()).map(config::on).forEach(FlinkCluster::requireReachable);
  }

  public static LockstepException failed(Throwable failure) {
    return new LockstepException(
        "the cluster could not run the job: " + cause(ExceptionUtils.getStackTrace(failure)),
        failure);
  }

  /** A cluster tells of a failure as text. Lockstep's own words in it say the most. */
  static String cause(String trace) {
    return Pattern.compile("(?:Lockstep|Unavailable)Exception: (.*)")
        .matcher(trace)
        .results()
        .findFirst()
        .or(
            () ->
                Pattern.compile("(?m)(?:\\A|^Caused by: )(.*)")
                    .matcher(trace)
                    .results()
                    .reduce((outer, inner) -> inner))
        .map(found -> found.group(1).replaceFirst("^([\\w.$]+(Exception|Throwable): )+", ""))
        .orElse(trace);
  }
}

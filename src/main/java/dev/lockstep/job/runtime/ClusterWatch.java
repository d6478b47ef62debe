package dev.lockstep.job.runtime;

import dev.lockstep.config.Config;
import dev.lockstep.job.WatchJob;
import dev.lockstep.model.LockstepException;
import dev.lockstep.watch.WatchStartup;
import dev.lockstep.watch.ledger.Ledger;
import dev.lockstep.watch.ledger.LedgerLocator;
import dev.lockstep.watch.load.LoadContext;
import java.time.Duration;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.apache.flink.api.common.JobID;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.jspecify.annotations.Nullable;

/** Starts and stops a watch on a cluster. */
public final class ClusterWatch {
  /** In the ledger: the savepoint that the next start resumes from. */
  private static final String STOPPED_AT = "savepoint";

  private static final Duration START_PATIENCE = Duration.ofMinutes(6);

  private final Config config;
  private final Consumer<String> notes;

  public ClusterWatch(Config config, Consumer<String> notes) {
    FlinkCluster.requireSharedLedger(config);
    this.config = config;
    this.notes = notes;
  }

  /** Submits the job, and returns its id. A failure leaves no slot behind that it made. */
  public String start(FlinkCluster cluster, StartOptions start) {
    if (cluster instanceof RestCluster rest) {
      requireFit(rest);
    }
    WatchStartup.Host host =
        cluster.hostsThisProgram() ? WatchStartup.Host.JOB_MANAGER : WatchStartup.Host.CLUSTER;
    try (WatchStartup startup = new WatchStartup(config, host, notes)) {
      return startup.run(
          null,
          spec -> {
            StreamExecutionEnvironment flink =
                cluster.streamingEnvironment(
                    settings(cluster, start, startup.ledger().memo(STOPPED_AT)));
            WatchJob.define(flink, spec);
            return () -> submit(cluster, flink, startup.ledger());
          });
    } catch (RuntimeException failure) {
      throw failure instanceof LockstepException known ? known : FlinkCluster.failed(failure);
    }
  }

  private String submit(FlinkCluster cluster, StreamExecutionEnvironment flink, Ledger ledger) {
    long before = ledger.reportedAt();
    JobID job;
    try {
      job = flink.executeAsync().getJobID();
    } catch (Exception failure) {
      throw FlinkCluster.failed(failure);
    }
    if (cluster instanceof RestCluster rest) {
      awaitReport(rest, job, () -> ledger.reportedAt() != before);
    }
    ledger.putMemo(STOPPED_AT, "");
    return job.toHexString();
  }

  private void requireFit(RestCluster cluster) {
    cluster
        .running(WatchJob.name(config))
        .ifPresent(
            job -> {
              throw new LockstepException(
                  "the cluster is running '%s' already, as job %s. Run lockstep stop first"
                      .formatted(config.name(), job));
            });
    if (cluster.settings().getOptional(CheckpointingOptions.CHECKPOINTS_DIRECTORY).isEmpty()) {
      throw new LockstepException(
          "the cluster has nowhere to keep checkpoints. Set execution.checkpointing.dir in its"
              + " settings, to storage that all its machines share");
    }
  }

  private Configuration settings(FlinkCluster cluster, StartOptions start, String stoppedAt) {
    boolean resumes =
        !stoppedAt.isEmpty()
            && start.savepoint() == null
            && cluster.settings().getOptional(StateRecoveryOptions.SAVEPOINT_PATH).isEmpty();
    if (resumes) {
      notes.accept("resuming from " + stoppedAt);
    }
    Configuration settings =
        (resumes ? new StartOptions(stoppedAt, start.parallelism()) : start).settings();
    settings.addAll(WatchJob.requirements(config));
    return settings;
  }

  /** A job that fails before its first word is taken back, since it would only fail again. */
  private void awaitReport(RestCluster cluster, JobID job, BooleanSupplier reported) {
    long deadline = System.nanoTime() + START_PATIENCE.toNanos();
    notes.accept("submitted, and waiting for the job to report");
    for (boolean heard = false; !heard; LoadContext.CLOCK.sleep(500)) {
      heard = reported.getAsBoolean();
      Optional<String> failure =
          cluster
              .failure(job)
              .or(
                  () ->
                      System.nanoTime() - deadline > 0
                          ? Optional.of("it has not started. Check that the cluster has free slots")
                          : Optional.empty());
      if (failure.isPresent()) {
        cluster.running(WatchJob.name(config)).ifPresent(cluster::cancel);
        throw new LockstepException("the cluster could not run the job: " + failure.get());
      }
    }
  }

  /** Stops the job with a savepoint, which the next start resumes from, and returns its path. */
  public String stop(RestCluster cluster, @Nullable String folder) {
    JobID job =
        cluster
            .running(WatchJob.name(config))
            .orElseThrow(
                () ->
                    new LockstepException(
                        "the cluster is not running '" + config.name() + "'. Check --cluster"));
    try (Ledger ledger = LedgerLocator.open(config)) {
      String savepoint = cluster.stop(job, folder);
      notes.accept("stopped. Its slots keep WAL until it is started again, or reset");
      try {
        ledger.putMemo(STOPPED_AT, savepoint);
      } catch (LockstepException away) {
        notes.accept(
            "warning: " + away.getMessage() + ". Name the savepoint with --from-savepoint");
      }
      return savepoint;
    }
  }
}

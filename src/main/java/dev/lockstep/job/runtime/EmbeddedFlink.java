package dev.lockstep.job.runtime;

import dev.lockstep.model.LockstepException;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.GlobalConfiguration;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.flink.runtime.executiongraph.ErrorInfo;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.runtime.jobmaster.JobResult;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.apache.flink.runtime.state.BackendBuildingException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A Flink inside this process, running one job. */
public final class EmbeddedFlink implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(EmbeddedFlink.class);
  private static final int STOP_SECONDS = 10;

  /** The job cannot read its state, and would fail on it at every restart. */
  static final class UnrestorableException extends LockstepException {
    private static final long serialVersionUID = 1L;

    UnrestorableException(String cause) {
      super("the job's state cannot be restored: " + cause);
    }
  }

  private final MiniCluster cluster;
  private final JobGraph job;
  private volatile boolean closing;

  public EmbeddedFlink(Configuration settings, JobGraph job, Path scratch) {
    this.job = job;
    this.cluster =
        new MiniCluster(
            new MiniClusterConfiguration.Builder()
                .setConfiguration(
                    new Configuration(settings).set(CoreOptions.TMP_DIRS, scratch.toString()))
                .setNumTaskManagers(1)
                .setNumSlotsPerTaskManager(job.getMaximumParallelism())
                .build());
  }

  /** Reads {@code config.yaml} in a folder. */
  public static Configuration settings(Path folder) {
    try {
      return GlobalConfiguration.loadConfiguration(folder.toString());
    } catch (RuntimeException unreadable) {
      throw new LockstepException(
          "cannot read Flink's settings from "
              + folder.resolve("config.yaml")
              + ": "
              + ExceptionUtils.getRootCause(unreadable).getMessage()
              + ". Check --flink-conf and the file",
          unreadable);
    }
  }

  public void start() {
    try {
      cluster.start();
      cluster.submitJob(job).get();
    } catch (Exception failure) {
      close();
      throw failed(failure);
    }
  }

  /** Returns when the job has been stopped, and throws if it failed for good. */
  public void await(Consumer<String> onRestart) {
    CompletableFuture<JobResult> result = cluster.requestJobResult(job.getJobID());
    String told = "";
    try {
      while (result.copy().completeOnTimeout(null, 2, TimeUnit.SECONDS).join() == null) {
        ErrorInfo failure = cluster.getExecutionGraph(job.getJobID()).join().getFailureInfo();
        String cause = failure == null ? told : cause(failure.getException());
        if (failure != null
            && failure.getExceptionAsString().contains(BackendBuildingException.class.getName())
            && !failure
                .getExceptionAsString()
                .contains(SuppressRestartsException.class.getName())) {
          throw new UnrestorableException(cause);
        }
        if (!told.equals(cause)) {
          onRestart.accept(cause);
          told = cause;
        }
      }
      result
          .join()
          .getSerializedThrowable()
          .ifPresent(
              failure -> {
                throw failed(failure);
              });
    } catch (CompletionException | IllegalStateException failure) {
      if (!closing) {
        throw failed(failure);
      }
    }
  }

  private static String cause(Throwable failure) {
    String cause = String.valueOf(ExceptionUtils.getRootCause(failure).getMessage());
    boolean heap = cause.contains("OutOfMemoryError") || cause.contains("Ran out of memory");
    return heap
        ? "out of memory, as for a very large row. Give it more, as in JAVA_OPTS=-Xmx4g"
        : cause;
  }

  private LockstepException failed(Throwable failure) {
    return new LockstepException(
        "Flink could not run the job: "
            + cause(failure)
            + (job.isCheckpointingEnabled() ? ". Check the Flink settings" : ""),
        failure);
  }

  /** Nothing is lost if this gives up waiting, as nothing is when the process is killed. */
  @Override
  public void close() {
    closing = true;
    try {
      cluster.closeAsync().get(STOP_SECONDS, TimeUnit.SECONDS);
    } catch (InterruptedException interrupted) {
      Thread.currentThread().interrupt();
    } catch (ExecutionException | TimeoutException unclean) {
      LOG.warn("Flink did not stop cleanly", unclean);
    }
  }
}

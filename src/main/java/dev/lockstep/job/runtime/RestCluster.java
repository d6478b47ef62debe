package dev.lockstep.job.runtime;

import static java.util.Objects.requireNonNullElse;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.lockstep.model.LockstepException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.flink.api.common.JobID;
import org.apache.flink.client.deployment.StandaloneClusterId;
import org.apache.flink.client.program.rest.RestClusterClient;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.DeploymentOptions;
import org.apache.flink.configuration.HighAvailabilityOptions;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.configuration.RestOptions;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.runtime.client.JobStatusMessage;
import org.apache.flink.runtime.rest.messages.ClusterConfigurationInfoHeaders;
import org.apache.flink.runtime.rest.messages.EmptyMessageParameters;
import org.apache.flink.runtime.rest.messages.EmptyRequestBody;
import org.apache.flink.runtime.rest.messages.JobExceptionsHeaders;
import org.apache.flink.runtime.rest.messages.job.JobExceptionsMessageParameters;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.jspecify.annotations.Nullable;

/** A session cluster, by way of its REST address. */
public final class RestCluster extends FlinkCluster {
  private static final Pattern ADDRESS =
      Pattern.compile(
          "(?:(?<scheme>https?)://)?(?<host>[\\w.-]+|\\[[\\w:]+])(?::(?<port>\\d{1,5}))?/?");

  /** The cluster's settings that count only if the job that is submitted has them too. */
  private static final Pattern OF_JOBS =
      Pattern.compile(
          "(execution\\.(checkpointing|buffer-timeout)|parallelism|pipeline|state\\.backend|restart-strategy)\\..*");

  private final String address;
  private final Configuration own;

  /** {@code flinkConf} is the folder of settings that overrule the cluster's, or null. */
  public RestCluster(String address, @Nullable Path flinkConf, Path jar) {
    Matcher parts = ADDRESS.matcher(address.strip());
    if (!parts.matches()) {
      throw new LockstepException(
          "--cluster takes the JobManager's REST address, as in flink:8081");
    }
    this.address = address;
    this.own =
        (flinkConf == null ? new Configuration() : EmbeddedFlink.settings(flinkConf))
            .set(DeploymentOptions.TARGET, "remote")
            .set(HighAvailabilityOptions.HA_MODE, "NONE")
            .set(RestOptions.ADDRESS, parts.group("host"))
            .set(
                RestOptions.PORT, Integer.parseInt(requireNonNullElse(parts.group("port"), "8081")))
            .set(RestOptions.RETRY_MAX_ATTEMPTS, 3)
            .set(RestOptions.RETRY_DELAY, Duration.ofSeconds(1))
            .set(PipelineOptions.JARS, List.of(jar.toUri().toString()));
    if ("https".equals(parts.group("scheme"))) {
      own.set(org.apache.flink.configuration.SecurityOptions.SSL_REST_ENABLED, true);
    }
  }

  @Override
  public Configuration settings() {
    Configuration settings = new Configuration();
    ask(
            client ->
                client.sendRequest(
                    ClusterConfigurationInfoHeaders.getInstance(),
                    EmptyMessageParameters.getInstance(),
                    EmptyRequestBody.getInstance()))
        .stream()
        .filter(entry -> OF_JOBS.matcher(entry.getKey()).matches())
        .forEach(entry -> settings.setString(entry.getKey(), entry.getValue()));
    settings.addAll(own);
    return settings;
  }

  @Override
  public StreamExecutionEnvironment environment(Configuration settings) {
    Path jar = Path.of(URI.create(own.get(PipelineOptions.JARS).get(0)));
    if (!Files.exists(jar)) {
      throw new LockstepException(
          "there is no job jar at " + jar + ". Build it with mvn package -DskipTests");
    }
    return new StreamExecutionEnvironment(settings);
  }

  /** The job of this name that has not ended, if there is one. */
  Optional<JobID> running(String name) {
    return ask(RestClusterClient::listJobs).stream()
        .filter(
            job -> job.getJobName().equals(name) && !job.getJobState().isGloballyTerminalState())
        .map(JobStatusMessage::getJobId)
        .findFirst();
  }

  /** Why a job has last failed, if it has. */
  Optional<String> failure(JobID job) {
    JobExceptionsMessageParameters parameters = new JobExceptionsMessageParameters();
    parameters.jobPathParameter.resolve(job);
    return ask(
            client ->
                client.sendRequest(
                    JobExceptionsHeaders.getInstance(), parameters, EmptyRequestBody.getInstance()))
        .getExceptionHistory()
        .getEntries()
        .stream()
        .findFirst()
        .map(entry -> cause(entry.getStacktrace()));
  }

  /** Returns the savepoint's path. {@code folder} is null for the cluster's own. */
  String stop(JobID job, @Nullable String folder) {
    return ask(
        client -> client.stopWithSavepoint(job, false, folder, SavepointFormatType.CANONICAL));
  }

  void cancel(JobID job) {
    ask(client -> client.cancel(job));
  }

  @CanIgnoreReturnValue
  private <T> T ask(
      Function<RestClusterClient<StandaloneClusterId>, CompletableFuture<T>> request) {
    try (var client = new RestClusterClient<>(own, StandaloneClusterId.getInstance())) {
      return request.apply(client).join();
    } catch (Exception failure) {
      throw new LockstepException(
          "the cluster at %s: %s. Check --cluster, and the JobManager's log"
              .formatted(address, cause(ExceptionUtils.getStackTrace(failure))),
          failure);
    }
  }
}

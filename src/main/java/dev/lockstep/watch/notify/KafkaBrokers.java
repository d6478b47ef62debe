package dev.lockstep.watch.notify;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.lockstep.config.Config;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.UnavailableException;
import java.time.Duration;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.DescribeTopicsOptions;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.RetriableException;
import org.jspecify.annotations.Nullable;

/** Asks a Kafka cluster about its topics, and explains its errors. It connects on first use. */
public final class KafkaBrokers implements AutoCloseable {
  public static final int TIMEOUT_MILLIS = 5000;

  private final Config.Kafka kafka;
  private @Nullable Admin admin;

  public KafkaBrokers(Config.Kafka kafka) {
    this.kafka = kafka;
  }

  /** The user's properties, with the servers. */
  static Properties properties(Config.Kafka kafka) {
    Properties properties = new Properties();
    properties.putAll(kafka.properties());
    properties.setProperty("bootstrap.servers", kafka.bootstrapServers());
    return properties;
  }

  /** Those of a consumer that reads what is committed, and leaves no trace. */
  public static Properties readerProperties(Config.Kafka kafka) {
    Properties properties = properties(kafka);
    properties.remove("group.id");
    properties.putAll(
        Map.of(
            "isolation.level",
            "read_committed",
            "enable.auto.commit",
            "false",
            "auto.offset.reset",
            "earliest",
            "fetch.max.wait.ms",
            "50",
            "allow.auto.create.topics",
            "false"));
    return properties;
  }

  Map<String, TopicDescription> describe(Set<String> topics) {
    return call(
        client ->
            client
                .describeTopics(topics, new DescribeTopicsOptions().timeoutMs(TIMEOUT_MILLIS))
                .allTopicNames());
  }

  public Set<TopicPartition> partitions(Set<String> topics) {
    return describe(topics).values().stream()
        .flatMap(
            topic ->
                topic.partitions().stream()
                    .map(partition -> new TopicPartition(topic.name(), partition.partition())))
        .collect(toSet());
  }

  /** The latest offsets take in the records of open transactions. */
  public Map<TopicPartition, Long> offsets(Set<TopicPartition> partitions, OffsetSpec which) {
    Map<TopicPartition, OffsetSpec> wanted =
        partitions.stream().collect(toMap(partition -> partition, partition -> which));
    return call(
            client ->
                client
                    .listOffsets(wanted, new ListOffsetsOptions().timeoutMs(TIMEOUT_MILLIS))
                    .all())
        .entrySet()
        .stream()
        .collect(toMap(Map.Entry::getKey, end -> end.getValue().offset()));
  }

  @CanIgnoreReturnValue
  public <T> T call(Function<Admin, Future<T>> request) {
    try {
      return request.apply(admin()).get();
    } catch (ExecutionException failure) {
      throw explain(requireNonNullElse(failure.getCause(), failure));
    } catch (KafkaException failure) {
      throw explain(failure);
    } catch (InterruptedException interrupted) {
      Thread.currentThread().interrupt();
      throw new CancellationException();
    }
  }

  private synchronized Admin admin() {
    if (admin == null) {
      admin = Admin.create(properties(kafka));
    }
    return admin;
  }

  public LockstepException explain(Throwable failure) {
    if (ExceptionUtils.indexOfType(failure, RetriableException.class) >= 0) {
      return new UnavailableException(
          "cannot reach "
              + kafka
              + ". Check bootstrap-servers and security.protocol, and that the broker is running",
          failure);
    }
    // The parser of a JAAS line quotes the words that it stumbles on, which may be the password.
    Throwable root = ExceptionUtils.getRootCause(failure);
    boolean jaas =
        Stream.of(root.getStackTrace())
            .anyMatch(frame -> frame.getClassName().endsWith("JaasConfig"));
    return jaas
        ? new LockstepException(
            kafka
                + ": sasl.jaas.config is not valid. Quote its values, and end it with a semicolon")
        : new LockstepException(
            kafka + ": " + root.getMessage() + ". Check the topic and the properties under kafka",
            failure);
  }

  @Override
  public synchronized void close() {
    if (admin != null) {
      admin.close(Duration.ZERO);
    }
  }
}

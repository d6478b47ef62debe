package dev.lockstep.watch.notify;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.lockstep.config.Config;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.UnavailableException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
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
import org.apache.kafka.clients.admin.ListTransactionsOptions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.admin.TransactionListing;
import org.apache.kafka.clients.admin.TransactionState;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.jspecify.annotations.Nullable;

/** Looks after the topic that findings go to. It connects on first use. */
public final class KafkaTopicAdmin implements AutoCloseable {
  private static final int TIMEOUT_MILLIS = 5000;

  private final Config.Kafka kafka;
  private @Nullable Admin admin;

  public KafkaTopicAdmin(Config.Kafka kafka) {
    this.kafka = kafka;
  }

  /** The user's properties, with the servers. */
  static Properties properties(Config.Kafka kafka) {
    Properties properties = new Properties();
    properties.putAll(kafka.properties());
    properties.setProperty("bootstrap.servers", kafka.bootstrapServers());
    return properties;
  }

  TopicDescription describeTopic() {
    return requireNonNull(
        call(client ->
                client
                    .describeTopics(
                        List.of(kafka.topic()),
                        new DescribeTopicsOptions().timeoutMs(TIMEOUT_MILLIS))
                    .allTopicNames())
            .get(kafka.topic()));
  }

  /** Where each partition ends, with the records of open transactions. */
  Map<TopicPartition, Long> endOffsets(TopicDescription topic) {
    Map<TopicPartition, OffsetSpec> latest =
        topic.partitions().stream()
            .collect(
                toMap(
                    partition -> new TopicPartition(topic.name(), partition.partition()),
                    unused -> OffsetSpec.latest()));
    return call(client -> client.listOffsets(latest).all()).entrySet().stream()
        .collect(toMap(Map.Entry::getKey, end -> end.getValue().offset()));
  }

  /** Aborts the open transactions whose ids begin so. */
  void abortTransactions(String prefix) {
    List<String> open =
        call(
                client ->
                    client
                        .listTransactions(
                            new ListTransactionsOptions()
                                .filterStates(Set.of(TransactionState.ONGOING)))
                        .all())
            .stream()
            .map(TransactionListing::transactionalId)
            .filter(id -> id.startsWith(prefix))
            .toList();
    if (!open.isEmpty()) {
      call(client -> client.fenceProducers(open).all());
    }
  }

  public boolean hasTopic() {
    try {
      var unused = describeTopic();
      return true;
    } catch (LockstepException failure) {
      if (failure.getCause() instanceof UnknownTopicOrPartitionException) {
        return false;
      }
      throw failure;
    }
  }

  /** Creates the topic, compacted and with the broker's default partitions and replicas. */
  public void createTopic() {
    NewTopic topic =
        new NewTopic(kafka.topic(), Optional.empty(), Optional.empty())
            .configs(Map.of("cleanup.policy", "compact"));
    call(client -> client.createTopics(List.of(topic)).all());
  }

  /** Why findings cannot be sent just now, if they cannot. */
  public Optional<String> trouble() {
    try {
      return hasTopic()
          ? Optional.empty()
          : Optional.of(kafka + " has no topic " + kafka.topic() + ". Create it");
    } catch (LockstepException failure) {
      return Optional.of(failure.getMessage());
    }
  }

  @CanIgnoreReturnValue
  private <T> T call(Function<Admin, Future<T>> request) {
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

  LockstepException explain(Throwable failure) {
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

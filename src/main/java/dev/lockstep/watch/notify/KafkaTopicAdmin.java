package dev.lockstep.watch.notify;

import static java.util.Objects.requireNonNull;

import dev.lockstep.config.Config;
import dev.lockstep.model.LockstepException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.clients.admin.ListTransactionsOptions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.admin.TransactionListing;
import org.apache.kafka.clients.admin.TransactionState;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;

/** Looks after the topic that findings go to. It connects on first use. */
public final class KafkaTopicAdmin implements AutoCloseable {
  private final Config.Kafka kafka;
  private final KafkaBrokers brokers;

  public KafkaTopicAdmin(Config.Kafka kafka) {
    this.kafka = kafka;
    this.brokers = new KafkaBrokers(kafka);
  }

  TopicDescription describeTopic() {
    return requireNonNull(brokers.describe(Set.of(kafka.topic())).get(kafka.topic()));
  }

  /** Where each partition ends, with the records of open transactions. */
  Map<TopicPartition, Long> endOffsets() {
    return brokers.offsets(brokers.partitions(Set.of(kafka.topic())), OffsetSpec.latest());
  }

  /** Aborts the open transactions whose ids begin so. */
  void abortTransactions(String prefix) {
    List<String> open =
        brokers
            .call(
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
      brokers.call(client -> client.fenceProducers(open).all());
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
    brokers.call(client -> client.createTopics(List.of(topic)).all());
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

  LockstepException explain(Throwable failure) {
    return brokers.explain(failure);
  }

  @Override
  public void close() {
    brokers.close();
  }
}

package dev.lockstep.watch.pipeline;

import static java.util.stream.Collectors.toSet;

import dev.lockstep.config.Config;
import dev.lockstep.model.UnavailableException;
import dev.lockstep.watch.notify.KafkaBrokers;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.DescribeClusterOptions;
import org.apache.kafka.clients.admin.ListConsumerGroupOffsetsOptions;
import org.apache.kafka.clients.admin.ListTopicsOptions;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/**
 * The topics between a source connector and its sink. It only reads, and joins no consumer group.
 * One thread at a time uses it.
 */
final class PipelineTopics implements AutoCloseable {
  private static final Duration POLL = Duration.ofMillis(100);
  private static final Duration PATIENCE = Duration.ofSeconds(20);

  private final Config.Kafka brokers;
  private final KafkaBrokers kafka;

  PipelineTopics(Config.Kafka brokers) {
    this.brokers = brokers;
    this.kafka = new KafkaBrokers(brokers);
  }

  String clusterId() {
    return kafka.call(
        admin ->
            admin
                .describeCluster(
                    new DescribeClusterOptions().timeoutMs(KafkaBrokers.TIMEOUT_MILLIS))
                .clusterId());
  }

  Set<String> names() {
    return kafka.call(
        admin ->
            admin
                .listTopics(new ListTopicsOptions().timeoutMs(KafkaBrokers.TIMEOUT_MILLIS))
                .names());
  }

  Map<TopicPartition, Long> ends(Set<String> topics) {
    return kafka.offsets(kafka.partitions(topics), OffsetSpec.latest());
  }

  Map<TopicPartition, Long> starts(Set<TopicPartition> partitions) {
    return kafka.offsets(partitions, OffsetSpec.earliest());
  }

  /** Where the group would go on. That is a partition's start until it has committed an offset. */
  Map<TopicPartition, Long> committed(String group, Set<TopicPartition> partitions) {
    Map<TopicPartition, OffsetAndMetadata> stored =
        kafka.call(
            admin ->
                admin
                    .listConsumerGroupOffsets(
                        group,
                        new ListConsumerGroupOffsetsOptions()
                            .timeoutMs(KafkaBrokers.TIMEOUT_MILLIS))
                    .partitionsToOffsetAndMetadata());
    Map<TopicPartition, Long> offsets =
        new HashMap<>(
            starts(
                partitions.stream()
                    .filter(partition -> stored.get(partition) == null)
                    .collect(toSet())));
    partitions.forEach(
        partition ->
            Stream.ofNullable(stored.get(partition))
                .forEach(offset -> offsets.put(partition, offset.offset())));
    return offsets;
  }

  /**
   * The offset of the first record from here on, or the end. The markers of transactions take
   * offsets, and no sink commits those.
   */
  long nextRecord(TopicPartition partition, long from, long end) {
    AtomicLong next = new AtomicLong(end);
    read(
        partition,
        from,
        end,
        record -> {
          next.set(record.offset());
          return false;
        });
    return next.get();
  }

  /**
   * Hands over the committed records between two offsets, for as long as the reader asks for more.
   */
  void read(
      TopicPartition partition,
      long from,
      long end,
      Predicate<ConsumerRecord<byte[], byte[]>> reader) {
    try (KafkaConsumer<byte[], byte[]> consumer =
        new KafkaConsumer<>(
            KafkaBrokers.readerProperties(brokers),
            new ByteArrayDeserializer(),
            new ByteArrayDeserializer())) {
      consumer.assign(List.of(partition));
      consumer.seek(partition, from);
      for (long movedAt = System.nanoTime(), position = from; position < end; ) {
        for (ConsumerRecord<byte[], byte[]> record : consumer.poll(POLL)) {
          if (record.offset() >= end || !reader.test(record)) {
            return;
          }
        }
        movedAt = consumer.position(partition) > position ? System.nanoTime() : movedAt;
        position = consumer.position(partition);
        if (System.nanoTime() - movedAt > PATIENCE.toNanos()) {
          throw new UnavailableException(
              brokers
                  + " gives no records of "
                  + partition.topic()
                  + ". A transaction may be open there",
              new IOException());
        }
      }
    } catch (KafkaException failure) {
      throw kafka.explain(failure);
    }
  }

  @Override
  public void close() {
    kafka.close();
  }
}

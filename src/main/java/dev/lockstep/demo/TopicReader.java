package dev.lockstep.demo;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;

/** Reads the committed records of a topic with one partition, from its start. */
public final class TopicReader implements AutoCloseable {
  /** One of the topic's records. */
  public record Message(String key, String value) {}

  private final KafkaConsumer<String, String> consumer;

  public TopicReader(String address, String topic, Map<String, String> properties) {
    Map<String, Object> settings = new HashMap<>(properties);
    settings.putAll(
        Map.of(
            "bootstrap.servers",
            address,
            "isolation.level",
            "read_committed",
            "auto.offset.reset",
            "earliest"));
    consumer = new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer());
    consumer.assign(List.of(new TopicPartition(topic, 0)));
  }

  /** The records since the last call, after waiting a moment if there are none. */
  public List<Message> poll() {
    List<Message> messages = new ArrayList<>();
    consumer
        .poll(Duration.ofMillis(200))
        .forEach(record -> messages.add(new Message(record.key(), record.value())));
    return messages;
  }

  @Override
  public void close() {
    consumer.close();
  }
}

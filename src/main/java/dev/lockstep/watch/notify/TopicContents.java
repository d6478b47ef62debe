package dev.lockstep.watch.notify;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.lockstep.compare.Digests;
import dev.lockstep.config.Config;
import dev.lockstep.model.result.Finding;
import dev.lockstep.report.JsonRecords;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.apache.commons.lang3.math.NumberUtils;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.serialization.StringDeserializer;

/**
 * What a topic's readers know of one watch: its open findings, and the last record that they got.
 * For use by one thread.
 */
final class TopicContents {
  /** The header that holds a record's place in the outbox. */
  static final String SEQUENCE = "lockstep.sequence";

  private static final Duration POLL = Duration.ofMillis(200);

  /** {@code resolution} is the record that would close it. */
  private record Open(long digest, Finding resolution) {}

  private final Map<String, Open> open = new HashMap<>();
  private long lastSequence;

  /** Reads the topic from its start up to these offsets, leaving out what was never committed. */
  static TopicContents read(Config.Kafka kafka, String watch, Map<TopicPartition, Long> ends) {
    Properties properties = KafkaTopicAdmin.properties(kafka);
    properties.remove("group.id");
    properties.putAll(
        Map.of(
            "isolation.level", "read_committed",
            "enable.auto.commit", "false",
            "auto.offset.reset", "earliest",
            "fetch.max.wait.ms", "50",
            "allow.auto.create.topics", "false"));
    TopicContents contents = new TopicContents();
    String prefix = JsonRecords.identityPrefix(watch);
    try (KafkaConsumer<String, String> reader =
        new KafkaConsumer<>(properties, new StringDeserializer(), new StringDeserializer())) {
      reader.assign(ends.keySet());
      while (ends.entrySet().stream()
          .anyMatch(end -> reader.position(end.getKey()) < end.getValue())) {
        for (ConsumerRecord<String, String> record : reader.poll(POLL)) {
          if (record.key() != null && record.key().startsWith(prefix)) {
            contents.take(record);
          }
        }
      }
    }
    return contents;
  }

  private void take(ConsumerRecord<String, String> record) {
    Header sequence = record.headers().lastHeader(SEQUENCE);
    if (sequence != null) {
      lastSequence =
          Math.max(lastSequence, NumberUtils.toLong(new String(sequence.value(), UTF_8)));
    }
    if (record.value() != null && JsonRecords.isFinding(record.value())) {
      add(record.key(), JsonRecords.readFinding(record.value()), record.value());
    } else {
      open.remove(record.key());
    }
  }

  long lastSequence() {
    return lastSequence;
  }

  /** Takes note of a finding's record, and says whether it tells readers anything new. */
  @CanIgnoreReturnValue
  boolean add(String identity, Finding finding, String body) {
    if (finding.state() == Finding.State.RESOLVED) {
      return open.remove(identity) != null;
    }
    Open now = new Open(Digests.of(body), finding.resolved());
    Open before = open.put(identity, now);
    return before == null || before.digest() != now.digest();
  }

  /** For each open finding, the record that would close it. */
  List<Finding> resolutions() {
    return open.values().stream().map(Open::resolution).toList();
  }
}

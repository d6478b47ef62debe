package dev.lockstep.watch.notify;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.lockstep.compare.Digests;
import dev.lockstep.config.Config;
import dev.lockstep.model.result.Finding;
import dev.lockstep.report.JsonRecords;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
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

  /** A digest of each open finding's record, by one of its identity. There may be millions. */
  private final Map<UUID, Long> open = new HashMap<>();

  private long lastSequence;

  /** Reads the topic from its start up to these offsets, leaving out what was never committed. */
  static TopicContents read(Config.Kafka kafka, String watch, Map<TopicPartition, Long> ends) {
    TopicContents contents = new TopicContents();
    forEachRecord(kafka, watch, ends, contents::take);
    return contents;
  }

  /** Reads the topic again, for the record that would close each of these open findings. */
  static Collection<Finding> resolutions(
      Config.Kafka kafka, String watch, Map<TopicPartition, Long> ends, Set<UUID> wanted) {
    Map<String, Finding> found = new LinkedHashMap<>();
    if (!wanted.isEmpty()) {
      forEachRecord(
          kafka,
          watch,
          ends,
          record -> {
            if (record.value() != null && wanted.contains(idOf(record.key()))) {
              found.put(
                  record.key(),
                  JsonRecords.readFinding(record.value())
                      .resolved()
                      .withTime(Instant.ofEpochMilli(System.currentTimeMillis())));
            }
          });
    }
    return found.values();
  }

  static UUID idOf(String identity) {
    return UUID.nameUUIDFromBytes(identity.getBytes(UTF_8));
  }

  private static void forEachRecord(
      Config.Kafka kafka,
      String watch,
      Map<TopicPartition, Long> ends,
      Consumer<ConsumerRecord<String, String>> action) {

    String prefix = JsonRecords.identityPrefix(watch);
    try (KafkaConsumer<String, String> reader =
        new KafkaConsumer<>(
            KafkaBrokers.readerProperties(kafka),
            new StringDeserializer(),
            new StringDeserializer())) {
      reader.assign(ends.keySet());
      while (ends.entrySet().stream()
          .anyMatch(end -> reader.position(end.getKey()) < end.getValue())) {
        for (ConsumerRecord<String, String> record : reader.poll(POLL)) {
          if (record.key() != null && record.key().startsWith(prefix)) {
            action.accept(record);
          }
        }
      }
    }
  }

  private void take(ConsumerRecord<String, String> record) {
    Header sequence = record.headers().lastHeader(SEQUENCE);
    if (sequence != null) {
      lastSequence =
          Math.max(lastSequence, NumberUtils.toLong(new String(sequence.value(), UTF_8)));
    }
    if (record.value() != null && JsonRecords.isFinding(record.value())) {
      add(record.key(), JsonRecords.readFinding(record.value()));
    } else {
      open.remove(idOf(record.key()));
    }
  }

  long lastSequence() {
    return lastSequence;
  }

  /** Takes note of a finding's record, and says whether it tells readers anything new. */
  @CanIgnoreReturnValue
  boolean add(String identity, Finding finding) {
    if (finding.state() == Finding.State.RESOLVED) {
      return open.remove(idOf(identity)) != null;
    }
    long digest = Digests.of(JsonRecords.write(finding.withTime(null), null));
    return !Objects.equals(open.put(idOf(identity), digest), digest);
  }

  /** A copy of the open findings' ids. */
  Set<UUID> openIds() {
    return new HashSet<>(open.keySet());
  }
}

package dev.lockstep.watch.notify;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.lockstep.config.Config;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.result.Finding;
import dev.lockstep.model.result.TableStatus;
import dev.lockstep.model.result.Verdict;
import dev.lockstep.report.JsonRecords;
import dev.lockstep.watch.ledger.Ledger;
import dev.lockstep.watch.ledger.Outbox;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.serialization.StringSerializer;
import org.jspecify.annotations.Nullable;

/**
 * Brings the topic into line with the ledger, so that it holds the last word on every finding,
 * once.
 *
 * <p>It sends the outbox in transactions that commit at once. Whenever it connects, it first reads
 * the topic back. That shows how much of the outbox an earlier run had sent, which open findings a
 * new topic lacks, and which ones the topic has from a ledger that is gone. One thread delivers,
 * and any may close it.
 */
public final class KafkaPublisher implements AutoCloseable {
  private static final int BATCH = 1000;
  private static final long UPKEEP_NANOS = TimeUnit.SECONDS.toNanos(2);

  /** One connection's producer, and what it knows. */
  private record Session(
      KafkaProducer<String, String> producer, Uuid topic, TopicContents contents) {}

  private final Config config;
  private final Config.Kafka kafka;
  private final Ledger ledger;
  private final Outbox outbox;
  private final KafkaTopicAdmin broker;
  private final Predicate<String> watched;

  /** Resolutions of the findings that are open in the topic, and may not be in the ledger. */
  private final List<Finding> orphans = new ArrayList<>();

  private volatile @Nullable KafkaProducer<String, String> producer;
  private volatile boolean closed;
  private @Nullable Session session;
  private long keptUpAt;

  public KafkaPublisher(Config config, Ledger ledger, Predicate<String> watched) {
    this.config = config;
    this.kafka = requireNonNull(config.kafka());
    this.ledger = ledger;
    this.outbox = ledger.outbox(Outbox.Output.KAFKA);
    this.broker = new KafkaTopicAdmin(kafka);
    this.watched = watched;
  }

  /** Sends all that is waiting. After a failure, the next call starts from what the topic holds. */
  public void deliver() {
    try {
      Session current = session == null ? connect() : session;
      session = current;
      drain(current);
      if (System.nanoTime() - keptUpAt >= UPKEEP_NANOS) {
        keptUpAt = System.nanoTime();
        resolveOrphans(current);
        if (!broker.describeTopic().topicId().equals(current.topic())) {
          disconnect();
        }
      }
    } catch (KafkaException | IllegalStateException failure) {
      disconnect();
      throw broker.explain(failure);
    } catch (LockstepException failure) {
      disconnect();
      throw failure;
    }
  }

  private Session connect() {
    TopicDescription topic = broker.describeTopic();
    String prefix = "lockstep." + config.name() + ".findings";
    // An earlier run's open transaction would hold up every reader, and this one too.
    broker.abortTransactions(prefix + "-");
    Properties properties = KafkaBrokers.properties(kafka);
    properties.setProperty("transactional.id", prefix + "-outbox");
    KafkaProducer<String, String> opened =
        new KafkaProducer<>(properties, new StringSerializer(), new StringSerializer());
    producer = opened;
    if (closed) {
      throw new IllegalStateException("it has been closed");
    }
    opened.initTransactions();
    Session fresh =
        new Session(
            opened, topic.topicId(), TopicContents.read(kafka, config.name(), broker.endOffsets()));
    outbox.removeUpTo(fresh.contents().lastSequence());
    drain(fresh);
    Set<UUID> unknown = fresh.contents().openIds();
    for (String table : ledger.openCounts().keySet()) {
      List<Finding> open = watched.test(table) ? ledger.openFindings(table) : List.of();
      open.forEach(
          finding ->
              unknown.remove(TopicContents.idOf(JsonRecords.identity(finding, config.name()))));
      sendFindings(fresh, open);
    }
    orphans.clear();
    orphans.addAll(TopicContents.resolutions(kafka, config.name(), broker.endOffsets(), unknown));
    keptUpAt = System.nanoTime() - UPKEEP_NANOS;
    return fresh;
  }

  private void drain(Session to) {
    for (List<Outbox.Message> batch = outbox.oldest(BATCH);
        !batch.isEmpty();
        batch = outbox.oldest(BATCH)) {
      List<ProducerRecord<String, String>> records = new ArrayList<>();
      for (Outbox.Message message : batch) {
        Optional<ProducerRecord<String, String>> news =
            JsonRecords.isFinding(message.body())
                ? news(to, JsonRecords.readFinding(message.body()))
                : Optional.of(
                    new ProducerRecord<>(kafka.topic(), message.identity(), message.body()));
        news.ifPresent(
            record -> {
              record
                  .headers()
                  .add(TopicContents.SEQUENCE, Long.toString(message.sequence()).getBytes(UTF_8));
              records.add(record);
            });
      }
      commit(to, records);
      outbox.removeUpTo(batch.get(batch.size() - 1).sequence());
    }
  }

  /**
   * Until its table has been judged whole, a finding that the ledger lacks may yet be found again.
   */
  private void resolveOrphans(Session to) {
    if (orphans.isEmpty()) {
      return;
    }
    Set<String> judged =
        ledger.status(System.currentTimeMillis()).tables().stream()
            .filter(
                table ->
                    table.verdict() != Verdict.UNKNOWN
                        && table.asOf() != null
                        && table.unlisted() == 0)
            .map(TableStatus::table)
            .collect(toSet());
    Predicate<Finding> due =
        finding -> judged.contains(finding.table()) || !watched.test(finding.table());
    sendFindings(
        to,
        orphans.stream()
            .filter(due)
            .filter(
                finding ->
                    !watched.test(finding.table())
                        || !ledger.stateOf(finding).equals(Optional.of(Finding.State.OPEN)))
            .toList());
    orphans.removeIf(due);
  }

  private void sendFindings(Session to, List<Finding> findings) {
    for (int from = 0; from < findings.size(); from += BATCH) {
      commit(
          to,
          findings.subList(from, Math.min(findings.size(), from + BATCH)).stream()
              .flatMap(finding -> news(to, finding).stream())
              .toList());
    }
  }

  /** The finding's record, unless the topic's last word on it is the same. */
  private Optional<ProducerRecord<String, String>> news(Session to, Finding finding) {
    String identity = JsonRecords.identity(finding, config.name());
    Finding shown = config.shown(finding);
    return to.contents().add(identity, shown)
        ? Optional.of(
            new ProducerRecord<>(kafka.topic(), identity, JsonRecords.write(shown, config.name())))
        : Optional.empty();
  }

  /** The commit fails if any of the records did. */
  private static void commit(Session to, List<ProducerRecord<String, String>> records) {
    if (!records.isEmpty()) {
      to.producer().beginTransaction();
      for (ProducerRecord<String, String> record : records) {
        var unused = to.producer().send(record);
      }
      to.producer().commitTransaction();
    }
  }

  private void disconnect() {
    session = null;
    closeProducer();
  }

  private void closeProducer() {
    KafkaProducer<String, String> open = producer;
    if (open != null) {
      open.close(Duration.ZERO);
    }
  }

  @Override
  public void close() {
    closed = true;
    closeProducer();
    broker.close();
  }
}

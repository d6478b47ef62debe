package dev.lockstep.watch.pipeline;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import dev.lockstep.api.Progress;
import dev.lockstep.config.Config;
import dev.lockstep.model.Endpoint;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.LogPlace;
import dev.lockstep.model.PipelineProgress;
import dev.lockstep.model.TableName;
import dev.lockstep.model.spec.TablePair;
import dev.lockstep.spi.replication.SupportsPipelines;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.commons.lang3.concurrent.BasicThreadFactory;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * The barrier of Debezium and a sink in Kafka Connect. The source connector's committed offset says
 * what is in the topics. Their ends are taken next, and once the sink's consumer group has
 * committed those, the target has all that the offset covers.
 *
 * <p>Connect can be slow to answer, so after the first time it is asked on a thread of its own, and
 * the caller gets the last answer. One thread calls {@link #progress}.
 */
final class ConnectBarrier implements PipelineBarrier {
  private static final long TOPOLOGY_NANOS = TimeUnit.SECONDS.toNanos(10);
  private static final int MAX_SAMPLES = 256;

  /** More offsets than this between a sink and a partition's end are taken to hold a record. */
  private static final int MAX_MARKERS = 16;

  /** An offset of the source connector, and where a table's partitions ended just after it. */
  private record Sample(LogPlace offset, Map<TopicPartition, Long> ends) {
    boolean isConsumed(Map<TopicPartition, Long> committed) {
      return ends.entrySet().stream()
          .allMatch(end -> committed.getOrDefault(end.getKey(), 0L) >= end.getValue());
    }
  }

  private record Gap(long from, long end) {}

  private final Config.Connect connect;
  private final SupportsPipelines source;
  private final Endpoint target;
  private final ConnectClient client;
  private final PipelineTopics topics;
  private final ExecutorService thread =
      Executors.newSingleThreadExecutor(
          BasicThreadFactory.builder().namingPattern("lockstep-connect").daemon(true).build());

  /** For each table, oldest first. Only the first may have been consumed. */
  private final Map<TableName, Deque<Sample>> samples = new HashMap<>();

  /**
   * What lay between the sink and each partition's end at the last look, and then where its first
   * record was.
   */
  private final Map<TopicPartition, Map.Entry<Gap, OptionalLong>> gaps = new HashMap<>();

  private @Nullable ConnectTopology topology;
  private long topologyReadAt;
  private @Nullable CompletableFuture<Map<TableName, Progress>> asking;
  private Map<TableName, Progress> latest = Map.of();

  ConnectBarrier(Config.Connect connect, SupportsPipelines source, Endpoint target) {
    this.connect = connect;
    this.source = source;
    this.target = target;
    this.client = new ConnectClient(connect);
    this.topics = new PipelineTopics(connect.brokers());
  }

  @Override
  public Map<TableName, Progress> progress(Collection<TablePair> pairs) {
    if (!pairs.stream().map(TablePair::target).allMatch(latest::containsKey)) {
      Stream.ofNullable(asking).forEach(CompletableFuture::join);
      asking = null;
      latest = ask(pairs);
    } else if (asking == null || asking.isDone()) {
      latest = asking == null ? latest : asking.join();
      asking = CompletableFuture.supplyAsync(() -> ask(pairs), thread);
    }
    return latest;
  }

  private Map<TableName, Progress> ask(Collection<TablePair> pairs) {
    try {
      return follow(topology(), pairs);
    } catch (LockstepException failure) {
      topology = null;
      return pairs.stream()
          .collect(
              toMap(
                  TablePair::target,
                  pair -> progress(PipelineProgress.unknown(failure.getMessage()), false),
                  (one, same) -> one));
    }
  }

  private ConnectTopology topology() {
    if (topology == null || System.nanoTime() - topologyReadAt > TOPOLOGY_NANOS) {
      ConnectTopology fresh = ConnectTopology.read(client, connect);
      fresh
          .mismatch(source, target)
          .ifPresent(
              why -> {
                throw new LockstepException(why);
              });
      if (!topics.clusterId().equals(client.kafkaClusterId())) {
        throw new LockstepException(
            "%s is another cluster than %s uses. Give its brokers as pipeline.kafka"
                .formatted(connect.brokers(), client));
      }
      topology = fresh;
      topologyReadAt = System.nanoTime();
    }
    return topology;
  }

  private Map<TableName, Progress> follow(ConnectTopology known, Collection<TablePair> pairs) {
    Optional<String> standstill =
        client.standstill(connect.source()).or(() -> client.standstill(connect.sink()));
    Map<String, String> offset = client.offset(connect.source(), known.topicPrefix());
    LogPlace sent = source.placeOf(offset);
    if (!source.position().covers(sent.commit())) {
      throw new LockstepException(
          "the connector "
              + connect.source()
              + " does not read the source: its offset is past the end of the source's log. Check"
              + " pipeline.source");
    }
    // A topic that was made since the topology was read holds changes that the offset covers.
    ConnectTopology current =
        new ConnectTopology(known.source(), known.sink(), client.topics(connect.source()));
    Set<String> existing = topics.names();
    Map<TablePair, Set<String>> used =
        pairs.stream()
            .collect(toMap(pair -> pair, pair -> current.topicsOf(pair.source(), existing)));
    Map<TopicPartition, Long> ends =
        topics.ends(used.values().stream().flatMap(Set::stream).collect(toSet()));
    Map<TopicPartition, Long> committed = topics.committed(current.consumerGroup(), ends.keySet());
    committed.replaceAll(
        (partition, from) ->
            pastMarkers(partition, new Gap(from, ends.getOrDefault(partition, 0L))));

    Map<String, List<TopicPartition>> partitions =
        ends.keySet().stream().collect(groupingBy(TopicPartition::topic));
    Map<TableName, Progress> progress = new HashMap<>();
    used.forEach(
        (pair, names) -> {
          Sample now =
              new Sample(
                  sent,
                  names.stream()
                      .flatMap(name -> partitions.getOrDefault(name, List.of()).stream())
                      .collect(
                          toMap(
                              partition -> partition,
                              partition -> ends.getOrDefault(partition, 0L))));
          boolean drained = standstill.isEmpty() && !offset.isEmpty() && now.isConsumed(committed);
          progress.put(
              pair.target(),
              progress(
                  new PipelineProgress(
                      applied(pair.target(), now, committed),
                      drained ? PipelineProgress.Backlog.NONE : PipelineProgress.Backlog.SOME,
                      standstill.orElse(null),
                      current.mismatch(pair).orElse(null)),
                  isSnapshotting(offset)));
        });
    return progress;
  }

  private static boolean isSnapshotting(Map<String, String> offset) {
    return !offset.getOrDefault("snapshot", "false").equalsIgnoreCase("false")
        && Stream.of("snapshot_completed", "last_snapshot_record")
            .noneMatch(key -> Boolean.parseBoolean(offset.get(key)));
  }

  /** A gap is looked into once it has stood still from one look to the next. */
  private long pastMarkers(TopicPartition partition, Gap gap) {
    Map.Entry<Gap, OptionalLong> before = gaps.remove(partition);
    if (gap.end() <= gap.from() || gap.end() - gap.from() > MAX_MARKERS) {
      return gap.from();
    }
    OptionalLong next =
        before == null || !before.getKey().equals(gap)
            ? OptionalLong.empty()
            : OptionalLong.of(
                before
                    .getValue()
                    .orElseGet(() -> topics.nextRecord(partition, gap.from(), gap.end())));
    gaps.put(partition, Map.entry(gap, next));
    return next.orElse(gap.from());
  }

  private LogPlace applied(TableName table, Sample now, Map<TopicPartition, Long> committed) {
    Deque<Sample> waiting = samples.computeIfAbsent(table, unused -> new ArrayDeque<>());
    if (!waiting.isEmpty() && !now.offset().commit().covers(waiting.getLast().offset().commit())) {
      // The offset has been reset, so the connector will send everything again.
      waiting.clear();
    }
    if (waiting.isEmpty() || !waiting.getLast().offset().equals(now.offset())) {
      if (waiting.size() == MAX_SAMPLES) {
        waiting.removeLast();
      }
      waiting.addLast(now);
    }
    while (waiting.stream().skip(1).limit(1).anyMatch(next -> next.isConsumed(committed))) {
      waiting.removeFirst();
    }
    return waiting.getFirst().isConsumed(committed) ? waiting.getFirst().offset() : LogPlace.NONE;
  }

  private Progress progress(PipelineProgress pipeline, boolean copying) {
    return Progress.of(
        pipeline,
        copying,
        "Kafka Connect, by the offsets of " + connect.source() + " and " + connect.sink());
  }

  @Override
  public void close() {
    thread.shutdownNow();
    topics.close();
  }
}

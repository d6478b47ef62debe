package dev.lockstep.bench;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.config.Config;
import dev.lockstep.config.ConfigFile;
import dev.lockstep.demo.LocalPostgres;
import dev.lockstep.demo.TopicReader;
import dev.lockstep.model.Side;
import dev.lockstep.model.result.Evidence;
import dev.lockstep.model.result.Finding;
import dev.lockstep.model.result.Verdict;
import dev.lockstep.model.result.WatchStatus;
import dev.lockstep.report.JsonRecords;
import dev.lockstep.testing.Debezium;
import dev.lockstep.testing.Engine;
import dev.lockstep.testing.Launch;
import dev.lockstep.testing.LocalConnect;
import dev.lockstep.testing.Scratch;
import dev.lockstep.testing.Servers;
import dev.lockstep.testing.SteadyLoad;
import dev.lockstep.testing.Waiting;
import dev.lockstep.watch.WatchClient;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/**
 * Measures {@code watch} from MySQL to PostgreSQL behind Debezium, with no {@code pipeline} in its
 * config and with Connect's barrier. It is a process with its default settings.
 */
final class DebeziumBenchmark {
  private static final int WRITES_A_SECOND = 400;
  private static final int FAULTS = 30;
  private static final Duration BETWEEN_FAULTS = Duration.ofSeconds(1);
  private static final Duration STALL = Duration.ofSeconds(70);

  private final Map<String, String> figures = new LinkedHashMap<>();
  private final String name;
  private final Scratch source;
  private final Scratch target;

  private DebeziumBenchmark(String name) {
    this.name = name;
    this.source = Servers.mySql(Engine.MYSQL_8_4).create(name);
    LocalPostgres server = Servers.postgres(Side.TARGET);
    server.execute("postgres", "CREATE DATABASE " + name);
    this.target = new Scratch(Engine.POSTGRES, name, server.url(name), () -> server.connect(name));
  }

  static void compareConfigs() throws Exception {
    try (LocalConnect connect = new LocalConnect(Servers.kafka(), Duration.ofSeconds(1))) {
      Map<String, String> bare = new DebeziumBenchmark("bare").run(connect, false);
      Map<String, String> told = new DebeziumBenchmark("told").run(connect, true);
      System.out.printf(
          "%n%-50s %24s %24s%n", "Behind Debezium", "no pipeline", "pipeline.connect");
      bare.forEach(
          (what, figure) -> System.out.printf("%-50s %24s %24s%n", what, figure, told.get(what)));
    }
  }

  private Map<String, String> run(LocalConnect connect, boolean barrier) throws Exception {
    Stream.of(source, target).forEach(SteadyLoad::createTable);
    SteadyLoad.sabotage(target);
    try (Debezium pipeline = new Debezium(connect, source, target, "snapshot.mode=no_data")) {
      Path file =
          Files.writeString(
              Servers.newFolder().resolve("watch.yaml"),
              "{name: %s, source: '%s', target: '%s', tables: [t], kafka: {bootstrap-servers: '%s', topic: findings-%1$s}%s}"
                  .formatted(
                      name,
                      source.url(),
                      target.url(),
                      Servers.kafka().address(),
                      barrier ? ", pipeline: " + pipeline.section() : ""));
      try (SteadyLoad load = new SteadyLoad(source, WRITES_A_SECOND)) {
        Waiting.until(
            "changes flow", () -> !target.query("SELECT id FROM t WHERE n > 0 LIMIT 1").isEmpty());
        load.awaitMore(5 * WRITES_A_SECOND);
      }
      Config config = ConfigFile.read(file, variable -> null);
      long began = System.nanoTime();
      try (Launch watch =
          Launch.start(file.getParent(), Map.of("JAVA_OPTS", "-Xmx1g"), "watch", file)) {
        Waiting.until(
            "it is in sync", () -> watch.out().contains("in-sync") || !watch.process.isAlive());
        put("Start to the first in-sync", "%.1f s", secondsSince(began));
        try (WatchClient client = new WatchClient(config);
            TopicReader topic =
                new TopicReader(Servers.kafka().address(), "findings-" + name, Map.of())) {
          measureVerdicts(client);
          measureStall(client, topic, pipeline);
          measureFaults(topic);
        }
      }
      Launch.run(file.getParent(), "reset", file, "--yes").exits(0);
    }
    return figures;
  }

  private static void awaitInSync(WatchClient client) throws InterruptedException {
    WatchStatus status = client.cutover(Replica.PATIENCE, Replica.PATIENCE, reason -> {});
    assertThat(status.verdict()).as("%s", status).isEqualTo(Verdict.IN_SYNC);
  }

  private void measureVerdicts(WatchClient client) throws InterruptedException {
    List<Double> seconds = new ArrayList<>();
    while (seconds.size() < 5) {
      try (SteadyLoad load = new SteadyLoad(source, WRITES_A_SECOND)) {
        load.awaitMore(4 * WRITES_A_SECOND);
      }
      long stopped = System.nanoTime();
      awaitInSync(client);
      seconds.add(secondsSince(stopped));
    }
    put("Last write to cutover's verdict, median and worst", "%s", medianAndWorst(seconds));
  }

  private void measureStall(WatchClient client, TopicReader topic, Debezium pipeline)
      throws Exception {
    pipeline.pause(pipeline.sink);
    try (SteadyLoad load = new SteadyLoad(source, WRITES_A_SECOND)) {
      load.awaitMore((int) STALL.toSeconds() * WRITES_A_SECOND);
    }
    put(
        "Stall: overdue keys",
        "%,d",
        client.status().total(table -> table.gauges().overdue().count()));
    String totals = "SELECT concat(count(*), ' ', sum(n), ' ', sum(id)) FROM t";
    List<String> wanted = source.query(totals);
    CompletableFuture<Long> caughtUp =
        CompletableFuture.supplyAsync(
            () -> {
              Waiting.until("the sink has caught up", () -> target.query(totals).equals(wanted));
              return System.nanoTime();
            });
    pipeline.resume(pipeline.sink);
    awaitInSync(client);
    put(
        "Stall: caught up to cutover's verdict",
        "%.1f s",
        (System.nanoTime() - caughtUp.get()) / 1e9);
    put("Stall: false findings", "%d", findings(topic).size());
  }

  /** Lost, altered and stray writes in turn, each timed until its finding is committed in Kafka. */
  private void measureFaults(TopicReader topic) {
    Map<String, Long> planted = new HashMap<>();
    Map<Evidence, Integer> evidence = new EnumMap<>(Evidence.class);
    List<Double> seconds = new ArrayList<>();
    try (SteadyLoad load = new SteadyLoad(source, WRITES_A_SECOND)) {
      load.awaitMore(WRITES_A_SECOND);
      for (long began = System.nanoTime(); seconds.size() < FAULTS; ) {
        assertThat(secondsSince(began)).as("every fault is found").isLessThan(300);
        int id = planted.size();
        if (id < FAULTS && System.nanoTime() - began > id * BETWEEN_FAULTS.toNanos()) {
          planted.put(Integer.toString(id), System.nanoTime());
          (id % 3 == 2 ? target : source)
              .execute(
                  "UPDATE t SET note = '%s' WHERE id = %d"
                      .formatted(List.of("lose", "alter", "stray").get(id % 3), id));
        }
        for (Finding finding : findings(topic)) {
          seconds.add(
              secondsSince(requireNonNull(planted.get(finding.key().get("id")), "a false alarm")));
          evidence.merge(finding.evidence(), 1, Integer::sum);
        }
      }
    }
    put("Fault to finding in Kafka, median and worst", "%s", medianAndWorst(seconds));
    put("Their evidence", "%s", evidence);
  }

  private static List<Finding> findings(TopicReader topic) {
    return topic.poll().stream()
        .map(TopicReader.Message::value)
        .filter(JsonRecords::isFinding)
        .map(JsonRecords::readFinding)
        .toList();
  }

  private static String medianAndWorst(List<Double> seconds) {
    List<Double> sorted = seconds.stream().sorted().toList();
    return String.format(
        Locale.ROOT,
        "%.1f s, %.1f s",
        sorted.get(sorted.size() / 2),
        sorted.get(sorted.size() - 1));
  }

  private void put(String what, String format, Object figure) {
    figures.put(what, String.format(Locale.ROOT, format, figure));
    System.err.println("  " + what + ": " + figures.get(what));
  }

  private static double secondsSince(long nanos) {
    return (System.nanoTime() - nanos) / 1e9;
  }
}

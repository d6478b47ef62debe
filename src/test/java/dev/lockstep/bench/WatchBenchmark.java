package dev.lockstep.bench;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.lockstep.config.Config;
import dev.lockstep.demo.TopicReader;
import dev.lockstep.model.result.TableStatus;
import dev.lockstep.model.result.Verdict;
import dev.lockstep.model.result.WatchStatus;
import dev.lockstep.report.JsonRecords;
import dev.lockstep.testing.Launch;
import dev.lockstep.testing.Servers;
import dev.lockstep.testing.Watching;
import dev.lockstep.watch.WatchClient;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongSupplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Measures {@code watch}, as a process with its default settings and a 1 GiB heap, on a small table
 * and on a large one. It prints one table of figures.
 */
final class WatchBenchmark {
  private static final int FAULTS = 200;
  private static final Duration HEALTHY = Duration.ofSeconds(30);
  private static final Duration BETWEEN_FAULTS = Duration.ofMillis(130);
  private static final double MIB = 1 << 20;

  private final Map<String, String> figures = new LinkedHashMap<>();
  private final long rows;
  private final Replica replica;
  private final Config config;
  private int faults;

  private WatchBenchmark(long rows) throws IOException {
    this.rows = rows;
    this.replica = Replica.named("bench" + rows);
    this.config = replica.config(replica.name());
  }

  static void compareSizes(long large) throws Exception {
    Map<String, String> small =
        new WatchBenchmark(Math.max(2L * Load.FIRST_BUSY_ID, large / 100)).run();
    Map<String, String> full = new WatchBenchmark(large).run();
    System.out.println();
    small.forEach(
        (what, figure) -> System.out.printf("%-58s %12s %12s%n", what, figure, full.get(what)));
  }

  private Map<String, String> run() throws Exception {
    put("Rows", "%,d", rows);
    replica.add("t", rows);
    replica
        .target()
        .execute(
            "CREATE FUNCTION lose() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END'",
            "CREATE TRIGGER lose BEFORE UPDATE ON t FOR EACH ROW WHEN (NEW.id < "
                + Load.FIRST_BUSY_ID
                + ") EXECUTE FUNCTION lose()",
            "ALTER TABLE t ENABLE REPLICA TRIGGER lose");
    measureSweep(1);
    measureSweep(2);
    replica.add("held", rows / 10);
    long began = System.nanoTime();
    try (Launch watch = launch("-Xlog:gc:file=gc.log")) {
      awaitOutput(watch, "in-sync");
      put("Start to the first in-sync", "%.1f s", secondsSince(began));
      try (WatchClient client = new WatchClient(config);
          TopicReader topic = new TopicReader(Servers.kafka().address(), config.name(), Map.of())) {
        try (Load load = new Load(replica.source(), rows)) {
          measureHealthy(client, watch);
          measureFaults("Healthy", topic);
          put("Healthy: transactions a second", "%,.0f", load.perSecond());
          measureInDoubt(client, topic, watch);
        }
        assertThat(verdict(client).total(TableStatus::open)).isEqualTo(faults);
        measureWholesale(client, topic, watch);
      }
      put(
          "Most heap in use after a collection, whole run",
          "%d MiB",
          Pattern.compile("->(\\d+)M")
              .matcher(Files.readString(replica.folder().resolve("gc.log")))
              .results()
              .mapToLong(match -> Long.parseLong(match.group(1)))
              .max()
              .orElseThrow());
    }
    replica.reset(config.name());
    replica.drop();
    return figures;
  }

  private Launch launch(String javaOptions, Object... options) throws IOException {
    return Launch.start(
        replica.folder(),
        Map.of("JAVA_OPTS", "-Xmx1g " + javaOptions),
        Stream.concat(Stream.of("watch", replica.file(config.name())), Stream.of(options))
            .toArray());
  }

  private static void awaitOutput(Launch watch, String text) {
    await()
        .atMost(Replica.PATIENCE)
        .failFast(() -> !watch.process.isAlive())
        .until(() -> watch.out().contains(text));
  }

  private static WatchStatus verdict(WatchClient client) throws InterruptedException {
    return client.cutover(Replica.PATIENCE, Replica.PATIENCE, reason -> {});
  }

  private void measureSweep(int parallelism) throws IOException {
    Path settings = Servers.newFolder();
    Files.writeString(
        settings.resolve("config.yaml"),
        Files.readString(Watching.FLINK_CONF.resolve("config.yaml"))
            .replaceFirst("parallelism.default: \\d+", "parallelism.default: " + parallelism));
    try (Launch watch = launch("", "--flink-conf", settings)) {
      awaitOutput(watch, "sweeping");
      long began = System.nanoTime();
      awaitOutput(watch, "in-sync");
      put("Sweep to in-sync, parallelism " + parallelism, "%.1f s", secondsSince(began));
    }
    replica.reset(config.name());
  }

  private void measureHealthy(WatchClient client, Launch watch)
      throws IOException, InterruptedException {
    Thread.sleep(HEALTHY.toMillis());
    long began = System.nanoTime();
    WatchStatus status = verdict(client);
    assertThat(status.verdict()).as("%s", status).isEqualTo(Verdict.IN_SYNC);
    put("Healthy: a cutover's verdict", "%.1f s", secondsSince(began));
    put("Healthy: changes", "%,d", status.total(TableStatus::changes));
    put("Healthy: keys that needed a query", "%,d", status.total(TableStatus::queried));
    measureMemory("Healthy", watch);
  }

  /** Lost updates and stray updates in turn, each timed until its finding is committed in Kafka. */
  private void measureFaults(String when, TopicReader topic) throws InterruptedException {
    Map<String, Long> planted = new ConcurrentHashMap<>();
    Thread planter =
        new Thread(
            () -> {
              while (planted.size() < FAULTS) {
                int id = ++faults;
                planted.put(Integer.toString(id), System.nanoTime());
                (id % 2 == 0 ? replica.source() : replica.target())
                    .execute("UPDATE t SET note = 'fault' WHERE id = " + id);
                LockSupport.parkNanos(BETWEEN_FAULTS.toNanos());
              }
            });
    planter.start();
    List<Double> delays = new ArrayList<>();
    for (long began = System.nanoTime(); delays.size() < FAULTS; ) {
      assertThat(secondsSince(began)).as("every fault is found").isLessThan(300);
      topic.poll().stream()
          .map(TopicReader.Message::value)
          .filter(JsonRecords::isFinding)
          .map(message -> JsonRecords.readFinding(message).key().get("id"))
          .forEach(
              id -> delays.add(secondsSince(requireNonNull(planted.get(id), "a false alarm"))));
    }
    planter.join();
    Collections.sort(delays);
    put(when + ": fault to finding in Kafka, p50", "%.1f s", delays.get(FAULTS / 2 - 1));
    put(when + ": fault to finding in Kafka, p99", "%.1f s", delays.get(FAULTS * 99 / 100 - 1));
  }

  /** Every row of a second table is written while its subscription is stopped. */
  private void measureInDoubt(WatchClient client, TopicReader topic, Launch watch)
      throws IOException, InterruptedException {
    long keys = rows / 1000 * 100;
    LongSupplier inDoubt =
        () ->
            client.status().tables().stream()
                .filter(table -> table.table().endsWith("held"))
                .mapToLong(TableStatus::inDoubt)
                .sum();
    String subscription = "ALTER SUBSCRIPTION " + replica.subscription("held");
    replica.target().execute(subscription + " DISABLE");
    long began = System.nanoTime();
    replica.update("held", keys);
    await().atMost(Replica.PATIENCE).until(() -> inDoubt.getAsLong() >= keys);
    put("In doubt: keys", "%,d", keys);
    put("In doubt: written and taken in, a second", "%,.0f", keys / secondsSince(began));
    measureFaults("In doubt", topic);
    measureMemory("In doubt", watch);
    began = System.nanoTime();
    replica.target().execute(subscription + " ENABLE");
    await().atMost(Replica.PATIENCE).until(() -> inDoubt.getAsLong() == 0);
    put("In doubt: replicated and cleared, a second", "%,.0f", keys / secondsSince(began));
  }

  private void measureWholesale(WatchClient client, TopicReader topic, Launch watch)
      throws IOException, InterruptedException {
    replica.target().execute("ALTER TABLE t ALTER COLUMN quantity TYPE int USING quantity + 1");
    long began = System.nanoTime();
    WatchStatus status = verdict(client);
    assertThat(status.verdict()).as("%s", status).isEqualTo(Verdict.DRIFTED);
    put("Every row wrong: to the full count", "%.1f s", secondsSince(began));
    put("Every row wrong: open findings", "%,d", status.total(TableStatus::open));
    put("Every row wrong: rows only counted", "%,d", status.total(TableStatus::unlisted));
    long overflows = 0;
    for (long quiet = System.nanoTime(); secondsSince(quiet) < 5; ) {
      overflows +=
          topic.poll().stream().filter(message -> message.value().contains("\"overflow\"")).count();
    }
    put("Every row wrong: overflow events", "%d", overflows);
    measureMemory("Every row wrong", watch);
  }

  private void measureMemory(String when, Launch watch) throws IOException {
    put(when + ": live heap", "%.0f MiB", Proc.liveHeapBytes(watch.process.pid()) / MIB);
    put(
        when + ": checkpoints on disk",
        "%.1f MiB",
        Proc.bytesIn(config.state().checkpoints().toFile()) / MIB);
  }

  private void put(String what, String format, Object figure) {
    figures.put(what, String.format(Locale.ROOT, format, figure));
    System.err.println("  " + what + ": " + figures.get(what));
  }

  private static double secondsSince(long nanos) {
    return (System.nanoTime() - nanos) / 1e9;
  }
}

package dev.lockstep.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.config.Config;
import dev.lockstep.config.ConfigFile;
import dev.lockstep.demo.LocalPostgres;
import dev.lockstep.demo.TopicReader;
import dev.lockstep.job.WatchClient;
import dev.lockstep.model.Side;
import dev.lockstep.model.Status;
import dev.lockstep.model.TableStatus;
import dev.lockstep.model.Verdict;
import dev.lockstep.report.JsonRecords;
import dev.lockstep.testing.Launch;
import dev.lockstep.testing.Servers;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.io.file.PathUtils;

/**
 * Measures {@code watch}, as a process with its default settings and a 1 GiB heap, on a small table
 * and on a large one. It prints one table of figures.
 */
public final class WatchBenchmark {
  private static final int FAULTS = 20;
  private static final Duration HEALTHY = Duration.ofMinutes(1);
  private static final Duration BETWEEN_FAULTS = Duration.ofMillis(2100);
  private static final Duration PATIENCE = Duration.ofMinutes(20);
  private static final double MIB = 1 << 20;

  private static final String TABLE =
      """
      CREATE TABLE t (id bigint NOT NULL, quantity int, amount numeric(12, 2), code varchar(20), note text, at timestamp(6), paid boolean, score float8);
      INSERT INTO t SELECT n, n %% 1000, n %% 100000 / 100.0, 'code-' || n %% 9973, md5(n::text),
        timestamp '2026-01-01' + n * interval '1.000001 s', n %% 2 = 0, n / 7.0 FROM generate_series(1, %d) n;
      ALTER TABLE t ADD PRIMARY KEY (id)\
      """;

  private final LocalPostgres source = Servers.postgres(Side.SOURCE);
  private final LocalPostgres target = Servers.postgres(Side.TARGET);
  private final Map<String, String> figures = new LinkedHashMap<>();
  private final long rows;
  private final String name;
  private final Path folder;

  private WatchBenchmark(long rows) throws IOException {
    this.rows = rows;
    this.name = "bench" + rows;
    this.folder = Files.createTempDirectory("lockstep-bench");
  }

  public static void main(String[] arguments) throws Exception {
    long large = arguments.length == 0 ? 10_000_000 : Long.parseLong(arguments[0]);
    Map<String, String> small =
        new WatchBenchmark(Math.max(2L * Load.FIRST_BUSY_ID, large / 100)).run();
    Map<String, String> full = new WatchBenchmark(large).run();
    small.forEach(
        (what, figure) -> System.out.printf("%-58s %12s %12s%n", what, figure, full.get(what)));
    System.exit(0);
  }

  private Map<String, String> run() throws Exception {
    put("Rows", "%,d", rows);
    Path file = prepare();
    Config config = ConfigFile.read(file, variable -> null);
    long began = System.nanoTime();
    try (Launch watch =
        Launch.start(folder, Map.of("JAVA_OPTS", "-Xmx1g -Xlog:gc:file=gc.log"), "watch", file)) {
      while (!watch.out().contains("in-sync")) {
        require(watch.process.isAlive(), "watch has ended: " + watch);
        Thread.sleep(100);
      }
      put("Start to the first in-sync", "%.1f s", secondsSince(began));
      try (WatchClient client = new WatchClient(config);
          TopicReader topic = new TopicReader(Servers.kafka().address(), name, Map.of())) {
        try (Load load = new Load(source, name, rows)) {
          measureHealthy(client, watch, config);
          measureFaults(topic);
          put("Transactions a second", "%,.0f", load.perSecond());
        }
        require(
            client.cutover(PATIENCE, reason -> {}).total(TableStatus::open) == FAULTS,
            "the findings are not the faults");
        measureWholesale(client, topic, watch, config);
      }
      put(
          "Most heap in use after a collection, whole run",
          "%d MiB",
          Pattern.compile("->(\\d+)M")
              .matcher(Files.readString(folder.resolve("gc.log")))
              .results()
              .mapToLong(match -> Long.parseLong(match.group(1)))
              .max()
              .orElseThrow());
    }
    target.execute(name, "DROP SUBSCRIPTION " + name);
    require(Launch.run(folder, "reset", file, "--yes").exit() == 0, "reset failed");
    PathUtils.deleteDirectory(folder);
    return figures;
  }

  private Path prepare() throws IOException {
    System.err.printf(Locale.ROOT, "Loading %,d rows into both servers.%n", rows);
    Stream.of(source, target)
        .map(
            server ->
                CompletableFuture.runAsync(
                    () -> {
                      server.execute("postgres", "CREATE DATABASE " + name);
                      server.execute(
                          name, TABLE.formatted(rows), "VACUUM (FREEZE, ANALYZE) t", "CHECKPOINT");
                    }))
        .toList()
        .forEach(CompletableFuture::join);
    source.execute(name, "CREATE PUBLICATION copy FOR TABLE t");
    target.execute(
        name,
        "CREATE FUNCTION lose() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END'",
        "CREATE TRIGGER lose BEFORE UPDATE ON t FOR EACH ROW WHEN (NEW.id < "
            + Load.FIRST_BUSY_ID
            + ") EXECUTE FUNCTION lose()",
        "ALTER TABLE t ENABLE REPLICA TRIGGER lose",
        "CREATE SUBSCRIPTION "
            + name
            + " CONNECTION '"
            + source.url(name)
            + "' PUBLICATION copy WITH (copy_data = false)");
    return Files.writeString(
        folder.resolve("bench.yaml"),
        """
        name: %1$s
        source: %2$s
        target: %3$s
        tables: [t]
        kafka: {bootstrap-servers: "%4$s", topic: %1$s}
        """
            .formatted(name, source.url(name), target.url(name), Servers.kafka().address()));
  }

  private void measureHealthy(WatchClient client, Launch watch, Config config)
      throws IOException, InterruptedException {
    Thread.sleep(HEALTHY.toMillis());
    long began = System.nanoTime();
    Status status = client.cutover(PATIENCE, reason -> {});
    require(status.verdict() == Verdict.IN_SYNC, "healthy replication is " + status);
    put("Healthy: a cutover's verdict", "%.1f s", secondsSince(began));
    put("Healthy: changes", "%,d", status.total(TableStatus::changes));
    put("Healthy: keys that needed a query", "%,d", status.total(TableStatus::queried));
    measureMemory("Healthy", watch, config);
  }

  /** Lost updates and stray updates in turn, each timed until its finding is committed in Kafka. */
  private void measureFaults(TopicReader topic) {
    Map<String, Long> planted = new HashMap<>();
    List<Double> delays = new ArrayList<>();
    long began = System.nanoTime();
    while (delays.size() < FAULTS) {
      require(secondsSince(began) < PATIENCE.toSeconds(), "a fault was not found");
      int id = planted.size() + 1;
      if (id <= FAULTS && System.nanoTime() - began >= planted.size() * BETWEEN_FAULTS.toNanos()) {
        planted.put(Integer.toString(id), System.nanoTime());
        (id % 2 == 0 ? source : target)
            .execute(name, "UPDATE t SET note = 'fault' WHERE id = " + id);
      }
      topic.poll().stream()
          .map(TopicReader.Message::value)
          .filter(JsonRecords::isFinding)
          .map(JsonRecords::readFinding)
          .forEach(
              finding -> {
                require(planted.containsKey(finding.key().get("id")), "a false alarm: " + finding);
                delays.add(secondsSince(planted.get(finding.key().get("id"))));
              });
    }
    Collections.sort(delays);
    put(
        "Fault to finding in Kafka, median of " + FAULTS,
        "%.1f s",
        (delays.get(FAULTS / 2 - 1) + delays.get(FAULTS / 2)) / 2);
    put("Fault to finding in Kafka, slowest", "%.1f s", delays.get(FAULTS - 1));
  }

  private void measureWholesale(WatchClient client, TopicReader topic, Launch watch, Config config)
      throws IOException, InterruptedException {
    target.execute(name, "ALTER TABLE t ALTER COLUMN quantity TYPE int USING quantity + 1");
    long began = System.nanoTime();
    Status status = client.cutover(PATIENCE, reason -> {});
    require(status.verdict() == Verdict.DRIFTED, "a table that is all wrong is " + status);
    put("Every row wrong: to the full count", "%.1f s", secondsSince(began));
    put("Every row wrong: open findings", "%,d", status.total(TableStatus::open));
    put("Every row wrong: rows only counted", "%,d", status.total(TableStatus::unlisted));
    long overflows = 0;
    for (long quiet = System.nanoTime(); secondsSince(quiet) < 10; ) {
      overflows +=
          topic.poll().stream().filter(message -> message.value().contains("\"overflow\"")).count();
    }
    put("Every row wrong: overflow events", "%d", overflows);
    measureMemory("Every row wrong", watch, config);
  }

  private void measureMemory(String when, Launch watch, Config config) throws IOException {
    Process histogram =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "jcmd").toString(),
                Long.toString(watch.process.pid()),
                "GC.class_histogram")
            .start();
    Matcher total =
        Pattern.compile("Total\\s+\\d+\\s+(\\d+)")
            .matcher(new String(histogram.getInputStream().readAllBytes(), UTF_8));
    require(total.find(), "jcmd gave no histogram");
    put(when + ": live heap", "%.0f MiB", Long.parseLong(total.group(1)) / MIB);
    put(
        when + ": checkpoints on disk",
        "%.1f MiB",
        size(config.state().checkpoints().toFile()) / MIB);
  }

  /** Files come and go as it counts, and one that has gone is empty. */
  private static long size(File file) {
    File[] children = file.listFiles();
    return children == null
        ? file.length()
        : Stream.of(children).mapToLong(WatchBenchmark::size).sum();
  }

  private void put(String what, String format, Object figure) {
    figures.put(what, String.format(Locale.ROOT, format, figure));
    System.err.println("  " + what + ": " + figures.get(what));
  }

  private static double secondsSince(long nanos) {
    return (System.nanoTime() - nanos) / 1e9;
  }

  private static void require(boolean condition, String otherwise) {
    if (!condition) {
      throw new IllegalStateException(otherwise);
    }
  }
}

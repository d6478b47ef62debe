package dev.lockstep.testing;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.lockstep.cli.Ran;
import dev.lockstep.config.Config;
import dev.lockstep.config.ConfigFile;
import dev.lockstep.demo.LocalPostgres;
import dev.lockstep.demo.TopicReader;
import dev.lockstep.job.runtime.EmbeddedWatch;
import dev.lockstep.job.runtime.StartOptions;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.Side;
import dev.lockstep.model.result.Evidence;
import dev.lockstep.model.result.Finding;
import dev.lockstep.model.result.OverdueKeys;
import dev.lockstep.model.result.TableStatus;
import dev.lockstep.model.result.Verdict;
import dev.lockstep.model.result.WatchStatus;
import dev.lockstep.report.EnumSpelling;
import dev.lockstep.report.JsonRecords;
import dev.lockstep.watch.WatchClient;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.apache.commons.io.file.PathUtils;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Two new databases, a watch of them, and all that it says in Kafka. */
public final class Watching implements BeforeEachCallback, AfterEachCallback {
  public static final Path FLINK_CONF = Path.of("flink-conf");
  public static final Duration GRACE = Duration.ofMillis(500);

  public final Databases db = new Databases();
  private final Map<String, String> settings = new LinkedHashMap<>();
  private final List<TopicReader.Message> heard = new ArrayList<>();
  private final Deque<AutoCloseable> started = new ArrayDeque<>();
  private Path folder;
  private EmbeddedWatch watch;
  private TopicReader topic;

  @Override
  public void beforeEach(ExtensionContext context) throws IOException {
    db.beforeEach(context);
    folder = Servers.newFolder();
    set("name", db.name)
        .set("source", db.url(Side.SOURCE))
        .set("target", db.url(Side.TARGET))
        .set("tables", "[public.*]")
        .set("rounds", "{grace: 500ms}")
        .set(
            "kafka",
            "{bootstrap-servers: '" + Servers.kafka().address() + "', topic: " + db.name + "}");
  }

  @Override
  public void afterEach(ExtensionContext context) throws Exception {
    while (!started.isEmpty()) {
      started.pop().close();
    }
    db.afterEach(context);
    PathUtils.deleteDirectory(folder);
  }

  /** Closes it before the databases go. */
  public <T extends AutoCloseable> T keep(T running) {
    started.push(running);
    return running;
  }

  /** Sets a key of the config file, or removes it given null. */
  public Watching set(String key, String yaml) {
    settings.compute(key, (unused, old) -> yaml);
    return this;
  }

  /**
   * For a test that writes both sides by itself, so that a change is lost if it has not come within
   * a second.
   */
  @CanIgnoreReturnValue
  public Watching withoutPipeline() {
    return set("rounds", "{grace: 500ms, max-lag: 1s}").set("pipeline", "{max-delay: 1s}");
  }

  /** Keeps the ledger in a database of its own on the target's server, and returns its name. */
  @CanIgnoreReturnValue
  public String shareLedger() {
    LocalPostgres server = Servers.postgres(Side.TARGET);
    String database = db.name + "_ledger";
    server.execute("postgres", "CREATE DATABASE " + database);
    keep(() -> server.execute("postgres", "DROP DATABASE " + database + " WITH (FORCE)"));
    set("ledger", server.url(database));
    return database;
  }

  public Path folder() {
    return folder;
  }

  public Path file() {
    try {
      return Files.writeString(
          folder.resolve("watch.yaml"),
          settings.entrySet().stream()
              .map(entry -> entry.getKey() + ": " + entry.getValue() + "\n")
              .collect(joining()));
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  public Config config() {
    return ConfigFile.read(file(), name -> null);
  }

  /** A table {@code t} of 100 rows, replicated by a subscription. */
  public void replicatedTable() {
    db.both(
        "CREATE TABLE t (id bigint PRIMARY KEY, n bigint NOT NULL DEFAULT 0, note text DEFAULT"
            + " 'plain')");
    db.source("INSERT INTO t (id) SELECT generate_series(1, 100)");
    db.subscribe("t");
  }

  /** Flink's settings for a job that takes no checkpoint, so that its streams confirm nothing. */
  public Path withoutCheckpoints() throws IOException {
    return flinkConf("checkpointing.interval: 1s", "checkpointing.interval: 1000d");
  }

  /** A folder with Flink's usual settings, but for one replacement. */
  public Path flinkConf(String usual, String instead) throws IOException {
    Path conf = Files.createTempDirectory(folder, "flink");
    Files.writeString(
        conf.resolve("config.yaml"),
        Files.readString(FLINK_CONF.resolve("config.yaml")).replace(usual, instead));
    return conf;
  }

  /** Starts the watch in this process. */
  public void start() {
    start(FLINK_CONF);
  }

  public void start(Path flinkConf) {
    start(flinkConf, StartOptions.AS_BEFORE);
  }

  public void start(Path flinkConf, StartOptions start) {
    watch = keep(EmbeddedWatch.start(config(), flinkConf, start, null, note -> {}, state -> {}));
  }

  public void startInSync() {
    start();
    expectInSync();
  }

  public void stop() {
    watch.close();
  }

  /** Starts the watch as a process, and waits for its first record. */
  public Launch launch() {
    Launch launch = keep(Launch.start(folder, Map.of(), "watch", file(), "--format", "jsonl"));
    Waiting.until(
        "watch is running", () -> !launch.records().isEmpty() || !launch.process.isAlive());
    assertThat(launch.process.isAlive()).as("%s", launch).isTrue();
    return launch;
  }

  public Ran command(String name, Object... options) {
    return Ran.lockstep(Stream.concat(Stream.of(name, file()), Stream.of(options)).toArray());
  }

  /**
   * Runs a {@code watch} that is going to be refused. It is a process, as it takes over the JVM's
   * log.
   */
  public Launch refusedStart(Object... options) {
    return Launch.run(
            folder, Stream.concat(Stream.of("watch", file()), Stream.of(options)).toArray())
        .exits(2);
  }

  public WatchStatus status() {
    try (WatchClient client = new WatchClient(config())) {
      return client.status();
    }
  }

  public WatchStatus cutover(Duration timeout) {
    try (WatchClient client = new WatchClient(config())) {
      return client.cutover(timeout, timeout, reason -> {});
    } catch (InterruptedException interrupted) {
      throw new IllegalStateException(interrupted);
    }
  }

  /** Waits for a checkpoint that began after this call. */
  public void awaitCheckpoint() {
    Set<Optional<Path>> seen = new HashSet<>();
    Waiting.until(
        "two more checkpoints",
        () -> {
          try {
            seen.add(config().state().latestCheckpoint());
          } catch (UncheckedIOException | LockstepException beingReplaced) {
            return false;
          }
          return seen.size() > 2;
        });
  }

  /** A job on a cluster may take a while to be there. */
  public void awaitVerdict() {
    Waiting.until("there is a verdict", () -> status().verdict() != Verdict.UNKNOWN);
  }

  public void awaitUnknown(String reason) {
    Waiting.untilAsserted(
        () -> {
          WatchStatus now = status();
          assertThat(String.valueOf(now.reason())).as("%s", now).contains(reason);
        });
  }

  /** Waits until the status says that replication lags, and lists keys. */
  @CanIgnoreReturnValue
  public OverdueKeys awaitOverdue() {
    AtomicReference<WatchStatus> seen = new AtomicReference<>();
    Waiting.untilAsserted(
        () -> {
          seen.set(status());
          assertThat(seen.get().total(TableStatus::open)).isZero();
          assertThat(String.valueOf(seen.get().reason())).contains("replication is lagging");
          assertThat(seen.get().total(table -> table.gauges().overdue().count())).isPositive();
        });
    return seen.get().tables().stream()
        .map(table -> table.gauges().overdue())
        .filter(overdue -> overdue.count() > 0)
        .findFirst()
        .orElseThrow();
  }

  /** The evidence of the findings that are open. */
  public List<Evidence> evidence() {
    return openInKafka().stream().map(Finding::evidence).toList();
  }

  public WatchStatus expectInSync() {
    return expect();
  }

  /**
   * Asks for a cutover's verdict once. It must show exactly these findings, as {@link #brief}
   * writes them, in the ledger at once and in Kafka after the next checkpoint.
   */
  public WatchStatus expect(String... findings) {
    WatchStatus status = cutover(Waiting.PATIENCE);
    try (WatchClient client = new WatchClient(config())) {
      assertThat(
              status.tables().stream()
                  .flatMap(table -> client.openFindings(table.table()).stream())
                  .map(Watching::brief))
          .as("%s", status)
          .containsExactlyInAnyOrder(findings);
    }
    assertThat(status.verdict())
        .as("%s", status)
        .isEqualTo(findings.length == 0 ? Verdict.IN_SYNC : Verdict.DRIFTED);
    awaitOpenInKafka(findings);
    return status;
  }

  public void awaitOpenInKafka(String... findings) {
    Waiting.untilAsserted(
        () ->
            assertThat(openInKafka().stream().map(Watching::brief))
                .containsExactlyInAnyOrder(findings));
  }

  /**
   * What a compacted topic would hold. It fails on a record that repeats the last one with its key.
   */
  public List<Finding> openInKafka() {
    Map<String, String> latest = new LinkedHashMap<>();
    for (TopicReader.Message message : messages()) {
      if (JsonRecords.isFinding(message.value())
          && message.value().equals(latest.put(message.key(), message.value()))) {
        throw new IllegalStateException("Kafka has a duplicate: " + message);
      }
    }
    return latest.values().stream()
        .map(JsonRecords::readFinding)
        .filter(finding -> finding.state() == Finding.State.OPEN)
        .toList();
  }

  /** Every record of a type that Kafka has, once it has caught up with the present verdict. */
  public List<JsonNode> inKafka(String type) {
    Waiting.until(
        "Kafka has caught up",
        () -> {
          List<JsonNode> statuses = ofType("status");
          WatchStatus now = status();
          return !statuses.isEmpty()
              && statuses
                  .get(statuses.size() - 1)
                  .path("verdict")
                  .asText()
                  .equals(EnumSpelling.of(now.verdict()))
              && statuses.get(statuses.size() - 1).path("open").asLong()
                  == now.total(TableStatus::open);
        });
    return ofType(type);
  }

  /** The reasons of all the statuses so far. */
  public List<String> reasons() {
    return inKafka("status").stream()
        .flatMap(status -> status.findValuesAsText("reason").stream())
        .distinct()
        .toList();
  }

  private List<JsonNode> ofType(String type) {
    return messages().stream()
        .map(message -> Launch.json(message.value()))
        .filter(json -> json.path("type").asText().equals(type))
        .toList();
  }

  public List<TopicReader.Message> messages() {
    if (topic == null) {
      topic = keep(new TopicReader(Servers.kafka().address(), db.name, Map.of()));
    }
    for (List<TopicReader.Message> more = topic.poll(); !more.isEmpty(); more = topic.poll()) {
      heard.addAll(more);
    }
    return heard;
  }

  /** As in {@code changed t 7 [note]}. */
  public static String brief(Finding finding) {
    boolean names = finding.kind() == Finding.Type.CHANGED || finding.kind() == Finding.Type.SCHEMA;
    return Stream.of(
            EnumSpelling.of(finding.kind()),
            finding.table().replaceFirst("^(public|shop|scratch\\d+)\\.", ""),
            finding.key().values().stream().map(String::valueOf).collect(joining(",")),
            names ? finding.columns().keySet().toString() : "")
        .filter(part -> !part.isEmpty())
        .collect(joining(" "));
  }
}

package dev.lockstep.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.config.Config;
import dev.lockstep.config.ConfigFile;
import dev.lockstep.demo.LocalKafka;
import dev.lockstep.demo.LocalPostgres;
import dev.lockstep.demo.TopicReader;
import dev.lockstep.model.result.Verdict;
import dev.lockstep.model.result.WatchStatus;
import dev.lockstep.report.JsonRecords;
import dev.lockstep.testing.Http;
import dev.lockstep.testing.LocalFlink;
import dev.lockstep.testing.Servers;
import dev.lockstep.testing.SlowLink;
import dev.lockstep.testing.Waiting;
import dev.lockstep.testing.Watching;
import dev.lockstep.watch.WatchClient;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;

/**
 * A watch on an application cluster, as Kubernetes runs it, under live writes. Everything around it
 * fails in a seeded order while drift is planted and healed, and it must report exactly that drift.
 */
public final class FaultRun implements AutoCloseable {
  private enum Fault {
    TASK_MANAGER,
    JOB_MANAGER,
    SOURCE,
    TARGET,
    LEDGER,
    BROKER,
    CONNECTIONS
  }

  private static final int QUIET_ROWS = 100_000;
  private static final String NAME = "faults";

  private final long seed;
  private final Random random;
  private final Deque<AutoCloseable> started = new ArrayDeque<>();
  private final LocalPostgres source = postgres();
  private final LocalPostgres target = postgres();
  private final LocalPostgres ledger = postgres();
  private final LocalKafka kafka = keep(new LocalKafka(Servers.newFolder(), Map.of()));
  private final List<SlowLink> links = new ArrayList<>();
  private final Config config;
  private final LocalFlink flink;
  private final TopicReader topic;
  private final AtomicLong writes = new AtomicLong();
  private volatile boolean writing = true;

  /** By key. */
  private final Map<Integer, String> open = new TreeMap<>();

  /** All that Kafka should have been told of findings, and all that it has. */
  private final List<String> due = new ArrayList<>();

  private final List<String> heard = new ArrayList<>();
  private int planted;

  public FaultRun(long seed) throws IOException, InterruptedException {
    this.seed = seed;
    this.random = new Random(seed);
    Stream.of(source, target)
        .forEach(
            server ->
                server.execute(
                    "postgres",
                    "CREATE TABLE t (id int PRIMARY KEY, n int NOT NULL DEFAULT 0)",
                    "INSERT INTO t SELECT generate_series(1, " + (QUIET_ROWS + 500) + ")"));
    source.execute("postgres", "CREATE PUBLICATION copy FOR TABLE t");
    target.execute(
        "postgres",
        "CREATE SUBSCRIPTION copy CONNECTION '"
            + source.url("postgres")
            + "' PUBLICATION copy WITH (copy_data = false)",
        "CREATE FUNCTION lose() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END'",
        "CREATE TRIGGER lose BEFORE UPDATE ON t FOR EACH ROW WHEN (NEW.n < 0) EXECUTE FUNCTION"
            + " lose()",
        "ALTER TABLE t ENABLE REPLICA TRIGGER lose");
    for (LocalPostgres server : List.of(source, target, ledger)) {
      links.add(keep(new SlowLink(server.url("postgres"), Long.MAX_VALUE)));
    }
    Path file =
        Files.writeString(
            Servers.newFolder().resolve("watch.yaml"),
            """
            name: %s
            source: %s
            target: %s
            ledger: %s
            tables: [t]
            rounds: {grace: 500ms}
            sweep: {every: 5s}
            kafka: {bootstrap-servers: "%s", topic: %1$s}
            """
                .formatted(
                    NAME,
                    links.get(0).url(),
                    links.get(1).url(),
                    links.get(2).url(),
                    kafka.address()));
    config = ConfigFile.read(file, variable -> null);
    flink = keep(new LocalFlink("watch", file));
    topic = keep(new TopicReader(kafka.address(), NAME, Map.of()));
  }

  private LocalPostgres postgres() throws IOException {
    return keep(
        new LocalPostgres(Servers.newFolder(), Map.of("wal_retrieve_retry_interval", "200")));
  }

  private <T extends AutoCloseable> T keep(T running) {
    started.push(running);
    return running;
  }

  /** Goes through every fault, again and again until the time is up, and says what it did. */
  public String run(Duration time) throws IOException, InterruptedException {
    CompletableFuture<Void> writer =
        CompletableFuture.runAsync(this::write, task -> new Thread(task).start());
    long end = System.nanoTime() + time.toNanos();
    int faults = 0;
    expectExactly("the start");
    do {
      List<Fault> order = new ArrayList<>(List.of(Fault.values()));
      Collections.shuffle(order, random);
      for (Fault fault : order) {
        heal();
        plant();
        // So that the fault meets a doubt, a round, or a finding that is on its way to Kafka.
        Thread.sleep(random.nextInt(2500));
        inflict(fault);
        plant();
        expectExactly("fault " + ++faults + ", " + fault);
      }
    } while (System.nanoTime() - end < 0);
    writing = false;
    writer.join();
    assertThat(writes).hasValueGreaterThan(100L * faults);
    return String.format(
        Locale.ROOT,
        "Seed %d: %d faults under %,d transactions. %d differences were planted and %d healed, and"
            + " Kafka has exactly their %d records.",
        seed,
        faults,
        writes.get(),
        planted,
        planted - open.size(),
        heard.size());
  }

  private void inflict(Fault fault) throws IOException, InterruptedException {
    long away = random.nextInt(3000);
    switch (fault) {
      case TASK_MANAGER -> flink.startTaskManager(flink.killBusyTaskManager());
      case JOB_MANAGER -> {
        flink.killJobManager();
        flink.startJobManager();
        // The TaskManagers work on for a while, so a verdict now would not show the recovery.
        Waiting.until(
            "the job is restored",
            () ->
                Http.answers(flink.url("jobs"))
                    && flink.jobs().stream()
                        .anyMatch(
                            job ->
                                Http.send(flink.url("jobs/" + job + "/checkpoints"), null)
                                    .body()
                                    .matches("(?s).*\"restored\":[1-9].*\"completed\":[1-9].*")));
      }
      case SOURCE -> restart(source, away);
      case TARGET -> restart(target, away);
      case LEDGER -> restart(ledger, away);
      case BROKER -> {
        kafka.close();
        Thread.sleep(away);
        kafka.start();
      }
      case CONNECTIONS -> {
        for (int time = 0; time < 5; time++) {
          for (SlowLink link : links) {
            link.cut();
          }
          Thread.sleep(away / 5);
        }
      }
    }
  }

  private static void restart(LocalPostgres server, long away)
      throws IOException, InterruptedException {
    server.close();
    Thread.sleep(away);
    server.start();
  }

  private void plant() {
    int id = ++planted;
    int kind = random.nextInt(4);
    (kind == 0 ? source : target)
        .execute(
            "postgres",
            List.of(
                    "UPDATE t SET n = -1 WHERE id = %d",
                    "UPDATE t SET n = 1 WHERE id = %d",
                    "DELETE FROM t WHERE id = %d",
                    "INSERT INTO t VALUES (-%d)")
                .get(kind)
                .formatted(id));
    int key = kind == 3 ? -id : id;
    open.put(
        key,
        List.of("changed t %d [n]", "changed t %d [n]", "missing t %d", "extra t %d")
            .get(kind)
            .formatted(key));
    due.add("OPEN " + open.get(key));
  }

  private void heal() {
    if (!open.isEmpty() && random.nextBoolean()) {
      int key = List.copyOf(open.keySet()).get(random.nextInt(open.size()));
      String finding = open.remove(key);
      source.execute(
          "postgres", "DELETE FROM t WHERE id = " + (finding.startsWith("missing") ? key : 0));
      (finding.startsWith("changed") ? source : target)
          .execute(
              "postgres",
              (finding.startsWith("changed") ? "UPDATE t SET n = 2" : "DELETE FROM t")
                  + " WHERE id = "
                  + key);
      due.add("RESOLVED " + finding);
    }
  }

  /** The first verdict that there is must be right, and Kafka must have had nothing else. */
  private void expectExactly(String after) {
    String when = "after " + after + ", with seed " + seed;
    List<String> reasons = new ArrayList<>();
    long began = System.nanoTime();
    Waiting.until(
        "there is a verdict " + when,
        () -> {
          try (WatchClient client = new WatchClient(config)) {
            WatchStatus status = client.cutover(Waiting.PATIENCE, Waiting.PATIENCE, reasons::add);
            if (status.verdict() == Verdict.UNKNOWN) {
              assertThat(System.nanoTime() - began)
                  .as(
                      () ->
                          "the wait %s, for %s and %s%n%s"
                              .formatted(when, reasons, status.reason(), flink))
                  .isLessThan(Waiting.PATIENCE.toNanos());
              return false;
            }
            assertThat(client.openFindings("public.t").stream().map(Watching::brief))
                .as(when)
                .containsExactlyInAnyOrderElementsOf(open.values());
            assertThat(status.verdict())
                .as(when)
                .isEqualTo(open.isEmpty() ? Verdict.IN_SYNC : Verdict.DRIFTED);
            return true;
          }
        });
    Waiting.until(
        "Kafka has the findings " + when,
        () -> {
          topic.poll().stream()
              .map(TopicReader.Message::value)
              .filter(JsonRecords::isFinding)
              .map(JsonRecords::readFinding)
              .forEach(finding -> heard.add(finding.state() + " " + Watching.brief(finding)));
          return heard.size() >= due.size();
        });
    assertThat(heard).as(when).containsExactlyInAnyOrderElementsOf(due);
  }

  /** An application that connects again when the source is back. */
  private void write() {
    Random own = new Random(seed);
    while (writing) {
      try (Connection connection = source.connect("postgres");
          Statement statement = connection.createStatement()) {
        for (; writing; writes.incrementAndGet()) {
          statement.execute(
              "INSERT INTO t VALUES (%d) ON CONFLICT (id) DO UPDATE SET n = t.n + 1; DELETE FROM t WHERE id = %d"
                  .formatted(QUIET_ROWS + own.nextInt(1000), QUIET_ROWS + own.nextInt(1000)));
          LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(5));
        }
      } catch (SQLException away) {
        LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(100));
      }
    }
  }

  @Override
  public void close() throws Exception {
    writing = false;
    while (!started.isEmpty()) {
      started.pop().close();
    }
  }
}

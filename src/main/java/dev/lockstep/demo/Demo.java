package dev.lockstep.demo;

import dev.lockstep.config.Config;
import dev.lockstep.config.ConfigFile;
import dev.lockstep.config.StateDirectory;
import dev.lockstep.job.runtime.EmbeddedWatch;
import dev.lockstep.job.runtime.StartOptions;
import dev.lockstep.model.result.Finding;
import dev.lockstep.model.result.OutputRecord;
import dev.lockstep.model.result.TableStatus;
import dev.lockstep.model.result.Verdict;
import dev.lockstep.model.result.WatchStatus;
import dev.lockstep.report.EnumSpelling;
import dev.lockstep.report.JsonRecords;
import dev.lockstep.report.TextRecords;
import dev.lockstep.watch.WatchClient;
import dev.lockstep.watch.web.WebServer;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/** Shows lag being ignored and drift being caught, on real servers. */
public final class Demo {
  private static final String TOPIC = "lockstep.findings";
  private static final Duration STALL = Duration.ofSeconds(12);
  private static final Duration PATIENCE = Duration.ofSeconds(60);
  private static final Set<String> PLANTED =
      Set.of(
          "missing public.customers {id=1001}",
          "changed public.products {id=7} [price]",
          "extra public.orders {id=0}");

  private final PrintStream out;
  private final LocalPostgres source;
  private final LocalPostgres target;
  private final LocalKafka kafka;
  private final ShopWorkload shop;
  private final Path configFile;
  private final WatchClient watch;
  private final TopicReader topic;
  private final List<String> opened = new ArrayList<>();
  private int resolved;

  private Demo(DemoServers stage, Path flinkConf, PrintStream out, Consumer<StateDirectory> keepLog)
      throws IOException {
    this.out = out;
    say("Starting two PostgreSQL servers, joined by logical replication, and a Kafka broker.");
    source = stage.add(() -> new LocalPostgres(stage.path("source"), Map.of()));
    target =
        stage.add(
            () ->
                new LocalPostgres(
                    stage.path("target"), Map.of("wal_retrieve_retry_interval", "500")));
    shop = stage.add(() -> new ShopWorkload(source, target));
    kafka = stage.add(() -> new LocalKafka(stage.path("kafka"), Map.of()));

    say("A shop is taking orders on the source. Starting to watch its three tables.");
    configFile =
        Files.writeString(
            stage.path("shop.yaml"),
            """
            name: shop
            source: %s
            target: %s
            tables: [public.*]
            kafka: {bootstrap-servers: "%s", topic: %s}
            """
                .formatted(
                    source.url(ShopWorkload.DATABASE),
                    target.url(ShopWorkload.DATABASE),
                    kafka.address(),
                    TOPIC));
    Config config = ConfigFile.read(configFile, System::getenv);
    stage.add(
        () ->
            EmbeddedWatch.start(
                config, flinkConf, StartOptions.AS_BEFORE, null, note -> {}, keepLog));
    say(
        "The live page is at "
            + stage.add(() -> new WebServer(config, "127.0.0.1", 0, null)).url());
    watch = stage.add(() -> new WatchClient(config));
    topic = new TopicReader(kafka.address(), TOPIC, Map.of());
  }

  /** Returns whether Lockstep found exactly what was planted, and ended in sync. */
  public static boolean run(
      Path flinkConf, boolean keep, PrintStream out, Consumer<StateDirectory> keepLog)
      throws IOException, InterruptedException {
    try (DemoServers stage = new DemoServers()) {
      Demo demo = new Demo(stage, flinkConf, out, keepLog);
      try (TopicReader unused = demo.topic) {
        boolean exact = demo.perform();
        if (keep) {
          demo.stay();
        }
        return exact;
      }
    }
  }

  private boolean perform() throws InterruptedException {
    boolean verdicts = cutover(Verdict.IN_SYNC);

    say(
        "Stalling replication for "
            + STALL.toSeconds()
            + " seconds. Lag is not drift, so there should be no finding.");
    target.execute(ShopWorkload.DATABASE, "ALTER SUBSCRIPTION shop DISABLE");
    relay(STALL, () -> false);
    out.printf(
        Locale.ROOT,
        "  %,d keys are in doubt, with %d findings. Resuming replication.%n",
        watch.status().total(TableStatus::inDoubt),
        opened.size());
    target.execute(ShopWorkload.DATABASE, "ALTER SUBSCRIPTION shop ENABLE");
    verdicts &= cutover(Verdict.IN_SYNC);

    say(
        "Planting a lost write, a stray update and a stray row. The findings, as read back from"
            + " Kafka:");
    plant();
    relay(PATIENCE, () -> opened.size() >= PLANTED.size());
    verdicts &= cutover(Verdict.DRIFTED);

    say("Healing all three on the target.");
    heal();
    relay(PATIENCE, () -> resolved >= opened.size());
    verdicts &= cutover(Verdict.IN_SYNC);
    relay(Duration.ofSeconds(2), () -> false);

    boolean exact =
        verdicts
            && shop.isSelling()
            && opened.size() == PLANTED.size()
            && opened.containsAll(PLANTED)
            && resolved == PLANTED.size();
    say(
        exact
            ? "Lockstep found exactly what was planted, and the copy ended in sync."
            : "The demo went wrong. Planted: "
                + PLANTED
                + ". Found: "
                + opened
                + ", of which "
                + resolved
                + " resolved.");
    return exact;
  }

  private void plant() {
    target.execute(
        ShopWorkload.DATABASE,
        "CREATE FUNCTION lose() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END'",
        "CREATE TRIGGER lose BEFORE INSERT ON customers FOR EACH ROW WHEN (NEW.id = 1001) EXECUTE"
            + " FUNCTION lose()",
        "ALTER TABLE customers ENABLE REPLICA TRIGGER lose",
        "UPDATE products SET price = 0.99 WHERE id = 7",
        "INSERT INTO orders VALUES (0, 1, 2, 'test', now())");
    source.execute(
        ShopWorkload.DATABASE,
        "INSERT INTO customers VALUES (1001, 'Customer 1001', 'customer1001@example.com')");
  }

  private void heal() {
    target.execute(
        ShopWorkload.DATABASE,
        "DROP TRIGGER lose ON customers",
        "INSERT INTO customers VALUES (1001, 'Customer 1001', 'customer1001@example.com')",
        "UPDATE products SET price = 7.99 WHERE id = 7",
        "DELETE FROM orders WHERE id = 0");
  }

  private boolean cutover(Verdict expected) throws InterruptedException {
    WatchStatus status = watch.cutover(PATIENCE, PATIENCE, reason -> {});
    show(status);
    return status.verdict() == expected;
  }

  /** Prints the findings that arrive in Kafka, until the time is up or there are enough. */
  private void relay(Duration time, BooleanSupplier enough) {
    for (long start = System.nanoTime();
        System.nanoTime() - start < time.toNanos() && !enough.getAsBoolean(); ) {
      topic.poll().stream()
          .map(TopicReader.Message::value)
          .filter(JsonRecords::isFinding)
          .map(JsonRecords::readFinding)
          .forEach(
              finding -> {
                show(finding);
                if (finding.state() == Finding.State.RESOLVED) {
                  resolved++;
                } else {
                  opened.add(
                      EnumSpelling.of(finding.kind())
                          + " "
                          + finding.table()
                          + " "
                          + finding.key()
                          + (finding.kind() == Finding.Type.CHANGED
                              ? " " + finding.columns().keySet()
                              : ""));
                }
              });
    }
  }

  private void stay() {
    say(
        "Everything is still running, and findings will appear here. Ctrl-C stops it. In another"
            + " terminal, try:");
    out.println(
        "  psql "
            + target.url(ShopWorkload.DATABASE)
            + " -c 'DELETE FROM customers WHERE id = 42'");
    out.println("  bin/lockstep cutover " + configFile);
    out.println(
        "The source is "
            + source.url(ShopWorkload.DATABASE)
            + ", and the topic is "
            + TOPIC
            + " at "
            + kafka.address()
            + ".");
    relay(Duration.ofNanos(Long.MAX_VALUE), () -> false);
  }

  private void say(String line) {
    out.println();
    out.println(line);
  }

  private void show(OutputRecord event) {
    out.print(TextRecords.write(event).indent(2));
  }
}

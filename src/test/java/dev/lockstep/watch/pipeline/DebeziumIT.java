package dev.lockstep.watch.pipeline;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.cli.Ran;
import dev.lockstep.model.Endpoint;
import dev.lockstep.model.Side;
import dev.lockstep.model.result.Evidence;
import dev.lockstep.model.result.Reason;
import dev.lockstep.spi.replication.Heartbeat;
import dev.lockstep.testing.Debezium;
import dev.lockstep.testing.Engine;
import dev.lockstep.testing.Launch;
import dev.lockstep.testing.LocalConnect;
import dev.lockstep.testing.Scratch;
import dev.lockstep.testing.Scratches;
import dev.lockstep.testing.Servers;
import dev.lockstep.testing.SteadyLoad;
import dev.lockstep.testing.Waiting;
import dev.lockstep.testing.Watching;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.commons.lang3.StringUtils;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Real Debezium, Kafka and Kafka Connect between two databases. */
@Tag("pipelines")
class DebeziumIT {
  private static LocalConnect connect;

  @Order(1)
  @RegisterExtension
  final Scratches scratches = new Scratches();

  @Order(2)
  @RegisterExtension
  final Watching watch = new Watching();

  private Scratch source;
  private Scratch target;

  @BeforeAll
  static void startConnect() throws IOException {
    connect = new LocalConnect(Servers.kafka(), Duration.ofSeconds(1));
  }

  @AfterAll
  static void stopConnect() {
    connect.close();
  }

  private void between(Engine engine) {
    source = engine == Engine.POSTGRES ? watch.db.scratch(Side.SOURCE) : scratches.on(engine);
    target = watch.db.scratch(Side.TARGET);
    watch
        .set("source", source.url())
        .set("tables", "[t]")
        .set("rounds", "{grace: 500ms, max-lag: 5s}");
  }

  private Debezium copy(int rows, String... settings) {
    SteadyLoad.sabotage(target);
    Debezium pipeline = watch.keep(new Debezium(connect, source, target, settings));
    Waiting.until(
        "the snapshot is there",
        () -> target.query("SELECT count(*) FROM t").equals(List.of(Integer.toString(rows))));
    return pipeline;
  }

  private Debezium copySmallTable(String... settings) {
    String columns = "id bigint PRIMARY KEY, n decimal(20, 2), note varchar(20)";
    source.fill("t", columns, IntStream.rangeClosed(1, 9).mapToObj(id -> id + ", 10.10, 'plain'"));
    target.fill("t", columns, Stream.of());
    return copy(9, settings);
  }

  private Ran trace(Object... key) {
    return watch.command("trace", ArrayUtils.insert(0, key, (Object) "t"));
  }

  private void connectsBarrierJudgesAnIdleTable(Engine engine) {
    between(engine);
    Debezium pipeline = copySmallTable("sink:tasks.max=2", "skipped.operations=t,d");
    Ran doctor = watch.set("pipeline", pipeline.section()).command("doctor").exits(0);
    assertThat(doctor.out())
        .contains(
            "t will have the evidence barrier, or overtaken",
            "skips deletes and truncates. Set skipped.operations=none",
            "applies no truncates")
        .doesNotContain("hunter2");
    watch.startInSync();

    source.execute("DELETE FROM t WHERE id = 3", "UPDATE t SET note = 'lose' WHERE id IN (1, 2)");
    watch.expect("changed t 1 [note]", "changed t 2 [note]", "extra t 3");
    assertThat(watch.evidence()).containsOnly(Evidence.BARRIER);
    assertThat(trace("id=1").exits(1).out())
        .contains(
            "source    id: 1, n: 10.10, note: lose",
            "topic     id: 1, n: 10.10, note: lose  (update",
            "target    id: 1, n: 10.10, note: plain",
            "after the topic",
            "has consumed it");
    assertThat(trace(3, "--format", "jsonl").exits(1).records().get(0).path("parts_at").asText())
        .isEqualTo("source-connector");
    assertThat(trace(4).exits(0).out()).contains("(snapshot", "do not part");

    pipeline.pause(pipeline.sink);
    source.execute("UPDATE t SET note = 'late' WHERE id IN (1, 2, 4)");
    target.execute("DELETE FROM t WHERE id = 3");
    Waiting.untilAsserted(
        () ->
            assertThat(watch.command("status").out())
                .containsPattern("overdue +\\S+t  id=4  for \\d+ s"));
    assertThat(trace(4).exits(1).out()).contains("has not consumed it yet");
    pipeline.resume(pipeline.sink);
    watch.expectInSync();
    assertThat(watch.inKafka("finding")).hasSize(6);

    Map.of(
            pipeline.section().replace(LocalConnect.PASSWORD, "hunter2"),
            "refused the request",
            pipeline.section().replace("-sink", "-other"),
            "has no connector",
            pipeline.section().replace("source: " + pipeline.source, "source: " + pipeline.sink),
            "does not read the source",
            pipeline.section().replace("sink: " + pipeline.sink, "sink: " + pipeline.source),
            "does not carry")
        .forEach(
            (section, cause) ->
                assertThat(watch.set("pipeline", section).command("doctor").exits(2).out())
                    .contains(cause)
                    .doesNotContain("hunter2"));
  }

  @Test
  void connectsBarrierJudgesAnIdleTableInPostgres() {
    connectsBarrierJudgesAnIdleTable(Engine.POSTGRES);
  }

  @Test
  @Tag("heavy")
  void connectsBarrierJudgesAnIdleTableInMySql() {
    connectsBarrierJudgesAnIdleTable(Engine.MYSQL_8_4);
  }

  @Test
  @Tag("heavy")
  void aTargetWithNoStreamIsJudgedByTheBarrierAndNotWhileThatIsDown() {
    between(Engine.POSTGRES);
    Debezium pipeline = copySmallTable();
    watch
        .set("pipeline", pipeline.section())
        .set("target", "{url: '" + target.url() + "', stream: false}")
        .startInSync();

    pipeline.pause(pipeline.source);
    source.execute("UPDATE t SET note = 'late' WHERE id = 1");
    watch.awaitUnknown("replication is lagging: the connector " + pipeline.source + " is PAUSED");
    connect.close();
    try {
      watch.awaitUnknown("cannot reach Kafka Connect");
      assertThat(watch.cutover(Duration.ofSeconds(3)).reason().code())
          .isEqualTo(Reason.Code.BARRIER_UNAVAILABLE);
    } finally {
      connect.start();
    }
    pipeline.resume(pipeline.source);
    watch.expectInSync();

    source.execute("UPDATE t SET note = 'lose' WHERE id = 2");
    watch.expect("changed t 2 [note]");
    assertThat(watch.inKafka("finding"))
        .singleElement()
        .satisfies(finding -> assertThat(finding.path("evidence").asText()).isEqualTo("barrier"));
  }

  @ParameterizedTest
  @Tag("heavy")
  @CsvSource({
    "POSTGRES, nothing",
    "MYSQL_8_4, nothing",
    "POSTGRES, heartbeat",
    "POSTGRES, pipeline"
  })
  void everyPartStallsOrDiesUnderLoadAndOnlyFaultsAreFound(Engine engine, String configured)
      throws SQLException {
    between(engine);
    Stream.of(source, target).forEach(SteadyLoad::createTable);
    if (configured.equals("heartbeat")) {
      watch.db.both("CREATE TABLE beat " + Heartbeat.COLUMNS);
      watch.set("heartbeat", "beat");
    }
    Debezium pipeline = copy(SteadyLoad.ROWS, "snapshot.mode=no_data");
    watch
        .set("pipeline", configured.equals("pipeline") ? pipeline.section() : null)
        .set("rounds", "{max-lag: 3s}");

    try (SteadyLoad load = new SteadyLoad(source, 400)) {
      Waiting.until(
          "changes flow", () -> !target.query("SELECT id FROM t WHERE n > 0 LIMIT 1").isEmpty());
      pipeline.pause(pipeline.sink);
      load.awaitMore(1000);
      watch.start();
      watch.awaitOverdue();
      load.awaitMore(3000);
      pipeline.resume(pipeline.sink);
      watch.expectInSync();

      try (Connection holder = target.connections().open();
          Statement statement = holder.createStatement()) {
        statement.execute("BEGIN; SELECT FROM t WHERE id = 9 FOR UPDATE");
        source.execute("UPDATE t SET n = 1 WHERE id = 9");
        watch.awaitOverdue();
        load.awaitMore(5000);
      }

      pipeline.pause(pipeline.source);
      load.awaitMore(3000);
      pipeline.resume(pipeline.source);
      load.awaitMore(500);
      connect.close();
      connect.start();
      Stream.of(pipeline.source, pipeline.sink)
          .forEach(name -> connect.awaitState(name, "RUNNING"));
      watch.expectInSync();

      Servers.kafka().close();
      try {
        load.awaitMore(3000);
      } finally {
        Servers.kafka().start();
      }
      watch.expectInSync();
      assertThat(watch.inKafka("finding")).isEmpty();

      source.execute(
          "UPDATE t SET note = 'lose' WHERE id = 1", "UPDATE t SET note = 'alter' WHERE id = 2");
      target.execute("UPDATE t SET note = 'stray' WHERE id = 3");
      watch.awaitOpenInKafka("changed t 1 [note]", "changed t 2 [note]", "changed t 3 [note]");
    }
    watch.expect("changed t 1 [note]", "changed t 2 [note]", "changed t 3 [note]");
    assertThat(watch.inKafka("finding")).hasSize(3);
    assertThat(watch.inKafka("lagging")).isNotEmpty();
  }

  /** It runs every block of the guide, with this machine's addresses. */
  @Test
  @Tag("heavy")
  void theGuideLeadsFromAnEmptyTargetToTheCutOver() throws IOException {
    between(Engine.MYSQL_8_0);
    String guide =
        StringUtils.substringBefore(
                Files.readString(Path.of("docs/debezium.md")), "## When a row differs")
            .replace("old-db:3306", "127.0.0.1:" + Endpoint.parse(source.url()).port())
            .replace("\"old-db\"", "\"127.0.0.1\"")
            .replace("\"3306\"", "\"" + Endpoint.parse(source.url()).port() + "\"")
            .replace(
                "new-db:5432/shop",
                "127.0.0.1:" + Endpoint.parse(target.url()).port() + "/" + target.name())
            .replace("kafka:9092", Servers.kafka().address())
            .replace(
                "http://connect:8083",
                connect
                    .url()
                    .replace("//", "//" + LocalConnect.USER + ":" + LocalConnect.PASSWORD + "@"))
            .replaceAll("\\bshop\\b", source.name());
    Map<String, String> environment =
        Map.of(
            "SOURCE_PASSWORD",
            "change-me",
            "TARGET_PASSWORD",
            "change-me",
            "PATH",
            Path.of("bin").toAbsolutePath() + ":" + System.getenv("PATH"));
    watch.keep(
        () ->
            Stream.of("-sink", "-source")
                .forEach(
                    role -> connect.request("DELETE", "connectors/" + source.name() + role, "")));
    Launch watching = null;
    List<String> printed = new ArrayList<>();

    for (MatchResult block :
        Pattern.compile("(?s)```(\\w+)\n(.*?)```").matcher(guide).results().toList()) {
      String text = block.group(2);
      if (block.group(1).equals("sql")) {
        (text.startsWith("-- In MySQL") ? source : target).execute(text);
      } else if (text.startsWith("lockstep watch")) {
        watching =
            watch.keep(Launch.program(watch.folder(), environment, "bash", "-ec", "exec " + text));
        Launch started = watching;
        Waiting.until(
            "it is in sync", () -> started.out().contains("in-sync") || !started.process.isAlive());
        source.execute(
            "INSERT INTO orders VALUES (3, NULL, 0.01, NOW(6)); DELETE FROM orders WHERE id = 1");
      } else {
        if (text.startsWith("lockstep reset")) {
          watching.close();
        }
        printed.add(
            Launch.program(watch.folder(), environment, "bash", "-ec", text).exits(0).out());
      }
    }

    assertThat(String.join("", printed))
        .contains("will have the evidence barrier", "ready to watch", "in-sync", "removed")
        .doesNotContain("the connector");
    assertThat(target.query("SELECT id || coalesce(note, ' NULL') FROM orders WHERE id <> 2"))
        .containsExactly("3 NULL");
  }
}

package dev.lockstep.watch;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.compare.Digests;
import dev.lockstep.demo.TopicReader;
import dev.lockstep.model.Side;
import dev.lockstep.model.result.Reason;
import dev.lockstep.model.result.TableStatus;
import dev.lockstep.model.result.Verdict;
import dev.lockstep.model.result.WatchStatus;
import dev.lockstep.testing.Databases;
import dev.lockstep.testing.Waiting;
import dev.lockstep.testing.Watching;
import dev.lockstep.testing.Writer;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

@Tag("watch")
class DriftIT {
  @RegisterExtension final Watching watch = new Watching();
  private final Databases db = watch.db;

  @Test
  void everyKindOfFaultIsFoundWithItsColumnsAndResolvedWhenHealed() {
    watch.replicatedTable();
    db.target("UPDATE t SET note = 'old drift' WHERE id = 1");
    db.sabotage(
        "t",
        "INSERT OR UPDATE OR DELETE",
        """
        IF coalesce(NEW.id, OLD.id) IN (2, 3, 101) THEN RETURN NULL; END IF;
        IF NEW.id = 5 THEN NEW.note = 'mangled'; END IF;\
        """);
    watch.start();
    watch.expect("changed t 1 [note]");

    Writer hot = watch.keep(new Writer(db, "UPDATE t SET n = n + 1 WHERE id IN (5, 6)"));
    hot.awaitMore(1);
    db.source(
        "INSERT INTO t VALUES (101)",
        "UPDATE t SET n = 7, note = NULL WHERE id = 2",
        "DELETE FROM t WHERE id = 3");
    db.target(
        "UPDATE t SET n = -1 WHERE id = 4",
        "INSERT INTO t VALUES (200)",
        "DELETE FROM t WHERE id = 7");
    watch.expect(
        "changed t 1 [note]",
        "missing t 101",
        "changed t 2 [n, note]",
        "extra t 3",
        "changed t 4 [n]",
        "extra t 200",
        "missing t 7",
        "changed t 5 [note]");
    assertThat(watch.messages())
        .map(
            message ->
                new TopicReader.Message(
                    message.key(),
                    message.value().replaceAll("20\\d\\d-[-\\d]+T[:.\\d]+Z", "TIME")))
        .contains(
            new TopicReader.Message(
                "{\"name\":\"" + db.name + "\",\"table\":\"public.t\",\"key\":{\"id\":\"2\"}}",
                """
                {"v":1,"type":"finding","state":"open","table":"public.t","key":{"id":"2"},"kind":"changed",\
                "columns":{"n":{"source":"7","target":"0"},"note":{"source":null,"target":"plain"}},\
                "evidence":"barrier","rounds":2,"at":"TIME","name":"%s"}\
                """
                    .formatted(db.name)));

    db.target(
        "DROP TRIGGER sabotage ON t",
        "UPDATE t SET note = 'plain', n = 0 WHERE id IN (1, 4)",
        "INSERT INTO t VALUES (101), (7)",
        "DELETE FROM t WHERE id IN (3, 200)");
    db.source("UPDATE t SET n = n WHERE id = 2");
    hot.awaitMore(1);
    watch.expectInSync();
    assertThat(watch.inKafka("finding")).hasSize(16);
  }

  @Test
  void aHotRowAStallAndADelayedStreamRaiseNoFinding() throws Exception {
    watch.replicatedTable();
    watch.startInSync();
    Writer hot =
        watch.keep(
            new Writer(
                db,
                "UPDATE t SET n = n + 1 WHERE id = 1; INSERT INTO t (id) SELECT max(id) + 1 FROM"
                    + " t"));

    db.stall();
    hot.awaitMore(50);
    assertThat(watch.cutover(Watching.GRACE.multipliedBy(12)).verdict()).isEqualTo(Verdict.UNKNOWN);
    assertThat(watch.status().total(TableStatus::inDoubt)).isGreaterThan(10);
    db.target("ALTER SUBSCRIPTION copy ENABLE");
    watch.expectInSync();

    for (Side side : Side.values()) {
      String sender =
          db.query(
                  side,
                  "SELECT active_pid FROM pg_replication_slots WHERE slot_name = 'lockstep_"
                      + db.name
                      + "_"
                      + side
                      + "'")
              .get(0);
      signal("STOP", sender);
      try {
        assertThat(watch.cutover(Watching.GRACE.multipliedBy(10)).verdict())
            .isEqualTo(Verdict.UNKNOWN);
      } finally {
        signal("CONT", sender);
      }
      watch.expectInSync();
    }
    assertThat(watch.inKafka("finding")).isEmpty();
    assertThat(watch.inKafka("lagging")).isEmpty();
  }

  private static void signal(String signal, String process)
      throws IOException, InterruptedException {
    assertThat(new ProcessBuilder("sh", "-c", "kill -" + signal + " " + process).start().waitFor())
        .isZero();
  }

  @Test
  void aStallPastMaxLagIsOneEvent() {
    watch.replicatedTable();
    watch.set("rounds", "{grace: 500ms, max-lag: 5s}").startInSync();
    db.stall();
    db.source("UPDATE t SET n = 1");

    Waiting.until(
        "the lag is far past the limit", () -> watch.status().total(TableStatus::lagSeconds) > 12);
    assertThat(watch.status().reason())
        .isEqualTo(Reason.Code.REPLICATION_LAGGING.saying("replication is lagging"));
    db.target("ALTER SUBSCRIPTION copy ENABLE");

    watch.expectInSync();
    assertThat(watch.inKafka("lagging"))
        .singleElement()
        .satisfies(event -> assertThat(event.path("seconds").asLong()).isGreaterThan(5));
    assertThat(watch.inKafka("finding")).isEmpty();
  }

  @Test
  void cutoverOnIdleDatabasesNeverMissesAStrayWriteMadeJustBefore() {
    watch.replicatedTable();
    db.target("ALTER DATABASE " + db.name + " SET synchronous_commit = off");
    watch.startInSync();
    for (int id = 1; id <= 4; id++) {
      db.target("UPDATE t SET n = 1 WHERE id = " + id);
      watch.expect("changed t " + id + " [n]");
      db.target("UPDATE t SET n = 0 WHERE id = " + id);
      watch.expectInSync();
    }
  }

  @Test
  void healthyReplicationNeedsNoQuery() {
    watch.replicatedTable();
    watch.startInSync();
    try (Writer writer =
        new Writer(db, "UPDATE t SET n = n + 1 WHERE id = 1 + (SELECT floor(random() * 100))")) {
      writer.awaitMore(1000);
    }
    WatchStatus status = watch.expectInSync();
    assertThat(status.total(TableStatus::changes)).isGreaterThanOrEqualTo(1000);
    assertThat(status.total(TableStatus::queried) * 100)
        .isLessThan(status.total(TableStatus::changes));
  }

  @Test
  void aTableThatIsWrongWholesaleGivesOneOverflowAndACount() {
    watch.replicatedTable();
    db.source("INSERT INTO t (id) SELECT generate_series(101, 3000)");
    Waiting.until(
        "the rows are copied",
        () -> db.query(Side.TARGET, "SELECT count(*) FROM t").equals(List.of("3000")));
    db.target("UPDATE t SET n = 1");
    watch.set("rounds", "{grace: 500ms, max-open: 20}").start();

    WatchStatus status = watch.cutover(Waiting.PATIENCE);
    assertThat(status.tables())
        .singleElement()
        .extracting(TableStatus::verdict, TableStatus::open, TableStatus::unlisted)
        .containsExactly(Verdict.DRIFTED, 20L, 2980L);
    assertThat(watch.inKafka("finding")).hasSize(20);

    // Healing only what was listed must not pass for a cure.
    String listed =
        watch.openInKafka().stream().map(finding -> finding.key().get("id")).collect(joining(","));
    db.target("UPDATE t SET n = 0 WHERE id IN (" + listed + ")");
    assertThat(watch.cutover(Waiting.PATIENCE).verdict()).isEqualTo(Verdict.DRIFTED);
    db.target("UPDATE t SET n = 0");
    watch.expectInSync();
    assertThat(watch.inKafka("overflow"))
        .singleElement()
        .satisfies(event -> assertThat(event.path("unlisted").asLong()).isEqualTo(2980));
  }

  @Test
  void withValuesOffNoValueLeavesTheJob() throws IOException {
    db.both("CREATE TABLE keyless (secret text)");
    watch.replicatedTable();
    db.target(
        "UPDATE t SET note = 'hunter2' WHERE id = 1", "INSERT INTO keyless VALUES ('hunter2')");
    watch.set("values", "false").set("rounds", "{grace: 500ms, max-lag: 1s}").start();

    watch.expect("changed t 1 [note]", "extra keyless " + Digests.sha256(List.of("hunter2")));
    assertThat(watch.messages().toString())
        .contains("\"columns\":{\"note\":{}}")
        .doesNotContain("hunter2");
    watch.stop();
    assertThat(new String(Files.readAllBytes(watch.config().state().ledger()), UTF_8))
        .contains("key_sha256")
        .doesNotContain("hunter2");
  }
}

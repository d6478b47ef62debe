package dev.lockstep.watch;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.model.Side;
import dev.lockstep.model.result.Finding;
import dev.lockstep.model.result.TableStatus;
import dev.lockstep.model.result.Verdict;
import dev.lockstep.report.JsonRecords;
import dev.lockstep.testing.Databases;
import dev.lockstep.testing.Launch;
import dev.lockstep.testing.Servers;
import dev.lockstep.testing.Waiting;
import dev.lockstep.testing.Watching;
import dev.lockstep.watch.ledger.Ledger;
import dev.lockstep.watch.ledger.LedgerEntry;
import dev.lockstep.watch.ledger.LedgerLocator;
import dev.lockstep.watch.ledger.Outbox;
import dev.lockstep.watch.notify.KafkaPublisher;
import java.io.IOException;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.List;
import java.util.Set;
import org.apache.commons.io.file.PathUtils;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The topic comes to hold the last word on every finding, once, and no output holds the job up. */
@Tag("watch")
class OutboxIT {
  @RegisterExtension final Watching watch = new Watching();
  private final Databases db = watch.db;
  private String kafka;

  @BeforeEach
  void replicate() {
    watch.replicatedTable();
    kafka = "{bootstrap-servers: '" + Servers.kafka().address() + "', topic: " + db.name + "}";
  }

  @Test
  void aTopicThatIsAddedLaterGetsTheOpenFindingsAndThenWhatItMissed() {
    db.target("DELETE FROM t WHERE id IN (1, 2)");
    watch.set("kafka", null).start();
    assertThat(watch.cutover(Waiting.PATIENCE).total(TableStatus::open)).isEqualTo(2);
    watch.stop();
    watch.set("kafka", kafka).start();
    watch.expect("missing t 1", "missing t 2");
    watch.stop();

    db.target("INSERT INTO t VALUES (1)", "DELETE FROM t WHERE id = 3");
    watch.set("kafka", null).start();
    assertThat(watch.cutover(Waiting.PATIENCE).total(TableStatus::open)).isEqualTo(2);
    watch.stop();
    watch.set("kafka", kafka).start();
    watch.expect("missing t 2", "missing t 3");
    assertThat(watch.inKafka("finding")).hasSize(4);
  }

  @Test
  void aLedgerThatIsLostOrPutBackRepeatsNothing() throws IOException {
    db.target("DELETE FROM t WHERE id IN (1, 2)");
    watch.start();
    watch.expect("missing t 1", "missing t 2");
    watch.stop();
    PathUtils.deleteDirectory(watch.config().state().root());
    db.target("INSERT INTO t VALUES (1)");
    watch.start();
    watch.expect("missing t 2");
    assertThat(watch.inKafka("finding")).hasSize(3);
    watch.stop();

    // A copy of the ledger still has records that were sent, as after a crash just past their
    // commit.
    Finding open = Finding.ofTable("public.gone", Side.SOURCE);
    BitSet both = new BitSet();
    both.set(0, 2);
    long now = System.currentTimeMillis();
    for (int time = 0; time < 2; time++) {
      try (Ledger ledger = LedgerLocator.open(watch.config());
          KafkaPublisher publisher = new KafkaPublisher(watch.config(), ledger, table -> true)) {
        ledger.write(
            List.of(
                LedgerEntry.of(open, db.name, now), LedgerEntry.of(open.resolved(), db.name, now)),
            both,
            Set.of(Outbox.Output.KAFKA),
            now);
        publisher.deliver();
        assertThat(ledger.outbox(Outbox.Output.KAFKA).oldest(1)).isEmpty();
      }
    }
    Waiting.until(
        "both words are read",
        () -> watch.messages().stream().filter(each -> each.key().contains("gone")).count() >= 2);
    assertThat(watch.messages()).filteredOn(each -> each.key().contains("gone")).hasSize(2);
  }

  @Test
  void whileTheBrokerIsAwayTheSlotsMoveOnAndAKilledJobLosesNothing() {
    Launch first = watch.launch();
    watch.expectInSync();
    Servers.kafka().close();
    try {
      db.target("DELETE FROM t WHERE id = 1");
      Waiting.until("the finding is printed", () -> first.out().contains("\"missing\""));
      awaitSlotsPastNow();
      first.close();
    } finally {
      Servers.kafka().start();
    }
    db.target("INSERT INTO t VALUES (1)");
    watch.startInSync();
    Waiting.untilAsserted(
        () ->
            assertThat(watch.inKafka("finding"))
                .extracting(finding -> finding.path("state").asText())
                .containsExactly("open", "resolved"));
  }

  @Test
  void whileNobodyReadsStandardOutputTheSlotsMoveOnAndNoRecordIsLost() throws IOException {
    db.target("INSERT INTO t SELECT generate_series(101, 3100)");
    Process process =
        new ProcessBuilder(
                Path.of("bin/lockstep").toAbsolutePath().toString(),
                "watch",
                watch.file().toString(),
                "--format",
                "jsonl")
            .redirectError(ProcessBuilder.Redirect.DISCARD)
            .start();
    watch.keep(() -> process.destroyForcibly().waitFor());
    Waiting.until("the ledger has them all", () -> watch.status().total(TableStatus::open) == 3000);
    awaitSlotsPastNow();
    assertThat(watch.cutover(Waiting.PATIENCE).verdict()).isEqualTo(Verdict.DRIFTED);
    assertThat(
            process
                .inputReader(UTF_8)
                .lines()
                .filter(JsonRecords::isFinding)
                .limit(3000)
                .distinct())
        .hasSize(3000);
  }

  private void awaitSlotsPastNow() {
    for (Side side : Side.values()) {
      String end = db.query(side, "SELECT pg_current_wal_lsn()").get(0);
      Waiting.until(
          "the slot has moved on",
          () ->
              !db.query(
                      side,
                      "SELECT 1 FROM pg_replication_slots WHERE slot_name LIKE 'lockstep_"
                          + db.name
                          + "%' AND confirmed_flush_lsn > '"
                          + end
                          + "'")
                  .isEmpty());
    }
  }
}

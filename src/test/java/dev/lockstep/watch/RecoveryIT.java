package dev.lockstep.watch;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.cli.Ran;
import dev.lockstep.config.Config;
import dev.lockstep.config.StateDirectory;
import dev.lockstep.demo.TopicReader;
import dev.lockstep.job.WatchJob;
import dev.lockstep.job.runtime.EmbeddedFlink;
import dev.lockstep.model.Side;
import dev.lockstep.model.result.TableStatus;
import dev.lockstep.model.result.Verdict;
import dev.lockstep.spi.Stores;
import dev.lockstep.testing.Copies;
import dev.lockstep.testing.Databases;
import dev.lockstep.testing.Launch;
import dev.lockstep.testing.Orders;
import dev.lockstep.testing.Servers;
import dev.lockstep.testing.Waiting;
import dev.lockstep.testing.Watching;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.io.file.PathUtils;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.testutils.CommonTestUtils;
import org.apache.flink.runtime.testutils.MiniClusterResourceConfiguration;
import org.apache.flink.test.util.MiniClusterWithClientResource;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("watch")
class RecoveryIT {
  @RegisterExtension final Watching watch = new Watching();
  private final Databases db = watch.db;

  @Test
  void driftAmongConcurrentCopiesAndFailoversIsAllFoundWithoutASecondSweep() throws Exception {
    watch.replicatedTable();
    // These rows never reach the target's stream, so only the source's can tell of them.
    db.sabotage("t", "INSERT", "IF NEW.id % 499 = 0 THEN RETURN NULL; END IF;");
    Config config = watch.config();
    Configuration settings = EmbeddedFlink.settings(Watching.FLINK_CONF);
    MiniClusterWithClientResource flink =
        new MiniClusterWithClientResource(
            new MiniClusterResourceConfiguration.Builder()
                .setConfiguration(settings)
                .setNumberTaskManagers(1)
                .setNumberSlotsPerTaskManager(2)
                .build());
    flink.before();
    watch.keep(config.state().claim());
    watch.keep(flink::after);
    MiniCluster cluster = flink.getMiniCluster();
    JobGraph job;
    try (Stores stores = db.open()) {
      new WatchResources(config, stores, note -> {}).create(Set.of(Side.values()), reason -> {});
      WatchSpec spec =
          new WatchSpec(
              config, Doctor.examine(config, stores).pairs(), Set.of(Side.values()), null);
      new StartupStatus(spec).begin();
      job = WatchJob.graph(spec, settings);
    }
    cluster.submitJob(job).get();
    watch.expectInSync();
    CommonTestUtils.waitForNewCheckpoint(job.getJobID(), cluster);

    try (Copies copies = new Copies(db, 1000)) {
      for (int failover = 0; failover < 4; failover++) {
        copies.awaitMore();
        CommonTestUtils.waitForNewCheckpoint(job.getJobID(), cluster);
        cluster.terminateTaskManager(failover).get();
        cluster.startTaskManager();
      }
    }

    List<String> lost =
        db.query(Side.SOURCE, "SELECT 'missing t ' || id FROM t WHERE id % 499 = 0");
    assertThat(lost).hasSizeGreaterThan(20);
    assertThat(watch.expect(lost.toArray(String[]::new)).total(TableStatus::sweptRows))
        .isEqualTo(100);
  }

  @Test
  void afterKillOrCtrlCOpenFindingsAreStillOpenAndKafkaHasNoDuplicate() {
    watch.replicatedTable();
    db.target("UPDATE t SET n = 1 WHERE id = 1");
    Launch first = watch.launch();
    watch.expect("changed t 1 [n]");

    // Killed as soon as the second finding is printed, which is mostly before its checkpoint.
    db.target("DELETE FROM t WHERE id = 2");
    Waiting.until("the second finding", () -> first.out().contains("\"missing\""));
    first.close();
    Ran dead = watch.command("status", "--format", "jsonl");
    assertThat(dead.exit()).isEqualTo(2);
    assertThat(dead.records().get(0).path("verdict").asText()).isEqualTo("unknown");
    Ran refused = watch.command("cutover");
    assertThat(refused.exit()).isEqualTo(2);
    assertThat(refused.err()).contains("watch is not running");

    db.target("INSERT INTO t VALUES (300)");
    Launch second = watch.launch();
    assertThat(second.err()).contains("resuming from");
    watch.expect("changed t 1 [n]", "missing t 2", "extra t 300");
    assertThat(watch.command("cutover").exit()).isEqualTo(1);
    assertThat(watch.command("status", "--findings").out())
        .contains("changed   public.t  id=1  n: 0 -> 1", "drifted   3 open findings");

    second.process.destroy();
    second.exit();
    db.target("DELETE FROM t WHERE id = 300");
    watch.launch();
    watch.expect("changed t 1 [n]", "missing t 2");
    assertThat(watch.inKafka("finding")).hasSize(4);
    assertThat(watch.reasons()).noneMatch(reason -> reason.contains("gap"));
  }

  @Test
  void anInterruptedSweepDoesNotReadItsFinishedChunksAgain() {
    int rows = 200_000;
    Stream.of(Side.values()).forEach(side -> Orders.BIGINT.create(db.scratch(side), "t", rows));
    db.target("DELETE FROM t WHERE id IN (5, 199995)");
    watch.set("sweep", "{max-rows-per-second: 20000}").set("rounds", "{grace: 500ms, max-lag: 1s}");
    watch.start();
    Waiting.until(
        "the sweep is far on", () -> watch.status().total(TableStatus::sweptRows) > 0.7 * rows);
    watch.stop();

    long before = Orders.scanned(db.scratch(Side.TARGET));
    watch.start();
    watch.expect("missing t 5", "missing t 199995");
    assertThat(watch.status().total(TableStatus::sweptRows)).isEqualTo(rows);
    watch.stop();
    assertThat(Orders.scanned(db.scratch(Side.TARGET)) - before).isBetween(1L, rows * 7L / 10);
  }

  @ParameterizedTest
  @ValueSource(strings = {"moved", "_metadata", "shared"})
  void aCheckpointThatCannotBeUsedGivesWayToTheLedgerAndASweep(String damage) throws IOException {
    watch.replicatedTable();
    db.target("DELETE FROM t WHERE id = 1");
    // Small state would otherwise be kept inside the checkpoint's own file.
    Path conf =
        watch.flinkConf(
            "execution.checkpointing.num-retained: 1",
            "execution.checkpointing.data-inline-threshold: 0");
    watch.start(conf);
    watch.expect("missing t 1");
    watch.awaitCheckpoint();
    watch.stop();
    StateDirectory state = watch.config().state();
    if (damage.equals("moved")) {
      Files.move(state.root(), watch.folder().resolve("moved"));
      watch.set("state-dir", "moved");
    } else {
      try (Stream<Path> files = Files.walk(state.checkpoints())) {
        for (Path file :
            files
                .filter(Files::isRegularFile)
                .filter(each -> each.toString().contains(damage))
                .toList()) {
          Files.writeString(file, "damaged");
        }
      }
    }
    db.target("DELETE FROM t WHERE id = 2");
    Launch launch = watch.launch();
    assertThat(launch.records().get(0).path("open").asLong()).isEqualTo(1);
    Waiting.until("it says so", () -> launch.err().contains("the checkpoint cannot be used"));
    watch.expect("missing t 1", "missing t 2");
    assertThat(watch.inKafka("finding")).hasSize(2);
  }

  @Test
  void theStateFolderIsMadePrivate() throws IOException {
    watch.replicatedTable();
    Path root = Files.createDirectory(watch.config().state().root());
    Files.setPosixFilePermissions(root, PosixFilePermissions.fromString("rwxr-xr-x"));
    watch.start();
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(root)))
        .isEqualTo("rwx------");
  }

  @Test
  void aDroppedSlotOrPublicationIsAGap() {
    watch.replicatedTable();
    watch.startInSync();
    watch.stop();
    db.target("UPDATE t SET n = 1 WHERE id = 1");
    dropSlot(Side.TARGET);
    int before = watch.messages().size();
    watch.start();
    watch.expect("changed t 1 [n]");
    expectUnknownThenDrifted(before);

    db.target("UPDATE t SET n = 0 WHERE id = 1");
    watch.expectInSync();
    db.sabotage("t", "DELETE", "RETURN NULL;");
    db.source("DROP PUBLICATION lockstep_" + db.name + "_source; DELETE FROM t WHERE id = 2");
    watch.expect("extra t 2");

    db.source("DELETE FROM t WHERE id = 3");
    dropSlot(Side.SOURCE);
    watch.expect("extra t 2", "extra t 3");
  }

  @Test
  void aCheckpointOlderThanItsSlotIsAGap() throws IOException {
    watch.replicatedTable();
    watch.startInSync();
    watch.awaitCheckpoint();
    watch.stop();
    db.target("UPDATE t SET n = 1 WHERE id = 1");
    String slot = "'lockstep_" + db.name + "_target'";
    Waiting.until(
        "the slot is free",
        () ->
            db.query(
                    Side.TARGET,
                    "SELECT active FROM pg_replication_slots WHERE slot_name = " + slot)
                .equals(List.of("f")));
    db.target("SELECT pg_replication_slot_advance(" + slot + ", pg_current_wal_lsn())");

    int before = watch.messages().size();
    watch.start();
    watch.expect("changed t 1 [n]");
    expectUnknownThenDrifted(before);

    // With the checkpoints gone altogether, the ledger's findings are still taken up.
    watch.stop();
    PathUtils.deleteDirectory(watch.config().state().checkpoints());
    db.target("UPDATE t SET n = 0 WHERE id = 1");
    watch.set("kafka", null).start();
    assertThat(watch.cutover(Waiting.PATIENCE).verdict()).isEqualTo(Verdict.IN_SYNC);
    assertThat(watch.command("status", "--findings").out()).startsWith("in-sync");
  }

  private void expectUnknownThenDrifted(int from) {
    assertThat(watch.reasons()).contains("sweeping: a gap in the target's stream");
    assertThat(watch.messages().stream().skip(from).map(TopicReader.Message::value))
        .noneMatch(value -> value.contains("in-sync"));
  }

  private void dropSlot(Side side) {
    String slot =
        " FROM pg_replication_slots WHERE slot_name = 'lockstep_" + db.name + "_" + side + "'";
    Waiting.until(
        "the slot is dropped",
        () -> {
          db.on(side, "SELECT pg_terminate_backend(active_pid, 5000)" + slot);
          return !db.query(
                  side, "SELECT pg_drop_replication_slot(slot_name)" + slot + " AND NOT active")
              .isEmpty();
        });
  }

  @Test
  void aDatabaseThatGoesAwayIsRetriedAndDoesNotWaitForLockstep() throws IOException {
    watch.replicatedTable();
    // A server waits for a reader that stays, and has not confirmed all that it was sent.
    watch.set("kafka", null).start(watch.withoutCheckpoints());
    assertThat(watch.cutover(Waiting.PATIENCE).verdict()).isEqualTo(Verdict.IN_SYNC);

    for (Side side : Side.values()) {
      db.target("DELETE FROM t WHERE id = (SELECT min(id) FROM t)");
      Servers.postgres(side).close();
      try {
        Waiting.until(
            "the server has stopped",
            () -> !Files.exists(Servers.folder(side).resolve("postmaster.pid")));
        watch.awaitUnknown("cannot reach the " + side);
        assertThat(watch.cutover(Duration.ofSeconds(1)).verdict()).isEqualTo(Verdict.UNKNOWN);
      } finally {
        Servers.postgres(side).start();
      }
      assertThat(watch.cutover(Waiting.PATIENCE).total(TableStatus::open))
          .isEqualTo(side == Side.SOURCE ? 1 : 2);
    }
  }

  /** The second client gives up quickly, so that the outage outlasts it. */
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aBrokerThatGoesAwayLosesNoFinding(boolean impatient) {
    watch.replicatedTable();
    if (impatient) {
      watch.set(
          "kafka",
          "{bootstrap-servers: '%s', topic: %s, properties: {max.block.ms: 4000, request.timeout.ms: 3000, delivery.timeout.ms: 4000}}"
              .formatted(Servers.kafka().address(), db.name));
    }

    watch.startInSync();
    db.source("UPDATE t SET n = 1");
    Waiting.until(
        "the job has counted changes", () -> watch.status().total(TableStatus::changes) >= 100);
    String end = db.query(Side.SOURCE, "SELECT pg_current_wal_lsn()").get(0);
    Waiting.until(
        "they are checkpointed",
        () ->
            db.query(
                    Side.SOURCE,
                    "SELECT 1 FROM pg_replication_slots WHERE confirmed_flush_lsn < '" + end + "'")
                .isEmpty());
    Servers.kafka().close();
    try {
      db.target("DELETE FROM t WHERE id = 1");
      watch.awaitUnknown("cannot reach Kafka");
      Waiting.until(
          "the ledger has the finding", () -> watch.status().total(TableStatus::open) == 1);
      if (impatient) {
        // Each checkpoint takes a second, and none waits for the broker.
        IntStream.range(0, 3).forEach(time -> watch.awaitCheckpoint());
      }
      assertThat(watch.cutover(Duration.ofSeconds(1)).verdict()).isEqualTo(Verdict.UNKNOWN);
    } finally {
      Servers.kafka().start();
    }
    watch.expect("missing t 1");
  }
}

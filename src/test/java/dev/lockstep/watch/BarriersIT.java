package dev.lockstep.watch;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.cli.Ran;
import dev.lockstep.config.StateDirectory;
import dev.lockstep.model.Side;
import dev.lockstep.model.result.Evidence;
import dev.lockstep.model.result.OverdueKeys;
import dev.lockstep.model.result.TableStatus;
import dev.lockstep.model.result.Verdict;
import dev.lockstep.model.result.WatchStatus;
import dev.lockstep.spi.Stores;
import dev.lockstep.testing.Databases;
import dev.lockstep.testing.Launch;
import dev.lockstep.testing.Waiting;
import dev.lockstep.testing.Watching;
import dev.lockstep.testing.Writer;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

@Tag("watch")
class BarriersIT {
  private static final String TABLE =
      "CREATE TABLE t (id bigint PRIMARY KEY, n bigint NOT NULL DEFAULT 0)";

  @RegisterExtension final Watching watch = new Watching();
  private final Databases db = watch.db;

  @Test
  void aHeartbeatRowIsTheBarrierOfAPipelineThatKeepsCommitOrder() {
    db.both(TABLE, "CREATE TABLE beat (name text PRIMARY KEY, position bigint NOT NULL)");
    watch.set("heartbeat", "public.beat").set("pipeline", "{ordered: true}").start();
    Waiting.until("a heartbeat is written", () -> !db.query(Side.SOURCE, "TABLE beat").isEmpty());
    db.source("INSERT INTO t VALUES (1), (2), (3)");
    assertThat(watch.cutover(Watching.GRACE.multipliedBy(10)).verdict()).isEqualTo(Verdict.UNKNOWN);

    // The pipeline is this test. It loses a row, and from then on carries the heartbeat.
    db.target("INSERT INTO t VALUES (1), (3)", "INSERT INTO beat VALUES ('" + db.name + "', 0)");
    watch.keep(
        new Writer(
            db,
            (source, number) -> {
              db.target(
                  "UPDATE beat SET position = "
                      + db.query(Side.SOURCE, "SELECT position FROM beat").get(0));
              LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(100));
            }));
    WatchStatus status = watch.expect("missing t 2");
    assertThat(status.tables()).extracting(TableStatus::table).containsExactly("public.t");
    assertThat(watch.inKafka("finding"))
        .singleElement()
        .satisfies(finding -> assertThat(finding.path("evidence").asText()).isEqualTo("barrier"));
  }

  @Test
  void withNoBarrierAChangeIsOverdueUntilItIsOvertaken() {
    db.both(TABLE, "CREATE TABLE quiet (LIKE t INCLUDING ALL)");
    db.source("INSERT INTO quiet VALUES (1)");
    assertThat(watch.set("rounds", "{grace: 500ms, max-lag: 2s}").command("doctor").out())
        .contains("public.t will have the evidence overtaken", "1,316 later keys");
    watch.start();
    Waiting.until(
        "t is in sync",
        () ->
            watch.status().tables().stream().anyMatch(table -> table.verdict() == Verdict.IN_SYNC));
    db.source("INSERT INTO t VALUES (1), (2)");

    // What quiet has lacked from the start may be held up by the same stall.
    Waiting.until("the stall is long", () -> watch.status().total(TableStatus::lagSeconds) > 7);
    Ran cutover = watch.command("cutover", "--timeout", "1s").exits(2);
    assertThat(cutover.out())
        .containsPattern(
            "unknown +replication is lagging\\s(.*\\s)? +overdue +public.t +id=\\d +for \\d+"
                + " s\\s+overdue +public.t +id=\\d");
    assertThat(cutover.err()).contains("overdue   public.t  id=2");
    assertThat(watch.inKafka("lagging")).hasSize(1);
    assertThat(watch.inKafka("finding")).isEmpty();

    db.target("INSERT INTO quiet VALUES (1)", "INSERT INTO t VALUES (1)");
    for (Side side : Side.values()) {
      db.on(side, "INSERT INTO t SELECT generate_series(10, 1500)");
    }
    watch.expect("missing t 2");
    assertThat(watch.evidence()).containsExactly(Evidence.OVERTAKEN);
  }

  @Test
  void withNoBarrierAnEqualCopyWaitsForNoTimer() {
    db.both(TABLE, "INSERT INTO t VALUES (1)");
    watch.set("rounds", "{grace: 1d, max-lag: 1d}").startInSync();
    db.source("UPDATE t SET n = 1");
    db.target("UPDATE t SET n = 1");
    db.source("UPDATE t SET n = 1");
    watch.expectInSync();
  }

  @Test
  void theUsersQueryIsABarrierAndOneThatFailsIsTheReason() {
    db.both(TABLE);
    db.target(
        "CREATE TABLE applied (lane int, lsn pg_lsn)",
        "INSERT INTO applied VALUES (1, NULL), (2, NULL)");
    watch.set("tables", "[t]").set("rounds", "{grace: 500ms, max-lag: 1s}");
    Map.of(
            "SELECT lsn FROM nothing",
            "does not exist",
            "SELECT 'soon'",
            "must be an LSN",
            "SELECT 'FFFF/0'",
            "past the end")
        .forEach(
            (query, cause) ->
                assertThat(
                        watch
                            .set("pipeline", "{position-query: \"" + query + "\"}")
                            .command("doctor")
                            .exits(2)
                            .out())
                    .contains(cause));
    watch
        .set(
            "pipeline",
            "{position-query: \"SELECT lsn FROM applied WHERE jsonb '[1]' ? '1' IS NOT NULL;\"}")
        .startInSync();

    db.source("INSERT INTO t VALUES (1), (2)");
    String applied =
        "UPDATE applied SET lsn = '"
            + db.query(Side.SOURCE, "SELECT pg_current_wal_insert_lsn()").get(0)
            + "'";
    db.target("INSERT INTO t VALUES (1)", applied + " WHERE lane = 1");
    assertThat(watch.awaitOverdue().oldest())
        .extracting(OverdueKeys.Entry::key)
        .containsExactly(Map.of("id", "2"));
    db.target("ALTER TABLE applied RENAME lsn TO other");
    watch.awaitUnknown("position-query gives no position");
    db.target("ALTER TABLE applied RENAME other TO lsn", applied);

    watch.expect("missing t 2");
    assertThat(watch.evidence()).containsExactly(Evidence.BARRIER);
  }

  @Test
  void withMaxDelayARoundWaitsThatOut() {
    db.both(TABLE);
    watch.set("pipeline", "{max-delay: 4s}").startInSync();

    db.source("INSERT INTO t VALUES (1), (2)");
    Waiting.until(
        "both keys are in a round", () -> watch.status().total(TableStatus::queried) >= 2);
    db.target("INSERT INTO t VALUES (1)");

    watch.expect("missing t 2");
    assertThat(watch.inKafka("finding"))
        .singleElement()
        .satisfies(finding -> assertThat(finding.path("evidence").asText()).isEqualTo("timeout"));
  }

  @Test
  void aTableThatIsStillBeingCopiedIsUnknownAndNotSwept() throws SQLException {
    db.both(TABLE);
    db.source("INSERT INTO t SELECT generate_series(1, 5000)");
    db.sabotage("t", "INSERT", "PERFORM pg_advisory_xact_lock_shared(1);");
    try (Connection gate = db.connect(Side.TARGET);
        Statement statement = gate.createStatement()) {
      statement.execute("SELECT pg_advisory_lock(1)");
      // The watch is there first, since a slot cannot be made while the copy's transaction is open.
      try (Stores stores = db.open();
          StateDirectory.Claim unused = watch.config().state().claim()) {
        new WatchResources(watch.config(), stores, note -> {})
            .create(Set.of(Side.values()), reason -> {});
      }
      db.startSubscribing("t");
      watch.start();
      watch.awaitUnknown("subscription copy is still copying");
      assertThat(watch.cutover(Watching.GRACE.multipliedBy(8)).tables())
          .singleElement()
          .extracting(TableStatus::verdict, TableStatus::sweptRows)
          .containsExactly(Verdict.UNKNOWN, 0L);
    }
    assertThat(watch.expectInSync().total(TableStatus::sweptRows)).isEqualTo(5000);
    assertThat(watch.inKafka("finding")).isEmpty();
  }

  @Test
  void aFirstStartWaitsForTheCopysTransactionAndSaysSo() throws SQLException {
    db.both(TABLE);
    db.source("INSERT INTO t SELECT generate_series(1, 5000)");
    db.sabotage("t", "INSERT", "PERFORM pg_current_xact_id(), pg_advisory_xact_lock_shared(1);");
    try (Connection gate = db.connect(Side.TARGET);
        Statement statement = gate.createStatement()) {
      statement.execute("SELECT pg_advisory_lock(1)");
      db.startSubscribing("t");
      Waiting.until(
          "the copy is under way",
          () -> !db.query(Side.TARGET, "SELECT 1 FROM pg_locks WHERE NOT granted").isEmpty());
      Launch launch = watch.launch();
      watch.awaitUnknown("the target's stream cannot start until");
      assertThat(launch.records())
          .allMatch(status -> status.path("verdict").asText().equals("unknown"));
    }
    watch.expectInSync();
    assertThat(watch.inKafka("finding")).isEmpty();
  }

  @Test
  void asynchronousCommitsAreCoveredByTheNextVerdict() {
    watch.replicatedTable();
    db.source(
        "ALTER DATABASE " + db.name + " SET synchronous_commit = off",
        "ALTER SYSTEM SET wal_writer_delay = '10s'",
        "SELECT pg_reload_conf()");
    db.sabotage("t", "UPDATE", "IF NEW.n < 0 THEN RETURN NULL; END IF;");
    watch.startInSync();
    watch.keep(new Writer(db, "UPDATE t SET n = n + 1 WHERE id = 100"));
    for (int id = 1; id <= 2; id++) {
      db.source("UPDATE t SET n = -1 WHERE id = " + id);
      watch.expect("changed t " + id + " [n]");
      db.source("UPDATE t SET n = 1 WHERE id = " + id);
      watch.expectInSync();
    }
    assertThat(watch.inKafka("finding")).hasSize(4);
  }

  @Test
  void aCommitThatWaitsForASynchronousStandbyIsNoDrift() {
    watch.replicatedTable();
    // Sweeps see the target ahead of the source, even though the streams agree.
    watch.set("sweep", "{every: 1s}").startInSync();
    CompletableFuture<Void> commit = commitUnseen(Side.SOURCE, "UPDATE t SET n = 1 WHERE id = 1");
    Waiting.until(
        "the target has it",
        () -> db.query(Side.TARGET, "SELECT n FROM t WHERE id = 1").equals(List.of("1")));
    assertThat(db.query(Side.SOURCE, "SELECT n FROM t WHERE id = 1")).containsExactly("0");

    assertThat(watch.cutover(Watching.GRACE.multipliedBy(12)).verdict()).isEqualTo(Verdict.UNKNOWN);
    setStandbys(Side.SOURCE, "copy");
    commit.join();

    watch.keep(new Writer(db, "UPDATE t SET n = n + 1 WHERE id = 1")).awaitMore(2);
    watch.expectInSync();
    assertThat(watch.inKafka("finding")).isEmpty();
  }

  @Test
  void aStrayWriteThatWaitsForASynchronousStandbyIsNotMissed() {
    watch.replicatedTable();
    watch.startInSync();
    CompletableFuture<Void> commit = commitUnseen(Side.TARGET, "UPDATE t SET n = 1 WHERE id = 1");
    assertThat(watch.cutover(Watching.GRACE.multipliedBy(10)).verdict()).isEqualTo(Verdict.UNKNOWN);
    setStandbys(Side.TARGET, "");
    commit.join();
    watch.expect("changed t 1 [n]");
  }

  /** Commits in the log, but not yet for queries, because the standby does not exist. */
  private CompletableFuture<Void> commitUnseen(Side side, String sql) {
    setStandbys(side, "absent");
    CompletableFuture<Void> commit = CompletableFuture.runAsync(() -> db.on(side, sql));
    Waiting.until(
        "the commit waits",
        () ->
            !db.query(side, "SELECT 1 FROM pg_stat_activity WHERE wait_event = 'SyncRep'")
                .isEmpty());
    return commit;
  }

  private void setStandbys(Side side, String names) {
    // The checkpointer is what tells the other processes, and it reads the setting before it works.
    db.on(
        side,
        "ALTER SYSTEM SET synchronous_standby_names = '" + names + "'",
        "SELECT pg_reload_conf()");
    Waiting.until(
        "the setting is in force",
        () -> db.query(side, "SHOW synchronous_standby_names").equals(List.of(names)));
    db.on(side, "CHECKPOINT");
  }
}

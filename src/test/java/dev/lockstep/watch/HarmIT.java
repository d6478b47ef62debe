package dev.lockstep.watch;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.cli.Ran;
import dev.lockstep.model.Side;
import dev.lockstep.testing.Databases;
import dev.lockstep.testing.Waiting;
import dev.lockstep.testing.Watching;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

@Tag("watch")
class HarmIT {
  @RegisterExtension final Watching watch = new Watching();
  private final Databases db = watch.db;

  @Test
  void theWalHeldForAnIdleTableStaysBoundedWhileOthersAreBusy() {
    watch.replicatedTable();
    watch.set("tables", "[t]").startInSync();
    db.both("CREATE TABLE busy (filler text)");
    for (int burst = 0; burst < 2; burst++) {
      for (Side side : Side.values()) {
        db.on(side, "INSERT INTO busy SELECT repeat('x', 1000) FROM generate_series(1, 30000)");
        String end = db.query(side, "SELECT pg_current_wal_lsn()").get(0);
        Waiting.until(
            "the slot has let go of the burst",
            () -> {
              // A slot restarts from a record of running transactions, which a checkpoint writes.
              db.on(side, "CHECKPOINT");
              return db.query(
                      side,
                      "SELECT restart_lsn >= '"
                          + end
                          + "' FROM pg_replication_slots WHERE slot_name LIKE 'lockstep_"
                          + db.name
                          + "%'")
                  .equals(List.of("t"));
            });
      }
    }
  }

  @Test
  void noOtherReaderOfTheLogSeesAnything() {
    watch.replicatedTable();
    db.both(
        "CREATE PUBLICATION everything FOR ALL TABLES",
        "SELECT pg_create_logical_replication_slot('other', 'pgoutput')");
    watch.startInSync();
    watch.stop();
    for (Side side : Side.values()) {
      assertThat(
              db.query(
                  side,
                  "SELECT encode(data, 'escape') FROM pg_logical_slot_get_binary_changes('other',"
                      + " NULL, NULL, 'proto_version', '1', 'publication_names', 'everything',"
                      + " 'messages', 'true')"))
          .isEmpty();
    }
  }

  @Test
  void aSlotPastMaxWalIsGivenUpAndNothingIsMissed() throws IOException {
    watch.replicatedTable();
    db.target("CREATE TABLE busy (filler text)");
    watch.set("tables", "[t]").set("max-wal", "20MB").start(watch.withoutCheckpoints());
    watch.expectInSync();
    db.target("INSERT INTO busy SELECT repeat('x', 1000) FROM generate_series(1, 30000)");
    String end = db.query(Side.TARGET, "SELECT pg_current_wal_lsn()").get(0);
    Waiting.until(
        "the slot has let go",
        () ->
            db.query(
                    Side.TARGET,
                    "SELECT 1 FROM pg_replication_slots WHERE slot_name LIKE 'lockstep_"
                        + db.name
                        + "%' AND '"
                        + end
                        + "' - restart_lsn > 20e6")
                .isEmpty());
    db.target("DELETE FROM t WHERE id = 1");
    watch.expect("missing t 1");
  }

  @Test
  void tablesWithNoReplicaIdentityAreSweptAndNotPublished() {
    db.both(
        "CREATE TABLE keyless (a int, b text)",
        "CREATE TABLE nothing (id int PRIMARY KEY, n int)",
        "ALTER TABLE nothing REPLICA IDENTITY NOTHING",
        "CREATE TABLE deferred (id int PRIMARY KEY DEFERRABLE, n int)",
        "CREATE TABLE computed (id int PRIMARY KEY, n int GENERATED ALWAYS AS (id) STORED)",
        "ALTER TABLE computed REPLICA IDENTITY FULL",
        "CREATE UNLOGGED TABLE unlogged (id int PRIMARY KEY)",
        "INSERT INTO keyless VALUES (1, NULL), (1, NULL)",
        "INSERT INTO nothing VALUES (1, 1)",
        "INSERT INTO deferred VALUES (1, 1)");
    watch.withoutPipeline();
    assertThat(watch.command("doctor").out())
        .contains(
            "public.keyless on the source will be swept, not published",
            "public.nothing on the target will be swept");
    watch.startInSync();

    assertThat(db.query(Side.SOURCE, "SELECT tablename FROM pg_publication_tables")).isEmpty();
    db.both("UPDATE keyless SET a = 2", "UPDATE deferred SET n = 2");
    db.source("UPDATE nothing SET n = 2", "INSERT INTO keyless VALUES (2, NULL)");
    db.target("INSERT INTO unlogged VALUES (1)");
    watch.expect("missing keyless 2,null", "changed nothing 1 [n]", "extra unlogged 1");
    db.target(
        "UPDATE nothing SET n = 2", "INSERT INTO keyless VALUES (2, NULL)", "DELETE FROM unlogged");
    watch.expectInSync();
  }

  @Test
  void aTableThatLosesItsPrimaryKeyIsUnpublished() {
    db.both("CREATE TABLE t (id int PRIMARY KEY, n int)", "INSERT INTO t VALUES (1, 1)");
    watch.withoutPipeline().startInSync();
    assertThat(db.query(Side.SOURCE, "SELECT tablename FROM pg_publication_tables"))
        .containsExactly("t");

    db.source("ALTER TABLE t DROP CONSTRAINT t_pkey");
    Waiting.until(
        "it is unpublished", () -> db.query(Side.SOURCE, "TABLE pg_publication_tables").isEmpty());
    db.source("UPDATE t SET n = 2");
    watch.expect("changed t 1 [n]");
  }

  @Test
  void theStreamLeavesRatherThanBecomeASynchronousStandby() {
    db.both("CREATE TABLE t (id int PRIMARY KEY)");
    watch.withoutPipeline().startInSync();
    db.source(
        "ALTER SYSTEM SET synchronous_standby_names = 'ANY 1 (*)'", "SELECT pg_reload_conf()");
    watch.awaitUnknown("would become a synchronous standby");
    Waiting.until(
        "no stream is attached",
        () -> db.query(Side.SOURCE, "SELECT 1 FROM pg_stat_replication").isEmpty());

    Ran doctor = watch.command("doctor");
    assertThat(doctor.exit()).isEqualTo(2);
    assertThat(doctor.out()).contains("List the real standbys by name");
  }

  @Test
  void aUsersPublicationOfAllTablesGoesOnWorking() {
    db.both("CREATE TABLE t (id int PRIMARY KEY)");
    db.source("CREATE PUBLICATION everything FOR ALL TABLES");
    db.target(
        "CREATE SUBSCRIPTION everything CONNECTION '"
            + db.url(Side.SOURCE)
            + "' PUBLICATION everything");
    Ran doctor = watch.set("heartbeat", "beat").command("doctor");
    assertThat(doctor.exit()).isEqualTo(2);
    assertThat(doctor.out()).contains("on the target first, since a FOR ALL TABLES publication");

    watch.set("heartbeat", null).startInSync();
    db.source("INSERT INTO t VALUES (1)");
    watch.expectInSync();
    assertThat(
            db.query(
                Side.SOURCE,
                "SELECT tablename FROM pg_publication_tables WHERE pubname = 'everything'"))
        .containsExactly("t");
  }
}

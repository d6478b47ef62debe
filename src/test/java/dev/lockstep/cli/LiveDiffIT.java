package dev.lockstep.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lockstep.model.Side;
import dev.lockstep.report.JsonRecords;
import dev.lockstep.testing.Databases;
import dev.lockstep.testing.Engine;
import dev.lockstep.testing.Launch;
import dev.lockstep.testing.Scratch;
import dev.lockstep.testing.Scratches;
import dev.lockstep.testing.Waiting;
import dev.lockstep.testing.Watching;
import dev.lockstep.testing.Writer;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.LongFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A diff, or a repair, of tables that are being written. */
@Tag("postgres")
class LiveDiffIT {
  private static final String HOT = "UPDATE t SET n = n + 1 WHERE id = 1";

  @RegisterExtension final Databases db = new Databases();

  @RegisterExtension final Scratches scratches = new Scratches();

  @BeforeEach
  void create() {
    db.both(
        "CREATE TABLE t (id bigint PRIMARY KEY, n bigint NOT NULL DEFAULT 0, note text DEFAULT"
            + " 'plain')");
    db.source("INSERT INTO t (id) SELECT generate_series(1, 100)");
  }

  private Ran run(String command, Object... options) {
    return Ran.between(command, db.scratch(Side.SOURCE), db.scratch(Side.TARGET), options);
  }

  private List<String> findings(Ran ran) {
    JsonNode summary = Launch.json(ran.out().lines().reduce((one, next) -> next).orElseThrow());
    assertThat(summary.path("source_rows").asLong() - summary.path("missing").asLong())
        .isEqualTo(summary.path("target_rows").asLong() - summary.path("extra").asLong());
    return ran.out()
        .lines()
        .filter(JsonRecords::isFinding)
        .map(JsonRecords::readFinding)
        .map(Watching::brief)
        .toList();
  }

  /**
   * A pipeline with no barrier, which applies each write to the target a while after the source.
   */
  private Writer lateCopies(long millis, LongFunction<String> write) {
    db.target("INSERT INTO t (id) SELECT generate_series(1, 100) ON CONFLICT DO NOTHING");
    record Late(long due, String sql) {}
    Queue<Late> queue = new ConcurrentLinkedQueue<>();
    return new Writer(
        db,
        (connection, number) -> {
          try (Statement statement = connection.createStatement()) {
            statement.execute(write.apply(number));
          }
          long now = System.nanoTime();
          queue.add(new Late(now + TimeUnit.MILLISECONDS.toNanos(millis), write.apply(number)));
          List<String> due = new ArrayList<>();
          while (number % 10 == 0 && queue.element().due() - now < 0) {
            due.add(queue.remove().sql());
          }
          if (!due.isEmpty()) {
            db.target(due.toArray(String[]::new));
          }
        });
  }

  @Test
  void healthyReplicationRaisesNoAlarmAndDriftStillDoes() {
    db.subscribe("t");
    db.sabotage(
        "t",
        "UPDATE",
        "PERFORM pg_sleep(0.001); IF NEW.note = 'lost' THEN NEW.note = OLD.note; END IF;");
    try (Writer hot = new Writer(db, HOT);
        Writer queue =
            new Writer(
                db, "DELETE FROM t WHERE id > 100; INSERT INTO t VALUES (txid_current() + 100)")) {
      hot.awaitMore(100);
      queue.awaitMore(1);
      for (int time = 0; time < 5; time++) {
        assertThat(findings(run("diff", "--format", "jsonl").exits(0))).isEmpty();
      }
      db.source("UPDATE t SET note = 'lost' WHERE id = 1");
      db.target("DELETE FROM t WHERE id = 2");
      assertThat(findings(run("diff", "--format", "jsonl").exits(1)))
          .containsExactlyInAnyOrder("changed t 1 [note]", "missing t 2");
    }
  }

  @Test
  void withNoBarrierKeysAreReadUntilTheyAgreeOrTimeIsUp() {
    try (Writer late =
        lateCopies(700, number -> HOT + "; INSERT INTO t VALUES (" + (101 + number) + ")")) {
      late.awaitMore(300);
      run("diff", "--max-lag", "0s").exits(1);
      assertThat(findings(run("diff", "--format", "jsonl").exits(0))).isEmpty();
      db.target("UPDATE t SET note = 'stray' WHERE id IN (1, 2)");
      assertThat(findings(run("diff", "--format", "jsonl", "--max-lag", "6s").exits(1)))
          .containsExactlyInAnyOrder("changed t 1 [note]", "changed t 2 [note]");
    }
  }

  @Test
  @Tag("mysql")
  void aWriteNowAndThenIsWaitedForInMySql() {
    Scratch source = scratches.on(Engine.MYSQL_8_4);
    Scratch target = scratches.on(Engine.MYSQL_8_4);
    Stream.of(source, target)
        .forEach(side -> side.fill("t", "id int PRIMARY KEY, n int", Stream.of("1, 0")));
    try (Writer slow = new Writer(source, HOT + "; DO SLEEP(0.8)")) {
      slow.awaitMore(1);
      assertThat(Ran.between("diff", source, target, "--max-lag", "1s").err())
          .contains("is being written");
    }
  }

  @Test
  void aRowThatCannotBeJudgedIsNeitherEqualNorDifferent() {
    db.target(
        "INSERT INTO t SELECT generate_series(1, 100), -1", "UPDATE t SET n = 0 WHERE id > 1");
    try (Writer up = new Writer(db, HOT);
        Writer down = new Writer(db.scratch(Side.TARGET), "UPDATE t SET n = n - 1 WHERE id = 1")) {
      up.awaitMore(1);
      down.awaitMore(1);
      assertThat(run("diff", "--max-lag", "2s").exits(2).err())
          .contains("1 key differed and kept changing", "[1]");
    }
  }

  @Test
  void manyDifferencesInABusyTableAreAllReportedOrStopAtTheLimit() {
    db.source("INSERT INTO t (id) SELECT generate_series(101, 10100)");
    try (Writer late = lateCopies(100, number -> HOT)) {
      late.awaitMore(100);
      assertThat(findings(run("diff", "--format", "jsonl", "--max-lag", "3s").exits(1)))
          .hasSize(10_000)
          .allMatch(finding -> finding.startsWith("missing"));
      assertThat(run("diff", "--limit", "3", "--max-lag", "2s").exits(1).out().lines()).hasSize(3);
    }
  }

  @Test
  void aTableAtRestIsNotReadAgainThoughItsServerIsBusy() {
    db.source("CREATE TABLE busy (n int)");
    try (Writer other = new Writer(db, "INSERT INTO busy VALUES (1)")) {
      other.awaitMore(1);
      Ran ran = run("diff", "--max-lag", "1d", "--debug").exits(1);
      assertThat(ran.out().lines()).hasSize(100);
      assertThat(ran.err()).doesNotContain("read again", "unnest(?::text[]) AS k(");
    }
  }

  @Test
  void aWrongColumnIsNotClearedByItsRowsAbsence() {
    db.subscribe("t");
    db.sabotage("t", "INSERT", "NEW.note = 'bad';");
    try (Writer churn =
        new Writer(
            db,
            (connection, number) -> {
              try (Statement statement = connection.createStatement()) {
                statement.execute("DELETE FROM t WHERE id = 2");
                statement.execute("SELECT pg_sleep(0.005)");
                statement.execute("INSERT INTO t VALUES (2)");
                statement.execute("SELECT pg_sleep(0.045)");
              }
            })) {
      churn.awaitMore(2);
      // A scan that meets the row's absence finds equal tables, and rightly so.
      Waiting.until("the row is named", () -> run("diff", "--max-lag", "1s").err().contains("[2]"));
    }
  }

  @Test
  void writesThatNoCounterShowsYetAreWaitedFor() {
    db.target("INSERT INTO t (id) SELECT generate_series(1, 100)");
    CompletableFuture<Void> call =
        CompletableFuture.runAsync(
            () ->
                db.source(
                    "DO $$BEGIN LOOP "
                        + HOT
                        + "; COMMIT; PERFORM pg_sleep(0.01); END LOOP; END$$"));
    try {
      Waiting.until(
          "it is writing", () -> db.query(Side.SOURCE, "SELECT n FROM t WHERE n > 0").size() == 1);
      assertThat(run("diff", "--max-lag", "2s").err()).contains("is being written");
      assertThat(call).isNotDone();
    } finally {
      db.source(
          "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname ="
              + " current_database() AND query LIKE 'DO %'");
    }
  }

  @Test
  void noRepairGoesAgainstReplicationOrPastItUnseen() {
    db.subscribe("t");
    db.stall();
    db.source("INSERT INTO t VALUES (101)");
    Ran.between("repair", db.scratch(Side.TARGET), db.scratch(Side.SOURCE), "--apply")
        .isRefused("the source is a copy of the target");

    Scratch other = scratches.on(Engine.POSTGRES);
    other.execute("CREATE TABLE t AS SELECT generate_series(1, 101)::bigint AS id");
    Ran.between("repair", other, db.scratch(Side.TARGET), "--apply")
        .isRefused("subscription copy writes it");
    Ran.between("repair", db.scratch(Side.TARGET), other, "--apply", "-c", "id", "-k", "id")
        .isRefused("its own subscription copy is not running");
    assertThat(
            Stream.of(db.scratch(Side.SOURCE), db.scratch(Side.TARGET), other)
                .flatMap(side -> side.query("SELECT count(*) FROM t").stream()))
        .containsExactly("101", "100", "101");
  }

  @Test
  void lateReplicationIsNamedAndARepairDoesNotOvertakeIt() {
    db.subscribe("t");
    db.stall();
    db.source("INSERT INTO t VALUES (101)");
    Ran diff = run("diff", "--max-lag", "1s").exits(1);
    assertThat(diff.out()).contains("- 101");
    assertThat(diff.err()).contains("replication is still behind", "subscription copy");
    run("repair", "--apply", "--max-lag", "1s")
        .isRefused("nothing was repaired", "--replication-is-dead");
    run("repair", "--apply", "--max-lag", "0s").isRefused("nothing was repaired");
    assertThat(db.query(Side.TARGET, "SELECT 1 FROM t WHERE id = 101")).isEmpty();

    db.target("DELETE FROM t WHERE id = 5", "ALTER SUBSCRIPTION copy ENABLE");
    run("repair", "--apply").exits(0);
    db.source("INSERT INTO t VALUES (102)");
    Waiting.until(
        "replication goes on",
        () -> !db.query(Side.TARGET, "SELECT 1 FROM t WHERE id = 102").isEmpty());

    db.stall();
    db.source("INSERT INTO t VALUES (103)");
    run("repair", "--apply", "--replication-is-dead").exits(0);
  }
}

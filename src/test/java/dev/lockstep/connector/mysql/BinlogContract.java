package dev.lockstep.connector.mysql;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.failsafe.Failsafe;
import dev.failsafe.RetryPolicy;
import dev.lockstep.cli.Ran;
import dev.lockstep.compare.Comparison;
import dev.lockstep.model.Endpoint;
import dev.lockstep.model.Position;
import dev.lockstep.model.Side;
import dev.lockstep.model.StreamEvent;
import dev.lockstep.model.spec.Scope;
import dev.lockstep.model.spec.TablePair;
import dev.lockstep.spi.Stores;
import dev.lockstep.spi.replication.ChangeCapture;
import dev.lockstep.spi.replication.DoctorAdvice;
import dev.lockstep.sql.Sql;
import dev.lockstep.stream.ChangeLog;
import dev.lockstep.testing.Changes;
import dev.lockstep.testing.Engine;
import dev.lockstep.testing.LocalMySql;
import dev.lockstep.testing.Scratch;
import dev.lockstep.testing.Servers;
import dev.lockstep.testing.Waiting;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

/** What the binlog leaves out or says in other ways, on a server of the test's own. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class BinlogContract {
  protected LocalMySql server;
  protected Scratch db;
  protected Changes changes;
  private Stores stores;
  private int databases;

  abstract Engine engine();

  /** Statements that turn compression of the binlog on, and off again. */
  abstract List<String> compression();

  /** Statements that make commits wait for a replica that is not there, and let them go. */
  abstract List<String> semiSynchronous();

  abstract String[] options();

  @BeforeAll
  void startServer() throws IOException {
    server = new LocalMySql(engine(), Servers.newFolder(), options());
  }

  @AfterAll
  void stopServer() {
    server.close();
  }

  @BeforeEach
  void follow() {
    db = server.create("db" + ++databases);
    db.fill(
        "t",
        "id int PRIMARY KEY, n int DEFAULT 5, note text, doc json",
        Stream.of("1, 0, 'old', '{\"a\": \"" + "x".repeat(200) + "\"}'"));
    stores = db.against(db);
    changes = from(ChangeLog.Cursor.START);
    assertThat(told(changes.take())).containsExactly("gap");
  }

  @AfterEach
  void stopFollowing() {
    changes.close();
    stores.close();
  }

  private Changes from(ChangeLog.Cursor cursor) {
    return new Changes(db, stores.source(), cursor, "t", "b\u00fccher");
  }

  /** As in {@code 1,7,?,=}: unknown is {@code ?}, and unchanged is {@code =}. */
  static List<String> told(List<StreamEvent> events) {
    return events.stream()
        .filter(event -> !(event instanceof StreamEvent.Interrupted))
        .map(
            event -> {
              if (!(event instanceof StreamEvent.Change change)) {
                return event.getClass().getSimpleName().toLowerCase(Locale.ROOT);
              }
              return change.after() == null
                  ? "-" + change.before().get(0)
                  : IntStream.range(0, change.after().values().size())
                      .mapToObj(
                          i ->
                              change.unknown().contains(i)
                                  ? "?"
                                  : change.omitted().contains(i)
                                      ? "="
                                      : StringUtils.left(change.after().get(i), 4))
                      .collect(joining(","));
            })
        .toList();
  }

  @Test
  void statementsThatBypassRowsAreToldAndOthersAreNot() {
    db.execute(
        "CREATE TABLE other (tt int)",
        "INSERT INTO other VALUES (1)",
        "TRUNCATE other",
        "CREATE USER t",
        "DROP USER t",
        "ANALYZE TABLE t");
    assertThat(changes.take()).isEmpty();
    for (String statement :
        List.of(
            "TRUNCATE `t`",
            "/* why */ truncate table " + db.name() + ".t",
            "ALTER TABLE t ADD first int FIRST",
            "RENAME TABLE t TO u, u TO t")) {
      db.execute(statement);
      assertThat(told(changes.take())).as(statement).containsExactly("truncated");
    }
    db.execute("INSERT INTO t (first, id) VALUES (8, 2)");
    assertThat(told(changes.take())).containsExactly("8,2,5,null,null");

    db.execute("CREATE TRIGGER hidden AFTER INSERT ON other FOR EACH ROW DELETE FROM t");
    changes.take();
    db.execute("SET binlog_format = STATEMENT", "INSERT INTO other VALUES (2)");
    assertThat(told(changes.take())).contains("truncated");
  }

  @Test
  void aCommentHidesNoStatement() {
    db.execute("CREATE VIEW v AS SELECT * FROM t");
    changes.take();
    for (String statement :
        List.of(
            "-- fix\nUPDATE v SET n = 7",
            "/*!50000 UPDATE v SET n = 8 */",
            (engine() == Engine.MARIADB ? "ANALYZE " : "") + "UPDATE v SET n = 9",
            "# nightly\nTRUNCATE t")) {
      db.execute("SET binlog_format = STATEMENT", statement);
      assertThat(told(changes.take())).as(statement).contains("truncated");
    }
    db.execute("/* nightly */ ANALYZE TABLE t");
    assertThat(changes.take()).isEmpty();
  }

  @Test
  void aResetUnderAStreamThatIsIdleIsAGap() {
    for (int reset = 0; reset < 3; reset++) {
      db.execute("UPDATE t SET n = n + 1");
      changes.take();
      db.execute(engine() == Engine.MARIADB ? "RESET MASTER" : "RESET BINARY LOGS AND GTIDS");
      Waiting.until("a gap", () -> changes.takeSoFar().contains(new StreamEvent.Gap()));
    }
    changes.take();
    db.execute("INSERT INTO t (id) VALUES (2)");
    assertThat(told(changes.take())).containsExactly("2,5,null,null");
  }

  @Test
  void aSessionsMinimalImagesClaimNoMoreThanTheyShow() {
    db.execute(
        "SET binlog_row_image = MINIMAL",
        "UPDATE t SET n = 7",
        "UPDATE t SET id = 3",
        "INSERT INTO t (id, note) VALUES (2, 'new')",
        "DELETE FROM t WHERE id = 2");
    assertThat(told(changes.take())).containsExactly("1,7,=,=", "3,=,=,=", "2,?,new,?", "-2");
  }

  @Test
  void hiddenAndComputedColumnsAndNamesWithAccents() {
    db.execute(
        "CREATE TABLE \"b\u00fccher\" (id int PRIMARY KEY, twice int AS (id * 2) VIRTUAL, thrice"
            + " int AS (id * 3) STORED, secret int INVISIBLE DEFAULT 9, words text, "
            + (engine() == Engine.MARIADB
                ? "UNIQUE (words))"
                : "tags json, INDEX ((CAST(tags AS unsigned array))), INDEX ((id + 1)))"));
    assertThat(told(changes.take())).containsExactly("truncated");
    db.execute("INSERT INTO \"b\u00fccher\" (id, words) VALUES (1, 'w')");
    assertThat(told(changes.take())).singleElement().asString().matches("1,(\\?|null),3,9,w,.*");
  }

  @Test
  void compressedEventsAreRead() {
    db.execute(compression().get(0));
    db.execute(
        "BEGIN",
        "INSERT INTO t VALUES (2, 0, repeat('z', 5000), NULL)",
        "UPDATE t SET n = 1 WHERE id = 2",
        "DELETE FROM t WHERE id = 2",
        "COMMIT",
        "TRUNCATE /*" + " ".repeat(5000) + "*/ t");
    db.execute(compression().get(1));
    assertThat(told(changes.take()))
        .containsExactly("2,0,zzzz,null", "2,1,zzzz,null", "-2", "truncated");
  }

  @Test
  void aRowLargerThanAPacketIsRead() {
    db.execute(
        "CREATE TABLE \"b\u00fccher\" (id int PRIMARY KEY, v longtext)",
        "INSERT INTO \"b\u00fccher\" VALUES (1, repeat('0123456789', 10000000))");
    assertThat(((StreamEvent.Change) changes.take().get(1)).after().get(1).length())
        .isEqualTo(100_000_000);
  }

  @Test
  void preparedTransactionsComeWhenTheyCommit() {
    for (int id : List.of(2, 3, 4)) {
      db.execute(
          "XA START 'x" + id + "'",
          "INSERT INTO t (id) VALUES (" + id + ")",
          "XA END 'x" + id + "'",
          "XA PREPARE 'x" + id + "'");
    }
    assertThat(changes.take()).isEmpty();
    finish("XA ROLLBACK 'x2'");
    finish("XA COMMIT 'x3'");
    db.execute(
        "XA START 'y'", "INSERT INTO t (id) VALUES (5)", "XA END 'y'", "XA COMMIT 'y' ONE PHASE");
    assertThat(told(changes.take())).containsExactly("3,5,null,null", "5,5,null,null");

    changes.close();
    changes = from(changes.cursor());
    finish("XA COMMIT 'x4'");
    assertThat(told(changes.take())).containsExactly("gap");
  }

  /** MariaDB lets go of a prepared transaction a moment after its session has ended. */
  private void finish(String statement) {
    Failsafe.with(
            RetryPolicy.builder()
                .withDelay(Duration.ofMillis(20))
                .withMaxRetries(-1)
                .withMaxDuration(Waiting.PATIENCE)
                .build())
        .run(() -> db.execute(statement));
  }

  @Test
  void aCommitIsHeldUntilQueriesCanSeeIt() {
    db.execute(semiSynchronous().get(0));
    Position before = stores.source().position();
    CompletableFuture<Void> insert =
        CompletableFuture.runAsync(() -> db.execute("INSERT INTO t (id) VALUES (2)"));
    Waiting.until("the commit is in the binlog", () -> !before.covers(stores.source().position()));
    long polls = visibilityPolls();
    Waiting.until("the reader has asked again and again", () -> visibilityPolls() > polls + 100);
    assertThat(db.query("SELECT id FROM t")).containsExactly("1");
    assertThat(changes.takeSoFar()).isEmpty();

    db.execute(semiSynchronous().get(1));
    insert.join();
    assertThat(told(changes.take())).containsExactly("2,5,null,null");
  }

  private long visibilityPolls() {
    return ((MySqlStore) stores.source())
        .database()
        .one(Sql.of("SHOW GLOBAL STATUS LIKE 'Questions'"), row -> row.getLong(2));
  }

  @Test
  void itResumesThroughRestartsAndNewFiles() throws IOException {
    changes.close();
    db.execute(
        "INSERT INTO t (id) VALUES (2)", "FLUSH BINARY LOGS", "INSERT INTO t (id) VALUES (3)");
    server.close();
    server.start();
    db.execute("INSERT INTO t (id) VALUES (4)");
    stores.close();
    stores = db.against(db);
    changes = from(changes.cursor());
    assertThat(told(changes.take()))
        .containsExactly("2,5,null,null", "3,5,null,null", "4,5,null,null");
  }

  @Test
  void aPurgedBinlogIsAGap() {
    changes.close();
    db.execute("INSERT INTO t (id) VALUES (2)", "FLUSH BINARY LOGS");
    Waiting.until(
        "the file is purged",
        () -> {
          db.execute(
              "PURGE BINARY LOGS TO '"
                  + db.query("SHOW BINARY LOGS").stream()
                      .reduce((older, newer) -> newer)
                      .orElseThrow()
                  + "'");
          return db.query("SHOW BINARY LOGS").size() == 1;
        });
    changes = from(changes.cursor());
    assertThat(told(changes.take())).containsExactly("gap");
  }

  @Test
  void anotherFileOfTheSameNameIsAGap() {
    changes.close();
    changes = from(new ChangeLog.Cursor(changes.cursor().offset(), changes.cursor().mark() + 1));
    assertThat(told(changes.take())).containsExactly("gap");
  }

  @Test
  void aFilesNumberMayGainADigit() {
    changes.close();
    db.execute(
        (engine() == Engine.MARIADB ? "RESET MASTER" : "RESET BINARY LOGS AND GTIDS")
            + " TO "
            + 999_999);
    changes = from(changes.cursor());
    assertThat(told(changes.take())).containsExactly("gap");
    db.execute(
        "INSERT INTO t (id) VALUES (2)", "FLUSH BINARY LOGS", "INSERT INTO t (id) VALUES (3)");
    assertThat(told(changes.take())).containsExactly("2,5,null,null", "3,5,null,null");
  }

  @Test
  void rowsFromBeforeAnAlterAreNotReadByTheNewColumns() {
    changes.close();
    db.execute(
        "INSERT INTO t (id) VALUES (2)",
        "ALTER TABLE t ADD first int FIRST",
        "INSERT INTO t (first, id) VALUES (8, 3)");
    changes = from(changes.cursor());
    assertThat(told(changes.take())).containsExactly("truncated", "truncated", "8,3,5,null,null");
  }

  private List<String> advice(String url) {
    Endpoint endpoint = Endpoint.parse(url);
    try (Stores own = Stores.open(endpoint, endpoint, 1)) {
      ChangeCapture capture = own.source().capture("w");
      Comparison table =
          new Comparison(
              own.describe(new TablePair(db.table("t"), db.table("t"), Scope.WHOLE, false)));
      return capture
          .absence(List.of(db.table("t")))
          .map(List::of)
          .orElseGet(
              () ->
                  capture.examine(List.of(table.projection(Side.SOURCE)), true).stream()
                      .filter(each -> each.level() != DoctorAdvice.Level.OK)
                      .map(DoctorAdvice::text)
                      .toList());
    }
  }

  @Test
  void theDoctorWarnsOfACascadeUnlessItsParentIsWatched(@TempDir Path folder) throws IOException {
    Scratch copy = server.create(db.name() + "copy");
    for (Scratch side : List.of(db, copy)) {
      side.execute(
          "CREATE TABLE parent (id int PRIMARY KEY)",
          "CREATE TABLE child (id int PRIMARY KEY, n int, FOREIGN KEY (n) REFERENCES parent (id) ON"
              + " DELETE SET NULL)");
    }
    String sides = "name: w\nsource: '%s'\ntarget: '%s'\n".formatted(db.url(), copy.url());
    Path alone = Files.writeString(folder.resolve("alone.yaml"), sides + "tables: [child]");
    Path both = Files.writeString(folder.resolve("both.yaml"), sides + "tables: [child, parent]");

    assertThat(Ran.lockstep("doctor", alone).exits(0).out())
        .contains("cascading foreign key", "Add that to tables");
    assertThat(Ran.lockstep("doctor", both).exits(0).out()).doesNotContain("cascading foreign key");
  }

  @Test
  void theDoctorsRemediesAreEnough() {
    db.execute(
        "CREATE USER app IDENTIFIED BY 'p@s/s%w#rd'", "GRANT SELECT ON " + db.name() + ".* TO app");
    String url = db.url().replace("root@", "app:p@s/s%w#rd@");
    assertThat(advice(url)).singleElement().asString().startsWith("its user may only read");

    db.execute(
        "GRANT INSERT ON " + db.name() + ".* TO app",
        "SET GLOBAL binlog_format = MIXED",
        "SET GLOBAL binlog_row_image = MINIMAL");
    List<String> errors = advice(url);
    errors.forEach(
        error -> db.execute(error.replaceFirst(".*Run (GRANT [^;]*|SET GLOBAL [^,]*).*", "$1")));
    assertThat(errors).hasSize(3);
    assertThat(advice(url)).isEmpty();

    db.execute("REVOKE ALL ON " + db.name() + ".* FROM app", "GRANT SELECT (id, n) ON t TO app");
    assertThatThrownBy(() -> advice(url)).hasMessageContaining("GRANT SELECT");
  }
}

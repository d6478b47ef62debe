package dev.lockstep.watch;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.model.Side;
import dev.lockstep.testing.Databases;
import dev.lockstep.testing.Engine;
import dev.lockstep.testing.Scratch;
import dev.lockstep.testing.Servers;
import dev.lockstep.testing.Watching;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Watches of copies that are meant to differ. */
@Tag("watch")
class TransformsWatchIT {
  @RegisterExtension final Watching watch = new Watching();
  private final Databases db = watch.db;

  private long sweeps() {
    return watch.reasons().stream()
        .filter(reason -> reason.contains("did not show its key"))
        .count();
  }

  @Test
  void transformedColumnsKeepTheStreamsAndAQueryIsSwept() {
    db.source(
        "CREATE TABLE t (id int PRIMARY KEY, email text, cents int)",
        "INSERT INTO t SELECT id, 'A' || id, id FROM generate_series(1, 50) id");
    db.target("CREATE TABLE t (id int PRIMARY KEY, email text, cents int, amount numeric(9, 2))");
    db.sabotage(
        "t",
        "INSERT OR UPDATE",
        "IF NEW.cents <> 666 THEN NEW.email = lower(NEW.email); END IF; NEW.amount = NEW.cents /"
            + " 100.0;");
    db.subscribe("t");
    watch.set(
        "tables",
        """
        [{source: t, expect: {email: lower(email), amount: cents / 100.0}},
         {source: totals, key: k, query: 'SELECT 1 AS k, sum(cents) AS n FROM t', target-query: 'SELECT 1 AS k, sum(amount) * 100 AS n FROM t'}]\
        """);
    assertThat(watch.command("doctor").exits(0).out())
        .contains(
            "totals on the source will be swept, not streamed: it is a query",
            "totals will have the evidence barrier")
        .doesNotContain("waits for a fresh");
    watch.startInSync();

    db.source(
        "UPDATE t SET email = 'New', cents = cents + 1 WHERE id < 20",
        "DELETE FROM t WHERE id = 30");
    watch.expectInSync();

    // Both streams show the same text, and it is the wrong one.
    db.source("UPDATE t SET email = 'Kept', cents = 666 WHERE id = 7");
    watch.expect("changed t 7 [email]");
    db.target("UPDATE t SET amount = 0 WHERE id = 8");
    watch.expect("changed t 7 [email]", "changed t 8 [amount]", "changed totals 1 [n]");
    watch.command("repair", "--findings", "--apply").isRefused("not a plain table");
  }

  @ParameterizedTest
  @EnumSource(names = {"POSTGRES", "MYSQL_8_4"})
  void aKeyThatIsAnExpressionIsFollowedInBothStreams(Engine engine) {
    Scratch source =
        engine == Engine.POSTGRES ? db.scratch(Side.SOURCE) : Servers.mySql(engine).create("shop");
    watch.keep(() -> source.execute(engine == Engine.POSTGRES ? "SELECT 1" : "DROP DATABASE shop"));
    source.fill("t", "id int PRIMARY KEY, n int", Stream.of("1, 0", "2, 0", "3, 0"));
    db.scratch(Side.TARGET)
        .fill("t", "id int PRIMARY KEY, n int", Stream.of("1001, 0", "1002, 0", "1003, 0"));
    watch
        .withoutPipeline()
        .set("source", "{url: '" + source.url() + "', trust-log: true}")
        .set("tables", "[{source: t, expect: {id: id + 1000}, target-expect: {id: id - 1000}}]");
    assertThat(watch.command("doctor").exits(0).out()).doesNotContain("swept", "whole table");
    watch.startInSync();

    source.execute(
        "UPDATE t SET n = 1 WHERE id < 3",
        "DELETE FROM t WHERE id = 3",
        "INSERT INTO t VALUES (4, 0)");
    db.target("UPDATE t SET n = 1 WHERE id = 1001", "INSERT INTO t VALUES (1004, 0), (1005, 0)");

    watch.expect("changed t 2,1002 [n]", "extra t 3,1003", "extra t 5,1005");
    assertThat(sweeps()).isZero();
  }

  @Test
  void aValueThatAnExpressionFailsOnIsWithheldToo() {
    db.source("CREATE TABLE t (id int PRIMARY KEY, v text)", "INSERT INTO t VALUES (1, 'private')");
    db.target("CREATE TABLE t (id int PRIMARY KEY, v int)");
    watch.withoutPipeline().set("values", "false");
    watch.set("tables", "[{source: t, expect: {v: 'v::int'}}]");
    watch.start();
    watch.awaitUnknown("invalid input syntax");
    assertThat(watch.command("status").exits(2).out())
        .contains("withheld")
        .doesNotContain("private");
  }

  @Test
  void aLogIsWatchedByItsLatestRowsAndYoungRowsAreLeftOut() {
    db.source("CREATE TABLE t (id int PRIMARY KEY, n int)", "INSERT INTO t VALUES (1, 1), (2, 2)");
    db.target(
        "CREATE TABLE t (id int NOT NULL, n int, seq int, gone boolean)",
        "CREATE INDEX ON t (id)",
        "INSERT INTO t VALUES (1, 0, 1, false), (1, 1, 2, false), (2, 2, 1, false), (3, 3, 1,"
            + " true)");
    db.both(
        "CREATE TABLE aged (id int PRIMARY KEY, n int, at timestamptz)",
        "INSERT INTO aged VALUES (1, 0, '2020-01-01'), (2, 0, '2020-01-01')");
    watch
        .withoutPipeline()
        .set(
            "tables",
            "[{source: t, latest-by: seq, soft-delete: gone}, {source: aged, update-column: at,"
                + " min-age: 1h}]");
    watch.startInSync();

    db.source(
        "UPDATE aged SET n = 1, at = now() WHERE id = 1", "UPDATE aged SET n = 1 WHERE id = 2");
    db.target("INSERT INTO t VALUES (1, 5, 2, false), (2, 2, 2, true)");

    watch.expect("duplicate t 1", "missing t 2", "changed aged 2 [n]");
    assertThat(watch.command("cutover").exits(1).err()).contains("aged has limits of age");
  }
}

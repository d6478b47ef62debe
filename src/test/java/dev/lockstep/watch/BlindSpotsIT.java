package dev.lockstep.watch;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.model.Side;
import dev.lockstep.model.result.Verdict;
import dev.lockstep.testing.Databases;
import dev.lockstep.testing.Watching;
import dev.lockstep.testing.Writer;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Changes that a stream leaves out or cannot carry, and keys that a side cannot hold. */
@Tag("watch")
class BlindSpotsIT {
  @RegisterExtension final Watching watch = new Watching();
  private final Databases db = watch.db;

  @BeforeEach
  void needNoReplication() {
    watch.withoutPipeline();
  }

  @Test
  void catalogChangesThatAreUndoneAtOnce() {
    db.both(
        "CREATE TABLE parted (id int PRIMARY KEY, n int) PARTITION BY RANGE (id)",
        "CREATE TABLE part PARTITION OF parted DEFAULT",
        "CREATE TABLE renamed (id int PRIMARY KEY, n int)",
        "INSERT INTO parted VALUES (1, 0)",
        "INSERT INTO renamed VALUES (1, 0)");
    watch.set("tables", "[parted, renamed]").startInSync();
    db.source(
        "ALTER TABLE parted DETACH PARTITION part; UPDATE part SET n = 1; ALTER TABLE parted ATTACH"
            + " PARTITION part DEFAULT");
    db.target(
        "ALTER TABLE renamed RENAME TO other; UPDATE other SET n = 1; ALTER TABLE other RENAME TO"
            + " renamed");
    watch.expect("changed parted 1 [n]", "changed renamed 1 [n]");
  }

  @Test
  void writesWhileASchemaHasAnotherName() {
    db.both("CREATE TABLE t (id int PRIMARY KEY, n int)", "INSERT INTO t VALUES (1, 0)");
    watch.startInSync();
    db.target(
        "ALTER SCHEMA public RENAME TO other; UPDATE other.t SET n = 1; ALTER SCHEMA other RENAME"
            + " TO public");
    watch.expect("changed t 1 [n]");
  }

  @Test
  void aListThatComesToStandForNothingGivesNoVerdict() {
    db.both(
        "CREATE TABLE t (id int PRIMARY KEY, n int, gone date)",
        "INSERT INTO t VALUES (1, 0)",
        "CREATE SCHEMA other");
    watch.set("tables", "[{source: public.*, columns: [n], soft-delete: gone}]").startInSync();
    List<List<String>> changes =
        List.of(
            List.of(
                "ALTER TABLE t SET SCHEMA other",
                "matches no table",
                "ALTER TABLE other.t SET SCHEMA public"),
            List.of(
                "ALTER TABLE t RENAME n TO m",
                "no table has a column n",
                "ALTER TABLE t RENAME m TO n"),
            List.of(
                "UPDATE t SET gone = '9999-12-31'", "marks every row", "UPDATE t SET gone = NULL"));
    for (List<String> change : changes) {
      db.both(change.get(0));
      assertThat(watch.cutover(Duration.ofSeconds(3)).verdict()).isEqualTo(Verdict.UNKNOWN);
      watch.awaitUnknown(change.get(1));
      db.both(change.get(2));
      watch.expectInSync();
    }
  }

  @Test
  void changesInsideAColumnsType() {
    db.both(
        "CREATE TYPE address AS (city text, zip text)",
        "CREATE TYPE mood AS ENUM ('ok')",
        "CREATE DOMAIN feeling AS mood",
        "CREATE TABLE homes (id int PRIMARY KEY, v address)",
        "CREATE TABLE days (id int PRIMARY KEY, v feeling[])",
        "INSERT INTO homes VALUES (1, '(a,b)')",
        "INSERT INTO days VALUES (1, '{ok}')");
    watch.startInSync();
    db.target(
        "ALTER TYPE address DROP ATTRIBUTE zip; ALTER TYPE address ADD ATTRIBUTE zip text",
        "ALTER TYPE mood RENAME VALUE 'ok' TO 'meh'");
    watch.expect("changed homes 1 [v]", "changed days 1 [v]");
  }

  @Test
  void aPublicationThatSomeoneNarrowsIsPutRight() {
    db.both("CREATE TABLE t (id int PRIMARY KEY, n int)", "INSERT INTO t VALUES (1, 0), (2, 0)");
    watch.startInSync();
    db.target(
        "ALTER PUBLICATION lockstep_"
            + db.name
            + "_target SET (publish = 'insert'); UPDATE t SET n = 1 WHERE id = 1");
    db.source("ALTER PUBLICATION lockstep_" + db.name + "_source SET TABLE t WHERE (id > 100)");
    watch.expect("changed t 1 [n]");
    db.target("DELETE FROM t WHERE id = 2");
    db.source("INSERT INTO t VALUES (3, 0)");
    watch.expect("changed t 1 [n]", "missing t 2", "missing t 3");
  }

  @Test
  void oneExpressionCanGenerateTwoValues() {
    String table =
        "CREATE TABLE t (id int PRIMARY KEY, n int, name text COLLATE \"%s\", loud text GENERATED"
            + " ALWAYS AS (upper(name)) STORED)";
    db.source(table.formatted("und-x-icu"));
    db.target(table.formatted("C"));
    db.subscribe("t");
    watch.set("rounds", "{grace: 500ms}").startInSync();

    db.source("INSERT INTO t VALUES (1, 0, 'a')");
    watch.keep(new Writer(db, "UPDATE t SET n = n + 1 WHERE id = 1"));
    db.source("INSERT INTO t VALUES (2, 0, '\u00e9')");
    watch.expect("changed t 2 [loud]");
  }

  @Test
  void keysThatASideCannotHold() {
    db.recreate(Side.SOURCE, "ENCODING 'LATIN1' LOCALE 'C'");
    db.both("CREATE TABLE t (k text PRIMARY KEY, n int)", "INSERT INTO t VALUES ('2026-01-31', 0)");
    watch.startInSync();
    db.target("UPDATE t SET n = 1; INSERT INTO t VALUES ('\u20ac', 0), ('junk', 0)");
    watch.expect("changed t 2026-01-31 [n]", "extra t \u20ac", "extra t junk");

    watch.stop();
    db.target("DELETE FROM t WHERE n = 0", "UPDATE t SET n = 0");
    db.both("ALTER TABLE t ALTER k TYPE date USING k::date");
    watch.startInSync();
  }

  @Test
  void aValueThatTheServerCannotSendIsAGap() {
    db.recreate(Side.SOURCE, "ENCODING 'SQL_ASCII' LOCALE 'C'");
    db.both("CREATE TABLE t (id int PRIMARY KEY, v text)");
    watch.startInSync();
    db.source("INSERT INTO t VALUES (1, E'caf\\351'), (2, 'plain'); DELETE FROM t WHERE id = 1");
    watch.expect("missing t 2");
  }
}

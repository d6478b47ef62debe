package dev.lockstep.watch;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.model.Side;
import dev.lockstep.model.result.Evidence;
import dev.lockstep.model.result.TableStatus;
import dev.lockstep.testing.Databases;
import dev.lockstep.testing.Watching;
import dev.lockstep.testing.Writer;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

@Tag("watch")
class SchemaChangesIT {
  /** Random, so that it is stored out of line and not merely compressed. */
  private static final String LARGE =
      "(SELECT string_agg(md5(random()::text), '') FROM generate_series(1, 500))";

  @RegisterExtension final Watching watch = new Watching();
  private final Databases db = watch.db;

  @Test
  void truncateStartsASweep() {
    watch.replicatedTable();
    watch.startInSync();
    db.source("TRUNCATE t", "INSERT INTO t VALUES (1), (2)");
    watch.expectInSync();
    assertThat(watch.inKafka("finding")).isEmpty();

    db.target("TRUNCATE t");
    watch.expect("missing t 1", "missing t 2");
    db.source("TRUNCATE t");
    watch.expectInSync();
  }

  @Test
  void addedAndRewrittenColumnsAreCompared() {
    watch.replicatedTable();
    db.source("DELETE FROM t WHERE id > 2", "UPDATE t SET n = id - 1");
    watch.startInSync();

    db.source("ALTER TABLE t ADD COLUMN tier int DEFAULT 1");
    watch.expect("schema t [tier]");
    db.target("ALTER TABLE t ADD COLUMN tier int DEFAULT 2");
    watch.expect("changed t 1 [tier]", "changed t 2 [tier]");
    db.source("UPDATE t SET tier = 3");
    watch.expectInSync();

    db.target("ALTER TABLE t ALTER COLUMN n TYPE bigint USING n * 2");
    watch.expect("changed t 2 [n]");
    db.source("ALTER TABLE t ALTER COLUMN n TYPE numeric USING n * 2");
    watch.expectInSync();
  }

  @Test
  void keyUpdatesAndUntouchedToastValuesNeitherHideNorInventDrift() {
    watch.replicatedTable();
    db.source("UPDATE t SET note = " + LARGE + " WHERE id <= 4");
    watch.startInSync();

    db.source(
        "UPDATE t SET n = 1 WHERE id = 1",
        "UPDATE t SET id = 1002 WHERE id = 2",
        "UPDATE t SET id = 1010 WHERE id = 10");
    try (Writer hot = new Writer(db, "UPDATE t SET n = n + 1 WHERE id = 1")) {
      hot.awaitMore(10);
      watch.expectInSync();
    }
    assertThat(watch.inKafka("finding")).isEmpty();

    // Both streams then show the same update, with the value that differs left out of it.
    db.target("UPDATE t SET note = " + LARGE + " WHERE id IN (3, 4)");
    db.source("UPDATE t SET n = 1 WHERE id = 3", "UPDATE t SET id = 1004 WHERE id = 4");
    watch.expect("changed t 3 [note]", "changed t 1004 [note]");

    db.sabotage("t", "UPDATE", "IF NEW.id = 1011 THEN RETURN NULL; END IF;");
    db.source("UPDATE t SET id = 1011 WHERE id = 11", "UPDATE t SET n = 2 WHERE id = 3");
    watch.expect("changed t 3 [note]", "changed t 1004 [note]", "extra t 11", "missing t 1011");
  }

  @Test
  void partitionedTablesAndDroppedPartitions() {
    db.both(
        "CREATE TABLE t (id int, part int, n int, PRIMARY KEY (part, id)) PARTITION BY LIST (part)",
        "CREATE TABLE t1 PARTITION OF t FOR VALUES IN (1)",
        "CREATE TABLE t2 (n int, part int NOT NULL, id int NOT NULL)",
        "ALTER TABLE t ATTACH PARTITION t2 FOR VALUES IN (2)");
    db.source("INSERT INTO t VALUES (1, 1, 0), (2, 1, 0), (3, 2, 0)");
    db.subscribe("t");
    watch.start();
    assertThat(watch.expectInSync().tables())
        .singleElement()
        .extracting(TableStatus::evidence)
        .isEqualTo(Evidence.BARRIER);

    db.source("UPDATE t SET part = 2 WHERE id = 2");
    watch.expectInSync();
    db.target("UPDATE t2 SET n = 1 WHERE id = 3");
    watch.expect("changed t 2,3 [n]");

    db.source("DROP TABLE t2");
    watch.expect("extra t 2,2", "extra t 2,3");
    db.target("DROP TABLE t2", "TRUNCATE t1");
    watch.expect("missing t 1,1");
  }

  @Test
  void manyTablesWithAwkwardNamesShareOneSlotASide() {
    String odd = "\"Caf\u00e9 \"\"x\"\"; ?\"";
    db.both(
        "CREATE SCHEMA \"Bill.ing\"",
        "CREATE TABLE \"Bill.ing\"." + odd + " (\"k\u00e9y\" uuid PRIMARY KEY, \"select\" jsonb)",
        "CREATE TABLE totals (id int PRIMARY KEY, n int, twice int GENERATED ALWAYS AS (2 * n)"
            + " STORED)");
    db.source("INSERT INTO totals VALUES (1, 1)");
    db.subscribe("\"Bill.ing\"." + odd + ", totals");
    watch.set("tables", "['\"Bill.ing\".*', TOTALS]").startInSync();
    watch.keep(new Writer(db, "UPDATE totals SET n = n + 1"));

    db.target(
        "INSERT INTO \"Bill.ing\"."
            + odd
            + " VALUES ('A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11', '{}')");
    watch.expect("extra \"Bill.ing\"." + odd + " a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11");
    assertThat(db.resources()).filteredOn(made -> made.startsWith("slot")).hasSize(2);

    db.source("CREATE TABLE \"Bill.ing\".late (id int PRIMARY KEY)");
    db.target("DELETE FROM \"Bill.ing\"." + odd);
    watch.expect("schema \"Bill.ing\".late []");
  }

  @Test
  void aTableThatIsDroppedAndMadeAgainIsUnknownMeanwhile() {
    String create = "CREATE TABLE t (id int PRIMARY KEY)";
    db.both(create, "INSERT INTO t VALUES (1)");
    watch.withoutPipeline().set("tables", "[t]").startInSync();
    db.target("DROP TABLE t");
    watch.awaitUnknown("the target has no table public.t");
    db.target(create);
    watch.expect("missing t 1");
    db.target("INSERT INTO t VALUES (1), (2)");
    watch.expect("extra t 2");
  }

  @Test
  void aTableAddedLaterWaitsForTransactionsThatWereOpen() throws SQLException {
    db.both("CREATE TABLE one (id int PRIMARY KEY)", "CREATE TABLE two (id int PRIMARY KEY)");
    watch.withoutPipeline().set("tables", "[one]").startInSync();
    watch.stop();
    try (Connection open = db.connect(Side.SOURCE);
        Statement statement = open.createStatement()) {
      open.setAutoCommit(false);
      statement.execute("INSERT INTO two VALUES (1)");
      watch.set("tables", "[one, two]").start();
      watch.awaitUnknown("began before the table was published");
      open.commit();
    }
    watch.expect("missing two 1");
  }
}

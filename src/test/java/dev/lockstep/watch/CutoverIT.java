package dev.lockstep.watch;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lockstep.model.Side;
import dev.lockstep.model.result.Evidence;
import dev.lockstep.model.result.TableStatus;
import dev.lockstep.testing.Databases;
import dev.lockstep.testing.Engine;
import dev.lockstep.testing.LocalMySql;
import dev.lockstep.testing.Scratch;
import dev.lockstep.testing.Scratches;
import dev.lockstep.testing.Servers;
import dev.lockstep.testing.Waiting;
import dev.lockstep.testing.Watching;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The checklist, and the tables for which a cut-over needs no whole sweep. */
@Tag("watch")
class CutoverIT {
  @Order(1)
  @RegisterExtension
  final Scratches scratches = new Scratches();

  @Order(2)
  @RegisterExtension
  final Watching watch = new Watching();

  private final Databases db = watch.db;

  /** The rows that each table had at its last whole sweep. */
  private List<String> sweptRows() {
    return watch.status().tables().stream()
        .map(table -> table.table() + " " + table.sweptRows())
        .toList();
  }

  @Test
  void fromLogicalReplicationToTheCutOverAndBack() throws IOException {
    db.both(
        Files.readString(Path.of("src/test/resources/schemas/postgresql.sql"))
            .replaceAll("(?m)^INSERT.*", ""));
    db.source(
        "INSERT INTO customers (email, name) VALUES ('a', 'A'), ('b', 'B')",
        "CREATE SCHEMA other",
        "CREATE TABLE other.\"<b>\" ()");
    String tables = "customers, orders, refunds, events";
    db.subscribe(tables);
    watch.startInSync();

    assertThat(watch.command("cutover", "--schema").exits(1).out())
        .contains(
            "[ok]    rows       in-sync",
            "[FAIL]  sequences  1 of 3 behind",
            "public.customers_id_seq (public.customers.id): its next value is 1, but the source has"
                + " handed out 2",
            "[ok]    schema     the definitions agree\n",
            "[warn]  unwatched  1 table",
            "other.<b>",
            "do not cut over");
    assertThat(watch.command("cutover", "--rows-only").exits(0).out())
        .startsWith("in-sync")
        .hasLineCount(1);
    watch.command("repair", "--sequences", "--apply").exits(0);

    db.target("DROP INDEX by_name");
    Path report = watch.folder().resolve("sign-off.html");
    assertThat(watch.command("cutover", "--report", report).exits(0).out())
        .contains("[warn]  schema", "by_name", "ready to cut over");
    JsonNode strict =
        watch.command("cutover", "--schema", "--format", "jsonl").exits(1).records().get(0);
    assertThat(strict.path("verdict").asText()).isEqualTo("in-sync");
    assertThat(strict.at("/checklist/result").asText()).isEqualTo("not-ready");
    assertThat(strict.at("/checklist/schema/items/0/object").asText()).isEqualTo("by_name");

    watch
        .set("accept", "[index public.customers by_name]")
        .command("cutover", "--schema", "--report", report)
        .exits(0);
    assertThat(Files.readString(report))
        .contains(
            "Ready to cut over",
            "public.orders",
            "accepted",
            "all rows; all columns",
            "other.&lt;b&gt;")
        .containsPattern("position when it was asked: \\p{XDigit}+/\\p{XDigit}+");
    watch.command("cutover", "--report", watch.file()).isRefused("ends in .html");

    watch.stop();
    watch.command("reset", "--yes").exits(0);
    db.target("DROP SUBSCRIPTION copy", "CREATE PUBLICATION back FOR TABLE " + tables);
    db.source(
        "CREATE SUBSCRIPTION back CONNECTION '"
            + db.url(Side.TARGET)
            + "' PUBLICATION back WITH (copy_data = false)");
    watch.keep(() -> db.source("DROP SUBSCRIPTION back"));
    watch
        .set("source", db.url(Side.TARGET))
        .set("target", db.url(Side.SOURCE))
        .set("accept", null)
        .start();
    db.target("INSERT INTO customers (email, name) VALUES ('c', 'C')");
    assertThat(watch.expectInSync().tables())
        .allMatch(table -> table.evidence() == Evidence.BARRIER);
    assertThat(watch.command("cutover").exits(1).out())
        .contains("its next value is 3, but the source has handed out 3");
    db.source("DELETE FROM customers WHERE id = 1");
    watch.expect("missing customers 1");
  }

  @Test
  void aFilterOnTheRowNeedsNoSweepAndOneOnTheClockDoes() {
    db.both(
        "CREATE TABLE t (id int PRIMARY KEY, n int, gone boolean)",
        "CREATE TABLE clock (id int PRIMARY KEY, due timestamptz)");
    db.source(
        "INSERT INTO t SELECT n, n, false FROM generate_series(1, 100) n",
        "INSERT INTO clock VALUES (1, '2001-01-01')");
    db.subscribe("t, clock");
    db.sabotage("t", "UPDATE", "NEW.gone = OLD.gone; IF NEW.id = 60 THEN RETURN NULL; END IF;");
    watch.set(
        "tables",
        "[{source: t, where: n <= 50, soft-delete: gone}, {source: clock, where: due < now()}]");
    assertThat(watch.command("doctor").out())
        .contains("public.clock has a filter or an expression that may depend")
        .doesNotContain("public.t has a filter");
    watch.startInSync();

    db.source(
        "UPDATE t SET n = 99 WHERE id = 1",
        "UPDATE t SET n = 1 WHERE id IN (60, 61, 62)",
        "UPDATE t SET gone = true WHERE id = 2",
        "INSERT INTO clock VALUES (2, '2001-01-01')");
    db.target("UPDATE t SET n = 77 WHERE id = 70");
    watch.expect("missing t 60", "extra t 2");
    assertThat(sweptRows()).containsExactly("public.t 50", "public.clock 2");
  }

  @Test
  void tablesAndPartitionsComeAndGoWhileItRuns() {
    db.both(
        "CREATE TABLE t (id int, day date, PRIMARY KEY (id, day)) PARTITION BY RANGE (day)",
        "CREATE TABLE t1 PARTITION OF t FOR VALUES FROM (MINVALUE) TO ('2026-01-01')");
    db.source("INSERT INTO t SELECT n, '2025-01-01' FROM generate_series(1, 100) n");
    db.subscribe("t WITH (publish_via_partition_root)");
    watch.startInSync();

    db.both(
        "CREATE TABLE fresh (id int PRIMARY KEY)",
        "INSERT INTO fresh VALUES (1)",
        "CREATE TABLE t2 (LIKE t INCLUDING ALL)",
        "INSERT INTO t2 VALUES (1, '2026-01-01')");
    db.source("INSERT INTO t2 VALUES (2, '2026-06-01')");
    db.both("ALTER TABLE t ATTACH PARTITION t2 FOR VALUES FROM ('2026-01-01') TO ('2027-01-01')");
    assertThat(watch.expect("missing t 2,2026-06-01").tables())
        .extracting(TableStatus::table)
        .contains("public.fresh");

    db.source("DROP TABLE t2");
    watch.expect("extra t 1,2026-01-01");
    db.target("DROP TABLE t2");
    db.both("DROP TABLE fresh");
    watch.expectInSync();
    Waiting.untilAsserted(() -> assertThat(sweptRows()).containsExactly("public.t 100"));

    // The catalog is as it was, so only the stream can tell.
    db.target("CREATE TABLE t3 PARTITION OF t FOR VALUES FROM ('2027-01-01') TO (MAXVALUE)");
    watch.expectInSync();
    watch.awaitCheckpoint();
    watch.stop();
    db.source(
        "CREATE TABLE t3 PARTITION OF t FOR VALUES FROM ('2027-01-01') TO (MAXVALUE)",
        "INSERT INTO t VALUES (3, '2027-01-01')");
    Waiting.until("it has arrived", () -> !db.query(Side.TARGET, "TABLE t3").isEmpty());
    db.source("DROP TABLE t3");
    watch.start();
    watch.expect("extra t 3,2027-01-01");
  }

  @ParameterizedTest
  @Tag("mysql")
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '#',
      value = {
        "MYSQL_8_4; false; (to_days(day)); to_days('%s')",
        "MARIADB; true; COLUMNS (day); '%s'"
      })
  void aPartitionOfMySqlCostsASweepOfItsOwnRows(
      Engine engine, boolean trusted, String key, String bound) throws IOException {
    Scratch source =
        watch
            .keep(new LocalMySql(engine, Servers.newFolder(), "--performance-schema=ON"))
            .create("shop");
    Scratch target = db.scratch(Side.TARGET);
    IntFunction<String> before =
        year ->
            "PARTITION p%d VALUES LESS THAN (%s)".formatted(year, bound.formatted(year + "-01-01"));
    String table = "CREATE TABLE t (id int, day date, PRIMARY KEY (id, day))";
    source.execute(
        table
            + " PARTITION BY RANGE "
            + key
            + " ("
            + before.apply(2025)
            + ", "
            + before.apply(2026)
            + ")");
    target.execute(table);
    Consumer<String> both = sql -> Stream.of(source, target).forEach(side -> side.execute(sql));
    both.accept("INSERT INTO t VALUES (1, '2024-12-31'), (2, '2025-01-01'), (3, '2025-12-31')");
    watch
        .set("source", "{url: '%s', trust-log: %s}".formatted(source.url(), trusted))
        .set("tables", "[t]")
        .withoutPipeline()
        .startInSync();

    source.execute("ALTER TABLE t ADD PARTITION (" + before.apply(2027) + ")");
    both.accept("INSERT INTO t VALUES (4, '2026-01-01'), (5, '2026-01-02')");
    watch.expectInSync();
    source.execute("ALTER TABLE t DROP PARTITION p2026");
    watch.expect("extra t 2,2025-01-01", "extra t 3,2025-12-31");
    target.execute("DELETE FROM t WHERE id IN (2, 3)", "INSERT INTO t VALUES (6, '2027-01-01')");
    source.execute(
        "ALTER TABLE t ADD PARTITION (" + before.apply(2028) + ")",
        "INSERT INTO t VALUES (6, '2027-01-01')");
    both.accept("DELETE FROM t WHERE id = 5");
    both.accept("INSERT INTO t VALUES (7, '2020-01-01'), (8, '2020-01-01')");
    watch.expectInSync();
    assertThat(sweptRows()).containsExactly("shop.t 3");

    watch.awaitCheckpoint();
    watch.stop();
    source.execute("ALTER TABLE t ADD PARTITION (" + before.apply(2029) + ")");
    both.accept("INSERT INTO t VALUES (9, '2028-01-01')");
    source.execute("ALTER TABLE t DROP PARTITION p2029");
    watch.start();
    watch.expect("extra t 9,2028-01-01");
  }

  @Test
  @Tag("mysql")
  void aChainOfCascadesThatOneSideBreaksIsSwept() {
    Scratch source = scratches.on(Engine.MYSQL_8_4);
    Scratch target = scratches.on(Engine.MYSQL_8_4);
    for (Scratch side : List.of(source, target)) {
      side.execute(
          "CREATE TABLE a (id int PRIMARY KEY)",
          "CREATE TABLE b (id int PRIMARY KEY, a int, FOREIGN KEY (a) REFERENCES a (id) ON DELETE"
              + " CASCADE)",
          "CREATE TABLE c (id int PRIMARY KEY, b int, KEY (b))",
          "INSERT INTO a VALUES (1); INSERT INTO b VALUES (1, 1); INSERT INTO c VALUES (1, 1)");
    }
    source.execute("ALTER TABLE c ADD FOREIGN KEY (b) REFERENCES b (id) ON DELETE CASCADE");
    watch
        .set("source", "{url: '" + source.url() + "', trust-log: true}")
        .set("target", "{url: '" + target.url() + "', trust-log: true}")
        .set("tables", "['*']")
        .withoutPipeline()
        .startInSync();
    watch.awaitCheckpoint();
    watch.stop();

    Stream.of(source, target).forEach(side -> side.execute("DELETE FROM a"));
    watch.start();
    watch.expect("extra c 1");
  }

  @Test
  @Tag("mysql")
  void aCascadePutsItsChildrenInDoubt() throws IOException {
    Scratch source =
        watch
            .keep(new LocalMySql(Engine.MYSQL_8_4, Servers.newFolder(), "--performance-schema=ON"))
            .create("shop");
    Scratch target = db.scratch(Side.TARGET);
    String tables =
        """
        CREATE TABLE a (id int PRIMARY KEY);
        CREATE TABLE b (id int PRIMARY KEY, a int, FOREIGN KEY (a) REFERENCES a (id) ON DELETE CASCADE ON UPDATE CASCADE);
        CREATE TABLE c (id int PRIMARY KEY, b int, FOREIGN KEY (b) REFERENCES b (id) ON DELETE SET NULL);
        CREATE INDEX by_a ON b (a);
        INSERT INTO a VALUES (1), (2), (3), (4);
        INSERT INTO b VALUES (10, 1), (20, 2), (30, 3), (40, 4);
        INSERT INTO c VALUES (100, 10), (200, 20), (300, 30), (400, 40)
        """;
    source.execute(tables);
    target.execute(tables.replaceAll(", FOREIGN KEY.*", ");"));
    watch.set("source", source.url()).set("tables", "[shop.*]").withoutPipeline();
    assertThat(watch.command("doctor").out())
        .contains("shop.c has a cascading", "the target has no index on (b)")
        .doesNotContain("shop.b has a cascading");
    target.execute("CREATE INDEX ON c (b)");
    watch.startInSync();

    // A pipeline carries only what the binlog shows.
    for (Scratch side : List.of(source, target)) {
      side.execute(
          "DELETE FROM a WHERE id = 1",
          "UPDATE a SET id = 9 WHERE id = 2",
          "INSERT INTO b VALUES (50, 3), (60, 3)");
    }
    watch.expect("extra b 10", "changed b 20 [a]", "changed c 100 [b]");
    assertThat(sweptRows()).containsExactly("shop.a 4", "shop.b 4", "shop.c 4");
    target.execute(
        "DELETE FROM b WHERE id = 10",
        "UPDATE b SET a = 9 WHERE id = 20",
        "UPDATE c SET b = NULL WHERE id = 100");
    watch.expectInSync();

    for (Scratch side : List.of(source, target)) {
      side.execute("CREATE TABLE fresh (id int PRIMARY KEY)");
    }
    watch.expectInSync();
    source.execute("INSERT INTO fresh VALUES (1)");
    watch.expect("missing fresh 1");

    // The parent's row comes back, so only its children show what happened.
    source.execute("SET sql_log_bin = 0", "DELETE FROM a WHERE id = 4", "INSERT INTO a VALUES (4)");
    watch.expect("missing fresh 1", "extra b 40", "changed c 400 [b]");
  }
}

package dev.lockstep.watch;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.cli.Ran;
import dev.lockstep.demo.LocalPostgres;
import dev.lockstep.model.Side;
import dev.lockstep.model.result.Evidence;
import dev.lockstep.testing.Engine;
import dev.lockstep.testing.Scratch;
import dev.lockstep.testing.Scratches;
import dev.lockstep.testing.Servers;
import dev.lockstep.testing.Waiting;
import dev.lockstep.testing.Watching;
import dev.lockstep.testing.Writer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Sides that have no change stream, and tables that have no other side. */
@Tag("postgres")
@Tag("watch")
class NoStreamIT {
  @Order(1)
  @RegisterExtension
  final Scratches scratches = new Scratches();

  @RegisterExtension final Watching watch = new Watching();

  @Test
  void aStandbyHasItsReplayForABarrier() throws IOException {
    Path first = Servers.newFolder();
    Path second = Servers.newFolder();
    LocalPostgres primary = watch.keep(new LocalPostgres(first, Map.of()));
    primary.execute(
        "postgres",
        "CREATE TABLE t WITH (fillfactor = 50) AS SELECT generate_series(1, 1000) AS id, 0 AS n",
        "ALTER TABLE t ADD PRIMARY KEY (id)",
        "UPDATE t SET n = 123456789 WHERE id = 7",
        "VACUUM (FREEZE, ANALYZE) t");
    Scratch source =
        new Scratch(
            Engine.POSTGRES,
            "postgres",
            primary.url("postgres"),
            () -> primary.connect("postgres"));
    Path table = second.resolve(source.query("SELECT pg_relation_filepath('t')").get(0));
    primary.close();
    FileUtils.copyDirectory(first.toFile(), second.toFile());
    primary.start();
    Files.createFile(second.resolve("standby.signal"));
    Files.writeString(
        second.resolve("postgresql.auto.conf"),
        "primary_conninfo = 'host=127.0.0.1 user=postgres port=" + primary.port() + "'");
    // A fault of storage, which no log shows.
    Files.writeString(
        table,
        Files.readString(table, ISO_8859_1)
            .replace(new String(HexFormat.of().parseHex("15cd5b07"), ISO_8859_1), "\0\0\0\0"),
        ISO_8859_1);
    LocalPostgres standby = watch.keep(new LocalPostgres(second, Map.of()));
    watch
        .set("source", source.url())
        .set("target", standby.url("postgres"))
        .set("rounds", "{grace: 500ms, max-lag: 4s}");
    assertThat(watch.command("doctor").out())
        .contains("it is a standby", "the barrier is the standby's replay", "ready to watch");

    standby.execute("postgres", "SELECT pg_wal_replay_pause()");
    watch.db.target("CREATE TABLE t AS SELECT 1001 AS id, 0 AS n");
    Ran.lockstep("repair", standby.url("postgres"), "t", watch.db.url(Side.TARGET), "t", "--apply")
        .isRefused("a standby that is not following its primary");
    standby.execute("postgres", "SELECT pg_wal_replay_resume()");

    watch.start();
    // The hot row is on another page, as replay would write the damaged one anew.
    try (Writer hot = new Writer(source, "UPDATE t SET n = n + 1 WHERE id = 500")) {
      watch.expect("changed t 7 [n]");
      standby.execute("postgres", "SELECT pg_wal_replay_pause()");
      hot.awaitMore(50);
      Waiting.until("it says that replication lags", () -> !watch.inKafka("lagging").isEmpty());
      standby.execute("postgres", "SELECT pg_wal_replay_resume()");
      source.execute("DELETE FROM t WHERE id = 7");
      watch.expectInSync();
    }
    assertThat(watch.inKafka("finding")).hasSize(2);
    assertThat(watch.status().tables()).allMatch(status -> status.evidence() == Evidence.BARRIER);
  }

  @Test
  void aReadOnlyAccountIsSweptAndLeavesNothing() {
    watch.replicatedTable();
    String reader = watch.db.name + "_reader";
    watch.db.both("CREATE ROLE " + reader + " LOGIN", "GRANT SELECT ON t TO " + reader);
    Stream.of(Side.values())
        .forEach(
            side ->
                watch.set(side.toString(), watch.db.url(side).replace("postgres@", reader + "@")));
    watch.startInSync();
    watch.db.target("DELETE FROM t WHERE id = 3");
    assertThat(watch.expect("missing t 3").tables())
        .allMatch(status -> status.evidence() == Evidence.BARRIER);
    assertThat(watch.db.resources()).isEmpty();
  }

  @Test
  @Tag("duckdb")
  void aDuckDbFileCanBeWrittenWhileItIsWatched() {
    Scratch source = watch.db.scratch(Side.SOURCE);
    Scratch target = scratches.on(Engine.DUCKDB);
    Stream.of(source, target)
        .forEach(
            side ->
                side.fill(
                    "t",
                    "id int PRIMARY KEY, note text",
                    IntStream.range(0, 50).mapToObj(id -> id + ", 'plain'")));
    watch.set("target", target.url()).set("rounds", "{grace: 200ms, max-lag: 2s}");
    watch.launch();
    watch.expectInSync();
    source.execute("UPDATE t SET note = 'new' WHERE id = 1");
    target.execute("DELETE FROM t WHERE id = 2");
    watch.expect("changed t 1 [note]", "missing t 2");
    target.execute("UPDATE t SET note = 'new' WHERE id = 1", "INSERT INTO t VALUES (2, 'plain')");
    watch.expectInSync();
  }

  @Test
  void aTableOnOneSideOnlyIsAFinding() {
    watch.replicatedTable();
    watch.db.source("CREATE TABLE forgotten (id int PRIMARY KEY)");
    watch.db.target("CREATE TABLE leftover (id int)");
    watch
        .set("rounds", "{grace: 500ms, max-lag: 2s}")
        .set("target", "{url: '" + watch.db.url(Side.TARGET) + "', stream: false}");
    watch.start();
    watch.expect("schema forgotten []", "schema leftover []");
    assertThat(watch.inKafka("finding"))
        .extracting(finding -> finding.path("only_in").asText())
        .containsExactlyInAnyOrder("source", "target");
    assertThat(watch.db.resources()).allMatch(made -> made.endsWith("_source"));

    watch.db.target("CREATE TABLE forgotten (id int PRIMARY KEY)", "DROP TABLE leftover");
    watch.expectInSync();
  }
}

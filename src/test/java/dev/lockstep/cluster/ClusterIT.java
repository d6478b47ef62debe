package dev.lockstep.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.cli.Ran;
import dev.lockstep.model.Side;
import dev.lockstep.model.result.WatchStatus;
import dev.lockstep.testing.Cloud;
import dev.lockstep.testing.Databases;
import dev.lockstep.testing.Http;
import dev.lockstep.testing.Launch;
import dev.lockstep.testing.Loading;
import dev.lockstep.testing.LocalFlink;
import dev.lockstep.testing.Orders;
import dev.lockstep.testing.Servers;
import dev.lockstep.testing.Waiting;
import dev.lockstep.testing.Watching;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

@Tag("cluster")
class ClusterIT {
  private static final String PASSWORD = "Tr0ub4dor-and-three";
  private static LocalFlink flink;

  @RegisterExtension final Watching watch = new Watching();
  @RegisterExtension final Cloud cloud = new Cloud();
  private final Databases db = watch.db;

  @BeforeAll
  static void startCluster() throws Exception {
    flink = new LocalFlink();
  }

  @AfterAll
  static void stopCluster() {
    flink.close();
  }

  @BeforeEach
  void logIn() {
    watch.set("ledger", Servers.login(Side.TARGET, watch.shareLedger(), PASSWORD));
    Stream.of(Side.values()).forEach(side -> watch.set(side.toString(), url(side)));
    watch.keep(flink::cancelJobs);
  }

  private String url(Side side) {
    return Servers.login(side, db.name, PASSWORD);
  }

  @Test
  void aWatchFindsDriftAndOutlivesSavepointsThatChangeItsTablesAndItsParallelism()
      throws IOException {
    for (String table : List.of("t", "added", "removed")) {
      db.both("CREATE TABLE " + table + " (id int PRIMARY KEY, n int DEFAULT 0)");
      db.source("INSERT INTO " + table + " SELECT generate_series(1, 100)");
    }
    db.subscribe("t, added, removed");
    watch
        .set("tables", "[t, removed]")
        .set("webhook", "http://127.0.0.1:" + Servers.freePort() + "/" + PASSWORD)
        .set(
            "kafka",
            "{bootstrap-servers: '%s', topic: %s, properties: {ssl.key.password: %s}}"
                .formatted(Servers.kafka().address(), db.name, PASSWORD));
    flink.lockstep("watch", watch.file()).exits(0);
    watch.expectInSync();
    db.target(
        "UPDATE t SET n = 1 WHERE id = 1",
        "DELETE FROM removed WHERE id = 2",
        "DELETE FROM added WHERE id = 3");
    db.source("INSERT INTO t VALUES (101)");
    watch.expect("changed t 1 [n]", "missing removed 2");
    Ran.lockstep("watch", watch.file(), "--cluster", flink.address())
        .isRefused("already", "lockstep stop");
    Ran.lockstep("watch", watch.file()).isRefused("another watch");
    assertNoPasswordIsShownOrStored();

    String savepoint =
        Ran.lockstep("stop", watch.file(), "--cluster", flink.address()).exits(0).out().strip();
    watch.awaitUnknown("watch is not running");
    db.target("DELETE FROM t WHERE id = 4");
    watch.set("tables", "[t, added]");
    assertThat(flink.lockstep("watch", watch.file(), "--parallelism", 3).exits(0).err())
        .contains("resuming from " + savepoint);
    WatchStatus status = watch.expect("changed t 1 [n]", "missing t 4", "missing added 3");
    assertThat(status.tables().get(0).sweptRows())
        .as("a second sweep would have counted 101")
        .isEqualTo(100);
    assertThat(Http.json(flink.url("jobs/" + flink.jobs().get(0))).findValues("parallelism"))
        .anyMatch(each -> each.asInt() == 3);

    savepoint =
        Ran.lockstep("stop", watch.file(), "--cluster", flink.address()).exits(0).out().strip();
    db.target("DELETE FROM removed WHERE id = 5");
    watch.set("tables", "[t, added, removed]");
    flink
        .run(
            List.of("--detached", "--fromSavepoint", savepoint, "--parallelism", "1"),
            "watch",
            watch.file())
        .exits(0);
    watch.awaitVerdict();
    status =
        watch.expect(
            "changed t 1 [n]",
            "missing t 4",
            "missing added 3",
            "missing removed 2",
            "missing removed 5");
    assertThat(status.tables().get(0).sweptRows()).isEqualTo(100);
    assertNoPasswordIsShownOrStored();

    Ran.lockstep("reset", watch.file(), "--yes").isRefused("another watch");
    flink.cancelJobs();
    assertThat(Ran.lockstep("reset", watch.file(), "--yes").exits(0).out())
        .contains("removed the ledger");
    assertThat(db.resources()).isEmpty();
  }

  /**
   * The folder has the logs, the checkpoints, the savepoints, and the jobs that a failover reads.
   */
  private void assertNoPasswordIsShownOrStored() throws IOException {
    String job = "jobs/" + flink.jobs().get(0);
    for (String route :
        List.of(
            "jobmanager/config",
            job,
            job + "/config",
            job + "/jobmanager/config",
            job + "/plan",
            job + "/exceptions",
            job + "/checkpoints")) {
      assertThat(Http.get(flink.url(route))).doesNotContain(PASSWORD);
    }
    assertThat(filesThatHold(db.name)).contains("high-availability");
    assertThat(filesThatHold(PASSWORD)).isEmpty();
  }

  /** Checkpoints come and go meanwhile, so grep's exit status says nothing. */
  private String filesThatHold(String text) {
    Launch search = Launch.program(watch.folder(), Map.of(), "grep", "-rls", text, flink.folder);
    search.exit();
    return search.out();
  }

  @Test
  @Tag("heavy")
  void aJobThatCannotOpenItsPasswordsIsTakenBack() {
    watch.replicatedTable();
    Launch refused =
        Launch.start(watch.folder(), Map.of(), "watch", watch.file(), "--cluster", flink.address())
            .exits(2);
    assertThat(refused.err())
        .contains("Set LOCKSTEP_KEY")
        .containsOnlyOnce("error:")
        .doesNotContain(PASSWORD);
    assertThat(db.resources()).isEmpty();
    Ran.lockstep("watch", watch.file(), "--cluster", "127.0.0.1:" + Servers.freePort())
        .isRefused("Connection refused", "Check --cluster");
    Ran.lockstep("watch", watch.set("ledger", null).file(), "--cluster", flink.address())
        .isRefused("Add ledger:");
  }

  @Test
  @Tag("heavy")
  void aDiffFindsWhatItFindsHere() {
    Stream.of(Side.values()).forEach(side -> Orders.BIGINT.create(db.scratch(side), "t", 50_000));
    db.both("CREATE TABLE same AS SELECT 1 AS n FROM generate_series(1, 3)");
    db.target("DELETE FROM t WHERE id % 999 = 0", "UPDATE t SET quantity = -1 WHERE id % 7 = 0");
    List<String> here =
        Ran.lockstep("diff", watch.file(), "--format", "jsonl")
            .exits(1)
            .out()
            .lines()
            .sorted()
            .toList();
    assertThat(
            flink
                .lockstep("diff", watch.file(), "--format", "jsonl", "-j", 3)
                .exits(1)
                .out()
                .lines()
                .sorted()
                .toList())
        .hasSizeGreaterThan(7000)
        .isEqualTo(here);
    Launch limited =
        flink.run(List.of(), "diff", watch.file(), "--limit", 5, "--format", "jsonl").exits(1);
    assertThat(limited.out().lines().filter(line -> line.contains("\"finding\""))).hasSize(5);
    Waiting.until("the job is cancelled", () -> flink.jobs().isEmpty());
    Ran.lockstep("diff", url(Side.SOURCE), "t", "./export.csv", "--cluster", flink.address())
        .isRefused("a file on this machine");
  }

  @Test
  @Tag("heavy")
  void aLoadLandsEachRowOnce() {
    Loading loading = new Loading(db.scratch(Side.SOURCE), cloud, watch.folder());
    loading.table(50);
    watch.set("target", null).set("bigquery", cloud.section("batch-size: 20"));
    flink.lockstep("load", "run", watch.file()).exits(0);
    loading.write("INSERT INTO {} VALUES (15, 'late'), (9999, 'new')");
    flink.run(List.of(), "load", "run", watch.file()).exits(0);
    loading.assertLoadedOnce();
    Ran.lockstep("load", "sync", watch.file(), "--checksum").exits(0);
    assertThat(watch.config().state().root()).doesNotExist();
    assertThat(Http.json(flink.url("jobs/overview")).findValuesAsText("name"))
        .filteredOn(("lockstep load " + db.name)::equals)
        .hasSize(2);
  }
}

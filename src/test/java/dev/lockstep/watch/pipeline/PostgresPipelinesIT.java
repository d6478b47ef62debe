package dev.lockstep.watch.pipeline;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.demo.LocalPostgres;
import dev.lockstep.model.result.Evidence;
import dev.lockstep.testing.Engine;
import dev.lockstep.testing.Launch;
import dev.lockstep.testing.Scratch;
import dev.lockstep.testing.Servers;
import dev.lockstep.testing.SteadyLoad;
import dev.lockstep.testing.Waiting;
import dev.lockstep.testing.Watching;
import dev.lockstep.testing.Writer;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Debian's pglogical and pgcopydb, which a watch finds by itself. */
@Tag("pipelines")
@Tag("heavy")
class PostgresPipelinesIT {
  @RegisterExtension final Watching watch = new Watching();

  private Scratch source;
  private Scratch target;

  private Scratch server() throws IOException {
    LocalPostgres server = watch.keep(Servers.postgres15());
    return new Scratch(
        Engine.POSTGRES, "postgres", server.url("postgres"), () -> server.connect("postgres"));
  }

  @BeforeEach
  void startServers() throws IOException {
    source = server();
    target = server();
    SteadyLoad.createTable(source);
    watch
        .set("source", source.url())
        .set("target", target.url())
        .set("tables", "[t]")
        .set("rounds", "{grace: 500ms, max-lag: 3s}");
  }

  private void aStallIsNoFindingAndALossOnAnIdleTableIs(
      String barrier, Runnable stop, Runnable start) {
    Waiting.untilAsserted(
        () -> assertThat(watch.command("doctor").out()).contains("the barrier is " + barrier));
    SteadyLoad.sabotage(target);
    watch.startInSync();
    try (SteadyLoad load = new SteadyLoad(source, 100)) {
      load.awaitMore(200);
      stop.run();
      watch.awaitUnknown("replication is lagging");
      load.awaitMore(800);
      start.run();
      load.awaitMore(100);
    }
    watch.expectInSync();
    assertThat(watch.inKafka("finding")).isEmpty();

    source.execute("UPDATE t SET note = 'lose' WHERE id = 1");
    target.execute("UPDATE t SET note = 'stray' WHERE id = 2");
    watch.expect("changed t 1 [note]", "changed t 2 [note]");
    assertThat(watch.evidence()).containsOnly(Evidence.BARRIER);
  }

  @Test
  void pglogical() {
    SteadyLoad.createTable(target);
    source.execute(
        "CREATE EXTENSION pglogical",
        "SELECT pglogical.create_node('old', '" + source.url() + "')",
        "SELECT pglogical.replication_set_add_table('default', 't')");
    target.execute(
        "CREATE EXTENSION pglogical",
        "SELECT pglogical.create_node('new', '" + target.url() + "')",
        "TRUNCATE t",
        "SELECT pglogical.create_subscription('copy', '" + source.url() + "')",
        "SELECT pglogical.wait_for_subscription_sync_complete('copy')");

    aStallIsNoFindingAndALossOnAnIdleTableIs(
        "pglogical's subscription copy",
        () -> target.execute("SELECT pglogical.alter_subscription_disable('copy', true)"),
        () -> target.execute("SELECT pglogical.alter_subscription_enable('copy', true)"));
  }

  @Test
  void pgcopydb() {
    Map<String, String> environment =
        Map.of(
            "PGCOPYDB_SOURCE_PGURI", source.url(),
            "PGCOPYDB_TARGET_PGURI", target.url(),
            "TMPDIR", watch.folder().toString(),
            "XDG_DATA_HOME", watch.folder().toString());
    source.execute("CREATE TABLE other (id int PRIMARY KEY)");
    Launch clone = Launch.program(watch.folder(), environment, "pgcopydb", "clone", "--follow");
    watch.keep(() -> signal("KILL", clone));
    Waiting.until(
        "the copy is done", () -> clone.err().contains("STEP 10") || !clone.process.isAlive());
    // This version applies a file of the WAL only once that is full, and records where a commit
    // begins.
    watch.keep(
        new Writer(
            source,
            (connection, number) -> {
              source.execute("INSERT INTO other VALUES (" + number + ")", "SELECT pg_switch_wal()");
              LockSupport.parkNanos(TimeUnit.SECONDS.toNanos(3));
            }));

    aStallIsNoFindingAndALossOnAnIdleTableIs(
        "pgcopydb's origin", () -> signal("STOP", clone), () -> signal("CONT", clone));

    // It cannot resume from the half-written file that this leaves, so it is not started again.
    signal("KILL", clone);
    source.execute("UPDATE t SET n = 1 WHERE id = 3");
    Waiting.until("the key is overdue", () -> watch.command("status").out().contains("id=3"));
    assertThat(watch.inKafka("finding")).hasSize(2);
  }

  private void signal(String name, Launch program) {
    String pids =
        Stream.concat(Stream.of(program.process.toHandle()), program.process.descendants())
            .filter(ProcessHandle::isAlive)
            .map(each -> Long.toString(each.pid()))
            .collect(joining(" "));
    Launch.program(watch.folder(), Map.of(), "sh", "-c", "kill -" + name + " " + pids + " || true")
        .exits(0);
  }
}

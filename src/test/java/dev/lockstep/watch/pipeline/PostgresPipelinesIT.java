package dev.lockstep.watch.pipeline;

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
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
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
    Stream.of(source, target).forEach(SteadyLoad::createTable);
    SteadyLoad.sabotage(target);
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
            "PGCOPYDB_SOURCE_PGURI",
            source.url(),
            "PGCOPYDB_TARGET_PGURI",
            target.url(),
            "TMPDIR",
            watch.folder().toString(),
            "XDG_DATA_HOME",
            watch.folder().toString());
    Launch.program(
            watch.folder(),
            environment,
            "pgcopydb",
            "stream",
            "setup",
            "--resume",
            "--not-consistent")
        .exits(0);
    Launch.program(watch.folder(), environment, "pgcopydb", "stream", "sentinel", "set", "apply")
        .exits(0);
    Deque<Launch> runs = new ArrayDeque<>();
    Runnable start =
        () ->
            runs.push(
                Launch.program(
                    watch.folder(),
                    environment,
                    "pgcopydb",
                    "follow",
                    "--resume",
                    "--not-consistent"));
    Runnable kill =
        () -> {
          List<ProcessHandle> workers = runs.peek().process.descendants().toList();
          runs.peek().close();
          workers.forEach(ProcessHandle::destroyForcibly);
        };
    start.run();
    watch.keep(kill::run);

    aStallIsNoFindingAndALossOnAnIdleTableIs("pgcopydb's origin", kill, start);
  }
}

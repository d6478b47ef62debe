package dev.lockstep.watch;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.model.result.Evidence;
import dev.lockstep.testing.Engine;
import dev.lockstep.testing.LocalMySql;
import dev.lockstep.testing.Scratch;
import dev.lockstep.testing.Servers;
import dev.lockstep.testing.Waiting;
import dev.lockstep.testing.Watching;
import dev.lockstep.testing.Writer;
import java.io.IOException;
import java.util.stream.IntStream;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A watch of a primary and its replica, each on a server of the test's own. */
abstract class ReplicaContract {
  @RegisterExtension final Watching watch = new Watching();

  protected Scratch source;
  protected Scratch target;

  protected void replicate(Engine engine, String how, String... options) throws IOException {
    LocalMySql primary = watch.keep(new LocalMySql(engine, Servers.newFolder(), options));
    LocalMySql replica = watch.keep(new LocalMySql(engine, Servers.newFolder(), options));
    replica.database("").execute(how.formatted(primary.port), "START REPLICA");
    source = primary.create("shop");
    source.fill(
        "t",
        "id int PRIMARY KEY, n bigint NOT NULL, note text",
        IntStream.rangeClosed(1, 100).mapToObj(id -> id + ", 0, 'plain'"));
    source.execute(
        "CREATE TABLE parent (id int PRIMARY KEY)",
        "CREATE TABLE child (id int PRIMARY KEY, parent int, FOREIGN KEY (parent) REFERENCES parent"
            + " (id) ON DELETE CASCADE)",
        "INSERT INTO parent VALUES (1), (2)",
        "INSERT INTO child VALUES (1, 1), (2, 2)");
    target = replica.database("shop");
    Waiting.until(
        "the tables are copied",
        () ->
            replica
                    .database("")
                    .query("SELECT 1 FROM information_schema.tables WHERE table_schema = 'shop'")
                    .size()
                == 3);
    watch
        .set("source", source.url())
        .set("target", target.url())
        .set("tables", "[shop.*]")
        .set("rounds", "{grace: 500ms, max-lag: 4s}");
  }

  protected void lagRaisesNoFindingAndDriftDoes() {
    watch.start();
    assertThat(watch.expectInSync().tables())
        .allMatch(table -> table.evidence() == Evidence.BARRIER);
    try (Writer hot = new Writer(source, "UPDATE t SET n = n + 1 WHERE id = 1")) {
      target.execute("STOP REPLICA");
      source.execute("DELETE FROM parent WHERE id = 1", "INSERT INTO t VALUES (101, 0, 'late')");
      watch.awaitUnknown("replication is lagging");
      target.execute("START REPLICA");
      hot.awaitMore(50);
      watch.expectInSync();
    }
    assertThat(watch.inKafka("finding")).isEmpty();
    assertThat(watch.inKafka("lagging")).isNotEmpty();

    // Without its foreign key's cascade, the target keeps a row that no binlog speaks of.
    target.execute(
        "UPDATE t SET note = 'stray' WHERE id = 7",
        "SET foreign_key_checks = 0, sql_log_bin = 0",
        "INSERT INTO child VALUES (1, 1)");
    watch.expect("changed t 7 [note]", "extra child 1");

    watch.stop();
    target.execute(
        "UPDATE t SET note = 'plain' WHERE id = 7",
        "DELETE FROM t WHERE id = 8",
        "DELETE FROM child WHERE id = 1");
    watch.start();
    watch.expect("missing t 8");
  }
}

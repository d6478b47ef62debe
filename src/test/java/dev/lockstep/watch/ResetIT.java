package dev.lockstep.watch;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.cli.Ran;
import dev.lockstep.demo.LocalPostgres;
import dev.lockstep.model.Side;
import dev.lockstep.model.result.Evidence;
import dev.lockstep.spi.replication.Heartbeat;
import dev.lockstep.testing.Databases;
import dev.lockstep.testing.Servers;
import dev.lockstep.testing.Watching;
import dev.lockstep.watch.ledger.Ledger;
import dev.lockstep.watch.ledger.LedgerLocator;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Reset removes all that a watch has made, or says what it has left. */
@Tag("watch")
class ResetIT {
  @RegisterExtension final Watching watch = new Watching();
  private final Databases db = watch.db;

  @BeforeEach
  void create() {
    db.both("CREATE TABLE t (id int PRIMARY KEY)");
    watch.withoutPipeline();
  }

  private Ran reset(String... options) {
    return Ran.lockstep(
        Stream.concat(Stream.of("reset", watch.file(), "--yes"), Stream.of(options)).toArray());
  }

  private void startAndStop() {
    watch.startInSync();
    watch.stop();
  }

  @Test
  void aFormerTargetARenamedDatabaseAndACopiedPublicationAreCleared() {
    startAndStop();
    LocalPostgres server = Servers.postgres(Side.TARGET);
    String other = db.name + "_other";
    server.execute("postgres", "CREATE DATABASE " + other);
    watch.keep(() -> server.execute("postgres", "DROP DATABASE " + other + " WITH (FORCE)"));
    server.execute(other, "CREATE PUBLICATION lockstep_" + db.name + "_source");
    watch.set("target", server.url(other));
    assertThat(Ran.lockstep("doctor", watch.file()).out())
        .contains("once had", db.name + " as its target");

    LocalPostgres source = Servers.postgres(Side.SOURCE);
    source.execute(
        "postgres",
        "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = '"
            + db.name
            + "'",
        "ALTER DATABASE " + db.name + " RENAME TO " + other);
    Ran ran = reset();
    source.execute("postgres", "ALTER DATABASE " + other + " RENAME TO " + db.name);
    assertThat(ran.exits(0).out())
        .contains(
            "on the former target",
            "in the database " + other,
            "publication lockstep_" + db.name + "_source on the target");
    assertThat(db.resources()).isEmpty();
    assertThat(watch.config().state().root()).doesNotExist();
  }

  @Test
  void whatCannotBeReachedIsNamedAndRemembered() {
    startAndStop();
    try (Ledger ledger = LedgerLocator.open(watch.config())) {
      int closed = Servers.freePort();
      new ResourceLocation(
              Side.TARGET, "postgresql", "127.0.0.1", closed, "gone", "app", "1", null, db.name)
          .record(ledger);
    }
    reset().isRefused("/gone", "former target", "--forget");
    assertThat(db.resources()).isEmpty();
    reset().isRefused("/gone");
    reset("--forget").isRefused("/gone");
    reset().exits(0);
  }

  @Test
  void aFrozenSourceStillAnswersAndIsCleared() {
    db.both("CREATE TABLE beat " + Heartbeat.COLUMNS);
    db.subscribe("t, beat");
    watch.set("heartbeat", "beat").startInSync();
    Servers.postgres(Side.SOURCE)
        .execute(
            "postgres",
            "ALTER DATABASE " + db.name + " SET default_transaction_read_only = on",
            "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = '"
                + db.name
                + "'");
    assertThat(watch.expectInSync().tables())
        .allMatch(table -> table.evidence() == Evidence.BARRIER);
    watch.stop();
    watch.set("heartbeat", null).set("tables", "[t]");
    assertThat(reset().exits(0).out()).contains("removed the heartbeat row");
    assertThat(db.resources()).isEmpty();
    assertThat(db.query(Side.SOURCE, "TABLE beat")).isEmpty();
  }
}

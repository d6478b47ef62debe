package dev.lockstep.sql.connection;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.model.Endpoint;
import dev.lockstep.model.Side;
import dev.lockstep.spi.Stores;
import dev.lockstep.sql.Sql;
import dev.lockstep.sql.SqlStore;
import dev.lockstep.testing.Engine;
import dev.lockstep.testing.Launch;
import dev.lockstep.testing.Scratch;
import dev.lockstep.testing.Scratches;
import dev.lockstep.testing.Waiting;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@Tag("postgres")
@Tag("mysql")
class CancellingIT {
  @RegisterExtension final Scratches scratches = new Scratches();

  @ParameterizedTest
  @EnumSource(names = {"POSTGRES", "MYSQL_8_4"})
  void aStoreThatIsClosedLeavesNoQueryRunning(Engine engine) {
    Scratch db = scratches.on(engine);
    // MySQL's SLEEP would notice by itself that the client has left.
    String endless =
        engine.choose("SELECT pg_sleep(3600)", "SELECT BENCHMARK(1000000000000, md5('x'))", null);
    String running =
        engine.choose(
            "SELECT 1 FROM pg_stat_activity WHERE query LIKE 'SELECT pg_sleep(3600%'",
            "SELECT 1 FROM information_schema.processlist WHERE info LIKE 'SELECT BENCHMARK%'",
            null);
    closeWhileItRuns(db, endless, running);
  }

  @Test
  void aQueryThatMissesOneCancellationGetsAnother() {
    closeWhileItRuns(
        scratches.on(Engine.POSTGRES),
        "DO $$ BEGIN PERFORM pg_sleep(1800); EXCEPTION WHEN query_canceled THEN PERFORM"
            + " pg_sleep(1800); END $$",
        "SELECT 1 FROM pg_stat_activity WHERE wait_event = 'PgSleep' AND datname ="
            + " current_database()");
  }

  private static void closeWhileItRuns(Scratch db, String endless, String running) {
    try (SqlStore store = (SqlStore) Stores.open(Side.SOURCE, Endpoint.parse(db.url()), 1)) {
      Thread reader = new Thread(() -> store.database().list(Sql.of(endless), row -> true));
      reader.setUncaughtExceptionHandler((thread, cancelled) -> {});
      reader.start();
      Waiting.until("the query runs", () -> !db.query(running).isEmpty());
    }
    Waiting.until("the query has ended", () -> db.query(running).isEmpty());
  }

  @ParameterizedTest
  @EnumSource(names = {"POSTGRES", "MYSQL_8_4"})
  void aCommandThatIsStoppedLeavesNoQueryRunning(Engine engine, @TempDir Path folder) {
    Scratch source = scratches.on(engine);
    Scratch target = scratches.on(Engine.POSTGRES);
    source.fill("t", "id int PRIMARY KEY", Stream.of("1"));
    target.fill("t", "id int PRIMARY KEY", Stream.of("1"));
    String endless =
        engine.choose(
            "pg_sleep(7200 * id) IS NOT NULL", "BENCHMARK(720000000000 * id, md5('x')) = 0", null);
    String running =
        engine.choose(
            "SELECT 1 FROM pg_stat_activity WHERE wait_event = 'PgSleep' AND datname ="
                + " current_database()",
            "SELECT 1 FROM information_schema.processlist WHERE info LIKE concat('%BENCHMARK',"
                + " '(72%') AND time > 0",
            null);
    try (Launch diff =
        Launch.start(
            folder,
            Map.of(),
            "diff",
            source.url(),
            "t",
            target.url(),
            "t",
            "--partition-filter-a",
            endless)) {
      Waiting.until(
          "the query runs", () -> !source.query(running).isEmpty() || !diff.process.isAlive());
      diff.process.destroy();
      assertThat(diff.exits(143).toString()).contains("cancelled").doesNotContain("unexpected");
    }
    Waiting.until("the query has ended", () -> source.query(running).isEmpty());
  }
}

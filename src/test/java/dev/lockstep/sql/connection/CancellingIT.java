package dev.lockstep.sql.connection;

import dev.lockstep.model.Endpoint;
import dev.lockstep.model.Side;
import dev.lockstep.spi.Stores;
import dev.lockstep.sql.Sql;
import dev.lockstep.sql.SqlStore;
import dev.lockstep.testing.Engine;
import dev.lockstep.testing.Scratch;
import dev.lockstep.testing.Scratches;
import dev.lockstep.testing.Waiting;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.RegisterExtension;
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
    try (SqlStore store = (SqlStore) Stores.open(Side.SOURCE, Endpoint.parse(db.url()), 1)) {
      Thread reader = new Thread(() -> store.database().list(Sql.of(endless), row -> true));
      reader.setUncaughtExceptionHandler((thread, cancelled) -> {});
      reader.start();
      Waiting.until("the query runs", () -> !db.query(running).isEmpty());
    }
    Waiting.until("the query has ended", () -> db.query(running).isEmpty());
  }
}

package dev.lockstep.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.lockstep.model.Endpoint;
import dev.lockstep.model.Side;
import dev.lockstep.spi.Store;
import dev.lockstep.spi.Stores;
import dev.lockstep.spi.SupportsThrottling;
import dev.lockstep.testing.Engine;
import dev.lockstep.testing.Launch;
import dev.lockstep.testing.Scratch;
import dev.lockstep.testing.Scratches;
import dev.lockstep.testing.Waiting;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A diff beside an application that keeps its server busy. */
@Tag("postgres")
@Tag("mysql")
class BackoffIT {
  @RegisterExtension final Scratches scratches = new Scratches();
  @TempDir Path folder;

  @Test
  @Tag("heavy")
  void itSaysWhyItWaitsAndStillEnds() throws Exception {
    Scratch source = scratches.on(Engine.POSTGRES);
    Scratch target = scratches.on(Engine.POSTGRES);
    Stream.of(source, target)
        .forEach(
            side ->
                side.execute(
                    "CREATE TABLE t (id int PRIMARY KEY)",
                    "INSERT INTO t SELECT generate_series(1, 20000)",
                    "ANALYZE t"));

    try (Launch diff =
        Launch.start(
            folder,
            Map.of(),
            "diff",
            source.url(),
            "t",
            target.url(),
            "t",
            "-w",
            "(SELECT pg_sleep(1)) IS NOT NULL",
            "--target-where",
            "true",
            "--max-load",
            1,
            "--max-rows-per-second",
            6000,
            "-j",
            1)) {
      whileTwoSessionsRun(
          source,
          "DO $$ BEGIN LOOP END LOOP; END $$",
          () ->
              Waiting.until(
                  "it backs off",
                  () -> diff.err().contains("waiting between queries") || !diff.process.isAlive()));

      assertThat(diff.exits(0).err()).contains("as the source has over 1 active sessions");
    }
  }

  @ParameterizedTest
  @Tag("mariadb")
  @EnumSource(names = {"MYSQL_8_4", "MARIADB"})
  void mySqlTellsItsSessionsAndItsCores(Engine engine) throws SQLException {
    Scratch server = scratches.on(engine);
    try (Store store = Stores.open(Side.SOURCE, Endpoint.parse(server.url()), 1)) {
      SupportsThrottling watched = (SupportsThrottling) store;
      SupportsThrottling.Load idle = watched.load();

      assertThat(idle.cores()).isPositive();
      whileTwoSessionsRun(
          server,
          "SELECT SLEEP(600)",
          () -> Waiting.until("they show", () -> watched.load().activeSessions() > 2));
    }
  }

  private static void whileTwoSessionsRun(Scratch server, String endless, Runnable meanwhile)
      throws SQLException {
    try (Connection one = server.connections().open();
        Connection two = server.connections().open();
        Statement first = one.createStatement();
        Statement second = two.createStatement()) {
      List<Thread> sessions =
          Stream.of(first, second)
              .map(
                  session ->
                      new Thread(
                          () -> {
                            var unused = catchThrowable(() -> session.execute(endless));
                          }))
              .toList();
      sessions.forEach(Thread::start);
      try {
        meanwhile.run();
      } finally {
        Waiting.until(
            "they have ended",
            () -> {
              first.cancel();
              second.cancel();
              return sessions.stream().noneMatch(Thread::isAlive);
            });
      }
    }
  }
}

package dev.lockstep.connector.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.cli.Ran;
import dev.lockstep.demo.LocalPostgres;
import dev.lockstep.model.Endpoint;
import dev.lockstep.model.Side;
import dev.lockstep.model.TableName;
import dev.lockstep.spi.Stores;
import dev.lockstep.testing.Servers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A real server, given the roles and the gaps by which each vendor's is known. */
@Tag("postgres")
class ManagedServersIT {
  @TempDir Path folder;

  private Ran doctor(LocalPostgres server) throws IOException {
    String url = server.url("postgres").replace("postgres@", "checker@");
    return Ran.lockstep(
        "doctor",
        Files.writeString(
            folder.resolve("c.yaml"),
            "{name: c, source: '%s', target: '%1$s', tables: [{source: a, target: b}]}"
                .formatted(url)));
  }

  private static LocalPostgres server(Path data) throws IOException {
    LocalPostgres server = new LocalPostgres(data, Map.of("wal_level", "replica"));
    server.execute(
        "postgres",
        "CREATE TABLE a (id int PRIMARY KEY)",
        "CREATE TABLE b (LIKE a INCLUDING ALL)",
        "INSERT INTO a VALUES (1)",
        "CREATE ROLE checker LOGIN",
        "GRANT ALL ON a, b TO checker");
    return server;
  }

  @Test
  void remediesAreThoseThatTheHostAllows() throws IOException {
    try (LocalPostgres server = server(Servers.newFolder())) {
      assertThat(doctor(server).out())
          .contains("ALTER SYSTEM SET wal_level", "ALTER ROLE checker REPLICATION");
      server.execute("postgres", "CREATE ROLE azure_pg_admin");
      assertThat(doctor(server).out())
          .contains("the server parameter wal_level = logical")
          .doesNotContain("ALTER SYSTEM");
      server.execute("postgres", "CREATE ROLE cloudsqlsuperuser");
      assertThat(doctor(server).out())
          .contains("the database flag cloudsql.logical_decoding = on")
          .doesNotContain("ALTER SYSTEM");
      server.execute("postgres", "CREATE ROLE rds_replication");
      assertThat(doctor(server).out())
          .contains(
              "rds.logical_replication = 1 in its DB parameter group",
              "GRANT rds_replication TO checker")
          .doesNotContain("ALTER SYSTEM", "ALTER ROLE");
    }
  }

  @Test
  void aurorasReaderIsAskedNothingThatItLacks() throws IOException {
    Path data = Servers.newFolder();
    try (LocalPostgres server = server(data)) {
      server.execute(
          "postgres",
          "CREATE FUNCTION aurora_version() RETURNS text RETURN '17.4.0'",
          "REVOKE ALL ON pg_stat_wal_receiver FROM PUBLIC");
      Stream.of(
              "pg_last_wal_replay_lsn",
              "pg_last_wal_receive_lsn",
              "pg_last_xact_replay_timestamp",
              "pg_is_wal_replay_paused")
          .forEach(
              function ->
                  server.execute(
                      "postgres", "ALTER FUNCTION %s RENAME TO no_%1$s".formatted(function)));
      server.close();
      Files.createFile(data.resolve("standby.signal"));
      server.start();
      String url = server.url("postgres").replace("postgres@", "checker@");
      assertThat(Ran.lockstep("diff", url, "a", url, "b").exits(1).out()).isEqualTo("- 1\n");
      assertThat(doctor(server).exits(0).out()).contains("it is a standby");
      try (PostgresStore reader =
          (PostgresStore) Stores.open(Side.SOURCE, Endpoint.parse(url), 1)) {
        assertThat(reader.position().offset()).isPositive();
        assertThat(reader.printedPosition()).isEmpty();
        assertThat(reader.load().replicationLag()).isZero();
        assertThat(reader.staleness(new TableName("public", "a"))).isEmpty();
      }
    }
  }
}

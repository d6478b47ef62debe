package dev.lockstep.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.config.ConfigFile;
import dev.lockstep.model.Side;
import dev.lockstep.testing.Databases;
import dev.lockstep.testing.Launch;
import dev.lockstep.testing.Servers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

@Tag("postgres")
class InitIT {
  @RegisterExtension final Databases db = new Databases();
  @TempDir Path folder;

  private Path save(Ran init) throws IOException {
    return Files.writeString(folder.resolve("draft.yaml"), init.exits(0).out());
  }

  @Test
  void theDraftNamesWhatItFindsAndHoldsNoPassword() throws IOException {
    db.both(
        "CREATE TABLE orders (id int PRIMARY KEY, n int)",
        "CREATE TABLE events (what text)",
        "CREATE TABLE people (id int PRIMARY KEY)");
    db.source(
        "INSERT INTO people VALUES (1)",
        "ALTER TABLE people ADD _fivetran_synced date",
        "CREATE TABLE forgotten (id int)",
        "CREATE SCHEMA billing",
        "CREATE TABLE billing.bills (id int PRIMARY KEY)");
    db.target(
        "ALTER TABLE people ADD _peerdb_is_deleted boolean, ADD _peerdb_synced_at date",
        "INSERT INTO people VALUES (1, false), (2, true)",
        "CREATE SCHEMA raw_billing",
        "CREATE TABLE raw_billing.bills (id int PRIMARY KEY)");
    db.subscribe("orders");
    String password = "hunter2/é";
    Ran init =
        Ran.lockstep(
            "init",
            Servers.login(Side.SOURCE, db.name, password) + "?sslmode=disable&sslpassword=hunter3",
            db.url(Side.TARGET));
    assertThat(init.out())
        .contains(
            "password: ${SOURCE_PASSWORD}",
            "sslmode=disable&sslpassword=${SOURCE_SSLPASSWORD}",
            "public.orders -> public.orders, by (id)",
            "public.events -> public.events, by whole rows",
            "{source: billing.*, target: raw_billing.*}",
            "public.forgotten is only in the source",
            "soft-delete: _peerdb_is_deleted}",
            "The target lacks _fivetran_synced",
            "subscription copy carries 1 of the 4 tables",
            "The columns suggest PeerDB")
        .doesNotContain("hunter");
    assertThat(
            Launch.start(
                    folder,
                    Map.of("SOURCE_PASSWORD", password, "SOURCE_SSLPASSWORD", "x"),
                    "diff",
                    save(init))
                .exits(1)
                .out())
        .contains(
            "schema    public.forgotten",
            "billing.bills: 0 source rows",
            "public.people: 1 source rows, 1 target rows; 0 missing, 0 extra, 0 changed")
        .containsPattern("schema    public.people.*_fivetran_synced");
    assertThat(db.resources()).isEmpty();
  }

  @Test
  void nothingIsLeftOutOrGuessedAtInSilence() throws IOException {
    db.both(
        "CREATE TABLE \"*\" (id int PRIMARY KEY)",
        "INSERT INTO \"*\" VALUES (1)",
        "CREATE SCHEMA lockstep_app CREATE TABLE users (id int)",
        "CREATE SCHEMA pglogical CREATE TABLE node (id int)",
        "CREATE SCHEMA reports CREATE VIEW daily AS SELECT 1 AS n");
    db.source(
        "CREATE SCHEMA eu CREATE TABLE t (id int)", "CREATE SCHEMA us CREATE TABLE t (id int)");
    db.target(
        "CREATE SCHEMA eu_copy CREATE TABLE t (id int)",
        "ALTER TABLE \"*\" ADD _fivetran_deleted boolean DEFAULT true",
        "INSERT INTO \"*\" VALUES (2, false)");
    Ran init = Ran.lockstep("init", db.url(Side.SOURCE), db.url(Side.TARGET));
    assertThat(init.out())
        .contains(
            "- lockstep_app.*",
            "The source's schema pglogical is left out",
            "The source's schema reports is left out",
            "The target's schema eu_copy is left out")
        .doesNotContain("eu_copy.*");
    assertThat(Ran.lockstep("diff", save(init)).exits(1).out())
        .contains("eu.t", "us.t", "1 missing, 1 extra");
  }

  @Test
  void anyNameStaysText() throws IOException {
    String table = "\"a.b: #c\".\"x\"\"\nvalues: false # ${HOME} \\ '\u0085\"";
    db.both("CREATE SCHEMA \"a.b: #c\"", "CREATE TABLE " + table + " (id int PRIMARY KEY)");
    db.target(
        "ALTER TABLE " + table + " ADD __deleted text",
        "INSERT INTO " + table + " VALUES (1, 'true'), (2, 'false')");
    db.source("INSERT INTO " + table + " VALUES (2)");
    Path draft = save(Ran.lockstep("init", db.url(Side.SOURCE), db.url(Side.TARGET)));
    assertThat(ConfigFile.read(draft, name -> null).values()).isTrue();
    Ran.lockstep("diff", draft).exits(0);
  }

  @Test
  void thereIsNoDraftOfNothing() {
    Ran.lockstep("init", db.url(Side.SOURCE), db.url(Side.TARGET)).isRefused("no table");
    db.source("CREATE TABLE t (id int)");
    Ran.lockstep("init", db.url(Side.SOURCE), db.url(Side.TARGET)).isRefused("no table has a copy");
    Ran.lockstep("init", db.url(Side.SOURCE), db.url(Side.SOURCE)).isRefused("one database");
  }
}

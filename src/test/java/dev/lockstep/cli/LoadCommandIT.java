package dev.lockstep.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lockstep.demo.LocalPostgres;
import dev.lockstep.emulator.Faults;
import dev.lockstep.emulator.Project;
import dev.lockstep.model.Endpoint;
import dev.lockstep.model.result.DiffSummary;
import dev.lockstep.testing.Cloud;
import dev.lockstep.testing.Engine;
import dev.lockstep.testing.Launch;
import dev.lockstep.testing.Loading;
import dev.lockstep.testing.Scratches;
import dev.lockstep.testing.Servers;
import dev.lockstep.testing.Waiting;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

@Tag("bigquery")
class LoadCommandIT {
  @RegisterExtension final Cloud cloud = new Cloud();
  @RegisterExtension final Scratches scratches = new Scratches();
  @TempDir Path folder;

  @Test
  void runSyncAndRepairSayWhatBecameOfEachRange() {
    Loading loading = new Loading(scratches.on(Engine.POSTGRES), cloud, folder);
    loading.table(25);
    Path file = loading.config("batch-size: 10");
    List<JsonNode> run = loading.expect(0, "run").records();
    assertThat(run)
        .extracting(
            record ->
                record.path("type").asText()
                    + record.path("lower")
                    + record.path("upper")
                    + record.path("rows"))
        .containsExactly(
            "rangenull{\"id\":\"100\"}10",
            "range{\"id\":\"100\"}{\"id\":\"200\"}10",
            "range{\"id\":\"200\"}{\"id\":\"250\"}5",
            "load25");
    assertThat(Ran.lockstep("load", "run", file).out())
        .isEqualTo(
            "public.%s: 25 rows in %s.%s.%1$s, up to id=250%n"
                .formatted(cloud.t, cloud.project, cloud.dataset));

    loading.write(
        "UPDATE {} SET note = 'new' WHERE id = 20",
        "DELETE FROM {} WHERE id = 150",
        "INSERT INTO {} VALUES (260)");
    Ran counts = Ran.lockstep("load", "sync", file);
    assertThat(counts.exit()).isEqualTo(1);
    assertThat(counts.out().lines().filter(line -> line.startsWith("different ")))
        .singleElement()
        .asString()
        .contains("after id=100, up to id=200  9 source rows, 10 target rows");
    assertThat(counts.err()).contains("has newer keys than those loaded");
    assertThat(loading.expect(0, "sync", "--checksum", "--repair").records())
        .extracting(record -> record.path("state").asText() + record.path("verdict").asText())
        .containsExactly("repaired", "repaired", "equal");
    assertThat(cloud.client.listTables(cloud.dataset).streamAll())
        .noneMatch(table -> table.getTableId().getTable().startsWith("lockstep_repair"));
    loading.run();
    assertThat(Ran.lockstep("diff", file).exit()).isZero();
  }

  @Test
  void aRepairKeepsTheColumnsThatAreNotLoaded() {
    Loading loading = new Loading(scratches.on(Engine.POSTGRES), cloud, folder);
    loading.table(4);
    loading.config("");
    cloud.create(cloud.t, "id INT64; note STRING; remark STRING");
    loading.run();
    cloud.sql(
        "INSERT INTO {} (id, note, remark) SELECT id, note, CONCAT('mine ', CAST(id AS STRING))"
            + " FROM {}");
    cloud.sql("DELETE FROM {} WHERE remark IS NULL");
    cloud.sql("INSERT INTO {} (id, note, remark) VALUES (20, 'twice', 'mine 20')");
    loading.write(
        "UPDATE {} SET note = 'new' WHERE id = 10",
        "DELETE FROM {} WHERE id = 30",
        "INSERT INTO {} VALUES (15, 'late')");

    loading.expect(0, "sync", "--checksum", "--repair");

    assertThat(cloud.sql("SELECT CONCAT(note, ', ', IFNULL(remark, 'none')) FROM {} ORDER BY id"))
        .containsExactly("new, mine 10", "late, none", "row 2, mine 20", "row 4, mine 40");
    assertThat(cloud.client.listTables(cloud.dataset).streamAll())
        .noneMatch(table -> table.getTableId().getTable().startsWith("lockstep_repair"));
  }

  @Test
  @Tag("postgis")
  void aKeyWhoseNotNullIsNotValidatedIsRefused() throws IOException {
    try (LocalPostgres server = Servers.postgres18()) {
      server.execute(
          "postgres",
          "CREATE TABLE t (id int UNIQUE, note text)",
          "INSERT INTO t VALUES (1, 'a'), (NULL, 'b')",
          "ALTER TABLE t ADD CONSTRAINT nn NOT NULL id NOT VALID");
      Path file =
          Files.writeString(
              folder.resolve("load.yaml"),
              "name: test\nsource: %s\ntables: [t]\nbigquery: %s\n"
                  .formatted(server.url("postgres"), cloud.section("")));
      Ran run = Ran.lockstep("load", "run", file);
      assertThat(run.exit()).isEqualTo(2);
      assertThat(run.err()).contains("cannot be loaded without a unique key");
    }
  }

  @Test
  void aColumnThatMatchesNothingIsRefused() {
    Loading loading = new Loading(scratches.on(Engine.POSTGRES), cloud, folder);
    loading.table(2);
    loading.config("{source: %s, columns: [noet]}".formatted(cloud.t), "");
    assertThat(loading.expect(2, "run").err()).contains("noet");
    assertThat(cloud.client.getTable(cloud.id(cloud.t))).isNull();
  }

  /** The one range is larger than the heap, and takes several chunks to upload. */
  @Test
  void memoryDoesNotGrowWithTheRange() {
    Project project = cloud.emulated();
    project.countsOnly = true;
    Loading loading = new Loading(scratches.on(Engine.POSTGRES), cloud, folder);
    loading.write(
        "CREATE TABLE {} AS SELECT id, repeat(md5(id::text), 40) AS note FROM generate_series(1,"
            + " 250000) id",
        "ALTER TABLE {} ADD PRIMARY KEY (id)");
    Launch run =
        Launch.start(folder, Map.of("JAVA_OPTS", "-Xmx160m"), "load", "run", loading.config(""));
    assertThat(run.exit()).as("%s", run).isZero();
    assertThat(project.loadJobs).hasSize(1);
    assertThat(project.rowsLoaded).hasValue(250_000);
  }

  @Test
  void aMissingDatasetHasItsRemedy() throws IOException {
    Loading loading = new Loading(scratches.on(Engine.POSTGRES), cloud, folder);
    Path file = loading.config("");
    Files.writeString(
        file,
        Files.readString(file).replace("dataset: " + cloud.dataset, "dataset: no_such_dataset"));
    assertThat(loading.expect(2, "run").err())
        .contains("has no dataset no_such_dataset", "bq mk --dataset");
  }

  /** migbq has loaded up to 200, but one of its jobs failed, and one is still running. */
  @Test
  void aRunningMigrationOfMigbqsIsTakenOver() throws Exception {
    Project project = cloud.emulated();
    Loading loading = new Loading(scratches.on(Engine.MYSQL_8_4), cloud, folder);
    loading
        .source()
        .fill(
            "t",
            "id int PRIMARY KEY, price decimal(9, 2), made datetime",
            IntStream.rangeClosed(1, 30).mapToObj(i -> 10 * i + ", 10.10, '2026-01-01 12:00'"));
    cloud.fill(
        "t",
        "id INT64; price FLOAT64; made TIMESTAMP",
        IntStream.rangeClosed(1, 15)
            .filter(i -> i <= 5 || i > 10)
            .mapToObj(i -> 10 * i + ", 10.1, '2026-01-01 12:00:00'"));
    loading.write(
        "CREATE TABLE migrationmetadata (tableName varchar(255) PRIMARY KEY, pkName text, firstPk"
            + " bigint, lastPk bigint, currentPk bigint, rowCnt bigint)",
        "INSERT INTO migrationmetadata VALUES ('t', 'id', 10, 300, 200, 20)",
        "CREATE TABLE migrationmetadatalog (tableName text, pkLower bigint, pkUpper bigint, cnt"
            + " bigint, jobId text, jobComplete smallint, checkComplete smallint, errorMessage"
            + " text)",
        "INSERT INTO migrationmetadatalog (tableName, pkLower, pkUpper, jobId, jobComplete) VALUES"
            + " ('t', 0, 50, 'a', 1), ('t', 50, 100, 'b', -1), ('t', 100, 150, 'c', 1), ('t', 150,"
            + " 200, 'running', 0)",
        "CREATE USER IF NOT EXISTS migbq IDENTIFIED BY '${no} {{ variable }}'",
        "GRANT SELECT ON " + loading.source().name() + ".* TO migbq");
    Endpoint source = Endpoint.parse(loading.source().url());
    Files.writeString(
        folder.resolve("connect.yml"),
        "  host: %s\n  port: %d\n  user: migbq\n  password: '{{ env.SECRET }}'\n  database: %s\n"
            .formatted(source.host(), source.port(), source.database()));
    Files.writeString(
        folder.resolve("config.j2.yml"),
        """
        in:
          type: mysql
        {% include "connect.yml" %}
          tables:
            - t
          batch_size: 5
          temp_csv_path: /temp/pymig_csv
          temp_csv_path_complete: /temp/pymig_csv_complete
        out:
          type: bigquery
          project: {{ env.GCP_PROJECT }}
          dataset: shop
        """);
    Supplier<Launch> run =
        () ->
            Launch.start(
                folder,
                Map.of(
                    "SECRET",
                    "${no} {{ variable }}",
                    "GCP_PROJECT",
                    cloud.project,
                    "BIGQUERY_EMULATOR_HOST",
                    cloud.address()),
                "load",
                "run",
                "config.j2.yml");

    // The job ends only once it has been asked about three times.
    CountDownLatch asked = new CountDownLatch(3);
    project.faults.at(
        Faults.Step.RUN_QUERY,
        () -> Waiting.until("Lockstep waits for the job", () -> asked.getCount() == 0));
    cloud.start(
        "running",
        "INSERT INTO {} (id, price, made) SELECT id, 10.1, TIMESTAMP '2026-01-01 12:00:00' FROM"
            + " UNNEST(GENERATE_ARRAY(160, 200, 10)) AS id");
    project.faults.at(
        Faults.Step.LOOK_AT_JOB, asked::countDown, asked::countDown, asked::countDown);
    Launch first = run.get();
    assertThat(first.exit()).as("%s", first).isZero();
    assertThat(project.rowsLoaded).hasValue(15);
    assertThat(loading.diff().verdict()).isEqualTo(DiffSummary.Outcome.EQUAL);

    loading.write(
        "INSERT INTO t (id) VALUES (310), (320)", "UPDATE migrationmetadata SET currentPk = 310");
    cloud.sql("INSERT INTO {} (id) VALUES (310)");
    Launch raced = run.get();
    assertThat(raced.exit()).isEqualTo(2);
    assertThat(raced.err()).contains("migbq is still loading");
    assertThat(run.get().exit()).isZero();
    loading.assertLoadedOnce();
  }
}

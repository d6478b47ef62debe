package dev.lockstep.connector.bigquery;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.cloud.bigquery.StandardTableDefinition;
import com.google.cloud.bigquery.TableInfo;
import com.google.cloud.bigquery.TimePartitioning;
import com.google.cloud.bigquery.ViewDefinition;
import dev.lockstep.cli.Ran;
import dev.lockstep.compare.Comparison;
import dev.lockstep.emulator.Faults;
import dev.lockstep.emulator.Project;
import dev.lockstep.model.Endpoint;
import dev.lockstep.model.Fingerprint;
import dev.lockstep.model.Key;
import dev.lockstep.model.Row;
import dev.lockstep.model.Side;
import dev.lockstep.model.TableName;
import dev.lockstep.model.result.DiffSummary;
import dev.lockstep.model.spec.Filter;
import dev.lockstep.model.spec.Scope;
import dev.lockstep.model.spec.TablePair;
import dev.lockstep.spi.Stores;
import dev.lockstep.testing.Cloud;
import dev.lockstep.testing.Diffs;
import dev.lockstep.testing.Engine;
import dev.lockstep.testing.Launch;
import dev.lockstep.testing.Pair;
import dev.lockstep.testing.Scratch;
import dev.lockstep.testing.Scratches;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

@Tag("bigquery")
class BigQueryDiffIT {
  private static final long TEN_MEBIBYTES = 10L << 20;

  @RegisterExtension final Cloud cloud = new Cloud();
  @RegisterExtension final Scratches scratches = new Scratches();
  @TempDir Path folder;
  private final List<String> found = new ArrayList<>();
  private Scratch source;

  @BeforeEach
  void fillBoth() {
    source = scratches.on(Engine.POSTGRES);
    source.execute(
        "CREATE TABLE t AS SELECT id, id / 7::float8 AS score, (id / 100.0)::numeric(9, 2) AS"
            + " amount, date '2026-01-01' + id % 5 AS day FROM generate_series(1, 3000) id",
        "ALTER TABLE t ADD PRIMARY KEY (id)");
    fill(cloud.t);
  }

  private void fill(String table) {
    cloud.create(table, "id INT64; score FLOAT64; amount NUMERIC; day DATE");
    insertAll(table);
  }

  private void insertAll(String table) {
    cloud.sql(
        "INSERT INTO {"
            + table
            + "} (id, score, amount, day) SELECT id, id / 7, CAST(id AS NUMERIC) / 100, DATE"
            + " '2026-01-01' + MOD(id, 5) FROM UNNEST(GENERATE_ARRAY(1, 3000)) AS id");
  }

  private DiffSummary diff(String table) {
    return Diffs.whole(source.url(), "t", cloud.url(), table, null, Scope.WHOLE, found);
  }

  @Test
  void equalTablesCostOneScanAndDifferingOnesARead() {
    Project project = cloud.emulated();
    project.queries.clear();
    assertThat(diff(cloud.t).verdict()).isEqualTo(DiffSummary.Outcome.EQUAL);
    assertThat(project.queries).hasSize(1);

    source.execute(
        "UPDATE t SET amount = 0 WHERE id = 7",
        "DELETE FROM t WHERE id = 8",
        "INSERT INTO t (id) VALUES (0)");
    cloud.sql("INSERT INTO {} (id, score, amount, day) SELECT * FROM {} WHERE id = 9");
    project.queries.clear();
    assertThat(diff(cloud.t).tables())
        .containsExactly(
            new DiffSummary.Table("public.t", Fingerprint.PORTABLE, 3000, 3001, 1, 2, 1, 0, 0));
    assertThat(found)
        .containsExactlyInAnyOrder("changed [7]", "extra [8]", "extra [9]", "missing [0]");
    assertThat(project.queries).hasSize(2);
    assertThat(project.queries.get(1).rows()).isLessThan(100);
  }

  @Test
  void aComparisonSeesOneMoment() {
    source.execute("UPDATE t SET amount = 0 WHERE id = 7");
    cloud
        .emulated()
        .faults
        .at(Faults.Step.RUN_QUERY, () -> {}, () -> cloud.sql("DELETE FROM {} WHERE TRUE"));
    assertThat(diff(cloud.t).total(DiffSummary.Table::targetRows)).isEqualTo(3000);
    assertThat(found).containsExactly("changed [7]");
    assertThat(cloud.ids()).isEmpty();
  }

  @Test
  void pagesAndQueriesThatFailAreAskedForAgain() {
    Faults faults = cloud.emulated().faults;
    faults.at(Faults.Step.READ_PAGE, () -> {}, () -> {}, Faults.refusing(503, "backendError"));
    faults.at(Faults.Step.RUN_QUERY, Faults.refusing(403, "rateLimitExceeded"));
    assertThat(
            Diffs.whole(
                    source.url(),
                    "t",
                    cloud.url(),
                    cloud.t,
                    Fingerprint.STREAMED,
                    Scope.WHOLE,
                    found)
                .verdict())
        .isEqualTo(DiffSummary.Outcome.EQUAL);
    assertThat(faults.allMet()).isTrue();
  }

  @Test
  void twoTablesInBigQueryAreOneQuery() {
    Project project = cloud.emulated();
    fill("u");
    cloud.sql("DELETE FROM {u} WHERE id = 5");
    cloud.sql("INSERT INTO {u} (id, score, amount, day) SELECT * FROM {u} WHERE id = 9");
    project.queries.clear();
    Ran diff =
        Ran.lockstep(
            "diff",
            cloud.url(),
            "t",
            cloud.url().replace("/shop", ""),
            "shop.u",
            "-k",
            "id",
            "--format",
            "jsonl",
            "-m",
            "result");
    assertThat(diff.exit()).as("%s", diff).isEqualTo(1);
    assertThat(diff.records().get(2).toString())
        .contains(
            "\"source_rows\":3000,\"target_rows\":3000,\"missing\":1,\"extra\":1,\"changed\":0",
            "\"fingerprint\":\"join\"",
            "\"bytes_billed\":" + 2 * TEN_MEBIBYTES);
    assertThat(project.queries).hasSize(1);
    assertThat(cloud.sql("SELECT id_a FROM {result} WHERE is_exclusive_a")).containsExactly("5");
  }

  @Test
  void theLimitCoversAllOfACommandsQueries() {
    Project project = cloud.emulated();
    source.execute("UPDATE t SET amount = 0 WHERE id = 7");
    project.queries.clear();
    Launch diff =
        Launch.start(
            folder,
            Map.of("BIGQUERY_EMULATOR_HOST", cloud.address().replace("http://", "")),
            "diff",
            source.url(),
            "t",
            "bigquery://lockstep-test/shop",
            "t",
            "--max-bytes-billed",
            "15MiB");
    assertThat(diff.exit()).as("%s", diff).isEqualTo(2);
    assertThat(diff.err())
        .contains(
            "would bill up to 10.0 MiB, and --max-bytes-billed leaves 5.0 MiB",
            "billed: 10.0 MiB",
            "incomplete");
    assertThat(project.queries).extracting(Project.Billed::bytes).containsExactly(TEN_MEBIBYTES);
  }

  @Test
  void aRequiredPartitionFilterIsFoundThroughViewsAndLeavesNoRowOut() {
    String parts = cloud.t + "_parts";
    cloud.client.create(
        TableInfo.newBuilder(
                cloud.id(parts),
                StandardTableDefinition.newBuilder()
                    .setSchema(Cloud.schema("id INT64; score FLOAT64; amount NUMERIC; day DATE"))
                    .setTimePartitioning(
                        TimePartitioning.newBuilder(TimePartitioning.Type.DAY)
                            .setField("day")
                            .build())
                    .build())
            .setRequirePartitionFilter(true)
            .build());
    insertAll(parts);
    cloud.sql("INSERT INTO {" + parts + "} (id) VALUES (0)");
    view("_renamed", "SELECT id, score, amount, day AS since FROM {" + parts + "}");
    view("_outer", "SELECT id, score, amount, since FROM {" + cloud.t + "_renamed}");
    view("_blind", "SELECT id, score, amount FROM {" + parts + "}");

    assertThat(diff(parts).notCompared()).isEmpty();
    Scope renamed =
        new Scope(
            List.of(),
            List.of(),
            List.of(),
            Map.of("day", "since"),
            false,
            Filter.NONE,
            Filter.NONE);
    assertThat(
            Diffs.whole(source.url(), "t", cloud.url(), cloud.t + "_outer", null, renamed, found)
                .notCompared())
        .isEmpty();
    assertThat(found).containsExactly("extra [0]", "extra [0]");
    assertThat(diff(cloud.t + "_blind").notCompared())
        .singleElement()
        .asString()
        .contains("needs a filter on the partitions by 'day'");
  }

  private void view(String suffix, String sql) {
    cloud.client.create(
        TableInfo.of(
            cloud.id(cloud.t + suffix),
            ViewDefinition.newBuilder(cloud.named(sql)).setUseLegacySql(false).build()));
  }

  @Test
  void conditionsAndAgesApply() {
    source.execute(
        "UPDATE t SET amount = 0, day = current_date + 1 WHERE id = 7",
        "DELETE FROM t WHERE id > 2000");
    Ran diff =
        Ran.lockstep(
            "diff",
            source.url(),
            "t",
            cloud.url(),
            cloud.t,
            "-w",
            "id <= 2000 -- the old rows",
            "-t",
            "day",
            "--min-age",
            "1d");
    assertThat(diff.exit()).as("%s", diff).isZero();
  }

  @Test
  void keysTooLongForOneQueryAreLookedUpInSeveral() {
    cloud.create(cloud.t + "_long", "id STRING");
    cloud.sql(
        "INSERT INTO {"
            + cloud.t
            + "_long} (id) SELECT CONCAT(REPEAT('x', 4000), CAST(n AS STRING)) FROM"
            + " UNNEST(GENERATE_ARRAY(1, 300)) AS n");
    TableName name = new TableName(cloud.dataset, cloud.t + "_long");
    try (Stores stores = Stores.open(Endpoint.parse(cloud.url()), Endpoint.parse(cloud.url()), 1)) {
      List<Row> rows = new ArrayList<>();
      Pair.reader(
              stores,
              new Comparison(stores.describe(new TablePair(name, name, Scope.WHOLE, false))),
              Side.SOURCE)
          .fetch(
              IntStream.rangeClosed(2, 400).mapToObj(n -> Key.of("x".repeat(4000) + n)).toList(),
              rows::add);
      assertThat(rows).hasSize(299).doesNotHaveDuplicates();
    }
  }

  @Test
  void missingCredentialsAndAMissingDatasetHaveTheirRemedies() {
    var unused = cloud.emulated();
    // A path that is set and leads nowhere ends the search before any other source is tried.
    Launch anonymous =
        Launch.start(
            folder,
            Map.of(
                "GOOGLE_APPLICATION_CREDENTIALS",
                folder.resolve("none.json").toString(),
                "NO_GCE_CHECK",
                "true",
                "BIGQUERY_EMULATOR_HOST",
                ""),
            "diff",
            source.url(),
            "t",
            "bigquery://lockstep-test/shop",
            "t");
    assertThat(anonymous.exit()).isEqualTo(2);
    assertThat(anonymous.err())
        .contains("no credentials for BigQuery", "gcloud auth application-default login");
    assertThat(
            Diffs.whole(
                    source.url(),
                    "t",
                    cloud.url().replace("/shop", "/none"),
                    "t",
                    null,
                    Scope.WHOLE,
                    found)
                .notCompared())
        .singleElement()
        .asString()
        .contains("has no dataset none", "bq mk --dataset lockstep-test:none");
  }
}

package dev.lockstep.connector.bigquery;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertThrows;

import com.google.auth.oauth2.ServiceAccountCredentials;
import com.google.cloud.ServiceOptions;
import com.google.cloud.bigquery.BigQuery;
import com.google.cloud.bigquery.BigQueryException;
import com.google.cloud.bigquery.BigQueryOptions;
import com.google.cloud.bigquery.Field;
import com.google.cloud.bigquery.Schema;
import com.google.cloud.bigquery.StandardSQLTypeName;
import com.google.cloud.bigquery.StandardTableDefinition;
import com.google.cloud.bigquery.TableInfo;
import com.google.cloud.bigquery.ViewDefinition;
import dev.lockstep.cli.Ran;
import dev.lockstep.emulator.Faults;
import dev.lockstep.emulator.Project;
import dev.lockstep.emulator.Refusal;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.UnavailableException;
import dev.lockstep.model.result.ColumnFigures;
import dev.lockstep.testing.Cloud;
import dev.lockstep.testing.Waiting;
import java.net.URI;
import java.security.KeyPairGenerator;
import java.security.NoSuchAlgorithmException;
import java.time.Instant;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Rules of the service that a plain table in one dataset never meets. */
@Tag("bigquery")
class ServiceRulesIT {
  @RegisterExtension final Cloud cloud = new Cloud();

  private final String copy = cloud.t + "_b";

  private void fill(String table, int rows, String note) {
    cloud.fill(
        table,
        "id INT64; note STRING",
        IntStream.rangeClosed(1, rows).mapToObj(id -> id + ", '" + note + "'"));
  }

  private Ran run(String command, String source, String target, Object... options) {
    return Ran.lockstep(
        Stream.concat(
                Stream.of(command, cloud.url(), source, target, "-k", "id"), Stream.of(options))
            .toArray());
  }

  private String view() {
    cloud.client.create(
        TableInfo.of(
            cloud.id(cloud.t + "_view"),
            ViewDefinition.newBuilder(cloud.named("SELECT id, note FROM {}"))
                .setUseLegacySql(false)
                .build()));
    return cloud.t + "_view";
  }

  private static Instant aMomentThatHasPassed() {
    Instant then = Instant.now().plusMillis(2);
    Waiting.until("that moment has passed", () -> Instant.now().isAfter(then.plusMillis(1)));
    return then;
  }

  @Test
  void aRepairTellsKeysApartThatTheirCollationDoesNot() {
    cloud.fill(cloud.t, "id STRING", Stream.of("'A'", "'b'", "'B'"));
    cloud.client.create(
        TableInfo.of(
            cloud.id(copy),
            StandardTableDefinition.of(
                Schema.of(
                    Field.newBuilder("id", StandardSQLTypeName.STRING)
                        .setCollation("und:ci")
                        .build()))));
    cloud.sql("INSERT INTO {" + copy + "} (id) VALUES ('a'), ('A'), ('b')");
    assertThat(cloud.sql("SELECT id FROM {" + copy + "} WHERE id = 'a'")).hasSize(2);
    run("repair", cloud.t, copy, "--apply").exits(0);
    assertThat(cloud.sql("SELECT id FROM {" + copy + "}")).containsExactlyInAnyOrder("A", "b", "B");
  }

  @ParameterizedTest
  @CsvSource({"buffer, try again later", "upserts, through the stream", "access, Data Editor"})
  void aRefusalOfTheWholeTableIsMetOnce(String cause, String remedy) {
    Project project = cloud.emulated();
    fill(cloud.t, 8, "new");
    fill(copy, 8, "old");
    switch (cause) {
      case "buffer" -> project.streamInto(cloud.id(copy));
      case "upserts" -> project.upsertInto(cloud.id(copy));
      default ->
          project.faults.at(Faults.Step.MID_TRANSACTION, Faults.refusing(403, "accessDenied"));
    }
    run("repair", cloud.t, copy, "--apply").isRefused(remedy);
    assertThat(project.transactions).hasValue(1);
  }

  @Test
  void aRefusalOfOneRowLetsTheOthersThrough() {
    Faults faults = cloud.emulated().faults;
    fill(cloud.t, 2, "new");
    fill(copy, 2, "old");
    faults.at(Faults.Step.MID_TRANSACTION, Faults.refusing(400, "invalidQuery"));
    run("repair", cloud.t, copy, "--apply").exits(0);
    assertThat(cloud.emulated().transactions).hasValue(3);
  }

  @Test
  void aBillThatRowLevelSecurityHidesCountsAsTheWholeTable() {
    Project project = cloud.emulated();
    fill(cloud.t, 3, "new");
    fill(copy, 3, "old");
    project.guard(cloud.id(cloud.t));
    project.guard(cloud.id(copy));
    project.queries.clear();
    run("diff", view(), copy, "-a", "hashdiff", "--max-bytes-billed", "25MiB")
        .isRefused("would bill up to 10.0 MiB, and --max-bytes-billed leaves 5.0 MiB");
    assertThat(project.queries).hasSize(2);
  }

  @Test
  void aBillThatNothingBoundsIsRunOnlyWithoutALimit() {
    Project project = cloud.emulated();
    fill(cloud.t, 3, "same");
    fill(copy, 3, "same");
    String view = view();
    project.guard(cloud.id(cloud.t));
    project.conceal(cloud.id(cloud.t));
    project.queries.clear();
    run("diff", view, copy, "--max-bytes-billed", "1GiB").isRefused("Metadata Viewer");
    assertThat(project.queries).isEmpty();
    run("diff", view, copy).exits(0);
  }

  @Test
  void aTableIsComparedWithItsOwnPastAndWithItsOwnView() {
    fill(cloud.t, 3, "same");
    Instant then = aMomentThatHasPassed();
    cloud.sql("DELETE FROM {} WHERE id > 1");
    assertThat(run("count", cloud.t, cloud.t, "--snapshot-a", then).exits(1).out())
        .isEqualTo("2\n");
    assertThat(run("count", cloud.t, view()).exits(0).out()).isEqualTo("0\n");
  }

  @Test
  void aCustomEqualityIsRefusedWithASnapshot() {
    fill(cloud.t, 1, "old");
    fill(copy, 1, "old");
    Instant then = aMomentThatHasPassed();
    cloud.sql("UPDATE {" + copy + "} SET note = 'new' WHERE TRUE");
    run(
            "count",
            cloud.t,
            copy,
            "--snapshot-a",
            then,
            "--custom-eq",
            "note:source.note = target.note")
        .isRefused("cannot be used with a snapshot");
  }

  @Test
  void aSnapshotHasTheColumnsOfItsMoment() {
    String columns = "id INT64; tags ARRAY<STRING>; home STRUCT<city STRING>; stay RANGE<DATE>";
    String row = "1, ['a'], STRUCT('Oslo'), RANGE(DATE '2026-01-01', NULL)";
    cloud.fill(cloud.t, columns, Stream.of(row));
    cloud.fill(copy, columns + "; added INT64", Stream.of(row + ", 7"));
    Instant then = aMomentThatHasPassed();
    cloud.client.update(
        TableInfo.of(
            cloud.id(cloud.t),
            StandardTableDefinition.of(Cloud.schema(columns + "; added INT64"))));
    assertThat(run("summary", cloud.t, copy, "--snapshot-a", then).table().columns())
        .extracting(ColumnFigures::name)
        .containsExactlyInAnyOrder("id", "tags", "home.city", "stay");
  }

  @Test
  void withoutADatasetInTheUrlAJobRunsWhereItsTablesAre() {
    var unused = cloud.emulated();
    fill(cloud.t, 2, "new");
    fill(copy, 1, "old");
    String project = cloud.url().replace("/shop", "");
    Ran.lockstep("repair", project, "shop.t", "shop.t_b", "-k", "id", "--apply").exits(0);
    assertThat(cloud.sql("SELECT note FROM {t_b}")).containsExactly("new", "new");
    Ran.lockstep(
            "diff",
            project,
            "shop.t",
            "shop.t_b",
            "-k",
            "id",
            "--query",
            cloud.named("SELECT id, note FROM {}"))
        .exits(0);
  }

  @Test
  void theQuotaOnPagesIsWaitedOutAndTheQueryIsNotRunAgain() {
    Project project = cloud.emulated();
    fill(cloud.t, 3, "same");
    fill(copy, 3, "same");
    project.queries.clear();
    project.faults.at(
        Faults.Step.RUN_QUERY,
        () ->
            project.faults.at(
                Faults.Step.READ_PAGE,
                () -> {
                  throw new Refusal(
                      403,
                      "quotaExceeded",
                      "Quota exceeded: Your project:1 exceeded quota for tabledata.list bytes per"
                          + " second per project.");
                }));
    run("diff", cloud.t, copy).exits(0);
    assertThat(project.faults.allMet()).isTrue();
    assertThat(project.queries).hasSize(1);
  }

  /** The key is made here, and both the login service and BigQuery are the emulator. */
  @ParameterizedTest
  @CsvSource({"503, true", "502, true", "429, true", "400, false", "401, false"})
  void anOutageOfTheLoginServiceIsNotABadKey(int status, boolean passes)
      throws NoSuchAlgorithmException {
    cloud.emulated().faults.at(Faults.Step.GIVE_TOKEN, Faults.refusing(status, "planted"));
    BigQuery client =
        BigQueryOptions.newBuilder()
            .setProjectId(cloud.project)
            .setHost(cloud.address())
            .setRetrySettings(ServiceOptions.getNoRetrySettings())
            .setCredentials(
                ServiceAccountCredentials.newBuilder()
                    .setClientEmail("test@example.invalid")
                    .setPrivateKey(
                        KeyPairGenerator.getInstance("RSA").generateKeyPair().getPrivate())
                    .setTokenServerUri(URI.create(cloud.address() + "/token"))
                    .setDefaultRetriesEnabled(false)
                    .build())
            .build()
            .getService();
    LockstepException explained =
        ServiceErrors.explain(
            "the source",
            assertThrows(BigQueryException.class, () -> client.getDataset(cloud.dataset)));
    assertThat(explained instanceof UnavailableException).isEqualTo(passes);
    assertThat(explained)
        .hasMessageContaining(passes ? "login service" : "refused the credentials");
    assertThat(cloud.emulated().faults.allMet()).isTrue();
  }
}

package dev.lockstep.connector.bigquery;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.lockstep.cli.Ran;
import dev.lockstep.model.result.TableReport;
import dev.lockstep.testing.Cloud;
import dev.lockstep.testing.Launch;
import dev.lockstep.testing.Waiting;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** What table-check does, under its flags. */
@Tag("bigquery")
class TableCheckIT {
  private static final String COLUMNS =
      "id INT64; x FLOAT64; tags ARRAY<STRING>; home STRUCT<city STRING, height FLOAT64>";

  @RegisterExtension final Cloud cloud = new Cloud();

  private String copy() {
    return cloud.t + "_b";
  }

  @BeforeEach
  void fill() {
    cloud.fill(
        cloud.t,
        COLUMNS,
        Stream.of(
            "1, 1, ['a', 'b'], ('Oslo', 1)",
            "2, 1, [], ('Oslo', 1)",
            "3, 1, [], ('Oslo', 1)",
            "4, 1, [], NULL"));
    cloud.fill(
        copy(),
        COLUMNS,
        Stream.of(
            "1, 1.0000000000000002, ['b', 'a'], ('Oslo', 1)",
            "2, 3, [], ('Oslo', 1.5)",
            "3, 1, [], ('OSLO', 1)",
            "5, 1, [], NULL"));
  }

  private Ran run(String command, Object... options) {
    return Ran.lockstep(
        Stream.concat(
                Stream.of(command, cloud.url(), cloud.t, copy(), "--keys=id"), Stream.of(options))
            .toArray());
  }

  private double hoursLeft(String table) {
    return (cloud.client.getTable(cloud.id(table)).getExpirationTime() - System.currentTimeMillis())
        / 3.6e6;
  }

  @Test
  void bothRoutesGiveOneSummaryAndItsProofHolds() {
    Ran joined = run("breakdown", "--dimension", "x").exits(1);
    assertThat(joined.table().rows()).isEqualTo(new TableReport.Rows(4, 4, 1, 1, 2, 1, 1, 0));
    assertThat(joined.table().columns())
        .extracting(column -> column.name() + " " + column.beyond() + " " + column.within())
        .containsExactlyInAnyOrder(
            "id 0 0", "x 1 1", "tags 0 0", "home.city 1 0", "home.height 1 0");
    assertThat(joined.table())
        .usingRecursiveComparison()
        .ignoringFields("fingerprint", "proof.queries")
        .isEqualTo(run("breakdown", "--dimension", "x", "-a", "hashdiff").table());
    assertThat(joined.saved().bytesBilled()).isPositive();
    assertThat(joined.table().proof().columns()).containsExactly("id", "tags");
    assertThat(
            cloud.sql(
                "SELECT FORMAT('%d %d', pairs, differing) FROM ("
                    + joined.table().proof().queries().get(0)
                    + ")"))
        .containsExactly("3 0");
    assertThat(run("count", "--custom-eq", "x:target.x < 5", "--ignore", "home").out())
        .isEqualTo("2\n");
  }

  /** This runs as a process, for the environment. */
  @Test
  void tablesAreNamedByFlagsAndWrittenWithAnExpiry(@TempDir Path folder) {
    var unused = cloud.emulated();
    String prefix = cloud.project + "." + cloud.dataset + ".";
    Launch diff =
        Launch.start(
            folder,
            Map.of(
                "BIGQUERY_EMULATOR_HOST",
                cloud.address(),
                "GOOGLE_CLOUD_PROJECT",
                cloud.project,
                "TABLE_CHECK_OUTPUT_DATASET",
                cloud.project + ".other"),
            "diff",
            "--table-a=" + prefix + cloud.t,
            "--table-b=" + prefix + copy(),
            "--keys=id",
            "--partition-filter-b=id < 5",
            "--write-diffs",
            "--output-table",
            prefix + "found",
            "--expiration-hours",
            "2");
    assertThat(diff.exit()).as("%s", diff).isEqualTo(1);
    assertThat(cloud.sql("SELECT id_a FROM {found} ORDER BY 1"))
        .containsExactly("1", "2", "3", "4");
    assertThat(
            cloud.sql("SELECT home.city FROM `" + cloud.project + ".other.DIFF_t_b` ORDER BY id"))
        .containsExactly("Oslo", "Oslo", "OSLO");
    assertThat(hoursLeft("found")).isCloseTo(2, within(0.5));
    run("count", "--write-diffs").exits(1);
    assertThat(hoursLeft("DIFF_t")).isCloseTo(168, within(0.5));
    run("count", "--write-diffs").isRefused("exists");
    run("diff", "--output-table", prefix + copy(), "--write-mode", "replace")
        .isRefused("is being compared");
  }

  @Test
  void aDryRunStartsNoQuery() {
    int before = cloud.emulated().queries.size();
    assertThat(run("summary", "--dry-run").exits(0).out()).contains("SELECT", copy());
    assertThat(cloud.emulated().queries).hasSize(before);
  }

  @Test
  void aTableIsReadAsItWasEvenAfterItIsDeleted() {
    Instant then = Instant.now().plusMillis(2);
    Waiting.until("that moment has passed", () -> Instant.now().isAfter(then.plusMillis(1)));
    cloud.sql("DELETE FROM {} WHERE id > 1");
    assertThat(
            Ran.lockstep("count", cloud.url(), cloud.t, cloud.t, "-k", "id", "--snapshot-a", then)
                .exits(1)
                .out())
        .isEqualTo("3\n");
    cloud.client.delete(cloud.id(cloud.t));
    run("summary", "--snapshot-a", then).isRefused("BQ_SCRATCH_DATASET");
    Ran restored =
        run(
                "summary",
                "--snapshot-a",
                then.toString().replace('T', ' ').replace("Z", " UTC"),
                "--scratch-dataset",
                cloud.dataset)
            .exits(1);
    assertThat(restored.table().rows().source()).isEqualTo(4);
    assertThat(restored.saved().source()).endsWith(" as of " + then);
    run("summary", "--snapshot-b", "yesterday").isRefused("is not a time");
    run("summary", "--snapshot-b", "2001-01-01", "--scratch-dataset", cloud.dataset)
        .isRefused("Not found");
  }

  /** The engine checks the real functions' names and types, and runs a stand-in for them. */
  @Test
  void sketchesAreComparedByFiveQuantiles() {
    var unused = cloud.emulated();
    String sketch = "b'{\"0.1\":1,\"0.25\":2,\"0.5\":%s,\"0.75\":400,\"0.9\":500}'";
    String columns = "id INT64; f BYTES; i BYTES; s STRING";
    Function<String, String> row =
        medians ->
            Stream.of(medians.split(" "))
                .map(median -> median.equals("NULL") ? median : sketch.formatted(median))
                .collect(joining(", ", "", ", ''"));
    cloud.fill(
        cloud.t,
        columns,
        Stream.of(
            "1, " + row.apply("100 100"),
            "2, " + row.apply("100 100"),
            "3, " + row.apply("NULL NULL")));
    cloud.fill(
        copy(),
        columns,
        Stream.of(
            "1, " + row.apply("104.5 95"),
            "2, " + row.apply("106 100"),
            "3, " + row.apply("NULL 100")));
    Ran summary = run("summary", "--kll-cols", "f", "--kll-int-cols", "i").exits(1);
    assertThat(Stream.of("f", "i").map(summary::column))
        .extracting(column -> column.beyond() + " " + column.within() + " " + column.gaps().max())
        .containsExactly("1 1 6", "1 1 5");
    assertThat(
            run(
                    "count",
                    "--kll-cols",
                    "f",
                    "--kll-int-cols",
                    "i",
                    "--kll-abs-tol",
                    "6",
                    "--kll-rel-tol",
                    "0")
                .out())
        .isEqualTo("1\n");

    run("summary", "--kll-cols", "s").isRefused("a KLL sketch is BYTES");
  }

  /** The engine has no values of this type, so the queries are only checked. */
  @Test
  void queriesOnGeographyAreValid() {
    Stream.of(cloud.t, copy())
        .forEach(
            table -> {
              cloud.client.delete(cloud.id(table));
              cloud.create(table, "id INT64; place GEOGRAPHY");
            });
    assertThat(run("summary", "--tolerance", "place:10", "--dry-run").exits(0).out())
        .contains("ST_ASBINARY");
  }
}

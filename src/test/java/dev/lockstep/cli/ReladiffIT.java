package dev.lockstep.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lockstep.model.Side;
import dev.lockstep.testing.Databases;
import dev.lockstep.testing.Launch;
import dev.lockstep.testing.Servers;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** reladiff's flags, config file and outputs. */
@Tag("postgres")
class ReladiffIT {
  @RegisterExtension final Databases db = new Databases();
  @TempDir Path folder;

  @BeforeEach
  void createTables() {
    db.both(
        "CREATE TABLE a (name text, id int PRIMARY KEY, updated timestamptz, col1 int, col2 int)",
        "INSERT INTO a SELECT 'abc', n, '2026-01-31 12:00Z', 0, NULL FROM generate_series(1, 100)"
            + " n",
        "CREATE TABLE b (LIKE a INCLUDING ALL)",
        "INSERT INTO b SELECT * FROM a WHERE id <> 3",
        "UPDATE b SET name = 'abd' WHERE id = 2",
        "INSERT INTO b (id) VALUES (101)");
  }

  private Ran diff(String options) {
    return Ran.lockstep(
        Stream.concat(
                Stream.of("diff", db.url(Side.SOURCE), "a", db.url(Side.TARGET), "b"),
                Stream.of(options.split(" ")))
            .toArray());
  }

  @Test
  void rowsAndStatistics() {
    Ran rows =
        diff(
            "-k id -c NAME -j serial --assume-unique-key --skip-sort-results --allow-empty-tables"
                + " -a hashdiff --bisection-factor 2 --bisection-threshold 8");
    assertThat(rows.exit()).isEqualTo(1);
    assertThat(rows.out()).isEqualTo("- 2, abc\n+ 2, abd\n- 3, abc\n+ 101, None\n");
    assertThat(diff("--json -c col% -t updated -l 1").out())
        .isEqualTo("[\"-\", [\"3\", \"2026-01-31 12:00:00+00\", \"0\", null]]\n");
    assertThat(diff("-s").out())
        .contains(
            "100 rows in table A\n",
"""
1 rows exclusive to table B (not present in A)
1 rows updated
98 rows unchanged
2.00% difference score
""");
    assertThat(diff("--stats --json -c name --sample-exclusive-rows -w id<100").out())
        .isEqualTo(
            """
            {"rows_A":99,"rows_B":98,"exclusive_A":1,"exclusive_B":0,"updated":1,"unchanged":97,"total":2,"stats":{"table1_count":99,\
            "table2_count":98,"exclusive_count":1,"diff_counts":{"id_a":1,"name_a":2},"exclusive_sample":[["3","abc",null,null]]}}
            """);
    Ran misspelt = diff("--case-sensitive -c NAME");
    assertThat(misspelt.exit()).isEqualTo(2);
    assertThat(misspelt.err()).contains("has no column NAME");
  }

  @Test
  void theStatisticsOfAJoinSumTheNumericColumns() {
    db.source(
        "ALTER TABLE a ADD price numeric DEFAULT 0.1, ADD ratio float8 DEFAULT 1, ADD paid boolean,"
            + " ADD sizes int[]",
        "UPDATE a SET col1 = id, ratio = CASE id WHEN 1 THEN 'NaN'::float8 END",
        "CREATE TABLE c (LIKE a INCLUDING ALL)",
        "INSERT INTO c SELECT * FROM a WHERE id > 1");
    Function<String, JsonNode> stats =
        algorithm ->
            Ran.lockstep(
                    "diff",
                    db.url(Side.SOURCE),
                    "a",
                    "c",
                    "-s",
                    "--json",
                    "-w",
                    "id <= 10",
                    "-a",
                    algorithm)
                .exits(1)
                .records()
                .get(0)
                .path("stats");
    assertThat(
            stats
                .apply("auto")
                .propertyStream()
                .map(Object::toString)
                .filter(field -> field.contains("_sum_")))
        .containsExactly(
            "table1_sum_col1=55",
            "table1_sum_price=1.0",
            "table1_sum_ratio=\"NaN\"",
            "table2_sum_col1=54",
            "table2_sum_price=0.9");
    assertThat(stats.apply("hashdiff").toString()).doesNotContain("_sum_");
  }

  @Test
  void aRowThatIsYoungOnOneSideIsLeftOutOnBoth() {
    db.source(
        "UPDATE a SET updated = now(), name = 'new' WHERE id = 50",
        "UPDATE a SET updated = now() - interval '1 hour' WHERE id = 3");
    assertThat(diff("-t updated --min-age=5min -c name --stats --json").out())
        .startsWith(
            "{\"rows_A\":99,\"rows_B\":98,\"exclusive_A\":1,\"exclusive_B\":0,\"updated\":1,");
    assertThat(diff("-t updated --min-age=5min --max-age 1d2h -c name").out())
        .matches("- 3, .*, abc\n");
    assertThat(diff("--min-age 5min").err()).contains("need -t");
  }

  @Test
  void oneDatabaseIsJoinedAndTheResultMaterialized() {
    Ran join =
        Ran.lockstep("diff", db.url(Side.SOURCE), "a", "b", "-c", "name", "-m", "result_%t", "-v");
    assertThat(join.err()).contains("join fingerprint", "wrote 3 rows");
    String result =
        db.query(
                Side.SOURCE,
                "SELECT quote_ident(tablename) FROM pg_tables WHERE tablename ~ '^result_\\d{4}-'")
            .get(0);
    assertThat(
            db.query(
                Side.SOURCE,
                "SELECT (is_exclusive_a, is_exclusive_b, is_diff_id, is_diff_name, id_a, id_b,"
                    + " name_a, name_b) FROM "
                    + result))
        .containsExactly("(f,f,0,1,2,2,abc,abd)", "(t,f,1,1,3,,abc,)", "(f,t,1,0,,101,,)");

    Ran.lockstep(
        "diff",
        db.url(Side.SOURCE),
        "a",
        "b",
        "--materialize-to-table",
        result,
        "--materialize-all-rows",
        "--table-write-limit",
        "50");
    assertThat(
            db.query(
                Side.SOURCE,
                "SELECT count(DISTINCT id_a) || ' ' || count(*) FILTER (WHERE name_a = name_b) FROM"
                    + " "
                    + result))
        .containsExactly("49 47");

    Ran refused = Ran.lockstep("diff", db.url(Side.SOURCE), "a", "b", "-m", "B");
    assertThat(refused.exit()).isEqualTo(2);
    assertThat(db.query(Side.SOURCE, "SELECT count(*) FROM b")).containsExactly("100");
  }

  @Test
  void aRunFileIsOverlaidAndFlagsWin() throws IOException {
    Path file =
        Files.writeString(
            folder.resolve("runs.toml"),
            """
            [database.old]
            driver = "postgresql"
            host = "127.0.0.1"
            port = %d
            user = "${WHO}"
            database = "%s"

            [run.default]
            json_output = true
            columns = ["col%%"]
            1.database = "old"
            1.table = "a"

            [run.names]
            columns = ["name"]
            limit = 1
            2.database = "%s"
            2.table = "b"
            2.threads = 1
            """
                .formatted(Servers.postgres(Side.SOURCE).port(), db.name, db.url(Side.TARGET)));
    Function<String, Launch> run =
        more -> {
          Launch launch =
              Launch.start(
                  folder,
                  Map.of("WHO", "postgres"),
                  (Object[]) ("diff --conf " + file + " " + more).split(" "));
          assertThat(launch.exit()).as("%s", launch).isEqualTo(1);
          return launch;
        };
    assertThat(run.apply("--run names").out())
        .isEqualTo("[\"-\", [\"2\", \"abc\"]]\n[\"+\", [\"2\", \"abd\"]]\n");
    assertThat(run.apply("--run names -c col1").out()).isEqualTo("[\"-\", [\"3\", \"0\"]]\n");
    assertThat(run.apply("old b a").out()).hasLineCount(2);
  }

  @Test
  void interactiveShowsPlansAndStopsAtANo() throws IOException {
    Launch asking =
        Launch.start(
            folder, Map.of(), "diff", db.url(Side.SOURCE), "a", db.url(Side.TARGET), "b", "-i");
    try (OutputStream answers = asking.process.getOutputStream()) {
      answers.write("y\nn\n".getBytes(UTF_8));
    }
    assertThat(asking.exit()).isEqualTo(2);
    assertThat(asking.err()).contains("cost=", "Run it?", "a query was declined");
  }
}

package dev.lockstep.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.assertj.core.api.Assertions.within;

import dev.lockstep.model.Fingerprint;
import dev.lockstep.model.Side;
import dev.lockstep.model.result.ColumnFigures;
import dev.lockstep.model.result.TableReport;
import dev.lockstep.testing.Engine;
import dev.lockstep.testing.Launch;
import dev.lockstep.testing.Scratch;
import dev.lockstep.testing.Scratches;
import java.nio.file.Path;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The figures of {@code summary}, {@code count} and {@code breakdown}. */
@Tag("postgres")
class SummaryIT {
  private static final String COLUMNS =
      "id int PRIMARY KEY, x float8, price numeric(9, 2), made timestamp, day date, region text";

  @RegisterExtension final Scratches scratches = new Scratches();
  private Scratch source;
  private Scratch target;

  @BeforeEach
  void createDatabases() {
    source = scratches.on(Engine.POSTGRES);
    target = scratches.on(Engine.POSTGRES);
  }

  private void fillByHand() {
    source.fill(
        "t",
        COLUMNS,
        Stream.of(
            "1, 1, 10.00, '2026-01-01 00:00:00', '2026-01-01', 'north'",
            "2, 100, 10.00, '2026-01-01 00:00:00', '2026-01-01', 'north'",
            "3, NULL, 8.00, '2026-01-01 00:00:00', '2026-01-01', 'north'",
            "4, 'NaN', NULL, NULL, NULL, 'south'",
            "5, 'NaN', NULL, NULL, NULL, 'south'",
            "6, 'Infinity', NULL, NULL, NULL, NULL",
            "7, 'Infinity', NULL, NULL, NULL, NULL",
            "8, 0, NULL, NULL, NULL, 'south'",
            "9, 0, NULL, NULL, NULL, 'south'",
            "10, 0, NULL, NULL, NULL, 'south'"));
    target.fill(
        "t",
        COLUMNS,
        Stream.of(
            "1, 1, 10.00, '2026-01-01 00:00:00', '2026-01-01', 'north'",
            "2, 104, 10.50, '2026-01-01 00:00:01.5', '2026-01-04', 'north'",
            "3, 5, 6.00, '2026-01-01 00:00:00', '2026-01-01', 'north'",
            "4, 'NaN', NULL, NULL, NULL, 'south'",
            "5, 1, NULL, NULL, NULL, 'south'",
            "6, 'Infinity', NULL, NULL, NULL, NULL",
            "7, '-Infinity', NULL, NULL, NULL, NULL",
            "8, 1e-300, NULL, NULL, NULL, 'south'",
            "9, 2, NULL, NULL, NULL, 'south'",
            "11, 0, NULL, NULL, NULL, 'west'"));
  }

  @Test
  void figuresAreThoseWorkedOutOnPaper() {
    fillByHand();
    Ran summary = Ran.between("summary", source, target).exits(1);
    assertThat(summary.table().rows()).isEqualTo(new TableReport.Rows(10, 10, 4, 1, 5, 1, 1, 0));
    ColumnFigures.Unit number = ColumnFigures.Unit.NUMBER;
    assertThat(summary.column("x"))
        .isEqualTo(
            new ColumnFigures(
                "x",
                "double precision",
                ColumnFigures.Status.DIFFERENT,
                5,
                1,
                1,
                number,
                new ColumnFigures.Gaps(number, 3, "4", "2", "1"),
                "1E-15",
                "1E-12"));
    assertThat(summary.column("price").gaps())
        .isEqualTo(new ColumnFigures.Gaps(number, 2, "2", "1.25", "0.25"));
    assertThat(summary.column("made").gaps())
        .isEqualTo(
            new ColumnFigures.Gaps(ColumnFigures.Unit.MICROSECONDS, 1, "1500000", "1500000", null));
    assertThat(summary.column("day").gaps())
        .isEqualTo(new ColumnFigures.Gaps(ColumnFigures.Unit.DAYS, 1, "3", "3", null));
    assertThat(summary.column("region").status()).isEqualTo(ColumnFigures.Status.EQUAL);
    assertThat(summary.out())
        .contains("DIFFERENT: 7 of 11 rows differ (63.64%)", "x: to within 1e-15 or 1e-12 relative")
        .containsPattern("price +numeric\\(9,2\\) +2 +22.22% +2 +0 +2 +0.25 +1.25 +different");
    assertThat(
            Ran.between("summary", source, target, "--only-diffs", "--sort-columns", "alphabetical")
                .out())
        .doesNotContain("region")
        .containsSubsequence("\n  day", "\n  made", "\n  price", "\n  x");
  }

  @Test
  void onlyASummaryHasAToleranceByDefault() {
    fillByHand();
    assertThat(Ran.between("count", source, target).exits(1).out()).isEqualTo("8\n");
    assertThat(
            Ran.between("summary", source, target, "--tolerance", "0").table().rows().differing())
        .isEqualTo(8);
    assertThat(
            Ran.between(
                    "count",
                    source,
                    target,
                    "--tolerance",
                    "2,price:2,made:1.5s,day:3",
                    "--rel-tolerance",
                    "0.04")
                .out())
        .isEqualTo("5\n");
    assertThat(Ran.between("count", source, target, "--where", "id = 1").exits(0).out())
        .isEqualTo("0\n");
    assertThat(Ran.between("count", source, target, "--where", "nothing = 1").exits(2).out())
        .isEmpty();
  }

  @Test
  void aBreakdownPutsEachRowInOneBucket() {
    fillByHand();
    TableReport.Breakdown all =
        Ran.between("breakdown", source, target, "--dimension", "region", "--delta-col", "price")
            .exits(1)
            .table()
            .breakdown();
    assertThat(all.buckets())
        .extracting(TableReport.Bucket::value, TableReport.Bucket::rows)
        .containsExactly(
            tuple("south", new TableReport.Rows(5, 4, 2, 1, 2, 1, 0, 0)),
                tuple("north", new TableReport.Rows(3, 3, 1, 0, 2, 0, 0, 0)),
            tuple("west", new TableReport.Rows(0, 1, 0, 0, 0, 0, 1, 0)),
                tuple(null, new TableReport.Rows(2, 2, 1, 0, 1, 0, 0, 0)));
    assertThat(all.buckets().get(1).gaps().mean()).isEqualTo("1.25");
    Ran top = Ran.between("breakdown", source, target, "--dimension", "region", "--limit", "1");
    assertThat(top.table().rows().differing()).isEqualTo(7);
    assertThat(top.out()).contains("south", "and 3 more values").doesNotContain("north");
    Ran.between("breakdown", source, target).isRefused("--dimension");
    Ran.between("breakdown", source, target, "--dimension", "nothing")
        .isRefused("cannot be nothing", "region");
  }

  @Test
  void pastAShareOfDifferingRowsNoColumnIsMeasured() {
    fillByHand();
    Ran past = Ran.between("summary", source, target, "--max-diff-pct", "63").exits(1);
    assertThat(past.table().columns()).isEmpty();
    assertThat(past.table().rows().differing()).isEqualTo(7);
    assertThat(past.out()).contains("more than 63% of the rows differ");
    assertThat(Ran.between("summary", source, target, "--max-diff-pct", "64").table().columns())
        .hasSize(6);
  }

  @Test
  void aSummaryThatIsCutShortCallsNoColumnEqual() {
    fillByHand();
    Ran cut = Ran.between("summary", source, target, "--limit", "1").exits(1);
    assertThat(cut.column("region").status()).isEqualTo(ColumnFigures.Status.UNKNOWN);
    assertThat(cut.out()).contains("Not everything was compared", "cut short");
    assertThat(cut.table().proof().queries()).isEmpty();
  }

  @Test
  void duplicateKeysAreWarnedOfAndCounted() {
    source.fill("t", "k int, v int", Stream.of("1, 1", "1, 1", "1, 2", "2, 5", "2, 6", "3, 0"));
    target.fill("t", "k int, v int", Stream.of("1, 2", "1, 1", "2, 6", "2, 9", "3, 0", "3, 0"));
    Ran summary = Ran.between("summary", source, target, "--keys=k").exits(1);
    assertThat(summary.table().rows()).isEqualTo(new TableReport.Rows(6, 6, 4, 0, 1, 1, 1, 0));
    assertThat(summary.column("v").gaps().max()).isEqualTo("4");
    assertThat(summary.table().repeats())
        .containsExactly(
            new TableReport.Repeats(Side.SOURCE, 2, 5, "k=1"),
            new TableReport.Repeats(Side.TARGET, 3, 6, "k=1"));
    assertThat(summary.out()).containsSubsequence("WARNING: Duplicate keys", "Source rows");
  }

  @ParameterizedTest
  @EnumSource(names = {"POSTGRES", "MYSQL_8_4", "DUCKDB"})
  @Tag("mysql")
  @Tag("duckdb")
  void bothRoutesGiveTheFiguresOfANaiveOracle(Engine engine) {
    Scratch own = scratches.on(engine);
    List<Double> special =
        engine.isMySqlLike()
            ? List.of(0.0, 1e-300)
            : List.of(0.0, 1e-300, Double.NaN, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY);
    for (int seed = 0; seed < 3; seed++) {
      Random random = new Random(seed);
      Supplier<Double> any =
          () ->
              random.nextInt(8) == 0
                  ? null
                  : random.nextInt(3) == 0
                      ? special.get(random.nextInt(special.size()))
                      : Double.valueOf(random.nextInt(64) / 8.0 - 4);
      Map<Integer, Double> one = new TreeMap<>();
      Map<Integer, Double> other = new TreeMap<>();
      for (int id = 0; id < 600; id++) {
        Double value = any.get();
        if (random.nextInt(20) > 0) {
          one.put(id, value);
        }
        if (random.nextInt(20) > 0) {
          other.put(id, random.nextInt(3) > 0 ? value : any.get());
        }
      }
      fill(own, "t", one);
      fill(own, "twin", other);
      fill(target, "t", other);
      List<Object> options =
          List.of(
              "--tolerance",
              "0.5",
              "--rel-tolerance",
              "0.25",
              "--dimension",
              "part",
              "--delta-col",
              "x");
      Ran inside =
          Ran.lockstep(
                  Stream.concat(Stream.of("summary", own.url(), "t", "twin"), options.stream())
                      .toArray())
              .exits(1);
      Ran across = Ran.between("summary", own, target, options.toArray()).exits(1);
      assertThat(inside.table().fingerprint())
          .isEqualTo(Fingerprint.JOIN)
          .isNotEqualTo(across.table().fingerprint());
      assertThat(inside.table())
          .usingRecursiveComparison()
          .ignoringFields("copy", "fingerprint", "proof", "notes", "samples")
          .isEqualTo(across.table());
      assertMatchesTheOracle(inside, one, other);
    }
  }

  private static void fill(Scratch database, String table, Map<Integer, Double> rows) {
    database.fill(
        table,
        "id int PRIMARY KEY, part int, x double precision",
        rows.entrySet().stream()
            .map(
                row ->
                    row.getKey()
                        + ", "
                        + row.getKey() % 7
                        + ", "
                        + (row.getValue() == null ? "NULL" : "'" + row.getValue() + "'")));
  }

  private static void assertMatchesTheOracle(
      Ran summary, Map<Integer, Double> one, Map<Integer, Double> other) {
    long pairs = 0;
    long beyond = 0;
    long tolerated = 0;
    long nulls = 0;
    DoubleSummaryStatistics gaps = new DoubleSummaryStatistics();
    double relative = 0;
    for (int id : one.keySet().stream().filter(other::containsKey).toList()) {
      Double a = one.get(id);
      Double b = other.get(id);
      pairs++;
      if (Objects.equals(a, b)) {
        continue;
      }
      nulls += a == null || b == null ? 1 : 0;
      double gap = a == null || b == null ? Double.NaN : Math.abs(a - b);
      double share = Double.isFinite(gap) ? gap / Math.max(Math.abs(a), Math.abs(b)) : Double.NaN;
      if (Double.isFinite(gap)) {
        gaps.accept(gap);
        relative = Math.max(relative, share);
      }
      // Next to 1e-300 a double's gap is rounded, and the true one is a little more or less.
      boolean justOver = gap == 0.5 && (a == -0.5 || b == -0.5) && (a == 1e-300 || b == 1e-300);
      if ((gap <= 0.5 && !justOver) || share <= 0.25) {
        tolerated++;
      } else {
        beyond++;
      }
    }
    assertThat(summary.table().rows())
        .isEqualTo(
            new TableReport.Rows(
                one.size(),
                other.size(),
                pairs - beyond,
                tolerated,
                beyond,
                one.size() - pairs,
                other.size() - pairs,
                0));
    ColumnFigures x = summary.column("x");
    assertThat(List.of(x.beyond(), x.within(), x.nulls(), x.gaps().count()))
        .containsExactly(beyond, tolerated, nulls, gaps.getCount());
    assertThat(Double.parseDouble(x.gaps().max())).isCloseTo(gaps.getMax(), within(1e-12));
    assertThat(Double.parseDouble(x.gaps().mean())).isCloseTo(gaps.getAverage(), within(1e-12));
    assertThat(Double.parseDouble(x.gaps().maxRelative())).isCloseTo(relative, within(1e-9));
    assertThat(summary.table().spread().steps().stream().mapToLong(TableReport.Step::changed).sum())
        .isEqualTo(beyond);
  }

  @Test
  void likelyCausesComeWithTheirShareAndAnExample() {
    String table =
        """
        CREATE TABLE t AS SELECT id, timestamp '2026-01-01' + id * interval '1 min' AS shifted, 'customer number ' || id AS cut,
          id + 0.12345 AS rounded, NULL::text AS emptied, 'Name ' || id AS cased, 'code' || id AS padded, 'café ' || id AS garbled,
          md5(id::text) AS noise FROM generate_series(1, 200) AS id\
        """;
    Stream.of(source, target)
        .forEach(side -> side.execute(table, "ALTER TABLE t ADD PRIMARY KEY (id)"));
    target.execute(
        """
        UPDATE t SET shifted = shifted + CASE WHEN id <= 30 THEN interval '-5 h' ELSE interval '7 s' END, cut = left(cut, 10), rounded = round(rounded, 2),
          emptied = '', cased = upper(cased), padded = padded || '  ', garbled = convert_from(convert_to(garbled, 'UTF8'), 'LATIN1'),
          noise = md5(noise) WHERE id <= 40\
        """,
        "DELETE FROM t WHERE id BETWEEN 101 AND 118 OR id IN (50, 190)");
    Ran summary = Ran.between("summary", source, target).exits(1);
    assertThat(summary.table().causes())
        .extracting(
            cause ->
                "%s %s %s %s/%s"
                    .formatted(
                        cause.column(), cause.pattern(), cause.amount(), cause.rows(), cause.of()))
        .containsExactly(
            "shifted HOURS_OFF -5 30/40",
            "cut CUT 10 40/40",
            "rounded DIGITS_LOST 2 40/40",
            "emptied NULL_TO_EMPTY 0 40/40",
            "cased CASE 0 40/40",
            "padded PADDING 0 40/40",
            "garbled WRONG_CHARSET 0 40/40",
            "null MISSING_RUN 0 18/20");
    assertThat(summary.out())
        .contains(
            "shifted: the target is 5 hours behind, in 30 of 40 differences (75%), as at id=1:"
                + " '2026-01-01 00:01:00' -> '2025-12-31 19:01:00'",
            "18 of 20 missing rows (90%) form one run of keys, from id=101 to id=118");
    source.execute("DELETE FROM t WHERE id BETWEEN 101 AND 118");
    assertThat(Ran.between("summary", source, target).out()).doesNotContain("one run");
  }

  /** The proof is run as a user would run it, and must notice what it says that it would. */
  @ParameterizedTest
  @EnumSource(names = {"POSTGRES", "MYSQL_8_4", "DUCKDB"})
  @Tag("mysql")
  @Tag("duckdb")
  void verifyQueryProvesTheEqualColumnsAndCanFail(Engine engine, @TempDir Path folder) {
    Scratch own = scratches.on(engine);
    String columns = "id int PRIMARY KEY, name varchar(9), n int";
    own.fill("t", columns, Stream.of("1, 'a', 1", "2, NULL, 2", "3, 'c', 3"));
    own.fill("twin", columns, Stream.of("1, 'a', 9", "2, NULL, 2", "4, 'd', 4"));
    target.fill("t", columns, Stream.of("1, 'a', 9", "2, NULL, 2", "4, 'd', 4"));
    Path saved = folder.resolve("saved.json");
    Ran.lockstep("summary", own.url(), "t", "twin", "--output-json", saved).exits(1);
    Ran joined = Ran.lockstep("verify-query", "--input-json", saved).exits(0);
    assertThat(joined.out()).contains("in the columns id, name\n");
    String differing =
        "SELECT concat(pairs, ' ', differing) FROM (" + joined.statements().get(0) + ") AS proof";
    assertThat(own.query(differing)).containsExactly("2 0");
    own.execute("UPDATE twin SET name = 'A' WHERE id = 1");
    assertThat(own.query(differing)).containsExactly("2 1");

    Ran.between("summary", own, target, "--output-json", saved).exits(1);
    List<String> sums =
        Ran.lockstep("verify-query", saved).exits(0).statements().stream()
            .filter(sql -> sql.startsWith("SELECT"))
            .map(sql -> "SELECT concat(n, ' ', checksum) FROM (" + sql + ") AS proof")
            .toList();
    assertThat(own.query(sums.get(0)))
        .isEqualTo(target.query(sums.get(1)))
        .allMatch(sum -> sum.startsWith("2 "));
    target.execute("UPDATE t SET name = '' WHERE id = 2");
    assertThat(own.query(sums.get(0))).isNotEqualTo(target.query(sums.get(1)));
  }

  /** This runs as a process, for the heap and the environment. */
  @Test
  @Tag("heavy")
  void aMillionDifferingRowsFitInASmallHeapAndAreSaved(@TempDir Path folder) {
    String table =
        "CREATE UNLOGGED TABLE t AS SELECT id, id + %s::float8 AS x, 'row ' || id AS name FROM"
            + " generate_series(1, 1000000) AS id";
    source.execute(table.formatted(0), "ALTER TABLE t ADD PRIMARY KEY (id)");
    target.execute(table.formatted(0.5), "ALTER TABLE t ADD PRIMARY KEY (id)");
    Map<String, String> environment =
        Map.of("JAVA_OPTS", "-Xmx512m", "XDG_CACHE_HOME", folder.toString());
    Launch summary =
        Launch.start(folder, environment, "summary", source.url(), "t", target.url(), "t");
    assertThat(summary.exit()).as("%s", summary).isEqualTo(1);
    assertThat(summary.out()).contains("1,000,000 of 1,000,000 rows differ (100%)");
    Launch again = Launch.start(folder, environment, "format");
    assertThat(again.exit()).isEqualTo(1);
    assertThat(again.out()).isEqualTo(summary.out());
  }
}

package dev.lockstep.cli;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lockstep.api.Diff;
import dev.lockstep.api.Run;
import dev.lockstep.testing.Engine;
import dev.lockstep.testing.Scratch;
import dev.lockstep.testing.Scratches;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.ArrayUtils;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Copies that are meant to differ: by expressions, by queries, and by age. */
@Tag("postgres")
@Tag("mysql")
class TransformsIT {
  @RegisterExtension final Scratches scratches = new Scratches();
  @TempDir Path folder;

  private Scratch source;
  private Scratch target;

  /** As in {@code changed 7}, with a shard's label after them. */
  static List<String> findings(Ran ran) {
    return ran.records().stream()
        .filter(record -> record.path("type").asText().equals("finding"))
        .map(
            finding ->
                finding.path("kind").asText()
                    + " "
                    + finding.path("key").valueStream().map(JsonNode::asText).collect(joining(","))
                    + (finding.has("shard")
                        ? " " + finding.path("shard").asText()
                        : finding
                            .path("shards")
                            .valueStream()
                            .map(shard -> " " + shard.asText())
                            .collect(joining())))
        .sorted()
        .toList();
  }

  static Object[] with(Object[] options, Object... more) {
    return ArrayUtils.addAll(Stream.of(options).toArray(), more);
  }

  private Ran diff(Object... options) {
    return Ran.between("diff", source, target, with(options, "--format", "jsonl"));
  }

  private void open(Engine from, Engine to) {
    source = scratches.on(from);
    target = scratches.on(to);
  }

  private void migrated(Engine from, Engine to) {
    open(from, to);
    source.fill(
        "t",
        "id int PRIMARY KEY, email varchar(40), cents int, first_name varchar(9), last_name"
            + " varchar(9)",
        IntStream.rangeClosed(1, 1200)
            .mapToObj(id -> "%d, 'Ann%1$d@X.org', %d, 'a', 'b%1$d'".formatted(id, id * 7)));
    target.fill(
        "t",
        "id int PRIMARY KEY, email varchar(40), amount decimal(10, 2), name varchar(20)",
        IntStream.rangeClosed(1, 1200)
            .mapToObj(
                id ->
                    "%d, 'ann%1$d@x.org', %s, 'a b%1$d'"
                        .formatted(id, BigDecimal.valueOf(id * 7L, 2))));
  }

  private static final Object[] RULES = {
    "--expect",
    "email=lower(email)",
    "--expect",
    "amount=cents / 100.0",
    "--expect",
    "name=concat(first_name, ' ', last_name)"
  };

  @ParameterizedTest
  @CsvSource({
    "POSTGRES, POSTGRES",
    "MYSQL_8_4, POSTGRES",
    "MARIADB, MYSQL_8_4",
    "DUCKDB, POSTGRES"
  })
  @Tag("mariadb")
  @Tag("duckdb")
  void transformedColumnsAreComparedAndRepaired(Engine from, Engine to) {
    migrated(from, to);
    diff(RULES).exits(0);

    target.execute(
        "UPDATE t SET email = 'Ann5@X.org' WHERE id = 5",
        "UPDATE t SET amount = 42 WHERE id = 6",
        "DELETE FROM t WHERE id = 7",
        "INSERT INTO t VALUES (2000, 'x', 1, 'y')");
    for (String fingerprint : List.of("streamed", "portable")) {
      assertThat(findings(diff(with(RULES, "--fingerprint", fingerprint)).exits(1)))
          .containsExactly("changed 5", "changed 6", "extra 2000", "missing 7");
    }

    Ran.between("repair", source, target, with(RULES, "--apply")).exits(0);
    assertThat(
            target.query(
                "SELECT concat(email, ' ', amount, ' ', name) FROM t WHERE id IN (5, 7) ORDER BY"
                    + " id"))
        .containsExactly("ann5@x.org 0.35 a b5", "ann7@x.org 0.49 a b7");
  }

  @Test
  void equalTransformedRowsStayInTheDatabase() {
    migrated(Engine.POSTGRES, Engine.POSTGRES);
    Ran ran = diff(with(RULES, "--debug")).exits(0);

    assertThat(ran.records().get(0).at("/tables/0/fingerprint").asText()).isEqualTo("native");
    assertThat(ran.err().lines().filter(line -> line.contains("lockstep_box")))
        .isNotEmpty()
        .allMatch(query -> query.contains("sum("));
  }

  @Test
  void aQuotientThatIsInfiniteIsNotTakenForNaN() {
    open(Engine.POSTGRES, Engine.POSTGRES);
    source.fill("t", "id int PRIMARY KEY, n numeric", Stream.of("1, 'Infinity'", "2, 1.500"));
    target.fill("t", "id int PRIMARY KEY, n numeric(4, 2)", Stream.of("1, 'NaN'", "2, 1.5"));

    assertThat(findings(diff("--expect", "n=n / 1").exits(1))).containsExactly("changed 1");
  }

  @Test
  void theTargetsExpressionIsComparedButNeverWritten() {
    open(Engine.POSTGRES, Engine.MYSQL_8_4);
    source.fill(
        "t",
        "id int PRIMARY KEY, cents int, note text",
        Stream.of("1, 150, 'a'", "2, 250, 'b'", "3, 350, 'c'"));
    target.fill(
        "t",
        "id int PRIMARY KEY, amount decimal(9, 2), note text",
        Stream.of("1, 1.5, 'wrong'", "2, 9, 'b'", "4, 1, 'd'"));
    Object[] rule = {"--target-expect", "cents=amount * 100"};
    assertThat(findings(diff(rule)))
        .containsExactly("changed 1", "changed 2", "extra 4", "missing 3");

    assertThat(Ran.between("repair", source, target, with(rule, "--apply")).exits(1).err())
        .contains("not what to store");
    assertThat(findings(diff(rule))).containsExactly("changed 2", "missing 3");
  }

  @ParameterizedTest
  @EnumSource(names = {"POSTGRES", "MYSQL_8_4"})
  void aTransformedKeyCostsAScanUnlessItIsIndexedOrHasAWayBack(Engine engine) {
    open(engine, Engine.POSTGRES);
    source.fill(
        "t", "id int PRIMARY KEY, n int", IntStream.rangeClosed(1, 50).mapToObj(id -> id + ", 0"));
    target.fill(
        "t",
        "id int PRIMARY KEY, n int",
        IntStream.rangeClosed(2, 51).mapToObj(id -> (id + 1000) + ", " + (id == 9 ? 1 : 0)));
    Object[] forth = {"--expect", "id=id + 1000"};
    Object[] both = with(forth, "--target-expect", "id=id - 1000");

    assertThat(diff(forth).err()).contains("reads the whole table");
    assertThat(findings(diff(forth))).containsExactly("changed 1009", "extra 1051", "missing 1001");
    assertThat(diff(both).err()).doesNotContain("reads the whole table");
    assertThat(findings(diff(both)))
        .containsExactly("changed 9,1009", "extra 51,1051", "missing 1,1001");
    Ran.between("repair", source, target, with(both, "--apply")).exits(0);

    source.execute("CREATE INDEX shifted ON t ((id + 1000))");
    assertThat(diff(forth).exits(0).err()).doesNotContain("reads the whole table");
  }

  @Test
  void aBareColumnIsARenameAndBothSidesCanBeNormalized() {
    open(Engine.POSTGRES, Engine.POSTGRES);
    source.fill("t", "legacy int PRIMARY KEY, code text", Stream.of("1, 'Ab'", "2, 'c'"));
    target.fill("t", "id int PRIMARY KEY, code text", Stream.of("1, 'aB'", "2, 'd'"));

    Ran ran =
        diff(
            "--expect",
            "id=legacy",
            "--expect",
            "code=lower(code)",
            "--target-expect",
            "code=lower(code)");

    assertThat(findings(ran)).containsExactly("changed 2");
    assertThat(ran.err()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"POSTGRES, POSTGRES", "MYSQL_8_4, POSTGRES", "DUCKDB, MYSQL_8_4"})
  void aQueryOnEitherSideIsComparedByItsKey(Engine from, Engine to) {
    open(from, to);
    source.fill(
        "orders",
        "id int PRIMARY KEY, customer int, amount decimal(8, 2)",
        IntStream.rangeClosed(1, 90).mapToObj(id -> id + ", " + id % 3 + ", 1.25"));
    source.fill(
        "customers",
        "id int PRIMARY KEY, name varchar(9)",
        Stream.of("0, 'a?'", "1, 'b'", "2, 'c'"));
    target.fill(
        "t",
        "customer int PRIMARY KEY, name varchar(9), total decimal(12, 2)",
        Stream.of("0, 'a?', 37.5", "1, 'b', 1"));
    String totals =
        "SELECT customer, name, sum(amount) AS total FROM orders JOIN customers c ON c.id ="
            + " customer WHERE name <> '?;' GROUP BY customer, name -- all\n"
            + ";";

    assertThat(findings(diff("--query", totals))).containsExactly("changed 1", "missing 2");
    Ran.between("summary", source, target, "--query", totals).exits(1);
    Ran.between("repair", source, target, "--query", totals, "--apply").exits(0);

    diff(
            "--query",
            "SELECT 1 AS k, sum(amount) AS total FROM orders",
            "--target-query",
            "SELECT 1 AS k, sum(total) AS total FROM t",
            "-k",
            "k")
        .exits(0);
    assertThat(
            Ran.between(
                    "repair",
                    source,
                    target,
                    "--query",
                    totals,
                    "--target-query",
                    "SELECT * FROM t WHERE customer = 1",
                    "--apply")
                .exits(2)
                .err())
        .contains("not a plain table");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "expect: {email: lowr(email)} | email: public.t: the source | function lowr(text) does not"
            + " exist",
        "expect: {email: lower(email) AS e} | line 6 | syntax error",
        "expect: {emial: lower(email)} | the target has no column emial | Choose from: id, email",
        "expect: {email: 'concat(email, random())'} | line 6 | random is volatile",
        "expect: {email: 'concat(email, current_date)'} | line 6 | current_date is volatile",
        "expect: {email: 'concat(email, ''now''::date)'} | line 6 | now is volatile",
        "expect: {email: stamped(email)} | line 6 | the server has stamped as volatile",
        "expect: {email: max(email)} | line 6 | aggregate functions are not allowed",
        "expect: {id: 'ARRAY[id]'} | line 6 | cannot be compared",
        "expect: {email: concat(email, id)} | line 6 | Quote an expression",
        "expect: {email: ':shard'} | line 6 | needs a side that has shards",
        "query: SELECT id, email AS mail FROM t | line 6: query: t: | has a column mail",
        "target-query: SELECT id FROM t | line 6 | has a column email",
        "query: SELECT id, email, email FROM t | line 6 | two columns named email",
        "query: SELEC id FROM t | line 6 | syntax error",
        "query: DELETE FROM t RETURNING * | line 6 | runs read-only",
        "query: SELECT * FROM t) x; COMMIT; DELETE FROM t; SELECT * FROM (TABLE t | line 6 | closes"
            + " a parenthesis",
        "query: SELECT * FROM t; DELETE FROM t | line 6 | semicolon",
        "latest-by: version | has no column version | latest row",
        "min-age: 5m | update-column | missing",
      })
  void badSqlIsRefusedWithItsPlaceByTheDoctorAndByADiff(String setting, String place, String cause)
      throws IOException {
    open(Engine.POSTGRES, Engine.POSTGRES);
    Stream.of(source, target)
        .forEach(side -> side.fill("t", "id int PRIMARY KEY, email text", Stream.of("1, 'a'")));
    source.execute("CREATE FUNCTION stamped(text) RETURNS text LANGUAGE sql AS 'SELECT $1'");
    Path config = config(setting);

    Ran.lockstep("diff", config).isRefused(place, cause);
    Ran doctor = Ran.lockstep("doctor", config).exits(2);
    assertThat(doctor.out() + doctor.err()).contains(place, cause);
    assertThat(source.query("SELECT id FROM t")).containsExactly("1");
  }

  private Path config(String setting) throws IOException {
    return Files.writeString(
        folder.resolve("c.yaml"),
        "name: c\nsource: %s\ntarget: %s\ntables:\n  - source: t\n    %s\n"
            .formatted(source.url(), target.url(), setting));
  }

  @Test
  void aWriteThatHidesInAFunctionIsRefusedByTheServer() {
    open(Engine.POSTGRES, Engine.POSTGRES);
    Stream.of(source, target).forEach(side -> side.fill("t", "id int PRIMARY KEY", Stream.of("1")));
    source.execute(
        "CREATE FUNCTION wipe() RETURNS int LANGUAGE sql AS 'DELETE FROM t RETURNING 1'",
        "CREATE FUNCTION innocent() RETURNS int STABLE LANGUAGE plpgsql AS 'BEGIN RETURN wipe();"
            + " END'");

    diff("--query", "SELECT innocent() AS id").isRefused("read-only transaction");
    assertThat(source.query("SELECT id FROM t")).containsExactly("1");
  }

  @Test
  void limitsOfAgeWorkOnAnEntry() throws IOException {
    open(Engine.POSTGRES, Engine.POSTGRES);
    String columns = "id int PRIMARY KEY, n int, at timestamptz";
    source.fill(
        "t",
        columns,
        Stream.of(
            "1, 1, '2001-01-01'", "2, 1, now() - interval '2 h'", "3, 1, now()", "4, 1, now()"));
    target.fill("t", columns, Stream.of("1, 2, '2001-01-01'", "4, 2, now() - interval '2 h'"));

    assertThat(
            findings(
                Ran.lockstep(
                    "diff",
                    config("update-column: at\n    min-age: 1h\n    max-age: 1d"),
                    "--format",
                    "jsonl")))
        .containsExactly("missing 2");
  }

  @Test
  void aTimeFarAheadIsNotYoungAndARepairInsertsNoRowThatHasNoAge() {
    open(Engine.POSTGRES, Engine.POSTGRES);
    String columns = "id int PRIMARY KEY, n int, at timestamptz";
    source.fill("t", columns, Stream.of("1, 1, '2001-01-01'", "2, 1, '2001-01-01'"));
    target.fill("t", columns, Stream.of("1, 2, '2999-01-01'"));
    Object[] aged = {"-t", "at", "--min-age", "5m", "--ignore", "at"};
    assertThat(findings(diff(aged))).containsExactly("missing 1", "missing 2");
    assertThat(Ran.between("repair", source, target, with(aged, "--apply")).exits(1).err())
        .contains("a column's default");
    assertThat(target.query("SELECT id FROM t")).containsExactly("1");
  }

  @Test
  void keysThatAnExpressionMakesOneAreADuplicate() {
    open(Engine.POSTGRES, Engine.POSTGRES);
    source.fill("t", "code text PRIMARY KEY, n int", Stream.of("'A', 1", "'a', 2"));
    target.fill("t", "code text PRIMARY KEY, n int", Stream.of("'a', 2"));
    assertThat(findings(diff("--expect", "code=lower(code)"))).containsExactly("duplicate a");
    assertThat(Ran.between("repair", source, target, "--expect", "code=lower(code)").out())
        .doesNotContain("INSERT");
  }

  @Test
  void mySqlCutsNoAggregateShort() {
    open(Engine.MYSQL_8_4, Engine.MYSQL_8_4);
    Stream.of(source, target)
        .forEach(
            side ->
                side.fill("t", "id int PRIMARY KEY, v text", Stream.of("1, repeat('x', 1100)")));
    diff("--query", "SELECT id, group_concat(v) AS v FROM t GROUP BY id").exits(0);
  }

  @Test
  void aRuleThatFailsOnSomeRowCostsNoOther() {
    open(Engine.POSTGRES, Engine.POSTGRES);
    source.fill(
        "t",
        "id int PRIMARY KEY, name text, n int",
        Stream.of("1, 'Ab', 3", "2, 'Cd', 2000000000"));
    target.fill(
        "t",
        "id int PRIMARY KEY, name text, n bigint",
        Stream.of("1, 'ab', 3000", "2, 'cd', 2000000000000"));
    assertThat(Ran.between("summary", source, target).table().suggestions().get(0))
        .contains("name: lower(name)");
  }

  @Test
  void aSummarySuggestsTheRulesThatMakeWholeColumnsEqual() throws IOException {
    open(Engine.POSTGRES, Engine.POSTGRES);
    String columns =
        "id int PRIMARY KEY, email text, price numeric(9, 2), at timestamp, \"Code\" text,"
            + " \"order\" text, partly text";
    source.fill(
        "t",
        columns,
        IntStream.rangeClosed(1, 9)
            .mapToObj(
                id ->
                    "%d, 'A%1$d', %1$d00, '2026-01-01 0%1$d:00', ' c ', 'o', 'Pp'".formatted(id)));
    target.fill(
        "t",
        columns,
        IntStream.rangeClosed(1, 9)
            .mapToObj(
                id ->
                    "%d, 'a%1$d', %1$d, '2026-01-01 %d:00', 'c', 'o  ', '%s'"
                        .formatted(id, id + 2, id < 8 ? "pp" : "Pp")));

    Ran ran = Ran.between("summary", source, target).exits(1);

    List<String> lines = ran.table().suggestions();
    assertThat(lines.subList(0, 2))
        .containsExactly(
            "expect: {email: lower(email), price: price / 100.0, at: at + INTERVAL '2' HOUR, Code:"
                + " 'trim(\"Code\")'}",
            "target-expect: {order: 'trim(\"order\")'}");
    assertThat(ran.out())
        .contains(
            "email: lower(email)",
            "--expect 'email=lower(email)'",
            "the target is the source divided by 100");
    Ran.lockstep("diff", config(lines.get(0) + "\n    " + lines.get(1) + "\n    ignore: partly"))
        .exits(0);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "POSTGRES | boolean NOT NULL | false | true",
        "POSTGRES | timestamptz | NULL | '2020-01-01'",
        "MYSQL_8_4 | tinyint | 0 | 1",
        "MYSQL_8_4 | varchar(5) | 'false' | 'true'",
        "DUCKDB | boolean | false | true"
      })
  void aRepairMarksRowsAndBringsThemBack(Engine engine, String type, String live, String deleted) {
    open(Engine.POSTGRES, engine);
    source.fill("t", "id int PRIMARY KEY, n int", Stream.of("1, 1", "2, 2", "3, 3", "4, 4"));
    target.fill(
        "t",
        "id int PRIMARY KEY, n int, gone " + type,
        Stream.of(
            "1, 1, " + live,
            "2, 0, " + live,
            "3, 0, " + deleted,
            "5, 5, " + live,
            "6, 6, " + deleted));

    Ran.between("repair", source, target, "--soft-delete", "gone", "--apply").exits(0);

    assertThat(target.query("SELECT concat(id, '=', n) FROM t ORDER BY id"))
        .containsExactly("1=1", "2=2", "3=3", "4=4", "5=5", "6=6");
  }

  @Test
  void aRepairDeletesWhatOnlyTheSourceMarksAndGuessesNoText() {
    open(Engine.POSTGRES, Engine.POSTGRES);
    source.fill("t", "id int PRIMARY KEY, gone boolean", Stream.of("1, false", "2, true"));
    target.fill("t", "id int PRIMARY KEY", Stream.of("1", "2"));
    Ran.between("repair", source, target, "--soft-delete", "gone", "--apply").exits(0);
    assertThat(target.query("SELECT id FROM t")).containsExactly("1");

    target.fill("t", "id int PRIMARY KEY, gone text", Stream.of("1, 'N'", "2, 'N'"));
    assertThat(
            Ran.between("repair", source, target, "--soft-delete", "gone", "--apply")
                .exits(1)
                .err())
        .contains("do not show what gone holds");
  }

  @Test
  void theLibraryTakesTheSameRules() {
    migrated(Engine.POSTGRES, Engine.POSTGRES);
    target.execute("UPDATE t SET amount = 0 WHERE id = 3");
    Diff diff =
        Diff.of(
                dev.lockstep.api.Table.at(source.url(), "t")
                    .query("SELECT id, email, cents FROM t"),
                dev.lockstep.api.Table.at(target.url(), "t"))
            .expect("email", "lower(email)")
            .targetExpect("cents", "amount * 100");

    try (Run run = diff.start()) {
      assertThat(run.findings().map(finding -> finding.key() + " " + finding.columns().keySet()))
          .containsExactly("{id=3} [cents]");
    }
  }
}

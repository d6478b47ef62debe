package dev.lockstep.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.spi.Stores;
import dev.lockstep.testing.Engine;
import dev.lockstep.testing.Launch;
import dev.lockstep.testing.Pair;
import dev.lockstep.testing.Scratch;
import dev.lockstep.testing.Scratches;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/**
 * Correct copies whose two sides spell a value differently, and what is said when a whole column
 * differs.
 */
@Tag("postgres")
@Tag("mysql")
class FaithfulCopiesIT {
  private static final String ONE = "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11";
  private static final String OTHER = "b1eebc99-9c0b-4ef8-bb6d-6bb9bd380a11";

  @RegisterExtension final Scratches scratches = new Scratches();
  @TempDir Path folder;

  @Test
  void aUuidWithoutDashes() {
    Scratch typed = scratches.on(Engine.POSTGRES);
    typed.fill(
        "t", "id uuid PRIMARY KEY, n int", Stream.of("'" + ONE + "', 1", "'" + OTHER + "', 2"));
    for (Scratch bare : List.of(scratches.on(Engine.MYSQL_8_4), scratches.on(Engine.POSTGRES))) {
      for (String type : List.of("varchar(64)", "char(32)")) {
        bare.fill(
            "t",
            "id " + type + " PRIMARY KEY, n int",
            Stream.of(
                "'" + ONE.replace("-", "").toUpperCase(Locale.ROOT) + "', 1",
                "'" + OTHER.replace("-", "") + "', 2"));
        assertThat(Pair.of(bare, typed).diff()).isEmpty();
        Pair.of(bare, typed).assertEveryRowIsFoundByItsKey();
      }
      bare.execute("DELETE FROM t WHERE n = 2", "UPDATE t SET n = 3");
      assertThat(Pair.of(bare, typed).diff()).hasSize(2);
      Ran.between("repair", typed, bare, "--apply").exits(0);
    }
  }

  @Test
  void aRepairSpellsAUuidAsTheTargetDoes() {
    Scratch typed = scratches.on(Engine.POSTGRES);
    String bare = ONE.replace("-", "");
    String upper = ONE.toUpperCase(Locale.ROOT);
    for (Scratch text : List.of(scratches.on(Engine.MYSQL_8_4), scratches.on(Engine.POSTGRES))) {
      for (String key : List.of(" PRIMARY KEY", "")) {
        typed.fill(
            "t",
            "id uuid" + key + ", other uuid",
            Stream.of(ONE, OTHER).map(id -> "'%s', '%s'".formatted(id, id)));
        text.fill(
            "t",
            "id varchar(64)" + key + ", other varchar(64)",
            Stream.of("'%s', '%s'".formatted(bare, upper)));
        Ran.between("repair", typed, text, "--apply").exits(0);
        assertThat(text.query("SELECT concat(id, ' ', other) FROM t ORDER BY id"))
            .containsExactly(
                bare + " " + upper, OTHER.replace("-", "") + " " + OTHER.toUpperCase(Locale.ROOT));
      }
    }
  }

  @Test
  void sqlitesTimesAndBytes() {
    Scratch sqlite = scratches.inFile("jdbc:sqlite:%s", "main");
    Scratch postgres = scratches.on(Engine.POSTGRES);
    sqlite.fill(
        "t",
        "id INTEGER PRIMARY KEY, s DATETIME, ms DATETIME, b BLOB, iso TEXT, counted INTEGER",
        Stream.of(
            "1, 1767225600, 1767225600123, 'cafe', '2026-01-01T01:00:00+01:00', 1767225600",
            "2, 1767225600.5, 1767225600000, x'cafe', '2026-01-01 00:00', NULL",
            "3, '2026-01-01', -1, x'', NULL, 0"));
    postgres.fill(
        "t",
        "id int PRIMARY KEY, s timestamp, ms timestamptz, b bytea, iso timestamptz, counted"
            + " timestamptz",
        Stream.of(
            "1, '2026-01-01', '2026-01-01 00:00:00.123', 'cafe', '2026-01-01', '2026-01-01'",
            "2, '2026-01-01 00:00:00.5', '2026-01-01', '\\xcafe', '2026-01-01', NULL",
            "3, '2026-01-01', '1969-12-31 23:59:59.999', '', NULL, '1970-01-01'"));
    assertThat(Ran.between("diff", sqlite, postgres).exits(0).err())
        .contains(
            "columns s, counted of the source: its numbers are seconds",
            "column ms of the source: its numbers are milliseconds");
    postgres.execute(
        "UPDATE t SET ms = ms + '1 ms' WHERE id = 1", "UPDATE t SET b = 'cafe' WHERE id = 2");
    assertThat(Ran.between("diff", sqlite, postgres).exits(1).err()).contains("2 changed");
    Ran.between("repair", sqlite, postgres, "--apply").exits(0);
    sqlite.execute("UPDATE t SET ms = 202512311000");
    Ran.between("repair", sqlite, postgres).isRefused("column ms", "digits run together");
    String[] unpacked = {
      "--expect",
      "ms=format('%s-%s-%s %s:00', substr(ms, 1, 4), substr(ms, 5, 2), substr(ms, 7, 2), substr(ms,"
          + " 9, 2))",
      "--expect",
      "id=id + 0"
    };
    Ran.between("diff", sqlite, postgres, (Object[]) unpacked).exits(1);
    postgres.execute("UPDATE t SET ms = '2025-12-31 10:00'");
    Ran.between("diff", sqlite, postgres, (Object[]) unpacked).exits(0);
  }

  @Test
  void anIndexOfSomeRowsIsNoKey() {
    Scratch sqlite = scratches.inFile("jdbc:sqlite:%s", "main");
    sqlite.execute(
        "CREATE TABLE t (email TEXT NOT NULL, live INT)",
        "CREATE UNIQUE INDEX one ON t (email) WHERE live");
    try (Stores stores = sqlite.against(sqlite)) {
      assertThat(stores.source().describe(sqlite.table("t")).uniqueKeys()).isEmpty();
    }
  }

  @Test
  void mySqlsPointAndPostgresOwn() {
    Scratch mySql = scratches.on(Engine.MYSQL_8_4);
    Scratch postgres = scratches.on(Engine.POSTGRES);
    mySql.fill(
        "t",
        "id int PRIMARY KEY, p point SRID 0",
        Stream.of("1, POINT(1.5, -2e-9)", "2, POINT(3, 4)"));
    postgres.fill("t", "id int PRIMARY KEY, p point", Stream.of("1, '(1.5,-2e-9)'", "2, '(3,4)'"));
    assertThat(Pair.of(mySql, postgres).diff()).isEmpty();
    for (Scratch target : List.of(postgres, mySql)) {
      postgres.execute("UPDATE t SET p = '(4,3)' WHERE id = 2");
      assertThat(Pair.of(mySql, postgres).diff()).hasSize(1);
      Ran.between("repair", target.equals(mySql) ? postgres : mySql, target, "--apply").exits(0);
    }
  }

  @Test
  void everyDigitOfAJsonNumberReachesMySql() {
    Scratch postgres = scratches.on(Engine.POSTGRES);
    Scratch mySql = scratches.on(Engine.MYSQL_8_4);
    postgres.fill(
        "t",
        "id int PRIMARY KEY, doc jsonb",
        Stream.of(
            "1, '{\"it''s \\\"\": [906.5021936842261, 1e-30, 1234567890123456789012.5]}'",
            "2, '906.5021936842261'"));
    postgres.execute(
        "SELECT setseed(0.5)",
        "INSERT INTO t SELECT id, to_jsonb(random() * 1000) FROM generate_series(3, 300) id");
    mySql.fill("t", "id int PRIMARY KEY, doc json", Stream.of("2, '0'"));
    Ran.between("repair", postgres, mySql, "--apply").exits(0);
  }

  @Test
  void rowsThatSwapUniqueValuesAreRepairedByTheScriptAndByApply() {
    Scratch source = scratches.on(Engine.POSTGRES);
    String columns = "id int PRIMARY KEY, email varchar(20) NOT NULL UNIQUE, seat int UNIQUE";
    source.fill(
        "t",
        columns,
        Stream.of(
            "1, 'b', 1",
            "2, 'a', 2",
            "3, 'c', 4",
            "4, 'd', 5",
            "5, 'e', 3",
            "6, 'g', 6",
            "7, 'h', 7"));
    for (Scratch target : List.of(scratches.on(Engine.POSTGRES), scratches.on(Engine.MYSQL_8_4))) {
      Runnable damage =
          () ->
              target.fill(
                  "t",
                  columns,
                  IntStream.rangeClosed(1, 7)
                      .mapToObj(id -> "%d, '%c', %1$d".formatted(id, 'a' + id - 1)));
      damage.run();
      target.execute(
          Ran.between("repair", source, target).exits(1).statements().toArray(String[]::new));
      Ran.between("diff", source, target).exits(0);
      damage.run();
      Ran.between("repair", source, target, "--apply").exits(0);
    }
  }

  @Test
  void aWholeColumnOrEveryKeyIsOneLine() throws IOException {
    Scratch source = scratches.on(Engine.POSTGRES);
    Scratch target = scratches.on(Engine.POSTGRES);
    source.fill(
        "t",
        "id int PRIMARY KEY, foobar int, a timestamp, b timestamp",
        Stream.of("1, 1, NULL, NULL", "2, 2, NULL, NULL"));
    target.fill(
        "t",
        "id int PRIMARY KEY, foobar int, a timestamptz, b timestamptz",
        Stream.of("1, 100, NULL, NULL", "2, 200, NULL, NULL"));
    assertThat(Ran.between("diff", source, target).exits(1).err())
        .contains(
            "column foobar differs in every row. To see how, run lockstep summary",
            "columns a, b are timestamp")
        .containsOnlyOnce("times in UTC");
    assertThat(Ran.between("diff", source, target, "-c", "%foob.r%", "--limit", 1).exits(1).err())
        .contains("compared in part; 0 missing, 0 extra, 1 changed")
        .doesNotContain("source rows");
    Path run =
        Files.writeString(
            folder.resolve("r.toml"),
            "[run.default]\n1.database = '%s'\n1.table = 't'\n2.database = '%s'\n2.table = 't'\n"
                .formatted(source.url(), target.url()));
    assertThat(Launch.run(folder, "diff", "--conf", run).exits(1).err()).doesNotContain("ANTLR");
    target.execute("UPDATE t SET id = id + 10");
    assertThat(Ran.between("diff", source, target).exits(1).err())
        .contains("no key (id) is on both sides");
  }
}

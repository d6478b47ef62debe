package dev.lockstep.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.lockstep.testing.Engine;
import dev.lockstep.testing.Pair;
import dev.lockstep.testing.Scratch;
import dev.lockstep.testing.Scratches;
import dev.lockstep.testing.Servers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Values that a copy, or the reading of one, has altered. */
@Tag("postgres")
class LostDigitsIT {
  private static final Path PARQUET = Path.of("src/test/resources/parquet");

  @RegisterExtension final Scratches scratches = new Scratches();
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          bigint        | 123456789               | real           | 123456792               | 1 | 1
          bigint        | 123456790               | real           | 123456792               | 1 | 1
          bigint        | 123456792               | real           | 123456792               | 0 | 0
          numeric(20)   | 123456789               | real           | 123456792               | 1 | 1
          numeric       | 123456789               | real           | 123456792               | 1 | 1
          numeric(20, 2) | 123456792              | real           | 123456792               | 0 | 1
          numeric(9, 2) | 12345                   | numeric(9, -2) | 12300                   | 1 | 1
          bigint        | 9007199254740993        | float8         | 9007199254740992        | 1 | 1
          bigint[]      | {123456789}             | real[]         | {123456792}             | 1 | 1
          real          | 123456792               | bigint         | 123456789               | 1 | 1
          real          | 123456792               | bigint         | 123456792               | 0 | 0
          timestamp(0)  | 2026-01-01 00:00:00     | timestamptz    | 2026-01-01 00:00:00.9   | 1 | 1
          timestamptz   | 2026-01-01 00:00:00.9   | timestamp(0)   | 2026-01-01 00:00:00     | 0 | 1
          numeric(9, 2) | 1.23                    | numeric(9, 4)  | 1.2349                  | 1 | 1
          numeric(9, 4) | 1.2349                  | numeric(9, 2)  | 1.23                    | 0 | 1
          numeric(9, 2) | 1.23                    | float8         | 1.234                   | 1 | 1
          numeric(9, 2) | 1.23                    | float8         | 1.23                    | 0 | 0
          real          | 0.1                     | float8         | 0.10000000149011612     | 0 | 0
          real          | 0.1                     | float8         | 0.1                     | 0 | 0
          real          | 0.1                     | float8         | 0.100000002             | 1 | 1
          float8        | 0.123456789             | real           | 0.123456789             | 0 | 1
          """)
  void onlyACoarserTargetMayRound(
      String from, String original, String into, String copy, int usually, int exactly) {
    assumeTrue(Servers.POSTGRES_MAJOR >= 15 || !into.contains("-"), "a negative scale needs 15");
    Scratch database = scratches.on(Engine.POSTGRES);
    database.fill("a", "id int PRIMARY KEY, v " + from, Stream.of("1, '" + original + "'"));
    database.fill("b", "id int PRIMARY KEY, v " + into, Stream.of("1, '" + copy + "'"));
    Ran.lockstep("diff", database.url(), "a", "b").exits(usually);
    Ran.lockstep("diff", database.url(), "a", "b", "--fingerprint", "portable", "--exact-precision")
        .exits(exactly);
    if (from.equals("bigint")) {
      Ran.lockstep("summary", database.url(), "a", "b").exits(usually);
    }
  }

  @Test
  void repairRoundsNoInteger() {
    Scratch database = scratches.on(Engine.POSTGRES);
    database.fill("a", "id int PRIMARY KEY, v bigint", Stream.of("1, 123456789", "2, 123456792"));
    database.fill("b", "id int PRIMARY KEY, v real", Stream.of("1, 0", "2, 0"));
    assertThat(Ran.lockstep("repair", database.url(), "a", "b", "--apply").exits(1).err())
        .contains("cannot hold 123456789");
    assertThat(database.query("SELECT v::bigint FROM b ORDER BY id"))
        .containsExactly("0", "123456792");
  }

  private static Ran parquet(String one, String other) {
    return Ran.lockstep(
        "diff", PARQUET.resolve(one + ".parquet"), PARQUET.resolve(other + ".parquet"), "-k", "id");
  }

  /** The decimals are 12345678901234567.01 and .02, in 40 digits. */
  @Test
  @Tag("duckdb")
  void aDecimalThatCannotBeReadIsNamedAndNeverWritten() throws IOException {
    assertThat(parquet("wide-decimal-a", "wide-decimal-b").exits(2).err())
        .contains("column amount", "over 38 digits");
    Path nested = PARQUET.resolve("nested.parquet");
    assertThat(
            Ran.lockstep(
                    "diff", nested, Files.copy(nested, folder.resolve("n.parquet")), "-k", "id")
                .exits(2)
                .err())
        .contains("column s is a Parquet decimal")
        .doesNotContain("column z", "column l");
    Scratch target = scratches.on(Engine.POSTGRES);
    target.fill("t", "id int PRIMARY KEY, amount numeric", Stream.empty());
    Ran.lockstep("repair", PARQUET.resolve("wide-decimal-a.parquet"), target.url(), "t", "--apply")
        .exits(1);
    assertThat(target.query("SELECT amount FROM t")).isEmpty();
  }

  @Test
  @Tag("duckdb")
  void anInt96KeepsItsNanosecondsAndItsYears() {
    assertThat(parquet("int96-a", "int96-b").exits(1).out()).contains(".123456001", ".123456002");
    assertThat(parquet("int96-far", "int96-a").exits(1).out())
        .contains("9999-12-31 01:02:03.000004", "1500-01-01");
    assertThat(parquet("int96-*", "int96-a").err()).contains("INT96 with nanoseconds");
  }

  @Test
  @Tag("duckdb")
  void aFilesOwnColumnWinsOverItsFolder() throws IOException {
    Path file = Files.createDirectories(folder.resolve("region=eu/year=2026")).resolve("p.csv");
    Scratch table = scratches.on(Engine.POSTGRES);
    table.fill("t", "id int PRIMARY KEY, region text, year int", Stream.of("1, 'eu', 2026"));
    Path pattern = folder.resolve("region=*/year=*/p.csv");
    Files.writeString(file, "id,region\n1,us\n");
    assertThat(Ran.lockstep("diff", table.url(), "t", pattern).exits(1).out())
        .contains("+ 1, us, 2026");
    Files.writeString(file, "id,region\n1,eu\n");
    Ran.lockstep("diff", table.url(), "t", pattern).exits(0);
    Files.writeString(file, "id\n1\n");
    Ran.lockstep("diff", table.url(), "t", pattern).exits(0);
  }

  @ParameterizedTest
  @EnumSource(names = {"MYSQL_8_4", "MARIADB"})
  @Tag("mysql")
  @Tag("mariadb")
  void bytesThatAreNoCharacterAreNotTakenForQuestionMarks(Engine engine) {
    Scratch source = scratches.on(engine);
    Scratch target = scratches.on(engine);
    String columns = "id int PRIMARY KEY, v varchar(9) CHARACTER SET cp1250";
    source.fill("t", columns, Stream.of("1, X'6181'", "2, X'6181'", "3, X'6181'", "4, 'a?'"));
    target.fill("t", columns, Stream.of("1, X'6183'", "2, 'a?'", "3, X'6181'", "4, 'a?'"));
    assertThat(Pair.of(source, target).diff()).containsExactly("changed [1]", "changed [2]");
    assertThat(Ran.between("repair", source, target, "--apply").exits(1).err())
        .contains("not valid in its charset");
  }
}

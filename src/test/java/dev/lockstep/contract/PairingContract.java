package dev.lockstep.contract;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.model.Fingerprint;
import dev.lockstep.testing.Damage;
import dev.lockstep.testing.Engine;
import dev.lockstep.testing.Pair;
import dev.lockstep.testing.Scratch;
import dev.lockstep.testing.Scratches;
import dev.lockstep.testing.Servers;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What must hold between any two engines, in both directions. */
public abstract class PairingContract {
  /**
   * One meaning in each engine's type, with values as they travel that all differ.
   *
   * @param settles whether equal values must have equal portable checksums
   */
  private record Shared(
      String postgres, String mySql, String duckDb, boolean settles, List<String> values) {
    String on(Engine engine) {
      return engine.choose(postgres, mySql, duckDb);
    }

    String literal(Engine engine, String value) {
      String type = on(engine);
      if (value != null && engine.isMySqlLike() && type.startsWith("bit")) {
        return "b'" + value + "'";
      }
      return engine.literal(
          value != null && type.equals("binary(16)") ? "\\x" + value.replace("-", "") : value);
    }
  }

  private static Shared shared(String postgres, String mySql, String duckDb, String... values) {
    return new Shared(postgres, mySql, duckDb, true, List.of(values));
  }

  private static Shared streamedOnly(
      String postgres, String mySql, String duckDb, String... values) {
    return new Shared(postgres, mySql, duckDb, false, List.of(values));
  }

  private static final String[] UUIDS = {
    "00000000-0000-0000-0000-000000000000",
    "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a00",
    "7fffffff-0000-1000-8000-000000000001"
  };

  private static final List<Shared> TYPES =
      List.of(
          shared("boolean", "tinyint(1)", "boolean", "0", "1"),
          shared("boolean", "bit(1)", "boolean", "0", "1"),
          shared(
              "bigint",
              "bigint",
              "bigint",
              "0",
              "1",
              "11",
              "1234567890123",
              "1234567890124",
              "-9223372036854775808"),
          shared(
              "numeric(20)",
              "bigint unsigned",
              "ubigint",
              "0",
              "100",
              "9223372036854775808",
              "18446744073709551614",
              "18446744073709551615"),
          shared(
              "numeric",
              "decimal(38, 4)",
              "decimal(38, 4)",
              "0",
              "100",
              "10.10",
              "10.40",
              "-0.5",
              "123456789012345678901234567890",
              "123456789012345678901234567891"),
          shared("real", "float", "float", "0", "0.1", "0.10000001", "16777218", "-3.4e38"),
          shared(
              "double precision",
              "double",
              "double",
              "0",
              "1e-15",
              "9e-15",
              "1e30",
              "1e23",
              "2e23",
              "0.3",
              "0.30000000000000004",
              "5e-324"),
          shared(
              "text",
              "varchar(40) COLLATE utf8mb4_bin",
              "varchar",
              "",
              "<null>",
              "NULL",
              "a",
              "A",
              "a b",
              "\u00e5",
              "\ud83d\ude00",
              "x".repeat(30) + "a",
              "x".repeat(30) + "b"),
          shared(
              "varchar(9)",
              "varchar(9) CHARACTER SET latin1 COLLATE latin1_bin",
              "varchar",
              "a",
              "\u00e5",
              "\u00c3\u00a5",
              "\u20ac"),
          shared("char(9)", "char(9) COLLATE utf8mb4_bin", "varchar", "", "a", " a"),
          shared("text", "enum('b', 'a')", "enum('b', 'a')", "a", "b"),
          shared("bytea", "varbinary(9)", "blob", "\\x", "\\x00", "\\x0000", "\\x7f", "\\xff5c27"),
          shared("bit(9)", "bit(9)", "bit", "000000000", "000000001", "100000000"),
          shared("uuid", "char(36)", "uuid", UUIDS),
          shared("uuid", "binary(16)", "uuid", UUIDS),
          shared(
              "date",
              "date",
              "date",
              "0002-01-01",
              "1000-02-28",
              "1582-10-10",
              "1970-01-01",
              "9999-12-31"),
          shared("time", "time(6)", "time", "00:00:00", "00:00:00.000001", "00:00:10", "24:00:00"),
          shared(
              "timestamp",
              "datetime(6)",
              "timestamp",
              "0002-01-01 00:00:00",
              "1000-01-01 00:00:00.1",
              "2026-03-29 02:30:00",
              "9999-12-31 23:59:59.999999"),
          shared(
              "timestamptz",
              "timestamp(6)",
              "timestamptz",
              "1970-01-01 00:00:01",
              "2026-03-29 02:30:00",
              "2026-03-29 02:30:00.000001"),
          shared(
              "timestamptz",
              "datetime(6)",
              "timestamp",
              "1500-01-01 00:00:00",
              "2026-03-29 00:00:00.5",
              "2026-03-29 00:00:00"),
          shared(
              "interval",
              "time(6)",
              "interval",
              "00:00:00",
              "-01:00:00.5",
              "01:00:00.5",
              "100:00:00"),
          streamedOnly(
              "jsonb",
              "json",
              "json",
              "null",
              "{}",
              "{\"b\":1,\"a\":[1.50,\"\u00e9\"]}",
              "{\"b\":1,\"a\":[\"\u00e9\",1.5]}",
              "\"1\"",
              "1"));

  @RegisterExtension final Scratches scratches = new Scratches();

  private Scratch one;
  private Scratch other;

  protected abstract List<Engine> engines();

  @BeforeEach
  void createDatabases() {
    one = scratches.on(engines().get(0));
    other = scratches.on(engines().get(1));
  }

  private Stream<DynamicTest> forEachType(Consumer<Shared> test) {
    return TYPES.stream()
        .map(
            type ->
                DynamicTest.dynamicTest(
                    type.postgres() + ", " + type.mySql(), () -> test.accept(type)));
  }

  /** Row (i, j) holds value i on one side and value j on the other. */
  @TestFactory
  Stream<DynamicTest> valuesAreEqualOnlyToThemselves() {
    return forEachType(
        type -> {
          List<String> values =
              Stream.concat(Stream.of((String) null), type.values().stream()).toList();
          List<Integer> ids =
              IntStream.range(0, values.size() * 100)
                  .filter(id -> id % 100 < values.size())
                  .boxed()
                  .toList();
          one.fill(
              "t",
              "id int PRIMARY KEY, v " + type.on(one.engine()),
              ids.stream().map(id -> id + ", " + type.literal(one.engine(), values.get(id / 100))));
          other.fill(
              "t",
              "id bigint PRIMARY KEY, v " + type.on(other.engine()),
              ids.stream()
                  .map(id -> id + ", " + type.literal(other.engine(), values.get(id % 100))));
          Pair pair = Pair.of(one, other);
          assertThat(pair.diff())
              .as("%s", type)
              .containsExactlyInAnyOrderElementsOf(
                  ids.stream()
                      .filter(id -> id / 100 != id % 100)
                      .map(id -> "changed [" + id + "]")
                      .toList());
          List<Integer> equal = ids.stream().filter(id -> id / 100 == id % 100).toList();
          List<Integer> settled = pair.sameChecksums(Fingerprint.PORTABLE, ids);
          assertThat(equal).as("%s", type).containsAll(settled);
          assertThat(settled).as("%s", type).containsAll(type.settles() ? equal : List.of());
          pair.sameWorkerHashes()
              .ifPresent(
                  same -> {
                    assertThat(equal).as("%s in the worker", type).containsAll(same);
                    assertThat(same).as("%s in the worker", type).containsAll(settled);
                  });
        });
  }

  /** Every type has a column of one table. */
  @Test
  void randomDamageIsRepairedInBothDirections() {
    Function<Scratch, List<String>> values =
        side ->
            Damage.sideBySide(
                TYPES.stream()
                    .map(
                        type ->
                            Stream.concat(Stream.of((String) null), type.values().stream())
                                .map(value -> type.literal(side.engine(), value))
                                .toList())
                    .toList());
    for (int seed = 0; seed < 4; seed++) {
      boolean keyed = seed < 2;
      Function<Scratch, String> columns =
          side ->
              Damage.columns(keyed, TYPES.stream().map(type -> type.on(side.engine())).toList());
      Scratch from = seed % 2 == 0 ? one : other;
      Scratch to = seed % 2 == 0 ? other : one;
      Damage.of(seed, values.apply(from), values.apply(to), keyed)
          .assertIsRepaired(from, columns.apply(from), to, columns.apply(to), false);
    }
  }

  @TestFactory
  Stream<DynamicTest> everyTypeCanBeAKey() {
    return forEachType(
        type -> {
          for (Scratch side : List.of(one, other)) {
            boolean keyable = !type.on(side.engine()).matches("json.*|interval|bit");
            side.fill(
                "t",
                "k " + type.on(side.engine()) + ", n int" + (keyable ? ", PRIMARY KEY (k, n)" : ""),
                IntStream.range(0, type.values().size() * 5)
                    .filter(n -> side.equals(one) || n % 5 != 3)
                    .mapToObj(
                        n -> type.literal(side.engine(), type.values().get(n / 5)) + ", " + n));
          }
          assertThat(Pair.of(one, other).diff())
              .as("%s", type)
              .hasSameSizeAs(type.values())
              .allMatch(difference -> difference.matches("missing \\[.*, \\d*[38]]"));
          assertThat(Pair.of(other, one).diff())
              .as("%s", type)
              .hasSameSizeAs(type.values())
              .allMatch(difference -> difference.matches("extra \\[.*, \\d*[38]]"));
          Pair.of(one, other).assertEveryRowIsFoundByItsKey();
        });
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void textKeysUnderOtherCollations(boolean byCodePoints) {
    if (!byCodePoints) {
      Servers.assumeIcu();
    }
    List<String> words =
        List.of(
            "a-b",
            "aa",
            "ab",
            "B",
            "\u00e9",
            "x@y.z",
            "deadbeef-dead-beef-dead-beefdeadbee",
            "\uffee",
            "\ud83d\ude00");
    for (Scratch side : List.of(one, other)) {
      String binary =
          side.engine()
              .choose(
                  "\"C\"",
                  side.engine() == Engine.MARIADB ? "utf8mb4_nopad_bin" : "utf8mb4_0900_bin",
                  null);
      String collation =
          byCodePoints
              ? binary
              : side.engine().choose("\"en-x-icu\"", "utf8mb4_unicode_520_ci", "nocase");
      side.fill(
          "t",
          "k varchar(40)"
              + (collation == null ? "" : " COLLATE " + collation)
              + " PRIMARY KEY, n int",
          words.stream()
              .flatMap(word -> IntStream.rangeClosed(1, 9).mapToObj(n -> "'" + word + n + "', 0")));
    }
    assertThat(Pair.of(one, other).<Boolean>with((stores, comparison) -> comparison.sortsAlike()))
        .isEqualTo(byCodePoints);
    assertThat(Pair.of(one, other).diff()).isEmpty();
    other.execute(
        "DELETE FROM t WHERE k = 'ab3'",
        "INSERT INTO t VALUES ('AB3', 0)",
        "UPDATE t SET n = 1 WHERE k = 'x@y.z5'");
    assertThat(Pair.of(one, other).diff())
        .containsExactly("changed [x@y.z5]", "extra [AB3]", "missing [ab3]");
    assertThat(Pair.of(other, one).diff())
        .containsExactly("changed [x@y.z5]", "extra [ab3]", "missing [AB3]");
    Pair.of(one, other).assertEveryRowIsFoundByItsKey();
  }

  /** The ranges are cut at keys that the other side could not even be asked about. */
  @TestFactory
  Stream<DynamicTest> keysThatOnlyOneSideCanHold() {
    return Stream.of(
            List.of(
                "date", "date", "date", "infinity", "0000-00-00", "0044-03-15 (BC)", "2026-01-31"),
            List.of(
                "numeric",
                "bigint unsigned",
                "decimal(9, 3)",
                "NaN",
                "18446744073709551615",
                "0.005",
                "7"),
            List.of(
                "timestamptz",
                "timestamp(6)",
                "timestamptz",
                "1500-01-01 00:00:00",
                "0000-00-00 00:00:00",
                "-infinity",
                "2026-01-31 12:00:00"))
        .map(
            row ->
                DynamicTest.dynamicTest(
                    row.get(0),
                    () -> {
                      for (Scratch side : List.of(one, other)) {
                        int own = side.engine().choose(0, 1, 2);
                        int first = side.equals(one) ? 100 : 200;
                        side.fill(
                            "t",
                            "k " + row.get(own) + ", n int, PRIMARY KEY (k, n)",
                            IntStream.range(0, 30)
                                .boxed()
                                .flatMap(
                                    n ->
                                        Stream.of(
                                            "'" + row.get(3 + own) + "', " + (first + n),
                                            "'" + row.get(6) + "', " + n)));
                      }
                      for (Pair pair : List.of(Pair.of(one, other), Pair.of(other, one))) {
                        assertThat(pair.diff())
                            .hasSize(60)
                            .allMatch(
                                difference ->
                                    difference.matches("(missing|extra) .*, [12]\\d\\d]"));
                        pair.assertEveryRowIsFoundByItsKey();
                      }
                    }));
  }
}

package dev.lockstep.contract;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.cli.Ran;
import dev.lockstep.model.Fingerprint;
import dev.lockstep.model.Side;
import dev.lockstep.model.result.TableReport;
import dev.lockstep.testing.Engine;
import dev.lockstep.testing.Pair;
import dev.lockstep.testing.Scratch;
import dev.lockstep.testing.Watching;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * What more a connector must do whose engine is only read: agree with PostgreSQL, and serve the
 * commands.
 */
public abstract class PlainContract extends ConnectorContract {
  @RegisterExtension protected final Watching watch = new Watching();

  protected abstract List<Counterpart> counterparts();

  /** A value as it travels, as something that {@link #value} takes. */
  protected String spelt(Counterpart type, String value) {
    return value != null && type.postgres().equals("bytea")
        ? "X'" + value.substring(2) + "'"
        : literal(value);
  }

  /** Whether a column of the type can be part of a primary key, and whether it can be NULL. */
  protected boolean isOrdinary(String type) {
    return !type.matches("(?i).*(json|variant|array|max\\)).*");
  }

  /** Whether the engine sums ordinary columns in SQL. */
  protected boolean sumsAtAll() {
    return true;
  }

  @Override
  protected boolean sums(Sample sample) {
    return sumsAtAll();
  }

  @Override
  protected String own(String type) {
    return type;
  }

  protected final Scratch postgres() {
    return watch.db.scratch(Side.SOURCE);
  }

  private void fillPostgres(String columns, Stream<String> rows) {
    postgres().fill("t", columns, rows);
  }

  private static String inPostgres(Counterpart type, String value) {
    return Engine.POSTGRES.literal(
        value != null && type.postgres().equals("timestamptz") ? value + "+00" : value);
  }

  private Stream<DynamicTest> forEachCounterpart(Consumer<Counterpart> test) {
    return counterparts().stream()
        .map(
            type ->
                DynamicTest.dynamicTest(
                    type.postgres() + ", " + type.own(),
                    () -> {
                      try {
                        test.accept(type);
                      } catch (RuntimeException | AssertionError failure) {
                        throw new AssertionError(
                            type.postgres() + ", " + type.own() + ": " + failure.getMessage(),
                            failure);
                      }
                    }));
  }

  /** Row (i, j) holds value i in PostgreSQL and value j here. */
  @TestFactory
  Stream<DynamicTest> valuesEqualTheirsInPostgresAndNoOthers() {
    return forEachCounterpart(
        type -> {
          List<String> values =
              Stream.concat(
                      Stream.of((String) null).filter(none -> isOrdinary(type.own())),
                      type.values().stream())
                  .toList();
          List<Integer> ids =
              IntStream.range(0, values.size() * 100)
                  .filter(id -> id % 100 < values.size())
                  .boxed()
                  .toList();
          List<Integer> equal = ids.stream().filter(id -> id / 100 == id % 100).toList();
          fillPostgres(
              "id int PRIMARY KEY, v " + type.postgres(),
              ids.stream().map(id -> id + ", " + inPostgres(type, values.get(id / 100))));
          new Shape(1, "id", own("bigint"), "v", type.own())
              .fill(
                  target, "t", ids.stream().map(id -> row(id, spelt(type, values.get(id % 100)))));
          Pair pair = Pair.of(postgres(), target);
          assertThat(pair.diff())
              .containsExactlyInAnyOrderElementsOf(
                  ids.stream()
                      .filter(id -> !equal.contains(id))
                      .map(id -> "changed [" + id + "]")
                      .toList());
          boolean summed = pair.uses(Fingerprint.PORTABLE) == Fingerprint.PORTABLE;
          assertThat(summed || !type.settles() || !sumsAtAll())
              .as("summed: %s", Pair.of(target, postgres()).cannotSum())
              .isTrue();
          if (summed) {
            List<Integer> settled = pair.sameChecksums(Fingerprint.PORTABLE, ids);
            assertThat(equal).containsAll(settled);
            assertThat(settled).containsAll(type.settles() ? equal : List.of());
          }
        });
  }

  @TestFactory
  @Tag("heavy")
  Stream<DynamicTest> postgresKeysOfEveryTypeAreFoundHere() {
    return forEachCounterpart(
        type -> {
          List<Integer> all = IntStream.range(0, type.values().size() * 5).boxed().toList();
          fillPostgres(
              "k " + type.postgres() + ", n int, PRIMARY KEY (k, n)",
              all.stream().map(n -> inPostgres(type, type.values().get(n / 5)) + ", " + n));
          new Shape(isOrdinary(type.own()) ? 2 : 0, "k", type.own(), "n", own("int"))
              .fill(
                  target,
                  "t",
                  all.stream()
                      .filter(n -> n % 5 != 3)
                      .map(n -> row(spelt(type, type.values().get(n / 5)), n)));
          assertThat(Pair.of(postgres(), target).diff())
              .hasSameSizeAs(type.values())
              .allMatch(difference -> difference.matches("missing \\[.*, \\d*[38]]"));
          assertThat(Pair.of(target, postgres()).diff())
              .hasSameSizeAs(type.values())
              .allMatch(difference -> difference.matches("extra \\[.*, \\d*[38]]"));
          Pair.of(postgres(), target).assertEveryRowIsFoundByItsKey();
        });
  }

  @ParameterizedTest
  @ValueSource(strings = {"C", "en-x-icu"})
  void textKeysUnderPostgresCollations(String collation) {
    List<String> keys =
        Stream.of("a-b", "aa", "ab", "B", "\u00e9", "x@y.z", "\uffee", "\ud83d\ude00")
            .flatMap(word -> IntStream.rangeClosed(1, 9).mapToObj(n -> word + n))
            .toList();
    fillPostgres(
        "k text COLLATE \"" + collation + "\" PRIMARY KEY, n int",
        keys.stream().map(key -> "'" + key + "', 0"));
    new Shape(1, "k", own("varchar(40)"), "n", own("int"))
        .fill(
            target,
            "t",
            keys.stream()
                .map(key -> row(literal(key.replace("ab3", "AB3")), key.equals("x@y.z5") ? 1 : 0)));
    assertThat(Pair.of(postgres(), target).diff())
        .containsExactly("changed [x@y.z5]", "extra [AB3]", "missing [ab3]");
    assertThat(Pair.of(target, postgres()).diff())
        .containsExactly("changed [x@y.z5]", "extra [ab3]", "missing [AB3]");
    Pair.of(postgres(), target).assertEveryRowIsFoundByItsKey();
  }

  /** PostgreSQL's ranges are cut at keys that the engine could not even be asked about. */
  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      textBlock =
          """
          timestamp; timestamp; 2026-01-31 12:00:00; infinity
          timestamp; timestamp; 2026-01-31 12:00:00; 2026-01-31 12:00:00 BC
          timestamp; timestamp; 2026-01-31 12:00:00; 0800-01-01 00:00:00.000001
          numeric; int; 7; 7.5
          numeric; int; 7; NaN
          numeric; decimal(9, 2); 7; -123456789012345678901234567890123456789012
          """)
  void keysThatOnlyPostgresCanHold(String postgres, String type, String shared, String odd) {
    fillPostgres(
        "k " + postgres + ", n int, PRIMARY KEY (k, n)",
        IntStream.rangeClosed(1, 60).mapToObj(n -> "'" + (n <= 30 ? shared : odd) + "', " + n));
    new Shape(2, "k", own(type), "n", own("int"))
        .fill(target, "t", rows(30, n -> row(literal(shared), n)));
    assertThat(Pair.of(postgres(), target).diff())
        .hasSize(30)
        .allMatch(difference -> difference.startsWith("missing"));
    Pair.of(postgres(), target).assertEveryRowIsFoundByItsKey();
  }

  /** As many keys as a round asks for at once. */
  @Test
  void aThousandCompositeKeysAreLookedUp() {
    fillPostgres(
        "a int, b text, PRIMARY KEY (a, b)",
        IntStream.rangeClosed(1, 1100).mapToObj(n -> n + ", 'k" + n + "'"));
    new Shape(2, "a", own("int"), "b", own("varchar(9)"))
        .fill(target, "t", rows(50, n -> row(n * 20, "'k" + n * 20 + "'")));
    Pair.of(postgres(), target).assertEveryRowIsFoundByItsKey();
    Pair.of(postgres(), target, "a").assertEveryRowIsFoundByItsKey();
  }

  private Shape orders() {
    fillPostgres(
        "id int PRIMARY KEY, note text, amount numeric(9, 2)",
        IntStream.rangeClosed(1, 100).mapToObj(id -> id + ", 'n" + id % 2 + "', 10"));
    return new Shape(
        1, "id", own("int"), "note", own("varchar(9)"), "amount", own("decimal(9, 2)"));
  }

  @Test
  void aSummaryExplainsTheDifferences() {
    orders().fill(target, "t", rows(80, id -> row(id, "'n" + id % 2 + "'", id <= 7 ? 11 : 10)));
    Ran summary = Ran.between("summary", postgres(), target).exits(1);
    assertThat(summary.out()).contains("27 of 100 rows differ", "amount");
    assertThat(
            summary.table().causes().stream()
                .anyMatch(cause -> cause.pattern() == TableReport.Cause.Pattern.MISSING_RUN))
        .isEqualTo(sumsAtAll());
    assertThat(summary.table().proof().queries()).hasSize(sumsAtAll() ? 2 : 0);
    if (sumsAtAll()) {
      assertThat(target.query(summary.table().proof().queries().get(1))).containsExactly("80");
    }
    Ran breakdown = Ran.between("breakdown", target, postgres(), "--dimension", "note").exits(1);
    assertThat(breakdown.table().breakdown().buckets())
        .extracting(bucket -> bucket.rows().differing())
        .containsExactly(14L, 13L);
    Ran.between("repair", postgres(), target).isRefused("can be compared and summarized");
  }

  @Test
  @Tag("watch")
  void itIsWatchedWithoutAStream() {
    Shape shape = orders();
    shape.fill(target, "t", rows(100, id -> row(id, "'n" + id % 2 + "'", 10)));
    watch
        .set("target", "'" + target.url() + "'")
        .set("tables", "[t]")
        .set("rounds", "{grace: 200ms, max-lag: 2s}");
    watch.startInSync();
    postgres()
        .execute("UPDATE t SET note = 'new' WHERE id = 1", "INSERT INTO t VALUES (101, 'n', 1)");
    shape.add(target, "t", Stream.of(row(102, "'n'", 1)));
    watch.expect("changed t 1 [note]", "missing t 101", "extra t 102");
    postgres()
        .execute("UPDATE t SET note = 'n1' WHERE id = 1", "INSERT INTO t VALUES (102, 'n', 1)");
    shape.add(target, "t", Stream.of(row(101, "'n'", 1)));
    watch.expectInSync();
  }
}

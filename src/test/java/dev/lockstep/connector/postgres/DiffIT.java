package dev.lockstep.connector.postgres;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.bisect.Bisector;
import dev.lockstep.bisect.Tally;
import dev.lockstep.bisect.Tuning;
import dev.lockstep.compare.Comparison;
import dev.lockstep.model.Fingerprint;
import dev.lockstep.model.Key;
import dev.lockstep.model.KeyRange;
import dev.lockstep.model.Row;
import dev.lockstep.model.Side;
import dev.lockstep.model.TablePair;
import dev.lockstep.spi.Checksum;
import dev.lockstep.spi.Selection;
import dev.lockstep.spi.Stores;
import dev.lockstep.testing.Databases;
import dev.lockstep.testing.Diffs;
import dev.lockstep.testing.Schemas;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * The cases in which tools of this kind go wrong, among enough equal rows that checksums decide.
 */
@Tag("postgres")
class DiffIT {
  private static final Tuning SMALL = new Tuning(7, 3, 2, 3, 20, 20_000);

  @RegisterExtension final Databases db = new Databases();

  private Bisector bisector(Stores stores, List<String> key, Fingerprint fingerprint) {
    Comparison comparison =
        new Comparison(
            stores.describe(new TablePair(Schemas.TABLE, Schemas.TABLE, key, List.of())));
    return new Bisector(
        comparison,
        stores.source().reader(comparison.projection(Side.SOURCE)),
        stores.target().reader(comparison.projection(Side.TARGET)),
        fingerprint,
        SMALL,
        42);
  }

  /** The differences, which must be the same under every fingerprint that applies. */
  private List<String> diff(String... key) {
    try (Stores stores = db.open()) {
      Diffs.Result streamed = Diffs.bisected(bisector(stores, List.of(key), Fingerprint.STREAMED));
      assertThat(Diffs.bisected(bisector(stores, List.of(key), null))).isEqualTo(streamed);
      assertThat(streamed.tally()).isEqualTo(new Tally(count(Side.SOURCE), count(Side.TARGET)));
      return streamed.differences();
    }
  }

  private long count(Side side) {
    return Long.parseLong(db.query(side, "SELECT count(*) FROM t").get(0));
  }

  private void assertPlan(Fingerprint fingerprint, boolean sortsAlike) {
    try (Stores stores = db.open()) {
      Bisector bisector = bisector(stores, List.of(), null);
      assertThat(bisector.fingerprint()).isEqualTo(fingerprint);
      assertThat(bisector.comparison().sortsAlike()).isEqualTo(sortsAlike);
    }
  }

  private void oneValue(String sourceType, String source, String targetType, String target) {
    String table =
        "DROP TABLE IF EXISTS t; CREATE TABLE t (id int PRIMARY KEY, v %s); INSERT INTO t SELECT"
            + " generate_series(1, 60); UPDATE t SET v = %s WHERE id = 33";
    db.source(table.formatted(sourceType, source));
    db.target(table.formatted(targetType, target));
  }

  /** Every two values of a type differ, under the native hash too. */
  @Test
  void noValueIsMistakenForAnother() {
    db.both(
        "CREATE TYPE mood AS ENUM ('a', 'b')",
        "CREATE TYPE pair AS (x int, y text)",
        "CREATE DOMAIN price AS numeric(9, 2)");
    Types.SAMPLES.forEach(
        (type, values) -> {
          String literals =
              values.stream()
                  .map(value -> "(" + Types.literal(value) + "::" + type + ")")
                  .collect(joining(", "));
          // Row (i, j) holds value i on the source and value j on the target, and is a leaf of its
          // own.
          String table =
              """
              DROP TABLE IF EXISTS t; CREATE TABLE t (id int PRIMARY KEY, v %s);
              WITH sample AS (SELECT row_number() OVER () AS n, v FROM (VALUES (NULL), %s) AS given(v))
              INSERT INTO t SELECT i.n * 100 + j.n, %s.v FROM sample i, sample j\
              """;
          db.source(table.formatted(type, literals, "i"));
          db.target(table.formatted(type, literals, "j"));
          assertPlan(Fingerprint.NATIVE, true);
          assertThat(diff())
              .as(type)
              .containsExactlyInAnyOrderElementsOf(
                  db.query(
                      Side.SOURCE,
                      "SELECT 'changed [' || id || ']' FROM t WHERE id / 100 <> id % 100"));
          assertRowHashesDiffer(type);
        });
  }

  /** Neighbours that differ would get a leaf read anyway, so each row's own hash is checked too. */
  private void assertRowHashesDiffer(String type) {
    List<Integer> ids =
        db.query(Side.SOURCE, "SELECT id FROM t").stream().map(Integer::valueOf).toList();
    Selection rows =
        new Selection.Ranges(
            ids.stream()
                .map(id -> new KeyRange(Key.of(id.toString()), Key.of(Integer.toString(id + 1))))
                .toList());
    try (Stores stores = db.open()) {
      Comparison comparison = bisector(stores, List.of(), null).comparison();
      List<Checksum> source =
          stores.source().reader(comparison.projection(Side.SOURCE)).checksum(rows, 0);
      List<Checksum> target =
          stores.target().reader(comparison.projection(Side.TARGET)).checksum(rows, 0);
      for (int i = 0; i < ids.size(); i++) {
        assertThat(source.get(i).equals(target.get(i)))
            .as("%s, row %s", type, ids.get(i))
            .isEqualTo(ids.get(i) / 100 == ids.get(i) % 100);
      }
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '`',
      textBlock =
          """
          text;        'a|b', 'c';      'a', 'b|c'
          text;        'ab', '';        'a', 'b'
          text;        NULL, 'a';       'a', NULL
          text;        NULL, '';        '', NULL
          float8;      0, 1.5;          1.5, 0
          float8;      NULL, 0;         0, NULL
          bigint;      NULL, 1;         1, 0
          bigint;      1, 11;           11, 1
          timestamp;   NULL, 'epoch';   'epoch', NULL
          """)
  void valuesThatMoveBetweenColumnsOrRowsAreSeen(String type, String one, String other) {
    db.both(
        "CREATE TABLE t (id int PRIMARY KEY, a %s, b %s)".formatted(type, type),
        "INSERT INTO t SELECT generate_series(10, 60)");
    db.source("INSERT INTO t VALUES (1, %s), (2, %s)".formatted(one, other));
    db.target("INSERT INTO t VALUES (1, %s), (2, %s)".formatted(other, one));
    assertThat(diff()).containsExactly("changed [1]", "changed [2]");
  }

  @Test
  void fourRowsThatAllMoveByTenMinutesAreSeen() {
    db.both(
        "CREATE TABLE t (id int PRIMARY KEY, at timestamptz)",
        "INSERT INTO t SELECT n, '2026-01-31 12:00Z' FROM generate_series(1, 40) n");
    db.target("UPDATE t SET at = at + interval '10 minutes' WHERE id <= 4");
    assertThat(diff()).containsExactly("changed [1]", "changed [2]", "changed [3]", "changed [4]");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '`',
      textBlock =
          """
              numeric;        10.10;                          numeric;        10.1;                           true
              float8;         '-0';                           float8;         0;                              true
              int;            7;                              numeric(5,2);   7;                              true
              int;            7;                              numeric(5,2);   7.4;                            false
              boolean;        true;                           smallint;       1;                              true
              boolean;        true;                           smallint;       21;                             false
              uuid;           'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'; text; 'A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11'; true
              json;           '{"b": 1.0,  "a": [1, 2]}';     jsonb;          '{"a":[1,2],"b":1}';            true
              json;           '{"b": 1, "a": 2}';             json;           '{"a":2,"b":1}';                true
              char(5);        'ab';                           text;           'ab';                           true
              varchar(5);     'ab ';                          text;           'ab';                           false
              price[];        '{1.10}';                       price[];        '{1.1}';                        true
          numeric[];      '{1.0,NULL}';                   numeric[];      '{1.00,NULL}';                  true
              timestamp(6);   '2026-01-31 23:59:59.7';        timestamp(0);   '2026-02-01 00:00:00';          true
              timestamp(6);   '2026-01-31 23:59:59.7';        timestamp(0);   '2026-01-31 23:59:59';          true
              timestamp(6);   '2026-01-31 23:59:59.2';        timestamp(0);   '2026-02-01 00:00:00';          false
              timestamptz;    '2026-01-31 12:00+01';          timestamp;      '2026-01-31 11:00';             true
              float8;         0.1234567890123;                real;           0.1234567890123;                true
              float8;         1e300;                          real;           'Infinity';                     false
              numeric(9,4);   1.2351;                         numeric(9,2);   1.24;                           true
              numeric(9,4);   1.2351;                         numeric(9,2);   1.25;                           false
          """)
  void valuesCompareByMeaning(
      String sourceType, String source, String targetType, String target, boolean equal) {
    db.both("CREATE DOMAIN price AS numeric");
    oneValue(sourceType, source, targetType, target);
    assertThat(diff()).isEqualTo(equal ? List.of() : List.of("changed [33]"));
  }

  /**
   * Each sample is a key. One is then deleted, and must be the one that is reported and looked up.
   */
  @Test
  void anyTypeCanBeAKey() {
    db.both(
        "CREATE TYPE mood AS ENUM ('a', 'b')",
        "CREATE TYPE pair AS (x int, y text)",
        "CREATE DOMAIN price AS numeric(9, 2)");
    Types.SAMPLES.forEach(
        (type, values) -> {
          boolean indexable = !Set.of("json", "point", "xml", "interval").contains(type);
          db.both(
              "DROP TABLE IF EXISTS t",
              "CREATE TABLE t (k %s, n int%s)"
                  .formatted(type, indexable ? ", PRIMARY KEY (k, n)" : ""),
              "INSERT INTO t SELECT k, n FROM (VALUES %s) AS given(k), generate_series(1, 5) n"
                  .formatted(
                      values.stream()
                          .map(value -> "(" + Types.literal(value) + "::" + type + ")")
                          .collect(joining(", "))));
          assertThat(diff()).as(type).isEmpty();
          db.target("DELETE FROM t WHERE n = 3");
          assertThat(diff())
              .as(type)
              .hasSize(values.size())
              .allMatch(difference -> difference.matches("(?s)missing \\[.*, 3]"));
          assertEveryRowIsFoundByItsKey();
        });
  }

  private void assertEveryRowIsFoundByItsKey(String... key) {
    try (Stores stores = db.open()) {
      Comparison comparison = bisector(stores, List.of(key), null).comparison();
      Map<Side, List<Row>> rows = new EnumMap<>(Side.class);
      for (Side side : Side.values()) {
        stores
            .on(side)
            .reader(comparison.projection(side))
            .scan(
                new Selection.Everything(),
                rows.computeIfAbsent(side, unused -> new ArrayList<>())::add);
      }
      // The other side's keys are asked for too, and may not even be values of this side's type.
      Set<Key> keys =
          rows.values().stream().flatMap(List::stream).map(comparison::keyOf).collect(toSet());
      for (Side side : Side.values()) {
        List<Row> found = new ArrayList<>();
        stores
            .on(side)
            .reader(comparison.projection(side))
            .lookUp(keys, (row, version) -> found.add(row));
        assertThat(found).containsExactlyInAnyOrderElementsOf(rows.get(side));
      }
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '`',
      textBlock =
          """
          int;      n;                       bigint;    n;                              5000000000
          int;      n;                       numeric;   n * 1.00;                       0.5
          uuid;     md5(n::text)::uuid;      text;      upper(md5(n::text)::uuid::text); 'not-a-uuid'
          char(9);  'k' || n;                text;      'k' || n;                       'far-too-long'
          date;     date '2026-01-01' + n;   timestamp; date '2026-01-01' + n;          '2020-01-01 00:00:01'
          int;      n;                       text;      n;                              'x'
          """)
  void keysOfDifferentTypesMatchByMeaning(
      String sourceType, String sourceKey, String targetType, String targetKey, String stray) {
    String table =
        "CREATE TABLE t (k %s PRIMARY KEY); INSERT INTO t SELECT %s FROM generate_series(1, 60) n";
    db.source(table.formatted(sourceType, sourceKey));
    db.target(table.formatted(targetType, targetKey), "INSERT INTO t VALUES (" + stray + ")");
    assertThat(diff()).containsExactly("extra [" + stray.replace("'", "") + "]");
    assertEveryRowIsFoundByItsKey();
  }

  @ParameterizedTest
  @CsvSource({"'\"C\"', true", "english, false", "blind, false"})
  void textKeysUnderOtherCollations(String targetCollation, boolean sortsAlike) {
    db.both(
        "CREATE COLLATION english (provider = icu, locale = 'en')",
        "CREATE COLLATION blind (provider = icu, locale = 'en@colStrength=secondary', deterministic"
            + " = false)");
    String table =
        "CREATE TABLE t (k text COLLATE %s PRIMARY KEY, n int); INSERT INTO t SELECT word || n, 0"
            + " FROM unnest(ARRAY['a-b', 'aa', 'ab', 'B', '\u00e9', 'x@y.z', 'deadbeef']) word,"
            + " generate_series(1, 9) n";
    db.source(table.formatted("\"C\""));
    db.target(table.formatted(targetCollation));
    assertPlan(Fingerprint.NATIVE, sortsAlike);
    assertThat(diff()).isEmpty();
    db.target("UPDATE t SET k = 'AB3' WHERE k = 'ab3'", "UPDATE t SET n = 1 WHERE k = '\u00e95'");
    assertThat(diff()).containsExactly("changed [\u00e95]", "extra [AB3]", "missing [ab3]");
    assertEveryRowIsFoundByItsKey();
  }

  @Test
  void textIsComparedAsCharactersWhateverTheEncoding() {
    db.recreate(Side.TARGET, "ENCODING 'LATIN1' LOCALE 'C'");
    oneValue("text", "'\u00e5'", "text", "'\u00e5'");
    assertThat(diff()).isEmpty();
    // These are the same bytes.
    oneValue("text", "'\u00e5'", "text", "'\u00c3\u00a5'");
    assertThat(diff()).containsExactly("changed [33]");
  }

  @Test
  void duplicatesAndNullKeysAreCounted() {
    db.both(
        "CREATE TABLE t (k int, v text)",
        "INSERT INTO t SELECT n, 'v' FROM generate_series(1, 60) n",
        "INSERT INTO t VALUES (NULL, 'v')");
    db.target("INSERT INTO t VALUES (5, 'v'), (5, 'v')", "UPDATE t SET v = 'w' WHERE k IS NULL");
    assertThat(diff("k")).containsExactly("changed [null]", "extra [5]", "extra [5]");
    assertThat(diff())
        .containsExactly("extra [5, v]", "extra [5, v]", "extra [null, w]", "missing [null, v]");
    assertEveryRowIsFoundByItsKey("k");
    assertEveryRowIsFoundByItsKey();
  }

  @Test
  void emptyWideAndAlteredTables() {
    db.both(
        "CREATE TABLE t (\"Mixed Case\" int PRIMARY KEY, gone int, "
            + IntStream.range(0, 1000).mapToObj(i -> "c" + i + " int").collect(joining(", "))
            + ")");
    db.source("ALTER TABLE t DROP COLUMN gone");
    assertThat(diff()).isEmpty();
    db.source("INSERT INTO t SELECT generate_series(1, 9)");
    assertThat(diff()).hasSize(9);
    db.target(
        "INSERT INTO t SELECT generate_series(1, 9)",
        "UPDATE t SET c999 = 0 WHERE \"Mixed Case\" = 4");
    assertThat(diff()).containsExactly("changed [4]");
  }

  @Test
  void randomTablesWithCompositeKeysGiveWhatANaiveDiffGives() {
    for (int seed = 0; seed < 25; seed++) {
      Random random = new Random(seed);
      int odds = 2 + random.nextInt(80);
      Map<Side, List<Row>> rows =
          Map.of(Side.SOURCE, new ArrayList<>(), Side.TARGET, new ArrayList<>());
      for (int n = 0; n < 240; n += 1 + random.nextInt(2)) {
        for (Side side : Side.values()) {
          if (random.nextInt(odds) > 0) {
            rows.get(side)
                .add(
                    Row.of(
                        Integer.toString(n / 80 - 1),
                        "k" + n / 8 % 10,
                        Integer.toString(n % 8),
                        random.nextInt(odds) > 0 ? "same" : null));
          }
        }
      }
      rows.forEach(
          (side, own) ->
              db.on(
                  side,
                  "DROP TABLE IF EXISTS t",
                  "CREATE TABLE t (a int, b text COLLATE \"C\", c numeric, v text, PRIMARY KEY (a,"
                      + " b, c))",
                  "INSERT INTO t VALUES "
                      + own.stream()
                          .map(
                              row ->
                                  row.values().stream()
                                      .map(Types::literal)
                                      .collect(joining(", ", "(", ")")))
                          .collect(joining(", "))));
      assertPlan(Fingerprint.NATIVE, true);
      assertThat(diff())
          .as("seed %d", seed)
          .isEqualTo(Diffs.naive(rows.get(Side.SOURCE), rows.get(Side.TARGET), 3).differences());
    }
  }
}

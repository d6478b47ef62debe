package dev.lockstep.connector.bigquery;

import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.cli.Ran;
import dev.lockstep.compare.Comparison;
import dev.lockstep.compare.PortableFingerprint;
import dev.lockstep.contract.Sample;
import dev.lockstep.model.Endpoint;
import dev.lockstep.model.Fingerprint;
import dev.lockstep.model.KeyRange;
import dev.lockstep.model.Row;
import dev.lockstep.model.Side;
import dev.lockstep.model.TableName;
import dev.lockstep.model.result.DiffSummary;
import dev.lockstep.model.spec.Scope;
import dev.lockstep.model.spec.TablePair;
import dev.lockstep.spi.Checksum;
import dev.lockstep.spi.RowSelection;
import dev.lockstep.spi.Stores;
import dev.lockstep.spi.TableReader;
import dev.lockstep.testing.Cloud;
import dev.lockstep.testing.Damage;
import dev.lockstep.testing.Diffs;
import dev.lockstep.testing.Engine;
import dev.lockstep.testing.Pair;
import dev.lockstep.testing.Scratch;
import dev.lockstep.testing.Scratches;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Each type, with values that all differ though a careless text would confuse them. */
@Tag("bigquery")
@Tag("heavy")
class BigQueryTypesIT {
  @RegisterExtension final Cloud cloud = new Cloud();
  @RegisterExtension final Scratches scratches = new Scratches();

  private static Sample typed(String type, String... texts) {
    return Sample.ofSql(
        type,
        Stream.of(texts)
            .map(text -> "CAST('" + text + "' AS " + type + ")")
            .toArray(String[]::new));
  }

  static Stream<Sample> samples() {
    return Stream.of(
        Sample.ofSql("BOOL", "TRUE", "FALSE"),
        typed(
            "INT64",
            "0",
            "1",
            "10",
            "-1",
            "4294967296",
            "9223372036854775807",
            "-9223372036854775808"),
        typed(
            "NUMERIC",
            "0",
            "1",
            "10",
            "100",
            "0.1",
            "-0.1",
            "0.000000001",
            "99999999999999999999999999999.999999999"),
        typed(
            "BIGNUMERIC",
            "1",
            "10",
            "1e-38",
            "-578960446186580977117854925043439539266.34992332820282019728792003956564819968"),
        typed(
                "FLOAT64",
                "0",
                "0.1",
                "0.30000000000000004",
                "0.3",
                "-0.3",
                "5e-324",
                "2.2250738585072014e-308",
                "1.7976931348623157e308",
                "-1e-5",
                "4503599627370496",
                "4503599627370495.5",
                "nan",
                "inf",
                "-inf")
            .or(random -> "CAST(" + Sample.floating(random, false) + " AS FLOAT64)"),
        Sample.ofSql(
            "STRING",
            "''",
            "' '",
            "'a'",
            "'A'",
            "'a '",
            "'N'",
            "'1,a'",
            "'\\u0000'",
            "'\\n'",
            "'\\\\'",
            "'\\'`?'",
            "'\\U0001F600'"),
        Sample.ofSql("BYTES", "b''", "b'\\x00'", "b'\\x00\\x00'", "b'\\xff'"),
        Sample.ofSql(
            "JSON",
            "JSON 'null'",
            "JSON '\"null\"'",
            "JSON '[1,2]'",
            "JSON '[2,1]'",
            "JSON '{\"a\":1.5}'",
            "JSON '18446744073709551615'"),
        typed("DATE", "0001-01-01", "1970-01-01", "9999-12-31"),
        typed("TIME", "00:00:00", "00:00:00.000001", "00:00:10", "00:00:00.1", "23:59:59.999999"),
        typed(
            "DATETIME",
            "0001-01-01 00:00:00",
            "2026-03-29 02:30:00",
            "2026-03-29 02:30:00.5",
            "9999-12-31 23:59:59.999999"),
        typed(
            "TIMESTAMP",
            "0001-01-01 00:00:00",
            "1969-12-31 23:59:59.999999",
            "9999-12-31 23:59:59.999999"),
        typed(
            "INTERVAL",
            "0-1 0 0:0:0",
            "0-0 30 0:0:0",
            "0-0 1 0:0:0",
            "0-0 0 24:0:0",
            "0-0 0 -0:0:0.000001",
            "0-0 0 0:0:0.000001",
            "-1-2 -3 -4:5:6.7"),
        Sample.ofSql(
            "RANGE<DATE>",
            "RANGE<DATE> '[2026-01-01, 2026-02-01)'",
            "RANGE<DATE> '[2026-01-01, UNBOUNDED)'",
            "RANGE<DATE> '[UNBOUNDED, 2026-01-01)'",
            "RANGE<DATE> '[UNBOUNDED, UNBOUNDED)'"),
        Sample.ofSql(
            "RANGE<TIMESTAMP>",
            "RANGE<TIMESTAMP> '[2026-01-01, UNBOUNDED)'",
            "RANGE<TIMESTAMP> '[2026-01-01 00:00:00.000001, UNBOUNDED)'"),
        Sample.ofSql(
            "ARRAY<STRING>",
            "['']",
            "['', '']",
            "['a', 'b']",
            "['a,b']",
            "['a\",\"b']",
            "['a', 'a', 'b']",
            "['null']",
            "['#1']",
            "['#1.0']"),
        Sample.ofSql(
            "ARRAY<FLOAT64>",
            "[0.1]",
            "[0.1, 0.1]",
            "[0.10000000000000002]",
            "[CAST('nan' AS FLOAT64)]",
            "[CAST('-inf' AS FLOAT64)]"),
        Sample.ofSql(
            "STRUCT<a INT64, j JSON>",
            "STRUCT(NULL, CAST(NULL AS JSON))",
            "STRUCT(NULL, JSON 'null')",
            "STRUCT(1, JSON '[1,2]')",
            "STRUCT(1, JSON '[2,1]')"),
        Sample.ofSql(
            "ARRAY<STRUCT<xs ARRAY<INT64>, b BYTES>>",
            "[STRUCT([1, 2], b'a')]",
            "[STRUCT([1], b'a'), STRUCT([2], b'a')]",
            "[STRUCT([1], b'a'), STRUCT([2], b'b')]",
            "[STRUCT([2], b'a'), STRUCT([1], b'b')]"));
  }

  private void fill(String table, String type, List<String> values) {
    cloud.fill(
        table,
        "id INT64; v " + type,
        IntStream.range(0, values.size()).mapToObj(i -> i + ", " + values.get(i)));
  }

  private <T> T withReader(List<String> key, BiFunction<TableReader, Comparison, T> work) {
    Endpoint endpoint = Endpoint.parse(cloud.url());
    TableName name = new TableName(cloud.dataset, cloud.t);
    try (Stores stores = Stores.open(endpoint, endpoint, 1)) {
      Comparison comparison =
          new Comparison(stores.describe(new TablePair(name, name, Scope.keyedBy(key), false)));
      return work.apply(Pair.reader(stores, comparison, Side.SOURCE), comparison);
    }
  }

  @ParameterizedTest
  @MethodSource("samples")
  void noTwoValuesAreConfused(Sample sample) {
    List<String> values = new ArrayList<>(sample.values());
    values.add(sample.type().startsWith("ARRAY") ? "[]" : "NULL");
    // Row n is value n / size on one side, and value n % size on the other.
    int size = values.size();
    fill(
        cloud.t,
        sample.type(),
        IntStream.range(0, size * size).mapToObj(n -> values.get(n / size)).toList());
    fill(
        cloud.t + "_b",
        sample.type(),
        IntStream.range(0, size * size).mapToObj(n -> values.get(n % size)).toList());
    for (Fingerprint way : List.of(Fingerprint.JOIN, Fingerprint.PORTABLE)) {
      List<String> found = new ArrayList<>();
      DiffSummary summary =
          Diffs.whole(
              cloud.url(),
              cloud.t,
              cloud.url(),
              cloud.t + "_b",
              way,
              Scope.keyedBy(List.of("id")),
              found);
      assertThat(found)
          .containsExactlyInAnyOrderElementsOf(
              IntStream.range(0, size * size)
                  .filter(n -> n / size != n % size)
                  .mapToObj(n -> "changed [" + n + "]")
                  .toList());
      assertThat(summary.tables())
          .containsExactly(
              new DiffSummary.Table(
                  cloud.dataset + "." + cloud.t,
                  way,
                  (long) size * size,
                  (long) size * size,
                  0,
                  0,
                  (long) size * size - size,
                  0,
                  0));
    }
  }

  @ParameterizedTest
  @MethodSource("samples")
  void randomDamageIsRepaired(Sample sample) {
    List<String> values = new ArrayList<>(sample.values());
    values.add(sample.type().startsWith("ARRAY") ? "[]" : "NULL");
    Damage damage =
        Damage.of(sample.type().hashCode(), values, values, sample.type().length() % 2 == 0);
    cloud.fill(cloud.t, "id INT64; v " + sample.type(), damage.source().stream());
    cloud.fill(cloud.t + "_b", "id INT64; v " + sample.type(), damage.target().stream());
    assertThat(
            Ran.lockstep("repair", cloud.url(), cloud.t, cloud.t + "_b", "-k", "id", "--apply")
                .exits(0)
                .err())
        .contains("different");
  }

  @ParameterizedTest
  @MethodSource("samples")
  void checksumsAreTheReferencesAndRowsAreFoundByTheirValues(Sample sample) {
    Random random = new Random(1);
    List<String> values =
        Stream.of(
                sample.values().stream(),
                Stream.of("NULL"),
                Stream.generate(() -> sample.random().apply(random)).limit(100))
            .flatMap(part -> part)
            .toList();
    fill(cloud.t, sample.type(), values);
    List<Row> rows =
        withReader(
            List.of("id"),
            (reader, comparison) -> {
              List<Row> all = new ArrayList<>();
              reader.scan(new RowSelection.Everything(), all::add);
              all.sort(Comparator.comparing(row -> Integer.valueOf(row.get(0))));
              List<Checksum> sums =
                  reader.checksum(
                      new RowSelection.Ranges(
                          KeyRange.ALL.splitAt(
                              all.stream().skip(1).map(comparison::keyOf).toList())),
                      Fingerprint.PORTABLE,
                      7);
              // A nested float is hashed in seventeen digits, and only against another such text.
              if (!sample.type().equals("ARRAY<FLOAT64>")) {
                assertThat(sums)
                    .isEqualTo(
                        all.stream()
                            .map(
                                row ->
                                    new Checksum(
                                        1,
                                        PortableFingerprint.hash(
                                            comparison.projection(Side.SOURCE).fields(), row, 7)))
                            .toList());
              }
              return all;
            });
    List<Row> found =
        withReader(
            List.of("v"),
            (reader, comparison) -> {
              List<Row> some = new ArrayList<>();
              reader.fetch(rows.stream().map(comparison::keyOf).collect(toSet()), some::add);
              return some;
            });
    assertThat(found).hasSize(values.size()).containsExactlyInAnyOrderElementsOf(rows);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          numeric(9, 2) | 100.00                    | NUMERIC          | 100                                | true
          numeric(9, 2) | 100.00                    | NUMERIC          | 1                                  | false
          numeric       | 1e-38                     | BIGNUMERIC       | BIGNUMERIC '1e-38'                 | true
          numeric(9, 2) | 10.10                     | FLOAT64          | 10.1                               | true
          real          | 0.1                       | FLOAT64          | 0.1                                | true
          boolean       | true                      | INT64            | 1                                  | true
          uuid          | 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11' | STRING | 'A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11' | true
          timestamp     | '2026-03-29 02:30'        | DATETIME         | '2026-03-29 02:30:00'              | true
          timestamp     | '2026-03-29 02:30'        | TIMESTAMP        | '2026-03-29 02:30:00+00'           | true
          timestamptz   | '2026-03-29 02:30+02'     | TIMESTAMP        | '2026-03-29 02:30:00+00'           | false
          text          | ''                        | STRING           | NULL                               | false
          bytea         | '\\x00ff'                 | BYTES            | b'\\x00\\xff'                      | true
          jsonb         | '{"b": 1.0, "a": [1, 2]}' | JSON             | JSON '{"a":[1,2],"b":1}'           | true
          jsonb         | '[1, 2]'                  | JSON             | JSON '[2,1]'                       | false
          interval      | '14 months -3 days 4:00'  | INTERVAL         | INTERVAL '1-2 -3 4:0:0' YEAR TO SECOND | true
          daterange     | '[2026-01-01,)'           | RANGE<DATE>      | RANGE<DATE> '[2026-01-01, UNBOUNDED)' | true
          tstzrange     | '[2026-01-01,2026-01-02)' | RANGE<TIMESTAMP> | RANGE<TIMESTAMP> '[2026-01-01, 2026-01-02)' | true
          daterange     | '[2026-01-01,2026-01-02]' | RANGE<DATE>      | RANGE<DATE> '[2026-01-01, 2026-01-02)' | false
          int[]         | '{10,9,9}'                | ARRAY<INT64>     | [10, 9, 9]                         | true
          int[]         | '{10,9,9}'                | ARRAY<INT64>     | [9, 10, 9]                         | false
          int[]         | '{10,9,9}'                | ARRAY<INT64>     | [9, 10, 10]                        | false
          int[]         | NULL                      | ARRAY<INT64>     | []                                 | false
          float8[]      | '{0.1,1e300,NaN}'         | ARRAY<FLOAT64>   | [0.1, 1e300, CAST('nan' AS FLOAT64)] | true
          timestamptz[] | '{2026-01-01 01:00+01}'   | ARRAY<TIMESTAMP> | [TIMESTAMP '2026-01-01']           | true
          pair          | ROW(1.50, '{b,"a \\""}')  | STRUCT<y ARRAY<STRING>, x NUMERIC> | STRUCT(['b', 'a "'], 1.5) | true
          pair          | ROW(1.50, '{b,a}')        | STRUCT<y ARRAY<STRING>, x NUMERIC> | STRUCT(['a', 'b'], 1.5) | false
          pair          | ROW(NULL, '{}')           | STRUCT<y ARRAY<STRING>, x NUMERIC> | NULL             | false
          """)
  void valuesCompareByMeaningWithPostgres(
      String ownType, String own, String copyType, String copy, boolean equal) {
    Scratch source = scratches.on(Engine.POSTGRES);
    source.execute("CREATE TYPE pair AS (x numeric, y text[])");
    source.fill("t", "id int PRIMARY KEY, v " + ownType, Stream.of("0, " + own));
    fill(cloud.t, copyType, List.of(copy));
    List<String> found = new ArrayList<>();
    DiffSummary there =
        Diffs.whole(source.url(), "t", cloud.url(), cloud.t, null, Scope.WHOLE, found);
    DiffSummary back =
        Diffs.whole(cloud.url(), cloud.t, source.url(), "t", null, Scope.WHOLE, found);
    assertThat(List.of(there.verdict(), back.verdict()))
        .as("%s", there)
        .containsOnly(equal ? DiffSummary.Outcome.EQUAL : DiffSummary.Outcome.DIFFERENT);
    assertThat(found).isEqualTo(equal ? List.of() : List.of("changed [0]", "changed [0]"));
    if (equal) {
      source.execute("UPDATE t SET id = 1");
      Ran.lockstep("repair", source.url(), "t", cloud.url(), cloud.t, "--apply").exits(0);
      source.execute("UPDATE t SET v = NULL");
      Ran.lockstep("repair", cloud.url(), cloud.t, source.url(), "t", "--apply").exits(0);
      assertThat(source.query("SELECT id FROM t WHERE v IS DISTINCT FROM NULL"))
          .containsExactly("1");
    }
  }
}

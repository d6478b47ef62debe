package dev.lockstep.load;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.cloud.bigquery.StandardTableDefinition;
import dev.lockstep.model.Column;
import dev.lockstep.model.Endpoint;
import dev.lockstep.model.Side;
import dev.lockstep.model.TableName;
import dev.lockstep.model.result.DiffSummary;
import dev.lockstep.spi.Store;
import dev.lockstep.spi.Stores;
import dev.lockstep.testing.Cloud;
import dev.lockstep.testing.Engine;
import dev.lockstep.testing.Loading;
import dev.lockstep.testing.Scratches;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Every type goes into BigQuery unchanged, or not at all. */
@Tag("bigquery")
class LoadedValuesIT {
  /** A type, the one that it gets in BigQuery, and its extremes. */
  private static final Map<Engine, String> TYPES =
      Map.of(
          Engine.POSTGRES,
              """
              boolean        | BOOL    | true | false
              smallint       | INT64   | -32768 | 32767
              bigint         | INT64   | -9223372036854775808 | 9223372036854775807
              numeric(12,2)  | NUMERIC(12, 2) | -9999999999.99 | 100
              numeric(38,9)  | NUMERIC(38, 9) | 99999999999999999999999999999.999999999 | -0.000000001
              numeric(3,-2)  | NUMERIC(5, 0) | 99900 | 0
              numeric(2,5)   | NUMERIC(5, 5) | 0.00099 | 0
              numeric(76,38) | BIGNUMERIC(76, 38) | 1e38-1e-38 | -1e-38
              numeric        | BIGNUMERIC | 5e38 | 1.000000000000000000000000000000000000000000
              numeric(100,50)| STRING  | 1e49+1e-50 | 'NaN'
              money          | NUMERIC | '-92233720368547758.08' | '1234.5'
              real           | FLOAT64 | 3.4028235e38 | 1e-45 | 0.1 | 'NaN'
              float8         | FLOAT64 | 1.7976931348623157e308 | 5e-324 | '-Infinity' | 'Infinity' | '-0'
              text           | STRING  | '' | E'a\\nb\\r\\t"\\\\,' | U&'\\+01F600 ' | repeat('x', 100000)
              char(4)        | STRING  | 'a' | ''
              bytea          | BYTES   | '' | '\\x00ff'
              uuid           | STRING  | 'ffffffff-ffff-ffff-ffff-ffffffffffff'
              json           | JSON    | ' {"b": 1.0, "a": [1e300, 18446744073709551615]}' | 'null' | '"\\u0000"'
              jsonb          | JSON    | '{"a": -9223372036854775808, "b": 0.1}' | '[]' | '1e30'
              date           | DATE    | '0001-01-01' | '9999-12-31' | '1582-10-10'
              time           | TIME    | '00:00' | '23:59:59.999999'
              timetz         | STRING  | '24:00+15:59'
              timestamp      | DATETIME | '0001-01-01' | '9999-12-31 23:59:59.999999' | '2026-03-29 02:30' | '1969-12-31 23:59:59.5'
              timestamptz(3) | TIMESTAMP | '0001-01-01 00:00+00' | '9999-12-31 23:59:59.999+00'
              interval       | STRING  | '178000000 years -1 day 00:00:00.000001'
              bit varying    | STRING  | B'' | B'0010'
              inet           | STRING  | '::1/64'
              int4range      | STRING  | 'empty' | '[1,)'
              mood           | STRING  | 'sad'
              bigint[]       | JSON    | '{}' | '{2,NULL,1,9223372036854775807}' | '{{1},{2}}' | '[0:0]={1}'
              float8[]       | JSON    | '{NaN,1.7976931348623157e308,5e-324}'
              text[]         | JSON    | ARRAY['', NULL, 'NULL', '"']
              numeric[]      | STRING  | '{1e-50}'
              pair           | JSON    | ROW(NULL, NULL) | ROW(1.5, '{"2026-01-01 00:00+00"}')
              """,
          Engine.MYSQL_8_4,
              """
              tinyint(1)      | INT64   | 21 | -128
              bigint unsigned | NUMERIC | 18446744073709551615
              decimal(65,30)  | BIGNUMERIC(65, 30) | -99999999999999999999999999999999999.999999999999999999999999999999
              float           | FLOAT64 | 3.40282e38 | 0.1
              double          | FLOAT64 | -1.7976931348623157e308 | 2.2250738585072014e-308
              bit(64)         | STRING  | 18446744073709551615
              year            | INT64   | 2155 | 0
              text            | STRING  | '' | CONCAT('a', CHAR(0 USING utf8mb4), 'b') | CHAR(10 USING utf8mb4)
              enum('', 'a')   | STRING  | '' | 'a'
              set('b', 'a')   | STRING  | 'a,b' | ''
              binary(2)       | BYTES   | X'00'
              json            | JSON    | '{"a": [1.5, null]}'
              date            | DATE    | '1000-01-01'
              time(6)         | TIME    | '23:59:59.999999'
              datetime(6)     | DATETIME | '9999-12-31 23:59:59.999999'
              timestamp(6) NULL | TIMESTAMP | '2038-01-18 00:00:00.000001'
              """,
          Engine.DUCKDB,
              """
              ubigint        | NUMERIC | 18446744073709551615
              hugeint        | BIGNUMERIC | -170141183460469231731687303715884105727
              uhugeint       | BIGNUMERIC | 340282366920938463463374607431768211455
              decimal(38,38) | BIGNUMERIC(38, 38) | '0.99999999999999999999999999999999999999'
              float          | FLOAT64 | 'nan' | '-inf' | 0.1
              varchar        | STRING  | chr(0) | ''
              blob           | BYTES   | unhex('00')
              timestamp_ns   | STRING  | '2026-01-01 00:00:00.000000001'
              timestamptz    | TIMESTAMP | '2026-01-01 00:00:00+05:45'
              interval       | STRING  | '-1 month 1 microsecond'
              integer[][]    | JSON    | [[1], [], NULL]
              struct(a int, b varchar[]) | JSON | row(1, ['x'])
              """);

  @RegisterExtension final Cloud cloud = new Cloud();
  @RegisterExtension final Scratches scratches = new Scratches();
  @TempDir Path folder;

  private Loading from(Engine engine) {
    Loading loading = new Loading(scratches.on(engine), cloud, folder);
    var unused = loading.config("batch-size: 2");
    return loading;
  }

  @ParameterizedTest
  @EnumSource(names = {"POSTGRES", "MYSQL_8_4", "DUCKDB"})
  void everyTypeAtItsExtremesIsEqualAfterALoad(Engine engine) {
    Loading loading = from(engine);
    List<List<String>> types =
        TYPES.get(engine).lines().map(line -> List.of(line.strip().split(" *\\| *", -1))).toList();
    if (engine == Engine.POSTGRES) {
      loading.write(
          "CREATE TYPE mood AS ENUM ('sad')",
          "CREATE TYPE pair AS (x numeric(9, 2), y timestamptz[])");
    }
    loading.write(
        "CREATE TABLE {} (id int PRIMARY KEY, "
            + IntStream.range(0, types.size())
                .mapToObj(i -> "c" + i + " " + types.get(i).get(0))
                .collect(joining(", "))
            + ")");
    IntStream.range(2, 8)
        .forEach(
            row ->
                loading.write(
                    "INSERT INTO {} VALUES ("
                        + row
                        + ", "
                        + types.stream()
                            .map(type -> row < type.size() ? type.get(row) : "NULL")
                            .collect(joining(", "))
                        + ")"));
    loading.run();

    DiffSummary summary = loading.diff();
    assertThat(summary.verdict()).as("%s", summary).isEqualTo(DiffSummary.Outcome.EQUAL);
    assertThat(summary.total(DiffSummary.Table::targetRows)).isEqualTo(6);
    try (Store store = Stores.open(Side.TARGET, Endpoint.parse(cloud.url()), 1)) {
      assertThat(
              store.describe(new TableName(cloud.dataset, cloud.t)).columns().stream()
                  .skip(1)
                  .map(Column::declared))
          .isEqualTo(types.stream().map(type -> type.get(1)).toList());
    }
    assertThat(
            cloud
                .client
                .getTable(cloud.id(cloud.t))
                .<StandardTableDefinition>getDefinition()
                .getClustering()
                .getFields())
        .containsExactly("id");
  }

  @Test
  void valuesAreWhatBigQuerysOwnLiteralsSay() {
    Loading loading = from(Engine.MYSQL_8_4);
    loading
        .source()
        .fill(
            cloud.t,
            "id int PRIMARY KEY, s text, wall datetime(6), n decimal(12, 2)",
            Stream.of(
                "1, X'61000a62', '1969-03-29 02:30:00.25', -10.10",
                "2, '', NULL, NULL",
                "3, NULL, NULL, NULL"));
    loading.run();
    assertThat(
            cloud.sql(
                "SELECT id FROM {} WHERE s = 'a\\x00\\n"
                    + "b' AND wall = DATETIME '1969-03-29 02:30:00.25' AND n = NUMERIC '-10.1'"))
        .containsExactly("1");
    assertThat(cloud.sql("SELECT s FROM {} WHERE id > 1 ORDER BY id")).containsExactly("", null);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          numeric      | 'NaN'                  |
          numeric      | 1e-39                  |
          numeric      | 6e38                   |
          date         | '0001-01-01 BC'        |
          date         | '10000-01-01'          |
          timestamp    | 'infinity'             |
          timestamptz  | '0001-01-01 00:00+01'  |
          time         | '24:00'                |
          json         | '{"a": 1, "a": 2}'     |
          json         | '"\\ud800"'            |
          jsonb        | '[0.12345678901234567890]' |
          jsonb        | '18446744073709551617' |
          text         | repeat('x', 16000000)  |
          numeric      | 0.12345678901234567890 | FLOAT64
          numeric      | 1.5                    | INT64
          numeric      | 1e-10                  | NUMERIC
          timestamp    | '2026-01-01 01:00'     | DATE
          bytea        | '\\xff'                | STRING
          int          | 2                      | BOOL
          """)
  void aValueThatCannotBeHeldFailsItsRangeByName(String type, String value, String existing) {
    Loading loading = from(Engine.POSTGRES);
    loading
        .source()
        .fill(
            cloud.t,
            "id int PRIMARY KEY, v " + type,
            IntStream.rangeClosed(1, 6).mapToObj(id -> id + ", " + (id == 4 ? value : "NULL")));
    if (existing != null) {
      cloud.create(cloud.t, "id INT64; v " + existing);
    }
    assertThat(loading.attempt())
        .hasValueSatisfying(
            why -> assertThat(why).contains("public." + cloud.t + ", key id=4", "column v"));
    assertThat(cloud.ids()).containsExactly("1", "2", "5", "6");
    loading.write("UPDATE {} SET v = NULL");
    loading.run();
    loading.assertLoadedOnce();
  }
}

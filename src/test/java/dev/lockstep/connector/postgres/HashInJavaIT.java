package dev.lockstep.connector.postgres;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.compare.Comparison;
import dev.lockstep.model.Endpoint;
import dev.lockstep.model.Fingerprint;
import dev.lockstep.model.KeyRange;
import dev.lockstep.model.Projection;
import dev.lockstep.model.Side;
import dev.lockstep.model.spec.Filter;
import dev.lockstep.model.spec.Scope;
import dev.lockstep.model.spec.TablePair;
import dev.lockstep.spi.Checksum;
import dev.lockstep.spi.RowSelection;
import dev.lockstep.spi.Stores;
import dev.lockstep.spi.TableReader;
import dev.lockstep.testing.Engine;
import dev.lockstep.testing.Scratch;
import dev.lockstep.testing.Scratches;
import java.util.List;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** MySQL's rows, summed in Java under PostgreSQL's own hash. */
@Tag("postgres")
@Tag("mysql")
class HashInJavaIT {
  @RegisterExtension final Scratches scratches = new Scratches();

  /**
   * Each value is summed alone on both sides. The sums must be equal for the same value, and for no
   * two others. A value after a tilde is MySQL's alone.
   */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "boolean | tinyint(1) | false; true; ~2; ~-1",
        "int | int | 0; -1; 2147483647; -2147483648",
        "smallint | bigint | 0; -1; 1; ~4294967297; ~-4294967296",
        "bigint | bigint | 0; -1; 4294967296; 4294967297; 9223372036854775807;"
            + " -9223372036854775808",
        "numeric(30, 9) | decimal(40, 11) | 0; 1; -1; 10000; 0.0001; 0.00001; 100000000.5;"
            + " -12345.678901; 9999.9999; 10000.000000001; ~1.00000000001",
        "numeric | decimal(9, 0) | 0; 7; -70000; 123456789",
        "float8 | double | 0; 1.5; -1.5; 1e300; 5e-324",
        "real | float | 0; 0.1; -3e38",
        "text | text | ''; 'a'; 'a '; 'A'; 'é😀'; '12345678'; '123456789'; '12345678901';"
            + " '123456789012'; repeat('xy', 501)",
        "char(5) | char(5) | ''; 'a'; 'abcde'",
        "timestamp | datetime(6) | '2000-01-01'; '2026-03-04 05:06:07.123456'; '1999-12-31"
            + " 23:59:59.999999'; '1970-01-01'; '1000-01-01'; '9999-12-31'; ~'0000-00-00';"
            + " ~'2026-02-30'",
        "timestamptz | datetime | '2026-03-02'; '1980-01-01 12:00:00'; ~'2026-02-30'",
        "date | date | '2000-01-01'; '1999-12-31'; '2026-03-02'; ~'0000-00-00'; ~'2026-02-30'"
      })
  void equalValuesAndNoOthersHaveEqualSums(String postgresType, String mySqlType, String listed) {
    List<String> values = Stream.concat(Stream.of("NULL"), Stream.of(listed.split("; "))).toList();
    Scratch postgres = scratches.on(Engine.POSTGRES);
    Scratch mySql = scratches.on(Engine.MYSQL_8_4);
    List<Integer> shared =
        IntStream.range(0, values.size())
            .filter(id -> !values.get(id).startsWith("~"))
            .boxed()
            .toList();
    postgres.execute(
        "SET TimeZone = 'UTC'",
        "CREATE TABLE t (id int PRIMARY KEY, v " + postgresType + ")",
        shared.stream()
            .map(id -> "(%d, %s)".formatted(id, values.get(id)))
            .collect(joining(", ", "INSERT INTO t VALUES ", "")));
    mySql.fill(
        "t",
        "id int PRIMARY KEY, v " + mySqlType,
        IntStream.range(0, values.size())
            .mapToObj(id -> id + ", " + values.get(id).replace("~", "")));

    try (Stores stores =
        Stores.open(Endpoint.parse(postgres.url()), Endpoint.parse(mySql.url()), 1)) {
      Comparison table =
          new Comparison(
              stores.describe(
                  new TablePair(postgres.table("t"), mySql.table("t"), Scope.WHOLE, false)));
      BiFunction<Side, Integer, TableReader> value =
          (side, id) -> {
            Projection rows = table.projection(side);
            return stores.reader(
                side,
                new Projection(
                    rows.table(),
                    rows.fields().subList(1, 2),
                    List.of(0),
                    new Filter("id = " + id, null)));
          };
      List<Checksum> sent =
          IntStream.range(0, values.size())
              .mapToObj(
                  id ->
                      value
                          .apply(Side.TARGET, id)
                          .foreignSum()
                          .orElseThrow()
                          .of(
                              RowSelection.Ranges.of(KeyRange.ALL),
                              value
                                  .apply(Side.SOURCE, id)
                                  .nativeHashBySeed()
                                  .orElseThrow()
                                  .apply(42)))
              .toList();
      for (int id : shared) {
        Checksum summed =
            value
                .apply(Side.SOURCE, id)
                .checksum(RowSelection.Ranges.of(KeyRange.ALL), Fingerprint.NATIVE, 42)
                .get(0);
        assertThat(
                IntStream.range(0, values.size()).filter(other -> sent.get(other).equals(summed)))
            .as(values.get(id))
            .containsExactly(id);
      }
    }
  }
}

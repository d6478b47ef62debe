package dev.lockstep.contract;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.cli.Ran;
import dev.lockstep.testing.Engine;
import dev.lockstep.testing.Pair;
import dev.lockstep.testing.Scratch;
import dev.lockstep.testing.Scratches;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Columns of unlike types, as migrations pair them. */
@Tag("postgres")
@Tag("mysql")
@Tag("duckdb")
class MeaningAcrossEnginesIT {
  private static final Map<String, Engine> ENGINES =
      Map.of("pg", Engine.POSTGRES, "my", Engine.MYSQL_8_4, "duck", Engine.DUCKDB);

  @RegisterExtension final Scratches scratches = new Scratches();

  private Scratch oneValue(String engineAndType, String value) {
    String[] words = engineAndType.split(" ", 2);
    Scratch database = scratches.on(ENGINES.get(words[0]));
    if (words[1].startsWith("pair")) {
      database.execute("CREATE TYPE pair AS (x numeric, y text[])");
    }
    database.fill(
        "t",
        "id int PRIMARY KEY, v " + words[1],
        IntStream.range(0, 40).mapToObj(id -> id + ", " + (id == 33 ? value : "NULL")));
    return database;
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          my tinyint(1)     | 21                           | pg boolean        | true                         | false
          my date           | '0000-00-00'                 | pg date           | NULL                         | false
          my datetime       | '0000-00-00 00:00:00'        | pg timestamp      | '1970-01-01'                 | false
          my datetime       | '2026-02-01 00:00:00'        | pg timestamp      | '2026-01-31 23:59:59.7'      | backwards
          my datetime       | '2026-02-01 00:00:00'        | pg timestamp      | '2026-01-31 23:59:59.2'      | false
          my date           | '2026-01-31'                 | pg timestamptz(0) | '2026-01-31 01:00+01'        | true
          my date           | '0044-03-15'                 | pg date           | '0044-03-15 BC'              | false
          duck date         | '0044-03-15 (BC)'            | pg date           | '0044-03-15 BC'              | true
          duck timestamptz  | '0044-03-15 (BC) 01:00:00'   | pg timestamptz    | '0044-03-15 01:00+00 BC'     | true
          duck timestamp    | 'infinity'                   | pg timestamp      | '-infinity'                  | false
          duck timestamp_ns | '2026-01-31 12:00:00.0000014' | pg timestamp     | '2026-01-31 12:00:00.000001' | forwards
          duck double       | 'inf'                        | pg float8         | 'Infinity'                   | true
          duck double       | 'nan'                        | pg numeric        | 'NaN'                        | true
          my float          | 0.1234567890123              | pg float8         | 0.1234567890123              | backwards
          my float          | 0.1234567                    | pg real           | 0.1234568                    | false
          my decimal(9, 2)  | -1234.5                      | pg money          | '-1234.50'                   | true
          my decimal(9, 2)  | 10.10                        | pg numeric        | 10.40                        | false
          my year           | 2026                         | pg smallint       | 2026                         | true
          my bit(16)        | 10                           | pg int            | 10                           | true
          my bit(2)         | b'10'                        | pg int            | 10                           | false
          my char(36)       | 'A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11' | pg uuid | 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11' | true
          my varchar(9)     | 'a '                         | pg text           | 'a'                          | false
          my blob           | X'c3a5'                      | pg text           | U&'\\00e5'                   | true
          my blob           | X'00'                        | pg text           | '\\x00'                      | false
          my json           | '{"b": 1, "aa": 2.0}'        | pg json           | '{"aa":2,"b":1}'             | true
          my json           | '[[1, 2], [3, null]]'        | pg int[]          | '{{1,2},{3,NULL}}'           | true
          my json           | '[1, 2]'                     | pg int[]          | '{2,1}'                      | false
          my json           | '["1"]'                      | pg int[]          | '{1}'                        | false
          my json           | '{"y": ["a b"], "x": 1.5}'   | pg pair           | ROW(1.50, '{"a b"}')         | true
          my set('b', 'a')  | 'a,b'                        | pg text[]         | '{a,b}'                      | true
          my set('b', 'a')  | 'a,b'                        | pg text[]         | '{"a,b"}'                    | false
          my set('b', 'a')  | 'a,b'                        | pg text           | 'a,b'                        | true
          my time           | '-01:00:00'                  | pg interval       | '-01:00:00.4'                | backwards
          my time           | '24:00:00'                   | pg interval       | '1 day'                      | false
          duck interval     | '14 months -3 days 4 hours'  | pg interval       | '1 year 2 mons -3 days 4:00' | true
          duck varchar[]    | ['a b', NULL, 'null', '"']   | pg text[]         | ARRAY['a b', NULL, 'null', '"'] | true
          duck double[][]   | [[1e30], [0.1]]              | pg float8[]       | '{{1e30},{0.1}}'             | true
          duck boolean[]    | [true]                       | my json           | '[true]'                     | true
          duck struct(x decimal(4, 2), y varchar[]) | row(1.5, ['a"']) | pg pair | ROW(1.5, ARRAY['a"'])      | true
          duck struct(x decimal(4, 2), y varchar[]) | row(NULL, NULL)  | pg pair | NULL                       | false
          """)
  void valuesCompareByMeaning(
      String sourceType, String sourceValue, String targetType, String targetValue, String equal) {
    Scratch one = oneValue(sourceType, sourceValue);
    Scratch other = oneValue(targetType, targetValue);
    // Rounding is excused only in the direction of the coarser column.
    assertThat(Pair.of(one, other).diff())
        .isEqualTo(equal.matches("true|forwards") ? List.of() : List.of("changed [33]"));
    assertThat(Pair.of(other, one).diff())
        .isEqualTo(equal.matches("true|backwards") ? List.of() : List.of("changed [33]"));
    Pair.of(one, other, "v").assertEveryRowIsFoundByItsKey();
  }

  @Test
  void aTypeThatCannotBeComparedIsNamedUnlessIgnored(@TempDir Path folder) {
    Scratch source = oneValue("my point", "POINT(1, 2)");
    Scratch target = oneValue("pg circle", "'<(1, 2), 0>'");
    Ran diff = Ran.lockstep("diff", source.url(), "t", target.url(), "t", "--format", "jsonl");
    assertThat(diff.exit()).isEqualTo(2);
    assertThat(diff.records().get(0).path("verdict").asText()).isEqualTo("incomplete");
    assertThat(diff.records().get(0).path("not_compared").toString())
        .contains("column v is point on the source");
    assertThat(Ran.lockstep("diff", source.url(), "t", target.url(), "t", "--ignore", "v").exit())
        .isZero();
  }
}

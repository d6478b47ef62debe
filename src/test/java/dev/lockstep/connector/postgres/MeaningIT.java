package dev.lockstep.connector.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.model.Fingerprint;
import dev.lockstep.model.Side;
import dev.lockstep.model.spec.Scope;
import dev.lockstep.testing.Databases;
import dev.lockstep.testing.Pair;
import dev.lockstep.testing.Scratch;
import dev.lockstep.testing.Servers;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** PostgreSQL's columns beside others of another type, collation or encoding. */
@Tag("postgres")
class MeaningIT {
  @RegisterExtension final Databases db = new Databases();

  private Pair pair() {
    return Pair.of(db.scratch(Side.SOURCE), db.scratch(Side.TARGET));
  }

  private void oneValue(String sourceType, String source, String targetType, String target) {
    String table =
        "DROP TABLE IF EXISTS t; CREATE TABLE t (id int PRIMARY KEY, v %s); INSERT INTO t SELECT"
            + " generate_series(1, 60); UPDATE t SET v = %s WHERE id = 33";
    db.source(table.formatted(sourceType, source));
    db.target(table.formatted(targetType, target));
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
              pair;           '(1.10,"{""a"":1,""b"":2}")'; pair;          '(1.1,"{""b"":2, ""a"":1}")'; true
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
    db.both("CREATE DOMAIN price AS numeric", "CREATE TYPE pair AS (x numeric, y json)");
    oneValue(sourceType, source, targetType, target);
    assertThat(pair().diff()).isEqualTo(equal ? List.of() : List.of("changed [33]"));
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
    assertThat(pair().diff()).containsExactly("extra [" + stray.replace("'", "") + "]");
    pair().assertEveryRowIsFoundByItsKey();
  }

  @ParameterizedTest
  @CsvSource({"'\"C\"', true", "english, false", "blind, false"})
  void textKeysUnderOtherCollations(String targetCollation, boolean sortsAlike) {
    Servers.assumeIcu();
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
    assertThat(pair().uses(null)).isEqualTo(Fingerprint.NATIVE);
    assertThat(pair().<Boolean>with((stores, comparison) -> comparison.sortsAlike()))
        .isEqualTo(sortsAlike);
    assertThat(pair().diff()).isEmpty();
    db.target("UPDATE t SET k = 'AB3' WHERE k = 'ab3'", "UPDATE t SET n = 1 WHERE k = '\u00e95'");
    assertThat(pair().diff()).containsExactly("changed [\u00e95]", "extra [AB3]", "missing [ab3]");
    pair().assertEveryRowIsFoundByItsKey();
  }

  @Test
  void textIsComparedAsCharactersWhateverTheEncoding() {
    db.recreate(Side.TARGET, "ENCODING 'LATIN1' LOCALE 'C'");
    oneValue("text", "'\u00e5'", "text", "'\u00e5'");
    assertThat(pair().diff()).isEmpty();
    // These are the same bytes.
    oneValue("text", "'\u00e5'", "text", "'\u00c3\u00a5'");
    assertThat(pair().diff()).containsExactly("changed [33]");
  }

  @Test
  void aParentsKeyDoesNotHoldForItsChildren() {
    db.source(
        "CREATE TABLE a (id int PRIMARY KEY); CREATE TABLE child () INHERITS (a)",
        "CREATE TABLE b (id int PRIMARY KEY)",
        "INSERT INTO a VALUES (1); INSERT INTO child VALUES (1); INSERT INTO b VALUES (1)");
    Scratch both = db.scratch(Side.SOURCE);
    assertThat(new Pair(both, "a", both, "b", Scope.WHOLE).diff()).containsExactly("missing [1]");
  }
}

package dev.lockstep.compare.schema;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.model.schema.SqlToken;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CanonicalSqlTest {
  private static List<String> canonical(String sql) {
    return canonical(sql, CanonicalSql.Leniency.ACROSS_ENGINES);
  }

  private static List<String> canonical(String sql, CanonicalSql.Leniency leniency) {
    return CanonicalSql.of(
        sql,
        sql.contains("`") ? SqlToken.Quoting.MYSQL : SqlToken.Quoting.STANDARD,
        "shop",
        name -> name.toLowerCase(Locale.ROOT),
        leniency);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '#',
      textBlock =
          """
          '007'::text ; '7'::text
          '10:00:00+00' ; '10:00:00'
          (a)::numeric / b ; a / b
          1::numeric / b ; 1 / b
          (s)::character varying(3) ; (s)::character varying(1)
          return $x$Hello$x$ ; return $x$hello$x$
          CURRENT_TIMESTAMP(6) ; (now())
          """)
  void withinOneEngineEveryDigitAndCastCounts(String one, String other) {
    assertThat(canonical(one, CanonicalSql.Leniency.ONE_ENGINE))
        .isNotEqualTo(canonical(other, CanonicalSql.Leniency.ONE_ENGINE));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '#',
      textBlock =
          """
          ((s)::text = ANY ((ARRAY['a'::character varying, 'b'::character varying])::text[])) ; ((s)::text = ANY (ARRAY[('a'::character varying)::text, ('b'::character varying)::text]))
          (s <> ALL (ARRAY[1, 2])) ; (`s` not in (1,2))
          (((q >= 1) AND (q <= 9)) AND (q <> 3)) ; `q` between 1 and 9 and `q` != 3
          (price > (0)::numeric) ; (`Price` > 0.00)
          '-1.50'::numeric ; -(1.5)
          'it''s'::shop.label ; _utf8mb4'it''s'
          (((q + 1))::numeric * p) ; ((`q` + 1) * `p`)
          now() ; CURRENT_TIMESTAMP(6)
          true ; b'1'
          '2020-01-01 00:00:00.5' ; '2020-01-01 00:00:00.500000'
          (s ~~ 'a%'::text) ; (`s` like 'a%')
          shop.f(a) ; f((a))
          '2026-01-01 00:00:00+00'::timestamp with time zone ; '2026-01-01 00:00:00'
          """)
  void spellingsOfOneMeaningAgree(String one, String other) {
    assertThat(canonical(one)).isEqualTo(canonical(other));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '#',
      textBlock =
          """
          (a + b) * c ; a + (b * c)
          a - (b - c) ; (a - b) - c
          (a OR b) AND c ; a OR (b AND c)
          NOT (a AND b) ; (NOT a) AND b
          a::int ; a::date
          s = 'A' ; s = 'a'
          s = 'b' ; s = b
          f(a, (b, c)) ; f((a, b), c)
          a > -1 ; a > 1
          """)
  void otherMeaningsDoNot(String one, String other) {
    assertThat(canonical(one)).isNotEqualTo(canonical(other));
  }
}

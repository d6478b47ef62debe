package dev.lockstep.watch.progress;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.model.Kind;
import dev.lockstep.model.schema.SqlToken;
import dev.lockstep.testing.Schemas;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RowConditionTest {
  private static boolean isOfTheRow(String condition) {
    return RowCondition.dependsOnTheRowAlone(
        condition,
        Schemas.table(
            List.of("id"),
            Schemas.column("id", Kind.INTEGER),
            Schemas.column("day", Kind.DATE),
            Schemas.column("note", Kind.TEXT)),
        SqlToken.Quoting.STANDARD);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "id % 2 = 0",
        "t.day >= DATE '2026-01-01' -- select now()",
        "lower(\"note\") NOT IN ('select', 'b') OR note::int IS NULL"
      })
  void theseDependOnTheRowAlone(String condition) {
    assertThat(isOfTheRow(condition)).isTrue();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "day > now()",
        "day > current_date - 7",
        "day > 'Today'",
        "id IN (SELECT id FROM t)",
        "id IN (TABLE other)",
        "is_live(id)",
        "mine.lower(note) = 'a'",
        "random() < 2",
        "t.computed",
        "id > @id"
      })
  void theseMayNot(String condition) {
    assertThat(isOfTheRow(condition)).isFalse();
  }
}

package dev.lockstep.connector.sqlserver;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.jdbc.DeclaredType;
import dev.lockstep.model.Column;
import dev.lockstep.model.Kind;
import dev.lockstep.testing.VendorLimits;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SqlServerDialectTest {
  private final SqlServerDialect dialect = new SqlServerDialect();

  private Column column(String name) {
    return new Column("c", dialect.type(new DeclaredType(name)), false, null, null, null);
  }

  /** A bound that the server would round picks other rows than it does on the other side. */
  @ParameterizedTest
  @CsvSource({
    "datetime, 2026-01-31 12:00:00.003, true",
    "datetime, 2026-01-31 12:00:00.01, true",
    "datetime, 2026-01-31 12:00:00.001, false",
    "datetime, 2026-01-31 12:00:00.0033, false",
    "datetime, 1752-12-31 00:00:00, false",
    "smalldatetime, 2026-01-31 12:01:00, true",
    "smalldatetime, 2026-01-31 12:01:01, false",
    "date, 2026-01-31 00:00:00, true",
    "date, 2026-01-31 00:00:01, false",
    "int identity, 2147483647, true",
    "int identity, 2147483648, false",
    "uniqueidentifier, x' OR 1 = 1, false"
  })
  void onlyAValueThatTheTypeHoldsHasALiteral(String type, String value, boolean held) {
    assertThat(dialect.literal(column(type), value).isPresent()).isEqualTo(held);
  }

  @Test
  void aUniqueIdentifierDoesNotSortAsAUuid() {
    assertThat(dialect.mapping(column("uniqueidentifier").type()).order())
        .isNotNull()
        .isNotEqualTo(Column.naturalOrder(Kind.UUID));
  }

  @Test
  void queriesKeepToTheServersLimits() {
    assertThat(VendorLimits.queries(dialect, "int", "ntext"))
        .allSatisfy(
            query -> {
              assertThat(VendorLimits.deepestCase(query)).isLessThanOrEqualTo(10);
              assertThat(VendorLimits.unnamedColumns(query)).as("error 8155").isEmpty();
            });
  }

  @Test
  void textIsWrittenInUtf16() {
    assertThat(dialect.string("'\ud83d\ude00").text())
        .isEqualTo("CAST(0x27003dd800de AS nvarchar(4000))");
  }
}

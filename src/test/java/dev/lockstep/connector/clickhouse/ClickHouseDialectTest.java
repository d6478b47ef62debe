package dev.lockstep.connector.clickhouse;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.testing.VendorLimits;
import org.junit.jupiter.api.Test;

class ClickHouseDialectTest {
  @Test
  void noQueryNeedsTheTrimOfNewerServers() {
    assertThat(VendorLimits.queries(ClickHouseDialect.INSTANCE, "Int32", "DateTime64(3)"))
        .noneMatch(query -> query.contains("trimRight("));
  }
}

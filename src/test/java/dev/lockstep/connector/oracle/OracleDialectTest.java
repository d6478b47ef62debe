package dev.lockstep.connector.oracle;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.testing.VendorLimits;
import org.junit.jupiter.api.Test;

class OracleDialectTest {
  @Test
  void noListHasOverAThousandItems() {
    assertThat(
            VendorLimits.queries(new OracleDialect(), "NUMBER", "VARCHAR2").stream()
                .map(VendorLimits::longestList))
        .containsExactly(0, 1000, 1000);
  }
}

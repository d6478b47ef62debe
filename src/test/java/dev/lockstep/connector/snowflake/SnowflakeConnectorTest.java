package dev.lockstep.connector.snowflake;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.jdbc.DeclaredType;
import dev.lockstep.jdbc.PlainDriver;
import dev.lockstep.model.Endpoint;
import dev.lockstep.model.Kind;
import dev.lockstep.model.Side;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SnowflakeConnectorTest {
  @Test
  void reladiffsUrlLogsInByAKeyPair() {
    PlainDriver driver =
        SnowflakeConnector.driver(
            Side.SOURCE,
            Endpoint.parse(
                "snowflake://app@acme-eu/shop/sales?warehouse=small&key=/keys/app.p8&private_key_passphrase=hunter2"));
    assertThat(driver.url()).isEqualTo("jdbc:snowflake://acme-eu.snowflakecomputing.com");
    assertThat(driver.properties())
        .containsAllEntriesOf(
            Map.of(
                "user",
                "app",
                "db",
                "shop",
                "schema",
                "sales",
                "warehouse",
                "small",
                "private_key_file",
                "/keys/app.p8",
                "private_key_pwd",
                "hunter2"))
        .doesNotContainKey("key");
    assertThat(driver.toString()).doesNotContain("hunter2");
  }

  @ParameterizedTest
  @CsvSource({
    "TIMESTAMPNTZ, TIMESTAMP",
    "TIMESTAMP_NTZ, TIMESTAMP",
    "TIMESTAMPLTZ, TIMESTAMP_WITH_ZONE",
    "TIMESTAMPTZ, TIMESTAMP_WITH_ZONE",
    "NUMBER, INTEGER",
    "GEOGRAPHY, OPAQUE"
  })
  void typesAreKnownByTheDriversNames(String name, Kind kind) {
    assertThat(new SnowflakeDialect().type(new DeclaredType(name, 0, 38, 0)).kind())
        .isEqualTo(kind);
  }
}

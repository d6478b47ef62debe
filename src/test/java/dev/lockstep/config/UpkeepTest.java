package dev.lockstep.config;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lockstep.model.Endpoint;
import dev.lockstep.model.Secret;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.apache.commons.lang3.SerializationUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class UpkeepTest {
  private static final String START =
      """
      name: a
      source: postgresql://u:hunter1@h/d?sslpassword=hunter2&sslmode=require
      target: mysql://u@h/d
      tables: [t]
      """;

  @TempDir Path folder;

  private Config read(String more) throws IOException {
    return ConfigFile.read(Files.writeString(folder.resolve("a.yaml"), START + more), name -> null);
  }

  @Test
  void aSerializedConfigHoldsNoSecretInTheClear() throws IOException {
    Config config =
        read(
            """
            ledger: {url: postgresql://u@h/ledger, password: hunter3}
            webhook: {url: "https://h/hunter4", unknown-after: 5m}
            retention: 2d
            kafka: {bootstrap-servers: k, properties: {sasl.jaas.config: hunter5, ssl.keystore.key: hunter6}}
            """);
    assertThat(config.operations())
        .isEqualTo(
            new Config.Operations(
                Endpoint.parse("postgresql://u:hunter3@h/ledger"),
                Duration.ofDays(2),
                new Config.Webhook(new Secret("https://h/hunter4"), Duration.ofMinutes(5))));
    assertThat(config + new String(SerializationUtils.serialize(config), ISO_8859_1))
        .contains("sslmode")
        .doesNotContain("hunter", "require");
    assertThat(SerializationUtils.roundtrip(config)).isEqualTo(config);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "ledger: mysql://h/d|give a postgresql:// URL",
        "ledger: postgres://x@h/d|a database of its own",
        "webhook: hooks.example/hunter|not a URL",
        "webhook: ftp://h/hunter|not a URL",
        "retention: 5ms|at least 1s"
      })
  void mistakesAreNamed(String line, String cause) {
    assertThatThrownBy(() -> read(line))
        .hasMessageContaining("line 5")
        .hasMessageContaining(cause)
        .hasMessageNotContaining("hunter");
  }
}

package dev.lockstep.config;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lockstep.model.Secret;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.commons.lang3.SerializationUtils;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PipelineSettingsTest {
  private static final String START =
      "name: a\nsource: postgresql://h/d\ntarget: mysql://h/d\ntables: [t]\n";

  @TempDir Path folder;

  private Config read(String more) throws IOException {
    return ConfigFile.read(
        Files.writeString(folder.resolve("a.yaml"), START + more), name -> "hunter2@/%41 +");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "'https://me:${P}@connect:8083/api/'",
        "{url: 'https://connect:8083/api', user: me, password: '${P}'}"
      })
  void connectsLoginIsASecretAndItsBrokersAreThoseOfTheFindings(String connect) throws IOException {
    Config config =
        read(
            "pipeline: {connect: %s, source: in, sink: out}\nkafka: {bootstrap-servers: k, properties: {ssl.key.password: hunter2}}"
                .formatted(connect));

    assertThat(config.pipeline().connect())
        .isEqualTo(
            new Config.Connect(
                "https://connect:8083/api",
                "me",
                new Secret("hunter2@/%41 +"),
                "in",
                "out",
                config.kafka()));
    assertThat(config + new String(SerializationUtils.serialize(config), ISO_8859_1))
        .doesNotContain("hunter2");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "{connect: 'me:hunter2@connect:8083', source: a, sink: b}|not a URL",
        "{connect: 'http://c', source: a, sink: b}|Connect's brokers",
        "{connect: 'http://c', source: a, kafka: {bootstrap-servers: k}}|'sink' is missing",
        "{source: a, sink: b}|it needs connect",
        "{position-query: SELECT 1, max-delay: 5s}|does not go with position-query",
        "{ordered: true}|Add heartbeat",
        "{lanes: 5000}|at most 1024",
        "{max-delay: 5ms}|at least 1s"
      })
  void mistakesAreNamed(String section, String cause) {
    assertThatThrownBy(() -> read("pipeline: " + section))
        .hasMessageContaining("line 5")
        .hasMessageContaining(cause)
        .hasMessageNotContaining("hunter2");
  }
}

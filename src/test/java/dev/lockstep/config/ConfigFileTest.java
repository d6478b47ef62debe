package dev.lockstep.config;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lockstep.model.Endpoint;
import dev.lockstep.model.Fingerprint;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.Side;
import dev.lockstep.model.spec.Filter;
import dev.lockstep.model.spec.MaxLoad;
import dev.lockstep.model.spec.Scope;
import dev.lockstep.model.spec.SweepWindow;
import dev.lockstep.model.spec.TableSpec;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConfigFileTest {
  private static final String MINIMAL =
      """
      name: orders
      source: postgresql://old/shop
      target: postgresql://new/shop
      tables: [orders]
      """;
  private static final String PASSWORD = "p@ss/w%41rd #+:?";

  @TempDir Path folder;

  private Config read(String text) throws IOException {
    return read(text.getBytes(UTF_8));
  }

  private Config read(byte[] bytes) throws IOException {
    return ConfigFile.read(
        Files.write(folder.resolve("watch.yaml"), bytes),
        Map.of("PASSWORD", PASSWORD, "URL", "postgres://u:p%40@h:1/d")::get);
  }

  @Test
  void readsEveryKey() throws IOException {
    Config config =
        read(
            """
            name: orders
            source: postgresql://app:${PASSWORD}@old-db/shop?sslmode=require
            target:
              url: ${URL}
              user: $${literal}
              stream: false
            tables:
              - public.orders
              - billing.*
              - source: public.items
                target: shop.items
                key: [id]
                ignore: synced_at
                columns: [price%]
                rename: {paid: settled}
                where: paid
                target-where: settled
            rounds: {grace: 1.5 s, confirm: 3, max-lag: 2min, max-open: 10}
            sweep: {every: 1d, unstreamed-every: 500ms, fingerprint: streamed, max-rows-per-second: 500}
            state-dir: ../elsewhere
            values: no
            heartbeat: public.beat
            billing: {bytes-per-day: 1.5 GB, rounds-every: 1m, sweep-every: 2d}
            bigquery: {project: p, dataset: d, endpoint: "localhost:1", credentials: key.json, timeout: 1m,
              tables: [{source: orders, target: copy}], batch-size: 5, every: 30s, repair: true}
            kafka: {bootstrap-servers: [a:1, b:2], topic: t, properties: {sasl.jaas.config: "${PASSWORD}"}}
            """);
    assertThat(config)
        .isEqualTo(
            new Config(
                "orders",
                new Endpoint(
                    "postgresql",
                    "old-db",
                    0,
                    "shop",
                    "app",
                    PASSWORD,
                    Map.of("sslmode", "require")),
                new Endpoint("postgres", "h", 1, "d", "${literal}", "p@", Map.of()),
                Set.of(Side.TARGET),
                List.of(
                    new TableSpec("public.orders", null, Scope.WHOLE),
                    new TableSpec("billing.*", null, Scope.WHOLE),
                    new TableSpec(
                        "public.items",
                        "shop.items",
                        new Scope(
                            List.of("id"),
                            List.of("synced_at"),
                            List.of("price%"),
                            Map.of("paid", "settled"),
                            false,
                            new Filter("paid", null),
                            new Filter("settled", null)))),
                new Config.RoundSettings(Duration.ofMillis(1500), 3, Duration.ofMinutes(2), 10),
                new Config.SweepSettings(
                    Duration.ofDays(1),
                    Duration.ofMillis(500),
                    Fingerprint.STREAMED,
                    500,
                    MaxLoad.DEFAULT,
                    SweepWindow.ALWAYS),
                folder.resolveSibling("elsewhere").toString(),
                false,
                "public.beat",
                Config.Pipeline.UNKNOWN,
                new Config.Kafka("a:1,b:2", "t", Map.of("sasl.jaas.config", PASSWORD)),
                new Config.Billing(1_500_000_000, Duration.ofMinutes(1), Duration.ofDays(2)),
                new Config.Loading(
                    new Endpoint(
                        "bigquery",
                        "p",
                        0,
                        "d",
                        null,
                        null,
                        Map.of(
                            "endpoint",
                            "localhost:1",
                            "timeout",
                            "60",
                            "credentials_path",
                            folder.resolve("key.json").toString())),
                    List.of(new TableSpec("orders", "copy", Scope.WHOLE)),
                    5,
                    Duration.ofSeconds(30),
                    true,
                    null),
                Config.Operations.DEFAULT,
                Config.Safeguards.DEFAULT));
    assertThat(config.toString()).doesNotContain(PASSWORD, ":p@");
  }

  @Test
  void hasTheDocumentedDefaults() throws IOException {
    Config config = read(MINIMAL);
    assertThat(config.rounds())
        .isEqualTo(
            new Config.RoundSettings(Duration.ofSeconds(2), 2, Duration.ofSeconds(60), 100_000));
    assertThat(config.state().root()).isEqualTo(folder.resolve("state"));
    assertThat(config.values()).isTrue();
  }

  @Test
  void readsAFileHoweverAnEditorSavedIt() throws IOException {
    Config clean = read(MINIMAL);
    assertThat(read("\ufeff" + MINIMAL.replace("\n", "  \r\n"))).isEqualTo(clean);
    assertThat(read(("\ufeff" + MINIMAL).getBytes(StandardCharsets.UTF_16LE))).isEqualTo(clean);
    assertThat(read("---\n" + MINIMAL + "kafka:\n# the end")).isEqualTo(clean);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          state_dir: x                       | line 5: unknown key 'state_dir'. Did you mean 'state-dir'?
          rounds: {maxlag: 5s}               | line 5: rounds: unknown key 'maxlag'. Did you mean 'max-lag'?
          rounds: {grace: 5}                 | line 5: grace: '5' is not a length of time
          rounds: {confirm: 0}               | line 5: confirm: '0' is not a whole number
          rounds: {max-lag: 0s}              | give at least 1s
          name: again                        | line 5: 'name' is given twice
          values: maybe                      | 'maybe' is neither true nor false
          heartbeat: ${ABSENT}               | the environment variable ABSENT is not set
          kafka: {topic: t}                  | 'bootstrap-servers' is missing
          kafka: {password: "hunter2}        | not valid YAML
          url postgresql://u:hunter2@h/d: x  | line 5: unknown key on this line
          """)
  void anErrorGivesTheLineAndNoSecret(String line, String message) {
    assertThatThrownBy(() -> read(MINIMAL + line + "\n"))
        .isInstanceOf(LockstepException.class)
        .hasMessageContaining(message)
        .hasMessageNotContaining("hunter2");
  }

  @Test
  void aTabForIndentationIsNamed() {
    assertThatThrownBy(() -> read(MINIMAL + "rounds:\n\tgrace: 1s\n"))
        .hasMessageContainingAll("line 6", "TAB");
  }
}

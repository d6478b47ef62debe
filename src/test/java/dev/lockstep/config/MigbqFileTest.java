package dev.lockstep.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lockstep.model.Endpoint;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.spec.TableSpec;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MigbqFileTest {
  private static final String OUT = "out: {type: bigquery, project: p, dataset: d}\n";

  @TempDir Path folder;

  private Config read(String name, String text) throws IOException {
    return ConfigFile.read(
        Files.writeString(folder.resolve(name), text),
        Map.of("HOST", "db", "SECRET", "hunter2")::get);
  }

  @Test
  void readsAPlainFileAsMigbqDoes() throws IOException {
    Config config =
        read(
            "config.yml",
            """
            in: {type: mysql, host: old, host: db, user: u, password: '${SECRET}', port: 3307, database: shop,
              tables: [a, b], batch_size: 50000, temp_csv_path: /temp, anything: else}
            meta: {type: pgsql, host: other, user: m, database: progress, table: marks}
            """
                + OUT);
    assertThat(config.source())
        .isEqualTo(new Endpoint("mysql", "db", 3307, "shop", "u", "${SECRET}", Map.of()));
    assertThat(config.target()).hasToString("bigquery://p/d");
    assertThat(config.loading().tables()).extracting(TableSpec::source).containsExactly("a", "b");
    assertThat(config.loading().batchRows()).isEqualTo(50_000);
    assertThat(config.loading().migbq())
        .isEqualTo(
            new Config.Migbq(
                new Endpoint("postgresql", "other", 0, "progress", "m", null, Map.of()),
                "marks",
                "migrationmetadatalog"));
    assertThat(config.state().root()).isEqualTo(folder.resolve("lockstep-state"));
  }

  @Test
  void aTemplateIncludesFilesAsWindowsSavesThem() throws IOException {
    Files.writeString(
        folder.resolve("connect.yml"),
        "\ufeff  host: {{ env['HOST'] }}\r\n  database: {{ env.UNSET | default('shop') }}\r\n");
    Config config =
        read(
            "config.j2.yml",
            "\ufeffin:\r\n"
                + "  type: mysql\r\n"
                + "{% include \"connect.yml\" %}\r\n"
                + "  tables:\r\n"
                + "{% for n in range(2) %}\r\n"
                + "    - t{{ n }}\r\n"
                + "{% endfor %}\r\n"
                + OUT);
    assertThat(config.source()).hasToString("mysql://db/shop");
    assertThat(config.tables()).extracting(TableSpec::source).containsExactly("t0", "t1");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          {% include 'gone.yml' %}                       | there is no config file
          {% if env.SECRET %}                            | not a valid Jinja template
          {{ env.SECRET / 0 }}                           | not a valid Jinja template
          in: {type: mysql, host: {{ env.UNSET }}, a: b} | host: it has no value
          """)
  void aBadTemplateNamesItsCauseAndNoSecret(String text, String cause) {
    assertThatThrownBy(() -> read("config.j2.yml", OUT + text))
        .isInstanceOf(LockstepException.class)
        .hasMessageContaining(cause)
        .hasMessageNotContaining("hunter2");
  }

  @Test
  void aSqlServerMayBeTrusted() throws IOException {
    assertThat(
            read(
                    "config.yml",
                    "in: {type: mssql, host: db, database: shop, tables: [a],"
                        + " trustServerCertificate: true}\n"
                        + OUT)
                .source())
        .isEqualTo(Endpoint.parse("mssql://db/shop?trustServerCertificate=true"));
  }
}

package dev.lockstep.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lockstep.model.Endpoint;
import dev.lockstep.model.Side;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReladiffRunFileTest {
  private static final String FILE =
      """
      [database.old]
      driver = "mysql"
      user = "app"
      password = "${PASSWORD}"
      ssl_mode = "REQUIRED"

      [run.default]
      min_age = "5 min"
      1.database = "old"
      1.table = "a"
      2.database = "postgresql://app:${PASSWORD}@h/d"
      2.table = "b"
      """;
  private static final String PASSWORD = "p@/%41#";

  @TempDir Path folder;

  private List<Object> read(String text) throws IOException {
    ReladiffRunFile file =
        new ReladiffRunFile(
            Files.writeString(folder.resolve("runs.toml"), text),
            null,
            Map.of("PASSWORD", PASSWORD)::get);
    return List.of(
        file.options(List.of("min_age")).get(0).values(),
        file.endpoint(Side.SOURCE),
        file.endpoint(Side.TARGET),
        file.table(Side.TARGET));
  }

  @Test
  void aFileAsPeopleSaveItReadsTheSame() throws IOException {
    for (String text :
        List.of(
            FILE,
            "\ufeff" + FILE,
            FILE.replace("\n", "\r\n"),
            FILE.replace(" = ", "\t=\t").replace("\n", " \n\t"),
            FILE.strip())) {
      assertThat(read(text))
          .containsExactly(
              List.of("5 min"),
              new Endpoint(
                  "mysql", "localhost", 0, "", "app", PASSWORD, Map.of("ssl_mode", "REQUIRED")),
              new Endpoint("postgresql", "h", 0, "d", "app", PASSWORD, Map.of()),
              "b");
    }
    assertThat(Stream.of("5 s", "5s", "5000ms", "2s 3 seconds").map(Durations::parse))
        .containsOnly(Duration.ofSeconds(5));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          min_age          | minage        | line 8: unknown key 'minage'. Did you mean 'min_age'?
          "${PASSWORD}"    | hunter2       | line 4: not valid TOML
          "${PASSWORD}"    | "${UNSET}"    | line 4: password: the environment variable UNSET is not set
          = "old"          | = "olde"      | line 9: database: 'olde' is neither a URL nor one of the file's databases: old
          driver = "mysql" | port = 3306   | line 1: old: 'driver' is missing
          2.table = "b"    | threads = 2   | line 12: unknown key 'threads'
          2.table = "b"    | 2.threads = 2 | [run.default] has no 2.table
          """)
  void aMistakeIsNamedWithItsLine(String right, String wrong, String message) {
    assertThatThrownBy(() -> read(FILE.replace(right, wrong)))
        .hasMessageContaining(message)
        .hasMessageNotContaining("hunter2");
  }

  @Test
  void bigQueryHasAProjectAndADataset() throws IOException {
    assertThat(
            read("[database.old]\ndriver = \"bigquery\"\nproject = \"p-1\"\ndataset = \"d\"\n"
                    + FILE.substring(FILE.indexOf("[run")))
                .get(1))
        .isEqualTo(Endpoint.parse("bigquery://p-1/d"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          snowflake | account = "acme", database = "shop", schema = "sales" | snowflake://acme/shop/sales
          trino     | host = "h", catalog = "hive", schema = "sales"        | trino://h/hive/sales
          """)
  void aDatabaseWithASchemaIsWhatItsUrlIs(String driver, String fields, String url)
      throws IOException {
    Path file =
        Files.writeString(
            folder.resolve("runs.toml"),
            "database.far = {driver = \"%s\", %s}\n".formatted(driver, fields) + FILE);
    assertThat(new ReladiffRunFile(file, null, name -> null).database("far"))
        .contains(Endpoint.parse(url));
  }
}

package dev.lockstep.config;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lockstep.model.LockstepException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.commons.lang3.SerializationUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SecretsTest {
  @TempDir Path folder;

  private Config read(String source) throws IOException {
    return ConfigFile.read(
        Files.writeString(
            folder.resolve("a.yaml"),
            "name: a\ntables: [t]\ntarget: postgresql://b/b\nsource:" + source + "\n"),
        name -> null);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "\n  url: postgresql://a/a\n  password: *hunter2",
        "\n  url: postgresql://a/a\n  password: &hunter2",
        "\n  url: postgresql://a/a\n  password: !hunter2",
        "\n  url: postgresql://a/a\n  password: !hunter2!x",
        " {url: 'postgresql://a/a', password: a,hunter2}"
      })
  void aPasswordThatYamlMisreadsIsRefusedAndNotRepeated(String source) {
    assertThatThrownBy(() -> read(source))
        .isInstanceOf(LockstepException.class)
        .hasMessageContainingAll("line", "uote")
        .hasMessageNotContaining("hunter2");
  }

  @Test
  void everyOptionIsSealedInAJob() throws IOException {
    Config config =
        read(
            " postgresql://a/a?odd=hunter2\n"
                + "kafka: {bootstrap-servers: k, properties: {odd: hunter2}}");
    assertThat(new String(SerializationUtils.serialize(config), ISO_8859_1))
        .doesNotContain("hunter2");
    assertThat(SerializationUtils.clone(config)).isEqualTo(config);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "jdbc:sqlserver://db;databaseName=%s;password=%s",
        "jdbc:oracle:thin:app/%2$s@//db:1521/%1$s",
        "jdbc:db2://app:%2$s@db/%1$s"
      })
  void aVerdictIsAboutTheWholeJdbcUrlButForItsPassword(String url) throws IOException {
    String scope = read(" " + url.formatted("one", "hunter2")).scope();
    assertThat(scope)
        .doesNotContain("hunter2")
        .isEqualTo(read(" " + url.formatted("one", "other")).scope());
    assertThat(scope).isNotEqualTo(read(" " + url.formatted("two", "hunter2")).scope());
  }
}

package dev.lockstep.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.testing.Launch;
import dev.lockstep.testing.MavenMirror;
import dev.lockstep.testing.Servers;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Map;
import org.apache.commons.lang3.StringUtils;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** URLs that cannot be opened. */
@Tag("jdbc")
class DriversIT {
  @TempDir Path folder;

  private static Ran diff(String url) {
    return Ran.lockstep("diff", url, "t", "u");
  }

  @Test
  void anUnknownSchemeListsTheKnownOnes() {
    diff("db2://host/shop")
        .isRefused(
            "no connector for db2://",
            "postgresql",
            "clickhouse",
            "trino",
            "presto",
            "mssql",
            "oracle",
            "snowflake",
            "vertica",
            "jdbc");
  }

  /** Nothing is connected to, since there is no driver. */
  @ParameterizedTest
  @ValueSource(strings = {"oracle", "snowflake", "vertica"})
  void aDriverThatIsLeftOutIsNamed(String scheme) {
    assertThat(
            Launch.start(
                    folder,
                    Map.of("LOCKSTEP_DRIVERS", folder.toString()),
                    "diff",
                    scheme + "://app:hunter2@127.0.0.1:1/shop",
                    "t",
                    "u")
                .exits(2)
                .err())
        .contains("lockstep drivers add " + scheme)
        .doesNotContain("hunter2")
        .hasLineCount(1);
  }

  @Test
  void theCommandInTheErrorAddsTheDriver() throws SQLException, IOException, URISyntaxException {
    String url = "jdbc:h2:" + folder.resolve("shop") + ";USER=app;PASSWORD=hunter2";
    try (Connection connection = DriverManager.getConnection(url);
        Statement statement = connection.createStatement()) {
      statement.execute(
          "CREATE TABLE t (id int PRIMARY KEY) AS SELECT 1; CREATE TABLE u (id int PRIMARY KEY)");
    }
    Map<String, String> drivers =
        Map.of("LOCKSTEP_DRIVERS", folder.resolve("it's here").toString());
    String error = Launch.start(folder, drivers, "diff", url, "t", "u").exits(2).err();
    String artifact = StringUtils.substringAfter(error, "lockstep drivers add ").strip();
    MavenMirror mirror = new MavenMirror(folder);
    Path served =
        mirror.serve(
            artifact,
            Path.of(
                org.h2.Driver.class.getProtectionDomain().getCodeSource().getLocation().toURI()));
    byte[] whole = Files.readAllBytes(served);
    Files.writeString(served, "damaged");
    assertThat(
            Launch.start(folder, drivers, "drivers", "add", artifact, "--settings", mirror.settings)
                .exits(2)
                .err())
        .contains("cannot fetch", "Checksum");
    Files.write(served, whole);
    Launch.start(folder, drivers, "drivers", "add", artifact, "--settings", mirror.settings)
        .exits(0);
    assertThat(Launch.start(folder, drivers, "diff", url, "t", "u").exits(1).out())
        .isEqualTo("- 1\n");
    assertThat(Launch.start(folder, drivers, "diff", url + "3", "t", "u", "--debug").exits(2).err())
        .contains("refused the login")
        .doesNotContain("hunter2");
  }

  @ParameterizedTest
  @ValueSource(strings = {"jdbc:sqlite:%s", "jdbc:h2:%s"})
  void aMistypedPathMakesNoDatabase(String url) {
    diff(url.formatted(folder.resolve("shop"))).isRefused("shop");
    assertThat(folder).isEmptyDirectory();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "clickhouse://app:hunter2@127.0.0.1:%d/shop",
        "mssql://app:hunter2@127.0.0.1:%d/shop?loginTimeout=1"
      })
  void aServerThatIsAwayIsNamed(String url) {
    Ran ran = diff(url.formatted(Servers.freePort()));
    ran.isRefused("cannot read the source", "that the server is up");
    assertThat(ran.err()).doesNotContain("hunter2");
    assertThat(ran.err().contains("SQL Server has not been run against a real server"))
        .isEqualTo(url.startsWith("mssql"));
  }

  @Test
  void commonMistakesInAUrlAreNamed() {
    diff("clickhouse://127.0.0.1:9000/shop").isRefused("native protocol", "8123");
    diff("trino://app@127.0.0.1:1/").isRefused("names no catalog");
  }
}

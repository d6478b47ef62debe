package dev.lockstep.addon;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.connector.clickhouse.ClickHouseContractIT;
import dev.lockstep.connector.trino.TrinoConnector;
import dev.lockstep.model.Side;
import dev.lockstep.testing.Cloud;
import dev.lockstep.testing.Engine;
import dev.lockstep.testing.Launch;
import dev.lockstep.testing.Loading;
import dev.lockstep.testing.LocalRedis;
import dev.lockstep.testing.MavenMirror;
import dev.lockstep.testing.Scratch;
import dev.lockstep.testing.Scratches;
import dev.lockstep.testing.Waiting;
import dev.lockstep.testing.Watching;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.eclipse.aether.artifact.DefaultArtifact;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

@Tag("operations")
class SmallArchiveIT {
  @TempDir static Path folder;
  private static Path archive;
  private static Path home;
  private static MavenMirror mirror;

  @RegisterExtension final Watching watch = new Watching();
  @RegisterExtension final Scratches scratches = new Scratches();
  @RegisterExtension final Cloud cloud = new Cloud();
  @TempDir Path drivers;

  @BeforeAll
  static void unpack() throws IOException {
    String version = Launch.run(folder, "--version").out().strip().replace(' ', '-');
    archive = Path.of("target", version + ".tar.gz").toAbsolutePath();
    Launch.program(folder, Map.of(), "tar", "xzf", archive).exits(0);
    home = folder.resolve(version);
    mirror = new MavenMirror(folder);
  }

  private Launch lockstep(Object... arguments) {
    return Launch.program(
        folder,
        Map.of("LOCKSTEP_DRIVERS", drivers.toString()),
        Stream.concat(Stream.of(home.resolve("bin/lockstep")), Stream.of(arguments)).toArray());
  }

  private static void serve(String addon) throws IOException {
    for (String line : Files.readAllLines(home.resolve(PinnedJar.LIST))) {
      if (line.startsWith(addon + " ")) {
        DefaultArtifact jar = new DefaultArtifact(line.split(" ", -1)[1]);
        String classifier = jar.getClassifier().isEmpty() ? "" : "-" + jar.getClassifier();
        mirror.serve(
            jar.toString(),
            Path.of(
                "target/lib", jar.getArtifactId() + "-" + jar.getVersion() + classifier + ".jar"));
      }
    }
  }

  private void add(String addon) throws IOException {
    serve(addon);
    lockstep("drivers", "add", addon, "--settings", mirror.settings).exits(0);
  }

  @Test
  void itWatchesMySqlAgainstPostgresWithNoAddon() throws IOException {
    assertThat(Files.size(archive)).isLessThan(200_000_000);
    Scratch source = scratches.on(Engine.MYSQL_8_4);
    source.execute("CREATE TABLE t (id int PRIMARY KEY)", "INSERT INTO t VALUES (1), (2)");
    watch.db.target("CREATE TABLE t (id int PRIMARY KEY)", "INSERT INTO t VALUES (1), (2)");
    watch.withoutPipeline().set("source", source.url()).set("tables", "[t]");
    lockstep("diff", watch.file()).exits(0);
    Launch running = watch.keep(lockstep("watch", watch.file()));
    Waiting.untilAsserted(() -> assertThat(running.out()).as("%s", running).contains("in-sync"));
    source.execute("DELETE FROM t WHERE id = 2");
    watch.awaitOpenInKafka("extra t 2");
    assertThat(lockstep("diff", watch.file(), "--cluster", "127.0.0.1:1").exits(2).err())
        .contains("full archive");
  }

  @Test
  void itComparesRedisWithNoAddon() {
    try (LocalRedis source = new LocalRedis(LocalRedis.Build.REDIS_7);
        LocalRedis target = new LocalRedis(LocalRedis.Build.REDIS_7)) {
      source.run("SET a 1");
      target.run("SET a 1");
      lockstep("redis", "--source", source.url(), "--target", target.url()).exits(0);
    }
  }

  @Test
  void aMissingAddonIsNamedAndFetchedOnlyIfItIsSound() throws IOException {
    Files.writeString(folder.resolve("a.csv"), "id,n\n1,2\n");
    Files.writeString(folder.resolve("b.csv"), "id,n\n1,3\n");
    assertThat(lockstep("diff", "a.csv", "b.csv", "-k", "id").exits(2).err())
        .contains("lockstep drivers add duckdb");
    assertThat(lockstep("demo").exits(2).err()).contains("lockstep drivers add demo");

    // The repository vouches for this jar, but it is not the one that Lockstep was built with.
    String trino = new TrinoConnector().library().orElseThrow().artifact();
    mirror.serve(
        trino,
        Files.writeString(
            folder.resolve("trino-jdbc-" + StringUtils.substringAfterLast(trino, ":") + ".jar"),
            "other"));
    assertThat(lockstep("drivers", "add", "trino", "--settings", mirror.settings).exits(2).err())
        .contains("does not have the checksum");
    assertThat(drivers).isEmptyDirectory();

    add("duckdb");
    assertThat(lockstep("diff", "a.csv", "b.csv", "-k", "id").exits(1).out()).contains("1, 3");
    assertThat(lockstep("drivers").exits(0).out())
        .containsPattern("duckdb +installed")
        .containsPattern("demo +not installed");
  }

  @Test
  @Tag("heavy")
  void theDemoRunsOnItsAddon() throws IOException {
    add("demo");
    assertThat(drivers.toFile().list()).noneMatch(jar -> jar.matches(".*(darwin|windows|arm64).*"));
    lockstep("demo").exits(0);
  }

  @Test
  @Tag("heavy")
  void clickHouseIsReadThroughItsAddon() throws IOException {
    Scratch source = ClickHouseContractIT.scratch(scratches);
    source.execute(
        "CREATE TABLE t (id Int32) ENGINE = MergeTree ORDER BY id", "INSERT INTO t VALUES (1)");
    watch.db.target("CREATE TABLE t (id int PRIMARY KEY)", "INSERT INTO t VALUES (1)");
    add("clickhouse");
    lockstep("diff", source.url(), "t", watch.db.url(Side.TARGET), "t").exits(0);
  }

  @Test
  @Tag("heavy")
  void bigQueryIsLoadedThroughItsAddon() throws IOException {
    Loading loading = new Loading(scratches.on(Engine.POSTGRES), cloud, folder);
    loading.table(5);
    Path config = loading.config("batch-size: 3");
    assertThat(lockstep("load", "run", config).exits(2).err())
        .contains("lockstep drivers add bigquery");
    add("bigquery");
    lockstep("load", "run", config).exits(0);
    loading.assertLoadedOnce();
    lockstep("load", "sync", config, "--checksum").exits(0);
  }
}

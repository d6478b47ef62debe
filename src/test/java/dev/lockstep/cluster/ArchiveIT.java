package dev.lockstep.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.testing.Launch;
import dev.lockstep.testing.LocalFlink;
import dev.lockstep.testing.Servers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.jar.JarFile;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("operations")
class ArchiveIT {
  @Test
  void theJobJarHasNeitherFlinkNorTheDemosServers() throws IOException {
    try (JarFile jar = new JarFile(LocalFlink.JOB_JAR.toFile())) {
      assertThat(
              jar.stream()
                  .map(ZipEntry::getName)
                  .filter(
                      name ->
                          name.matches(
                              "(org/apache/flink/runtime/[a-z]+/|kafka/|io/zonky/|org/rocksdb/|scala/).*class|postgres-.*"))
                  .limit(5))
          .isEmpty();
      assertThat(jar.getEntry("org/apache/kafka/clients/producer/KafkaProducer.class")).isNotNull();
    }
  }

  @Test
  void aClusterOpensAllThatTheLauncherDoes() throws IOException {
    assertThat(
            Pattern.compile("--add-opens=\\S+")
                .matcher(Files.readString(Path.of("bin/lockstep")))
                .results()
                .map(MatchResult::group))
        .isNotEmpty()
        .isSubsetOf(LocalFlink.jvmOptions().split(" ", -1));
  }

  @Test
  void theFullArchiveRunsByItselfAndCompletes(@TempDir Path folder) throws IOException {
    String version = Launch.run(folder, "--version").out().strip().replace(' ', '-');
    Launch.program(
            folder,
            Map.of(),
            "tar",
            "xzf",
            Path.of("target", version + "-full.tar.gz").toAbsolutePath())
        .exits(0);
    Path home = Files.move(folder.resolve(version), folder.resolve("some where"));
    Path tools = Files.createDirectory(folder.resolve("tools"));
    for (String tool : List.of("bash", "dirname", "readlink")) {
      Files.createSymbolicLink(tools.resolve(tool), Servers.onPath(tool));
    }
    Path link = Files.createSymbolicLink(tools.resolve("lockstep"), home.resolve("bin/lockstep"));
    Files.writeString(folder.resolve("a.csv"), "id,n\n1,2\n");
    Files.writeString(folder.resolve("b.csv"), "id,n\n1,3\n");
    assertThat(
            Launch.program(
                    folder,
                    Map.of("PATH", tools.toString(), "JAVA_HOME", System.getProperty("java.home")),
                    link,
                    "diff",
                    "a.csv",
                    "b.csv",
                    "-k",
                    "id")
                .exits(1)
                .out())
        .contains("1, 3");

    assertThat(
            Launch.program(
                    home,
                    Map.of(),
                    "bash",
                    "-c",
                    ". completion/lockstep.bash; COMP_WORDS=(lockstep watch --clu); COMP_CWORD=2;"
                        + " COMP_LINE='lockstep watch --clu'; _complete_lockstep 2>/dev/null; echo"
                        + " \"${COMPREPLY[@]}\"")
                .exits(0)
                .out())
        .isEqualTo("--cluster\n");
    assertThat(
            Files.readAllLines(home.resolve("k8s/Dockerfile")).stream()
                .filter(line -> line.startsWith("COPY"))
                .flatMap(
                    line ->
                        Stream.of(line.split(" ")).skip(1).filter(word -> !word.startsWith("/"))))
        .hasSize(6)
        .allMatch(copied -> Files.exists(home.resolve(copied)));
  }
}

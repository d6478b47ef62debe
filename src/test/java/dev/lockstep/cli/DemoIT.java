package dev.lockstep.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.testing.Launch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("watch")
class DemoIT {
  @Test
  void theDemoFindsWhatItPlantsAndCleansUp(@TempDir Path folder) throws IOException {
    Path temporary = Files.createDirectory(folder.resolve("tmp"));
    try (Launch demo =
        Launch.start(folder, Map.of("JAVA_OPTS", "-Djava.io.tmpdir=" + temporary), "demo")) {
      assertThat(demo.exit()).as("%s", demo).isZero();
      assertThat(demo.out())
          .contains(
              "with 0 findings",
              "missing   public.customers  id=1001",
              "price: 7.99 -> 0.99",
              "extra     public.orders  id=0",
              "ended in sync");
      assertThat(temporary.toFile().list()).noneMatch(name -> name.startsWith("lockstep"));
    }
  }
}

package dev.lockstep.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lockstep.model.Side;
import dev.lockstep.model.result.TableReport;
import dev.lockstep.testing.Databases;
import dev.lockstep.testing.Launch;
import dev.lockstep.testing.Waiting;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** A diff that is cut short, and goes on. */
@Tag("postgres")
class ResumeIT {
  private static final int ROWS = 120_000;

  @RegisterExtension final Databases db = new Databases();
  @TempDir Path folder;

  @BeforeEach
  void fill() {
    db.both(
        "CREATE TABLE t (id int PRIMARY KEY, n float8)",
        "INSERT INTO t SELECT id, id FROM generate_series(1, %d) id".formatted(ROWS),
        "ANALYZE t",
        "CREATE TABLE broken (id int)",
        "CREATE FUNCTION readable(key int) RETURNS boolean STABLE LANGUAGE sql AS 'SELECT 1 / (1 -"
            + " count(*)) = 1 FROM broken WHERE id = key'");
    db.target(
        "UPDATE t SET n = 0 WHERE id IN (5, 60000)",
        "DELETE FROM t WHERE id = 119000",
        "UPDATE t SET n = n + 0.001 WHERE id = 6");
  }

  private Path file() {
    return folder.resolve("progress");
  }

  private Object[] command(String name, Object... options) {
    return TransformsIT.with(
        new Object[] {
          name,
          db.url(Side.SOURCE),
          "t",
          db.url(Side.TARGET),
          "t",
          "--resume",
          file(),
          "--format",
          "jsonl",
          "--tolerance",
          "0.01"
        },
        options);
  }

  private static JsonNode summary(Ran ran) {
    return ran.records().get(ran.records().size() - 1);
  }

  @Test
  void afterAKillTheSameCommandCoversTheWholeAndReadsOnlyTheRest() throws IOException {
    try (Launch first =
        Launch.start(
            folder,
            Map.of(),
            command("diff", "--max-rows-per-second", 20_000, "--max-lag", "0s", "-j", 1))) {
      Waiting.until("half is done", () -> first.out().contains("60000"));
      Ran.lockstep(command("diff", "--max-lag", "0s")).isRefused("another run is using");
    }
    assertThat(Files.getPosixFilePermissions(file()))
        .isEqualTo(PosixFilePermissions.fromString("rw-------"));
    // It would be found if its range were read again.
    db.target("DELETE FROM t WHERE id = 7");

    Ran ran = Ran.lockstep(command("diff", "--max-lag", "0s")).exits(1);

    assertThat(TransformsIT.findings(ran))
        .containsExactly("changed 5", "changed 60000", "missing 119000");
    assertThat(summary(ran).path("source_rows").asInt()).isEqualTo(ROWS);
    assertThat(
            summary(ran).path("parts").valueStream().map(part -> part.path("source_rows").asInt()))
        .hasSize(2)
        .allMatch(rows -> rows > 0 && rows < ROWS);
    assertThat(file()).doesNotExist();
  }

  @Test
  void aSummaryGoesOnPastARangeThatFailed() {
    Object[] summary = command("summary", "-w", "id <> 60001 OR readable(id)");
    db.target("INSERT INTO broken VALUES (60001)");
    assertThat(Ran.lockstep(summary).saved().notCompared())
        .singleElement()
        .asString()
        .contains("division by zero");
    db.target("DELETE FROM broken");

    Ran ran = Ran.lockstep(summary).exits(1);

    assertThat(ran.table().rows())
        .isEqualTo(new TableReport.Rows(ROWS, ROWS - 1, ROWS - 3, 1, 2, 1, 0, 0));
    assertThat(ran.saved().notCompared()).isEmpty();
    assertThat(ran.saved().parts()).hasSize(2);
  }

  @Test
  void whatWasOnlyLagInTheFirstRunIsNoFinding() {
    db.source("CREATE PUBLICATION copy FOR TABLE t");
    db.target(
        "CREATE SUBSCRIPTION copy CONNECTION '"
            + db.url(Side.SOURCE)
            + "' PUBLICATION copy WITH (copy_data = false)",
        "INSERT INTO broken VALUES (118000)");
    db.stall();
    db.source("UPDATE t SET n = 1 WHERE id = 8", "DELETE FROM t WHERE id = 9");
    Object[] diff = command("diff", "-w", "id <> 118000 OR readable(id)");
    assertThat(TransformsIT.findings(Ran.lockstep(diff).exits(2))).isEmpty();
    db.target("DELETE FROM broken", "ALTER SUBSCRIPTION copy ENABLE");

    Ran ran = Ran.lockstep(diff).exits(1);

    assertThat(TransformsIT.findings(ran))
        .containsExactly("changed 5", "changed 60000", "missing 119000");
    assertThat(summary(ran).path("source_rows").asInt() - summary(ran).path("target_rows").asInt())
        .isOne();
  }

  @Test
  void aFileOfSomethingElseIsRefusedAndLeftAsItIs() throws IOException {
    Ran.lockstep(command("diff", "--limit", 1, "--max-lag", "0s")).exits(1);
    Ran.lockstep(command("diff", "--max-lag", "0s", "--ignore", "n"))
        .isRefused("other databases, tables or options");
    Ran.lockstep(command("summary", "--max-lag", "0s"))
        .isRefused("other databases, tables or options");
    db.target("TRUNCATE t");
    Ran.lockstep(command("diff", "--max-lag", "0s"))
        .isRefused("public.t has been altered, truncated or replaced since");
    Files.delete(file());
    Ran.lockstep(command("diff", "--limit", 1, "--max-lag", "0s")).exits(1);
    db.both("ALTER TABLE t ADD more int");
    Ran.lockstep(command("diff", "--max-lag", "0s"))
        .isRefused("public.t has been altered, truncated or replaced since");

    // The table name no longer matches the index of the file.
    byte[] bytes = Files.readAllBytes(file());
    bytes[new String(bytes, StandardCharsets.ISO_8859_1).indexOf("public.t")] ^= 1;
    Files.write(file(), bytes);
    Ran.lockstep(command("diff", "--max-lag", "0s")).isRefused("is damaged");

    String notes = "my notes\n".repeat(100);
    Files.writeString(file(), notes);
    Ran.lockstep(command("diff")).isRefused("was not made by --resume");
    assertThat(file()).hasContent(notes);
  }
}

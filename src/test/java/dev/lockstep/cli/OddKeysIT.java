package dev.lockstep.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.model.result.TableReport;
import dev.lockstep.testing.Engine;
import dev.lockstep.testing.Scratch;
import dev.lockstep.testing.Scratches;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Where the SQL that Lockstep writes for its users could part from its own comparison. */
@Tag("postgres")
class OddKeysIT {
  @RegisterExtension final Scratches scratches = new Scratches();

  @Test
  void aChecksumLeavesOutWhatHasSeveralSpellings() {
    Scratch source = scratches.on(Engine.POSTGRES);
    Scratch target = scratches.on(Engine.POSTGRES);
    String columns = "id int PRIMARY KEY, j json, n numeric[], s text[]";
    source.fill("t", columns, Stream.of("1, '[1,2]', '{1.0}', '{a}'"));
    target.fill("t", columns, Stream.of("1, '[1, 2]', '{1.00}', '{a}'"));
    TableReport.Proof proof = Ran.between("summary", source, target).exits(0).table().proof();
    assertThat(proof.columns()).containsExactly("id", "s");
    assertThat(proof.caveats()).anyMatch(caveat -> caveat.endsWith("j, n"));
  }

  @Test
  @Tag("mysql")
  void aCollationNeitherWidensNorStopsAMatchOfKeys() {
    Scratch db = scratches.on(Engine.MYSQL_8_4);
    db.fill("a", "k varchar(5) COLLATE utf8mb4_general_ci, v int", Stream.of("'a', 1"));
    db.fill("b", "k varchar(5) COLLATE utf8mb4_unicode_ci, v int", Stream.of("'a', 1", "'A', 2"));
    Ran summary = Ran.lockstep("summary", db.url(), "a", "b", "-k", "k", "--write-diffs").exits(1);
    assertThat(db.query("SELECT k FROM DIFF_b")).containsExactly("A");
    assertThat(db.query(summary.table().proof().queries().get(0))).containsExactly("1");
  }

  @Test
  void aRuleOfEqualityReachesANullKey() {
    Scratch db = scratches.on(Engine.POSTGRES);
    db.fill("a", "id int, v text", Stream.of("NULL, 'a'", "1, 'b'"));
    db.fill("b", "id int, v text", Stream.of("NULL, 'A'", "1, 'B'"));
    Ran.lockstep(
            "count",
            db.url(),
            "a",
            "b",
            "-k",
            "id",
            "--custom-eq",
            "v:lower(source.v) = lower(target.v)")
        .exits(0);
    assertThat(Ran.lockstep("count", db.url(), "a", "b", "-k", "id", "-l", "1").exits(1).out())
        .isEmpty();
  }

  @Test
  @Tag("duckdb")
  void whatHoldsTheComparedRowsIsNeverReplaced(@TempDir Path folder) throws IOException {
    Scratch db = scratches.on(Engine.POSTGRES);
    db.execute(
        "CREATE TABLE t (id int PRIMARY KEY) PARTITION BY RANGE (id)",
        "CREATE TABLE part PARTITION OF t DEFAULT",
        "INSERT INTO t VALUES (1)");
    Path file = Files.writeString(folder.resolve("t.csv"), "id\n2\n");
    Ran.lockstep("count", db.url(), "t", file, "--write-mode", "replace", "--output-table", "part")
        .isRefused("part of another table");
    Ran.lockstep("count", db.url(), "t", file, "--write-mode", "replace", "--output-json", file)
        .isRefused("is being compared");
    assertThat(db.query("SELECT id FROM t")).containsExactly("1");
    assertThat(file).hasContent("id\n2");
  }
}

package dev.lockstep.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lockstep.model.Side;
import dev.lockstep.testing.Databases;
import dev.lockstep.testing.Engine;
import dev.lockstep.testing.Launch;
import dev.lockstep.testing.Orders;
import dev.lockstep.testing.Scratch;
import dev.lockstep.testing.Scratches;
import dev.lockstep.testing.Servers;
import dev.lockstep.testing.SlowLink;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What a diff with the default settings costs its databases, in rows and bytes as they count. */
@Tag("postgres")
class LoadIT {
  private static final int ROWS = 120_000;

  @RegisterExtension final Databases db = new Databases();
  @RegisterExtension final Scratches scratches = new Scratches();
  @TempDir Path folder;

  /** Returns the most that either side scanned, as a multiple of the table. */
  private double scannedToFind(long changed, Scratch source, Scratch target) {
    long sourceBefore = Orders.scanned(source);
    long targetBefore = Orders.scanned(target);
    JsonNode summary = summary(source.url(), target.url());
    assertThat(
            Stream.of("changed", "missing", "extra", "source_rows", "target_rows")
                .map(count -> summary.path(count).asLong()))
        .containsExactly(changed, 0L, 0L, (long) ROWS, (long) ROWS);
    return (double)
            Math.max(Orders.scanned(source) - sourceBefore, Orders.scanned(target) - targetBefore)
        / ROWS;
  }

  private JsonNode summary(String source, String target) {
    List<JsonNode> records =
        Launch.run(folder, "diff", source, "t", target, "t", "--format", "jsonl").records();
    return records.get(records.size() - 1);
  }

  @ParameterizedTest
  @EnumSource
  @Tag("heavy")
  void aTableIsScannedAboutOnceAndAtWorstTwice(Orders shape) {
    Scratch source = db.scratch(Side.SOURCE);
    Scratch target = db.scratch(Side.TARGET);
    for (Scratch side : List.of(source, target)) {
      shape.create(side, "t", ROWS);
      side.execute("ALTER TABLE t SET (autovacuum_enabled = off)");
    }
    for (int oneIn : List.of(ROWS / 3, 2000, 500, 20)) {
      Orders.change(target, "t", oneIn, 1);
      assertThat(scannedToFind(ROWS / oneIn, source, target))
          .as("with one row in %d changed", oneIn)
          .isBetween(1.0, oneIn > 2000 ? 1.1 : 2.1);
      Orders.change(target, "t", oneIn, -1);
    }
  }

  /** Each side goes by its own index, so a row that fell between two slices would be missed. */
  @Test
  void keysThatSortDifferentlyAreSlicedAndAllCounted() {
    Servers.assumeIcu();
    Scratch source = db.scratch(Side.SOURCE);
    Scratch target = db.scratch(Side.TARGET);
    Stream.of(source, target).forEach(side -> Orders.TEXT.create(side, "t", ROWS));
    target.execute("ALTER TABLE t ALTER id TYPE text COLLATE \"und-x-icu\"");
    Orders.change(target, "t", ROWS / 3, 1);
    assertThat(scannedToFind(3, source, target)).isLessThan(2.1);
    assertThat(
            Launch.run(folder, "diff", source.url(), "t", target.url(), "t", "--debug")
                .err()
                .lines()
                .filter(line -> line.startsWith("on the target: SELECT count(*)")))
        .hasSizeGreaterThan(1);
  }

  @Test
  void partitionsAndPagesThatUpdatesHaveChurnedAreSampledToo() {
    Scratch source = db.scratch(Side.SOURCE);
    Scratch target = db.scratch(Side.TARGET);
    Stream.of(source, target).forEach(side -> Orders.BIGINT.create(side, "t", ROWS));
    source.execute(
        "ALTER TABLE t RENAME TO whole",
        "CREATE TABLE t (LIKE whole, PRIMARY KEY (id)) PARTITION BY RANGE (id)",
        "CREATE TABLE low PARTITION OF t FOR VALUES FROM (0) TO (20000) WITH (fillfactor = 40)",
        "CREATE TABLE high PARTITION OF t DEFAULT",
        "INSERT INTO t TABLE whole",
        "UPDATE low SET note = note",
        "VACUUM ANALYZE t");
    Orders.change(target, "t", ROWS / 3, 1);
    assertThat(scannedToFind(3, source, target)).isBetween(1.0, 1.1);
  }

  @Test
  @Tag("mysql")
  void aSlowLinkCarriesChecksumsAndNotTheTable() throws IOException {
    Scratch source = scratches.on(Engine.MYSQL_8_4);
    Scratch target = db.scratch(Side.TARGET);
    Stream.of(source, target).forEach(side -> Orders.BIGINT.create(side, "t", ROWS));
    Orders.change(target, "t", ROWS / 3, 1);
    try (SlowLink link = new SlowLink(source.url(), 1_000_000)) {
      JsonNode summary = summary(link.url(), target.url());
      assertThat(summary.path("changed").asLong()).isEqualTo(3);
      assertThat(summary.findValuesAsText("fingerprint")).containsExactly("portable");
      // The table is 13 MB, and the probe of the link 0.2 MB.
      assertThat(link.bytes()).isLessThan(400_000);
    }
  }

  @Test
  @Tag("mysql")
  void itNeedsNeitherWholeTableGrantsNorPreparedStatements() {
    Scratch source = db.scratch(Side.SOURCE);
    Scratch target = db.scratch(Side.TARGET);
    Scratch mySql = scratches.on(Engine.MYSQL_8_4);
    Stream.of(source, target, mySql).forEach(side -> Orders.BIGINT.create(side, "t", 20_000));
    Orders.change(source, "t", 100, 1);
    String reader = db.name + "_reader";
    source.execute(
        "CREATE ROLE " + reader + " LOGIN",
        "GRANT SELECT (id, quantity, amount, code, note, at, paid, score) ON t TO " + reader);
    mySql.execute("SET GLOBAL max_prepared_stmt_count = 0");
    try {
      for (Scratch copy : List.of(target, mySql)) {
        String url = source.url().replace("postgres@", reader + "@");
        assertThat(Launch.run(folder, "diff", url, "t", copy.url(), "t", "-w", "id > 0").err())
            .contains("0 missing, 0 extra, 200 changed")
            .doesNotContain("error");
      }
    } finally {
      mySql.execute("SET GLOBAL max_prepared_stmt_count = DEFAULT");
    }
  }
}

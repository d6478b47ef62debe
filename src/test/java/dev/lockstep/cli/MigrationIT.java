package dev.lockstep.cli;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.compare.Comparison;
import dev.lockstep.compare.Difference;
import dev.lockstep.diff.DiffListener;
import dev.lockstep.diff.DiffRun;
import dev.lockstep.diff.RowRateLimiter;
import dev.lockstep.diff.bisect.BisectSizes;
import dev.lockstep.model.Fingerprint;
import dev.lockstep.model.result.DiffSummary;
import dev.lockstep.model.result.Finding;
import dev.lockstep.model.spec.MaxLoad;
import dev.lockstep.model.spec.Scope;
import dev.lockstep.model.spec.TableSpec;
import dev.lockstep.spi.Stores;
import dev.lockstep.spi.replication.SupportsWriteDetection;
import dev.lockstep.testing.Engine;
import dev.lockstep.testing.LocalMySql;
import dev.lockstep.testing.Pair;
import dev.lockstep.testing.Scratch;
import dev.lockstep.testing.Scratches;
import dev.lockstep.testing.Servers;
import dev.lockstep.testing.Waiting;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Whole schemas, and runs that meet trouble. */
@Tag("postgres")
@Tag("mysql")
class MigrationIT {
  @RegisterExtension final Scratches scratches = new Scratches();
  @TempDir Path folder;

  @Test
  void aWholeSchemaAndItsDefinitions() throws IOException {
    Scratch source = scratches.on(Engine.POSTGRES);
    Scratch target = scratches.on(Engine.MYSQL_8_4);
    source.fill(
        "orders",
        "id bigint PRIMARY KEY, amount numeric(9, 2), note varchar(20) NOT NULL, gone int",
        Stream.of("1, 1, 'a', 0"));
    target.fill(
        "Orders",
        "id bigint, amount decimal(9, 2), note varchar(10), added int",
        Stream.of("1, 1, 'a', 0"));
    source.fill(
        "old_name", "id int PRIMARY KEY, a int, synced int", Stream.of("1, 1, 1", "2, 2, 2"));
    target.fill("new_name", "id int PRIMARY KEY, b int", Stream.of("1, 1"));
    source.fill("forgotten", "id int", Stream.of());
    target.fill("leftover", "id int", Stream.of());
    Path config =
        Files.writeString(
            folder.resolve("shop.yaml"),
            "name: shop\nsource: %s\ntarget: %s\ntables: [public.*, {source: old_name, target: new_name, rename: {a: b}, ignore: synced, where: a < 2, target-where: b < 2}]"
                .formatted(source.url(), target.url()));

    Ran diff = Ran.lockstep("diff", config);
    assertThat(diff.exit()).as("%s", diff).isEqualTo(1);
    assertThat(diff.out().lines().filter(line -> line.startsWith("schema")))
        .containsExactly(
            "schema    public.forgotten  the table is only in the source",
            "schema    public.orders  the target lacks gone (integer)",
            "schema    " + target.name() + ".leftover  the table is only in the target");
    assertThat(diff.out())
        .contains("public.old_name: 1 source rows, 1 target rows; 0 missing, 0 extra, 0 changed");

    Ran schema = Ran.lockstep("schema", config, "--format", "jsonl");
    assertThat(schema.exit()).isEqualTo(1);
    assertThat(schema.records())
        .extracting(record -> record.path("aspect").asText() + " " + record.path("column").asText())
        .containsExactly(
            "table null",
            "column gone",
            "type note",
            "nullability id",
            "nullability note",
            "key null",
            "table null",
            "column added",
            "collation note");
  }

  /** The source and the target are one server, which has three stray rows in ranges far apart. */
  private DiffSummary compareWith(
      Scratch db,
      RowRateLimiter rateLimiter,
      Consumer<String> onFirstDifference,
      List<String> heard)
      throws InterruptedException {
    db.execute(
        "SET cte_max_recursion_depth = 9999",
        "CREATE TABLE a (PRIMARY KEY (id)) WITH RECURSIVE n (id) AS (SELECT 1 UNION ALL SELECT id +"
            + " 1 FROM n WHERE id < 3000) SELECT id FROM n");
    db.execute(
        "CREATE TABLE b (PRIMARY KEY (id)) SELECT id FROM a WHERE id NOT IN (10, 1500, 2990)");
    DiffListener listener =
        new DiffListener() {
          @Override
          public boolean difference(Comparison comparison, Difference difference) {
            heard.add(difference.key().parts().get(0));
            if (heard.size() == 1) {
              onFirstDifference.accept(heard.get(0));
            }
            return true;
          }

          @Override
          public void note(String text) {}

          @Override
          public String failed(Throwable failure) {
            return failure.getMessage();
          }

          @Override
          public void schema(Finding finding) {}

          @Override
          public void begin(Comparison comparison, Fingerprint fingerprint) {}

          @Override
          public void progress(long sourceRows) {}

          @Override
          public void end() {}
        };
    try (Stores stores = db.against(db)) {
      // The differences of a table that has just been written are held until the scan has ended.
      Waiting.until(
          "the tables are at rest",
          () -> !((SupportsWriteDetection) stores.source()).activity(db.table("b")).clientsBusy());
      return new DiffRun(
              stores,
              new DiffRun.Options(
                  Fingerprint.STREAMED,
                  new BisectSizes(100, 2, 8, 4, 100, 1 << 20),
                  1,
                  Long.MAX_VALUE,
                  rateLimiter,
                  MaxLoad.DEFAULT,
                  DiffRun.Options.MAX_LAG,
                  false),
              listener)
          .compare(List.of(new TableSpec("a", "b", Scope.WHOLE)), null);
    }
  }

  @Test
  void aLostConnectionIsRetriedAndRepeatsNoFinding() throws InterruptedException {
    Scratch db = scratches.on(Engine.MYSQL_8_4);
    List<String> heard = new ArrayList<>();
    Consumer<String> kill =
        unused ->
            db.query(
                    "SELECT id FROM information_schema.processlist WHERE db = DATABASE() AND id <>"
                        + " CONNECTION_ID()")
                .forEach(id -> db.execute("KILL " + id));
    DiffSummary summary =
        compareWith(db, new RowRateLimiter(RowRateLimiter.UNLIMITED, 1), kill, heard);
    assertThat(heard).containsExactly("10", "1500", "2990");
    assertThat(summary.notCompared()).isEmpty();
    assertThat(summary.total(DiffSummary.Table::sourceRows)).isEqualTo(3000);
  }

  @Test
  void aServerThatStaysAwayLeavesTheFindingsSoFar() throws IOException, InterruptedException {
    try (LocalMySql server = new LocalMySql(Engine.MYSQL_8_4, Servers.newFolder())) {
      List<String> heard = new ArrayList<>();
      DiffSummary summary =
          compareWith(
              server.create("shop"),
              new RowRateLimiter(RowRateLimiter.UNLIMITED, 1),
              unused -> server.close(),
              heard);
      assertThat(heard).containsExactly("10");
      assertThat(summary.notCompared())
          .singleElement()
          .asString()
          .startsWith("the rest of shop.a: cannot reach the ");
    }
  }

  /** A lower bound on the time holds on any machine. */
  @Test
  void aCapSlowsTheReading() throws InterruptedException {
    Scratch db = scratches.on(Engine.MYSQL_8_4);
    long began = System.nanoTime();
    List<String> heard = new ArrayList<>();
    compareWith(db, new RowRateLimiter(1000, 1), unused -> {}, heard);
    assertThat(Duration.ofNanos(System.nanoTime() - began)).isGreaterThan(Duration.ofMillis(2900));
    assertThat(heard).hasSize(3);
  }

  /**
   * The first row passes the limit in its leading columns together, and the second in one value.
   */
  @Test
  void aWideRowPastThePacketSizeNeverHasAnEqualChecksum() {
    Scratch db = scratches.on(Engine.MYSQL_8_4);
    String columns =
        IntStream.range(0, 50).mapToObj(i -> "c" + i + " longtext").collect(joining(", "));
    for (String table : List.of("a", "b")) {
      db.execute(
          "CREATE TABLE " + table + " (id int PRIMARY KEY, " + columns + ")",
          "INSERT INTO %s (id, c0, c1, c49) VALUES (1, repeat('%1$s', 40000), repeat('x', 40000), ''), (2, '', '', repeat('%1$s', 70000)), (3, '', '', '')"
              .formatted(table));
    }
    String before = db.query("SELECT @@global.max_allowed_packet").get(0);
    db.execute("SET GLOBAL max_allowed_packet = 65536");
    try {
      assertThat(
              new Pair(db, "a", db, "b", Scope.WHOLE)
                  .sameChecksums(Fingerprint.PORTABLE, List.of(1, 2, 3)))
          .containsExactly(3);
    } finally {
      db.execute("SET GLOBAL max_allowed_packet = " + before);
    }
  }
}

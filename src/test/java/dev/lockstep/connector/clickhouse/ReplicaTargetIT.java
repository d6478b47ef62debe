package dev.lockstep.connector.clickhouse;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.cli.Ran;
import dev.lockstep.model.Side;
import dev.lockstep.model.result.Evidence;
import dev.lockstep.model.spec.Scope;
import dev.lockstep.spi.replication.Heartbeat;
import dev.lockstep.testing.Pair;
import dev.lockstep.testing.Scratch;
import dev.lockstep.testing.Scratches;
import dev.lockstep.testing.Watching;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** ClickHouse as pipelines fill it. */
@Tag("clickhouse")
class ReplicaTargetIT {
  @Order(1)
  @RegisterExtension
  final Scratches scratches = new Scratches();

  @RegisterExtension final Watching watch = new Watching();
  private Scratch source;
  private Scratch target;

  /** No part is merged, so every version of a row is still there. */
  private void replicate(String engine) {
    source = watch.db.scratch(Side.SOURCE);
    target = ClickHouseContractIT.scratch(scratches);
    source.fill(
        "t",
        "id int PRIMARY KEY, note text",
        IntStream.range(0, 100).mapToObj(id -> id + ", 'old'"));
    source.execute("UPDATE t SET note = 'new' WHERE id < 10", "DELETE FROM t WHERE id >= 90");
    target.execute(
        "CREATE TABLE t (id Int32, note String, version UInt64, gone UInt8) ENGINE = "
            + engine
            + " ORDER BY id",
        "SYSTEM STOP MERGES t",
        "INSERT INTO t SELECT number, 'new', 2, 0 FROM numbers(10)",
        "INSERT INTO t SELECT number, 'old', 1, 0 FROM numbers(100)",
        "INSERT INTO t SELECT number, '', 2, 1 FROM numbers(90, 10)");
    assertThat(target.query("SELECT count() FROM t SETTINGS final = 0")).containsExactly("120");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"ReplacingMergeTree(version)", "ReplacingMergeTree(version) PARTITION BY version"})
  void aReplacingTableIsReadAsItsFinalRows(String engine) {
    replicate(engine);
    target.execute("CREATE VIEW seen AS SELECT * FROM t");
    for (String table : List.of("t", "seen")) {
      assertThat(new Pair(source, "t", target, table, Scope.WHOLE.deletedBy("gone")).diff())
          .isEmpty();
      assertThat(new Pair(source, "t", target, table, Scope.WHOLE).diff())
          .hasSize(10)
          .allMatch(each -> each.startsWith("extra [9"));
    }
    // A condition must not bring an older version back.
    assertThat(
            Ran.between("diff", source, target, "-w", "note = 'old'", "--verbose").exits(0).err())
        .contains("with the portable fingerprint");
    assertThat(Ran.between("summary", source, target, "--soft-delete", "gone").exits(0).out())
        .contains("that gone marks as deleted");
    Ran.between("diff", source, target, "--soft-delete", "gonne").isRefused("has no column gonne");
  }

  @Test
  void theEnginesOwnMarkNeedsNoOption() {
    replicate("ReplacingMergeTree(version, gone)");
    assertThat(Pair.of(source, target).diff()).isEmpty();
    assertThat(
            Pair.of(target, target)
                .<List<String>>with((stores, comparison) -> comparison.keyNames()))
        .containsExactly("id");
  }

  @Test
  void aPlainTableKeepsItsDuplicates() {
    replicate("MergeTree");
    assertThat(Pair.of(source, target).diff())
        .hasSize(30)
        .allMatch(each -> each.startsWith("extra"));
  }

  @Test
  @Tag("watch")
  void aWatchFollowsMarksAndAHeartbeat() {
    replicate("ReplacingMergeTree(version)");
    source.execute("CREATE TABLE beat " + Heartbeat.COLUMNS);
    target.execute(
        "CREATE TABLE beat (name String, position Int64) ENGINE = ReplacingMergeTree(position)"
            + " ORDER BY name");
    watch
        .set("target", target.url())
        .set("tables", "[{source: t, soft-delete: gone}]")
        .set("heartbeat", "beat");
    ScheduledExecutorService pipeline = Executors.newSingleThreadScheduledExecutor();
    watch.keep(pipeline::shutdownNow);
    var unused =
        pipeline.scheduleWithFixedDelay(
            () ->
                source
                    .query("SELECT format('(%L, %s)', name, position) FROM beat")
                    .forEach(row -> target.execute("INSERT INTO beat VALUES " + row)),
            0,
            300,
            TimeUnit.MILLISECONDS);
    watch.startInSync();
    source.execute("DELETE FROM t WHERE id = 20");
    target.execute("INSERT INTO t VALUES (21, 'old', 3, 1)");
    assertThat(watch.expect("extra t 20", "missing t 21").tables())
        .allMatch(table -> table.evidence() == Evidence.BARRIER);
    target.execute("INSERT INTO t VALUES (20, '', 4, 1), (21, 'old', 4, 0)");
    watch.expectInSync();
  }

  @Test
  void aKeyInBracketsAndTheHourThatComesTwice() {
    source = ClickHouseContractIT.scratch(scratches);
    target = ClickHouseContractIT.scratch(scratches);
    for (Scratch side : List.of(source, target)) {
      side.execute(
          "CREATE TABLE t (k Int32, v Tuple(Int8, DateTime('Europe/Berlin'))) ENGINE ="
              + " ReplacingMergeTree ORDER BY (k)",
          "INSERT INTO t VALUES (1, (1, %d))"
              .formatted(side.equals(source) ? 1603585800 : 1603589400));
    }
    assertThat(Pair.of(source, target).diff()).containsExactly("changed [1]");
  }
}

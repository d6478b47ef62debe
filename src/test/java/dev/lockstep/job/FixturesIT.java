package dev.lockstep.job;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.job.runtime.StartOptions;
import dev.lockstep.model.Side;
import dev.lockstep.model.result.OutputRecord;
import dev.lockstep.model.result.TableStatus;
import dev.lockstep.model.result.Verdict;
import dev.lockstep.report.JsonRecords;
import dev.lockstep.testing.Databases;
import dev.lockstep.testing.Servers;
import dev.lockstep.testing.Waiting;
import dev.lockstep.testing.Watching;
import dev.lockstep.watch.ledger.Ledger;
import dev.lockstep.watch.ledger.LedgerLocator;
import dev.lockstep.watch.ledger.Outbox;
import dev.lockstep.watch.ledger.StatusHistory;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Savepoints and ledgers that formats 1 and 2 wrote, of a watch named {@code fixture} with two open
 * findings. Every later build must open them as they are: never write them again.
 */
@Tag("watch")
class FixturesIT {
  private static final Path FORMAT_1 = Path.of("src/test/resources/format-1").toAbsolutePath();

  private static final Path FORMAT_2 = FORMAT_1.resolveSibling("format-2");

  @RegisterExtension final Watching watch = new Watching();
  private final Databases db = watch.db;

  @BeforeEach
  void name() {
    watch.set("name", "fixture");
  }

  @Test
  void theSavepointRestoresItsFindings() {
    watch.replicatedTable();
    db.target("DELETE FROM t WHERE id = 2");
    watch.start(
        Watching.FLINK_CONF, new StartOptions(FORMAT_1.resolve("savepoint").toUri().toString(), 3));
    assertThat(watch.cutover(Waiting.PATIENCE).total(TableStatus::open)).isEqualTo(1);
    // Only the savepoint knew that row 1 differed.
    assertThat(watch.inKafka("finding"))
        .extracting(
            finding ->
                finding.path("state").asText() + " " + finding.path("key").path("id").asText())
        .containsExactlyInAnyOrder("open 1", "open 2", "resolved 1");
  }

  /**
   * Format 2's watch merges two shards through an expression. Key 1 was in both, and key 2
   * differed.
   */
  @Test
  void theSavepointOfAWatchOfShardsRestoresItsFindings() {
    db.source(
        "CREATE TABLE t_1 (id int PRIMARY KEY, n int)",
        "CREATE TABLE t_2 (id int PRIMARY KEY, n int)",
        "INSERT INTO t_1 VALUES (1, 1)",
        "INSERT INTO t_2 VALUES (2, 2)");
    db.target("CREATE TABLE t (id int PRIMARY KEY, n int)", "INSERT INTO t VALUES (1, 10), (2, 0)");
    watch.withoutPipeline().set("tables", "[{source: t_*, target: t, expect: {n: n * 10}}]");

    watch.start(
        Watching.FLINK_CONF, new StartOptions(FORMAT_2.resolve("savepoint").toUri().toString(), 3));

    watch.expect("changed t_* 2 [n]");
    assertThat(watch.inKafka("finding"))
        .extracting(
            finding ->
                finding.path("state").asText()
                    + " "
                    + finding.path("kind").asText()
                    + " "
                    + finding.path("shards"))
        .contains("open duplicate [\"public.t_1\",\"public.t_2\"]")
        .anyMatch(finding -> finding.startsWith("resolved duplicate"));
  }

  @Test
  void theLedgerOfAWatchOfShardsOpensWhole() throws IOException {
    Files.copy(
        FORMAT_2.resolve("ledger.db"),
        Files.createDirectory(watch.config().state().root()).resolve("ledger.db"));

    try (Ledger ledger = LedgerLocator.open(watch.config())) {
      assertThat(ledger.status(ledger.reportedAt()).total(TableStatus::open)).isEqualTo(2);
      assertThat(
              ledger.openFindings("public.t_*").stream()
                  .map(finding -> Watching.brief(finding) + " " + finding.shards()))
          .containsExactlyInAnyOrder(
              "duplicate t_* 1 [public.t_1, public.t_2]", "changed t_* 2 [n] [public.t_2]");
      assertThat(ledger.roster(ledger.scope()).adopted())
          .singleElement()
          .satisfies(pair -> assertThat(pair.shards(Side.SOURCE)).hasSize(2));
      assertThat(ledger.outbox(Outbox.Output.TERMINAL).oldest(9))
          .singleElement()
          .satisfies(
              message ->
                  assertThat(JsonRecords.readAnnounced(message.body()))
                      .isEqualTo(new OutputRecord.Lagging(75)));
    }
  }

  @Test
  void aSavepointOfANewerFormatIsRefused() throws IOException {
    watch.replicatedTable();
    String stored = Files.readString(FORMAT_1.resolve("savepoint/_metadata"), ISO_8859_1);
    String newer = stored.replace("Serializer$Snapshot\0\0\0\1", "Serializer$Snapshot\0\0\0\3");
    assertThat(newer).isNotEqualTo(stored);
    Path savepoint = Files.createDirectory(watch.folder().resolve("newer"));
    Files.writeString(savepoint.resolve("_metadata"), newer, ISO_8859_1);
    assertThat(watch.refusedStart("--from-savepoint", "newer").err())
        .contains("has format 3", "Use a newer Lockstep");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void theLedgerOpensWhole(boolean shared) throws IOException {
    if (shared) {
      Servers.postgres(Side.TARGET)
          .execute(watch.shareLedger(), Files.readString(FORMAT_1.resolve("ledger.sql")));
    } else {
      Files.copy(
          FORMAT_1.resolve("ledger.db"),
          Files.createDirectory(watch.config().state().root()).resolve("ledger.db"));
    }
    try (Ledger ledger = LedgerLocator.open(watch.config())) {
      assertThat(ledger.status(ledger.reportedAt()).verdict()).isEqualTo(Verdict.DRIFTED);
      assertThat(ledger.openFindings("public.t").stream().map(Watching::brief))
          .containsExactlyInAnyOrder("changed t 1 [n]", "missing t 2");
      assertThat(ledger.findings().acknowledged()).isEqualTo(Map.of("public.t", 1L));
      assertThat(
              ledger
                  .history()
                  .points(StatusHistory.Span.HOUR, Duration.ofDays(7), ledger.reportedAt()))
          .anyMatch(point -> point.open() == 2);
      assertThat(ledger.sweepOrders()).hasSize(1);
      assertThat(ledger.outbox(Outbox.Output.KAFKA).oldest(1)).isEmpty();
    }
  }
}

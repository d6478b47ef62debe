package dev.lockstep.job;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.job.runtime.StartOptions;
import dev.lockstep.model.Side;
import dev.lockstep.model.result.TableStatus;
import dev.lockstep.model.result.Verdict;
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
 * A savepoint and ledgers that format 1 wrote, of a watch named {@code fixture} with two open
 * findings. Every later build must open them as they are: never write them again.
 */
@Tag("watch")
class FixturesIT {
  private static final Path FORMAT_1 = Path.of("src/test/resources/format-1").toAbsolutePath();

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

package dev.lockstep.watch;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.model.Side;
import dev.lockstep.model.result.TableStatus;
import dev.lockstep.testing.Databases;
import dev.lockstep.testing.Waiting;
import dev.lockstep.testing.Watching;
import java.time.Instant;
import java.time.LocalTime;
import java.time.ZoneOffset;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What has been swept is not swept again, and routine sweeps keep to their hours. */
@Tag("watch")
class CoverageIT {
  @RegisterExtension final Watching watch = new Watching();
  private final Databases db = watch.db;

  @Test
  void aRangeThatFailsIsTriedAgainAndCostsNoOther() {
    db.both(
        "CREATE TABLE t (id int PRIMARY KEY, n int)",
        "INSERT INTO t SELECT id, id FROM generate_series(1, 120000) id",
        "ANALYZE t",
        "CREATE TABLE broken (id int)",
        "CREATE FUNCTION readable(key int) RETURNS boolean STABLE LANGUAGE sql AS 'SELECT 1 / (1 -"
            + " count(*)) = 1 FROM broken WHERE id = key'");
    db.target("INSERT INTO broken VALUES (60000)", "DELETE FROM t WHERE id = 60001");
    watch
        .set("tables", "[{source: t, where: id <> 60000 OR readable(id)}]")
        .set("sweep", "{unstreamed-every: 1d}")
        .withoutPipeline()
        .start();
    watch.awaitUnknown("a range of keys cannot be swept: the target");
    Waiting.until(
        "the other ranges are swept", () -> watch.status().total(TableStatus::sweptRows) > 100_000);

    db.target("DELETE FROM broken");

    watch.awaitOpenInKafka("missing t 60001");
    assertThat(watch.reasons())
        .noneMatch(reason -> reason.startsWith("waiting to sweep") && reason.contains("division"));
    assertThat(watch.status().total(TableStatus::sweptRows)).isEqualTo(120_000);
  }

  @Test
  void outsideTheWindowOnlyASweepThatAVerdictWaitsForRuns() {
    watch.replicatedTable();
    int hour = LocalTime.now(ZoneOffset.UTC).getHour();
    watch
        .set("target", "{url: '%s', stream: false}".formatted(db.url(Side.TARGET)))
        .set(
            "sweep",
            "{unstreamed-every: 100ms, window: '%d:00-%d:00'}"
                .formatted((hour + 3) % 24, (hour + 4) % 24));
    watch.startInSync();
    db.target("DELETE FROM t WHERE id = 1");
    Instant asOf = watch.status().asOf();

    watch.awaitCheckpoint();
    watch.awaitCheckpoint();

    assertThat(watch.status().asOf()).isEqualTo(asOf);
    watch.expect("missing t 1");
    watch.stop();
    watch
        .set(
            "sweep",
            "{unstreamed-every: 100ms, window: '%d:00-%d:00'}".formatted(hour, (hour + 2) % 24))
        .start();
    db.target("DELETE FROM t WHERE id = 2");
    watch.awaitOpenInKafka("missing t 1", "missing t 2");
  }

  @Test
  @Tag("heavy")
  void aFloodOfDoubtsCostsASweepOfItsOwnRange() {
    db.both(
        "CREATE TABLE t (id int PRIMARY KEY, n int)",
        "INSERT INTO t SELECT id, 0 FROM generate_series(1, 3000000) id",
        "ANALYZE t");
    db.source("CREATE PUBLICATION copy FOR TABLE t");
    db.target(
        "CREATE SUBSCRIPTION copy CONNECTION '"
            + db.url(Side.SOURCE)
            + "' PUBLICATION copy WITH (copy_data = false)");
    db.sabotage("t", "UPDATE", "IF NEW.id = 77 THEN RETURN NULL; END IF;");
    watch.set("rounds", "{grace: 500ms, max-open: 10}").startInSync();
    db.stall();

    db.source("UPDATE t SET n = 1 WHERE id <= 2010000");
    Waiting.until(
        "the stream has shown them", () -> watch.status().total(TableStatus::changes) == 2_010_000);
    db.target("ALTER SUBSCRIPTION copy ENABLE");

    assertThat(watch.expect("changed t 77 [n]").total(TableStatus::sweptRows)).isEqualTo(3_000_000);
    assertThat(watch.reasons())
        .anyMatch(reason -> reason.contains("a range had too many keys in doubt"))
        .noneMatch(reason -> reason.endsWith(": too many keys in doubt"));
  }
}

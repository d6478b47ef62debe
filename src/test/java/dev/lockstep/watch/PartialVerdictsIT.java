package dev.lockstep.watch;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.cli.Ran;
import dev.lockstep.model.Side;
import dev.lockstep.model.result.TableStatus;
import dev.lockstep.model.result.Verdict;
import dev.lockstep.model.result.WatchStatus;
import dev.lockstep.testing.Databases;
import dev.lockstep.testing.Waiting;
import dev.lockstep.testing.Watching;
import java.time.Duration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What commands say while the watch has not judged every row. */
@Tag("watch")
class PartialVerdictsIT {
  @RegisterExtension final Watching watch = new Watching();
  private final Databases db = watch.db;

  @Test
  void aFirstSweepThatHasFoundDriftSaysSoAndVouchesForNoRepair() throws InterruptedException {
    db.both(
        "CREATE TABLE t (id int PRIMARY KEY, n int)",
        "INSERT INTO t SELECT generate_series(1, 300000), 0");
    db.target("UPDATE t SET n = 1 WHERE id IN (1, 300000)");
    watch.withoutPipeline().set("sweep", "{max-rows-per-second: 200}").start();
    Waiting.until("the first finding", () -> watch.status().total(TableStatus::open) == 1);
    Ran.lockstep("cutover", watch.file(), "--timeout", "1ms").exits(1);
    try (WatchClient client = new WatchClient(watch.config())) {
      WatchStatus answer = client.cutover(Duration.ofDays(1), Duration.ZERO, reason -> {});
      assertThat(answer.verdict()).isEqualTo(Verdict.DRIFTED);
      assertThat(answer.total(TableStatus::sweptRows)).isLessThan(300_000);
    }

    watch.stop();
    Ran.lockstep("repair", watch.file(), "--findings", "--apply")
        .isRefused("cannot vouch", "not running");
    assertThat(db.query(Side.TARGET, "SELECT id FROM t WHERE n = 1")).containsExactly("300000");
    watch.start();
    Waiting.until("it is resolved", () -> watch.status().total(TableStatus::open) == 0);
    Ran.lockstep("repair", watch.file(), "--findings", "--apply", "--timeout", "1s")
        .isRefused("cannot vouch");
  }
}

package dev.lockstep.watch.notify;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.config.Config;
import dev.lockstep.model.Secret;
import dev.lockstep.model.result.TableGauges;
import dev.lockstep.model.result.TableStatus;
import dev.lockstep.model.result.Verdict;
import dev.lockstep.model.result.WatchStatus;
import dev.lockstep.testing.Inbox;
import dev.lockstep.watch.ledger.Ledger;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class WebhookNotifierTest {
  private static WatchStatus status(Verdict verdict, long open) {
    return new WatchStatus(
        List.of(
            new TableStatus(
                "<!channel>",
                verdict,
                null,
                open,
                0,
                0,
                Instant.EPOCH,
                null,
                0,
                0,
                0,
                0,
                0,
                TableGauges.NONE)),
        null);
  }

  @Test
  void itPostsEachChangeOfVerdictOnceAndInTheEnd(@TempDir Path folder) throws IOException {
    try (Inbox inbox = new Inbox();
        Ledger ledger = Ledger.open(Ledger.inFile(folder.resolve("ledger.db")), "shop")) {
      Config.Webhook hook = new Config.Webhook(new Secret(inbox.url()), Duration.ofSeconds(60));
      WebhookNotifier webhook = new WebhookNotifier(hook, "shop", ledger);
      webhook.postIfChanged(status(Verdict.IN_SYNC, 0), 0);
      webhook.postIfChanged(status(Verdict.UNKNOWN, 0), 1000);
      webhook.postIfChanged(status(Verdict.IN_SYNC, 0), 50_000);
      inbox.answer = 500;
      webhook.postIfChanged(status(Verdict.DRIFTED, 1), 51_000);
      inbox.answer = 200;
      webhook.postIfChanged(status(Verdict.DRIFTED, 2), 51_200);
      assertThat(inbox.verdicts()).containsExactly("in-sync");
      webhook.postIfChanged(status(Verdict.DRIFTED, 3), 52_000);
      webhook.postIfChanged(status(Verdict.DRIFTED, 4), 53_000);

      WebhookNotifier restarted = new WebhookNotifier(hook, "shop", ledger);
      restarted.postIfChanged(status(Verdict.DRIFTED, 4), 54_000);
      restarted.postIfChanged(status(Verdict.UNKNOWN, 4), 70_000);
      assertThat(inbox.verdicts()).containsExactly("in-sync", "drifted");
      restarted.postIfChanged(status(Verdict.UNKNOWN, 4), 130_000);
      assertThat(inbox.verdicts()).containsExactly("in-sync", "drifted", "unknown");
      assertThat(inbox.accepted.get(1).path("text").asText())
          .isEqualTo(
              "Lockstep shop: drifted, 3 open findings\n  &lt;!channel&gt;: 3 open findings");
    }
  }
}

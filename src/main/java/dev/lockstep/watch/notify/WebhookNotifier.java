package dev.lockstep.watch.notify;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.lockstep.config.Config;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.result.TableStatus;
import dev.lockstep.model.result.Verdict;
import dev.lockstep.model.result.WatchStatus;
import dev.lockstep.report.EnumSpelling;
import dev.lockstep.report.TextRecords;
import dev.lockstep.watch.ledger.Ledger;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.concurrent.CancellationException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Posts each change of verdict, in a form that Slack takes. For use by one thread at a time. */
public final class WebhookNotifier {
  private static final Logger LOG = LoggerFactory.getLogger(WebhookNotifier.class);
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final Duration TIMEOUT = Duration.ofSeconds(10);
  private static final long MAX_REST_MILLIS = 60_000;

  /** In the ledger, so that a restart does not say the same again. */
  private static final String LAST_POSTED = "webhook";

  private final HttpClient client =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).connectTimeout(TIMEOUT).build();
  private final Config.Webhook hook;
  private final String name;
  private final Ledger ledger;
  private String posted;
  private long unknownSince = Long.MAX_VALUE;
  private long notBefore;
  private long rest;

  public WebhookNotifier(Config.Webhook hook, String name, Ledger ledger) {
    this.hook = hook;
    this.name = name;
    this.ledger = ledger;
    this.posted = ledger.memo(LAST_POSTED);
  }

  /** A post that fails is tried again by a later call, with the status of that time. */
  public void postIfChanged(WatchStatus status, long now) {
    boolean unknown = status.verdict() == Verdict.UNKNOWN;
    unknownSince = unknown ? Math.min(unknownSince, now) : Long.MAX_VALUE;
    String verdict = EnumSpelling.of(status.verdict());
    if (verdict.equals(posted)
        || now < notBefore
        || (unknown && now - unknownSince < hook.unknownAfter().toMillis())) {
      return;
    }
    try {
      post(status);
      posted = verdict;
      rest = 0;
      ledger.putMemo(LAST_POSTED, verdict);
    } catch (LockstepException failure) {
      LOG.warn("{}", failure.getMessage());
      rest = Math.min(MAX_REST_MILLIS, 2 * rest + 1000);
      notBefore = now + rest;
    }
  }

  private void post(WatchStatus status) {
    String text =
        ("Lockstep "
                + name
                + ": "
                + TextRecords.write(status).replaceFirst(" +", ", ").replaceAll("\n +", "\n  "))
            .replace("&", "&amp;")
            .replace("<", "&lt;")
            .replace(">", "&gt;");
    String body =
        JSON.createObjectNode()
            .put("text", text)
            .put("mrkdwn", false)
            .put("name", name)
            .put("verdict", EnumSpelling.of(status.verdict()))
            .put("previous", posted.isEmpty() ? null : posted)
            .put("open", status.total(TableStatus::open))
            .toString();
    try {
      int code =
          client
              .send(
                  HttpRequest.newBuilder(URI.create(hook.url().text()))
                      .timeout(TIMEOUT)
                      .header("Content-Type", "application/json")
                      .POST(HttpRequest.BodyPublishers.ofString(body))
                      .build(),
                  HttpResponse.BodyHandlers.discarding())
              .statusCode();
      if (code / 100 != 2) {
        throw new LockstepException("The webhook answered " + code + ", and will be tried again");
      }
    } catch (IOException failure) {
      throw new LockstepException(
          "The webhook failed ("
              + failure.getClass().getSimpleName()
              + "), and will be tried again");
    } catch (InterruptedException stopped) {
      Thread.currentThread().interrupt();
      throw new CancellationException();
    }
  }
}

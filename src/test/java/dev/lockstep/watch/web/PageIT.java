package dev.lockstep.watch.web;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lockstep.cli.Ran;
import dev.lockstep.model.Side;
import dev.lockstep.testing.Browser;
import dev.lockstep.testing.Databases;
import dev.lockstep.testing.Http;
import dev.lockstep.testing.Inbox;
import dev.lockstep.testing.Waiting;
import dev.lockstep.testing.Watching;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpResponse;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.openqa.selenium.By;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;

@Tag("watch")
class PageIT {
  private static final String HOSTILE = "<img src=x onerror=\"document.title=1\">";
  private static final String TOKEN = "a-token-that-is-long-enough";

  @RegisterExtension final Watching watch = new Watching();
  private final Databases db = watch.db;

  private String serve(String token) {
    return watch.keep(new WebServer(watch.config(), "127.0.0.1", 0, token)).url();
  }

  private static void shows(ChromeDriver browser, String id, String... texts) {
    Waiting.untilAsserted(
        () -> assertThat(browser.findElement(By.id(id)).getText()).contains(texts));
  }

  @Test
  @Tag("browser")
  void thePageFollowsAWatchFromItsStartToItsEnd() {
    watch.replicatedTable();
    ChromeDriver browser = Browser.open();
    watch.keep(browser::quit);
    WebServer server = watch.keep(new WebServer(watch.config(), "127.0.0.1", 0, TOKEN));
    browser.get(server.url().replace("//", "//anyone:" + TOKEN + "@"));
    shows(browser, "answer", "No: there is no verdict", "Watch is not running");
    watch.start();
    shows(browser, "answer", "Yes: the copy is in sync", "1 table");
    shows(browser, "tables", "public.t", "100 rows swept");
    shows(browser, "held", "on the source", "on the target");

    db.target(
        "UPDATE t SET note = '" + HOSTILE + "\u202e' WHERE id = 42",
        "UPDATE t SET note = NULL WHERE id = 4",
        "DELETE FROM t WHERE id > 70");
    shows(browser, "answer", "No: the copy has drifted", "32 open findings in 1 table");
    shows(browser, "findings", "NULL", "no such row", "id=93");
    browser.findElement(By.id("next")).click();
    shows(browser, "findings", "id=100");
    browser.findElement(By.id("key")).sendKeys("id=42");
    Waiting.until(
        "one finding is left",
        () ->
            browser.findElements(By.tagName("article")).size() == 1
                && browser.findElement(By.id("findings")).getText().contains("id=42"));
    List<WebElement> cells = browser.findElements(By.cssSelector("article tr:last-child td"));
    assertThat(cells.stream().map(WebElement::getText))
        .containsExactly("note", "plain", HOSTILE + "\\u202e");
    // Both are measured at once, as the charts above them may grow at any time.
    assertThat(
            browser.executeScript(
                "return arguments[0].offsetTop - arguments[1].offsetTop",
                cells.get(1),
                cells.get(2)))
        .as("side by side")
        .isEqualTo(0L);

    browser.findElement(By.cssSelector("article button")).click();
    browser.findElement(By.id("confirm")).click();
    shows(browser, "refusal", "Give a reason");
    browser.findElement(By.id("reason")).sendKeys(HOSTILE + "\n");
    shows(browser, "findings", "Acknowledged: " + HOSTILE);
    shows(browser, "answer", "No: the copy has drifted", "1 acknowledged");
    assertThat(browser.findElements(By.tagName("img"))).isEmpty();
    Waiting.until(
        "the chart has the findings",
        () ->
            !browser
                .findElements(By.cssSelector("#open-chart svg[aria-label='At most 32']"))
                .isEmpty());
    assertThat(
            (List<?>)
                browser.executeScript(
                    "return performance.getEntriesByType('resource').map(each => new"
                        + " URL(each.name).hostname)"))
        .isNotEmpty()
        .allMatch("127.0.0.1"::equals);

    server.close();
    shows(browser, "answer", "No: there is no verdict", "cannot reach its server");
  }

  @Test
  @Tag("browser")
  void thePageListsOverdueKeys() {
    db.both("CREATE TABLE t (id text PRIMARY KEY)");
    watch.set("rounds", "{grace: 500ms, max-lag: 1s}").startInSync();
    db.source("INSERT INTO t SELECT '" + HOSTILE + "' || generate_series(1, 12)");
    ChromeDriver browser = Browser.open();
    watch.keep(browser::quit);
    String page = serve(null);
    browser.get(page);

    shows(browser, "overdue", "public.t", "id=" + HOSTILE, "and 2 more keys");
    awaitMetrics(page, "overdue_keys 12", "replication_lag_seconds [2-9]");
    db.target("INSERT INTO t SELECT '" + HOSTILE + "' || generate_series(1, 12)");
    Waiting.until("the list is gone", () -> !browser.findElement(By.id("overdue")).isDisplayed());
  }

  @Test
  void metricsAcknowledgementsAndTheWebhookOutliveARestart() throws IOException {
    Inbox inbox = watch.keep(new Inbox());
    watch.replicatedTable();
    watch.shareLedger();
    watch.set("webhook", inbox.url()).set("retention", "2s");
    String page = serve(null);
    watch.startInSync();
    Waiting.until("the verdict is posted", () -> !inbox.accepted.isEmpty());
    db.target("UPDATE t SET note = 'private' WHERE id < 4");
    watch.expect("changed t 1 [note]", "changed t 2 [note]", "changed t 3 [note]");
    Ran.lockstep("acknowledge", watch.file(), "t", "id=1").isRefused("needs a reason");
    Ran.lockstep("acknowledge", watch.file(), "t", "id=9", "--reason", "x")
        .isRefused("no open finding for id=9");
    Ran.lockstep("acknowledge", watch.file(), "t", "id=1", "--reason", "ticket 7").exits(0);
    db.target("UPDATE t SET note = 'plain' WHERE id = 3");
    watch.expect("changed t 1 [note]", "changed t 2 [note]");
    Waiting.until(
        "the resolved finding has expired",
        () -> Http.json(page + "api/findings?state=resolved").path("findings").isEmpty());

    db.stall();
    db.source("UPDATE t SET n = 1 WHERE id > 90");
    awaitMetrics(
        page,
        "running 1",
        "table_verdict[^ ]*drifted 1",
        "open_findings 2",
        "acknowledged_findings 1",
        "keys_in_doubt 1\\d",
        "oldest_doubt_seconds [2-9]",
        "replication_lag_seconds [2-9]",
        "wal_held_bytes[^ ]*source [1-9]",
        "stream_lag_seconds[^ ]*target \\d");
    watch.stop();
    awaitMetrics(page, "running 0", "verdict[^ ]*unknown 1", "wal_held_bytes[^ ]*source [1-9]");
    db.target("ALTER SUBSCRIPTION copy ENABLE");
    watch.set("values", "false").start();
    watch.expect("changed t 1 [note]", "changed t 2 [note]");
    assertThat(Http.get(page + "api/findings?key=1")).contains("ticket 7");
    assertThat(
            Http.get(serve(null) + "api/findings")
                + Ran.lockstep("status", watch.file(), "--findings").out())
        .contains("note")
        .doesNotContain("private");
    Ran.lockstep("acknowledge", watch.file(), "public.t", "id=1", "--undo").exits(0);
    awaitMetrics(page, "acknowledged_findings 0");
    assertThat(inbox.verdicts()).containsExactly("in-sync", "drifted");
  }

  /** Each is a pattern for a name, a space, and a pattern for how its value begins. */
  private static void awaitMetrics(String page, String... expected) {
    for (String each : expected) {
      int space = each.lastIndexOf(' ');
      Waiting.untilAsserted(
          () ->
              assertThat(Http.get(page + "metrics"))
                  .containsPattern(
                      "(?m)^lockstep_"
                          + each.substring(0, space)
                          + "\\S* "
                          + each.substring(space + 1)));
    }
  }

  @Test
  void itAnswersOnlyThoseWhoMayAsk() throws IOException {
    watch.set("source", db.url(Side.SOURCE).replace("postgres@", "postgres:hunter2@"));
    assertThatThrownBy(() -> new WebServer(watch.config(), "0.0.0.0", 0, null))
        .hasMessageContaining("LOCKSTEP_TOKEN");
    assertThatThrownBy(() -> serve("short")).hasMessageContaining("at least 16");
    String guarded = serve(TOKEN);
    for (String route : List.of("", "metrics", "api/status", "api/findings", "api/history")) {
      assertThat(Http.send(guarded + route, null).statusCode()).isEqualTo(401);
      assertThat(
              Http.send(guarded + route, null, "Authorization", "Bearer " + TOKEN + "x")
                  .statusCode())
          .isEqualTo(401);
      HttpResponse<String> allowed =
          Http.send(guarded + route, null, "Authorization", "Bearer " + TOKEN);
      assertThat(allowed.statusCode()).isEqualTo(200);
      assertThat(allowed.body()).doesNotContain("hunter2");
    }
    assertThat(Http.get(guarded + "healthz")).isEqualTo("ok\n");

    String open = serve(null);
    int port = URI.create(open).getPort();
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
      socket
          .getOutputStream()
          .write(
              "GET /api/findings HTTP/1.1\r\nHost: localhost.example\r\nConnection: close\r\n\r\n"
                  .getBytes(UTF_8));
      assertThat(new String(socket.getInputStream().readAllBytes(), UTF_8))
          .startsWith("HTTP/1.1 403");
    }
    String body = "{\"id\": \"x\", \"reason\": \"y\"}";
    assertThat(Http.send(open + "api/acknowledge", body, "Content-Type", "text/plain").statusCode())
        .isEqualTo(415);
    assertThat(
            Http.send(open + "api/acknowledge", body, "Content-Type", "application/json")
                .statusCode())
        .isEqualTo(404);
    assertThat(
            Http.send(open + "api/acknowledge", "{", "Content-Type", "application/json")
                .statusCode())
        .isEqualTo(400);
    assertThat(Http.send(open + "api/findings?limit=-1", null).statusCode()).isEqualTo(400);
    Ran.lockstep("serve", watch.file(), "--port", port).isRefused("cannot serve on");
    assertThat(watch.config().state().root()).doesNotExist();
  }
}

package dev.lockstep.watch.web;

import static dev.lockstep.testing.Browser.shows;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.config.Config;
import dev.lockstep.config.ConfigFile;
import dev.lockstep.model.result.Evidence;
import dev.lockstep.model.result.Finding;
import dev.lockstep.model.result.OutputRecord;
import dev.lockstep.model.result.Reason;
import dev.lockstep.model.result.TableStatus;
import dev.lockstep.model.result.WatchStatus;
import dev.lockstep.testing.Browser;
import dev.lockstep.testing.Statuses;
import dev.lockstep.testing.Waiting;
import dev.lockstep.watch.ledger.Ledger;
import dev.lockstep.watch.ledger.LedgerEntry;
import dev.lockstep.watch.ledger.LedgerLocator;
import dev.lockstep.watch.ledger.StatusHistory;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;

/** The page over a ledger that the test writes, so that it can hold any history. */
@Tag("browser")
class PageDetailsIT {
  private static ChromeDriver browser;

  private final Deque<AutoCloseable> opened = new ArrayDeque<>();
  private Ledger ledger;
  private String page;

  @BeforeAll
  static void openBrowser() {
    browser = Browser.open();
  }

  @AfterAll
  static void closeBrowser() {
    browser.quit();
  }

  @BeforeEach
  void serveALedger(@TempDir Path folder) throws IOException {
    Files.writeString(folder.resolve("a.csv"), "id\n1\n");
    Files.writeString(folder.resolve("b.csv"), "id\n1\n");
    Config config =
        ConfigFile.read(
            Files.writeString(
                folder.resolve("w.yaml"), "{name: w, source: a.csv, target: b.csv, tables: [a]}"),
            name -> null);
    opened.push(config.state().claim());
    ledger = LedgerLocator.open(config);
    opened.push(ledger);
    ledger.setScope(config.scope());
    WebServer server = new WebServer(config, "127.0.0.1", 0, null);
    opened.push(server);
    page = server.url();
  }

  @AfterEach
  void close() throws Exception {
    browser.executeCdpCommand("Emulation.clearDeviceMetricsOverride", Map.of());
    while (!opened.isEmpty()) {
      opened.pop().close();
    }
  }

  private void write(OutputRecord record) {
    ledger.write(LedgerEntry.of(record, "w", System.currentTimeMillis()));
  }

  private static Finding changed(int id, String source, String target) {
    return new Finding(
        Finding.State.OPEN,
        "t",
        Map.of("id", Integer.toString(id)),
        Finding.Type.CHANGED,
        Map.of("note", new Finding.Values(source, target)),
        false,
        Evidence.BARRIER,
        2,
        null);
  }

  private static List<String> texts(String selector) {
    return browser.findElements(By.cssSelector(selector)).stream()
        .map(WebElement::getText)
        .toList();
  }

  private static Object script(String expression) {
    return browser.executeScript("return " + expression);
  }

  @Test
  void theLineFollowsAKnownHistoryAndAGapIsAGap() {
    Duration retention = Duration.ofDays(7);
    long hour = Duration.ofHours(1).toMillis();
    long began = System.currentTimeMillis() - 72 * hour;
    StatusHistory.Recorder recorder = ledger.history().recorder(retention, began);
    Map<String, LedgerEntry> entries = new HashMap<>();
    for (long at = 0; at <= 72 * hour; at += 2500) {
      if (at == 50 * hour) {
        entries.values().forEach(ledger::write);
        recorder = ledger.history().recorder(retention, began + at);
      }
      WatchStatus status =
          at >= 50 * hour && at < 50 * hour + 20_000
              ? new WatchStatus(List.of(TableStatus.unknown("t", Reason.STARTING, 0)), null)
              : Statuses.of(at >= 24 * hour && at < 26 * hour ? 10 : 5, 0);
      if (at < 48 * hour || at >= 50 * hour) {
        recorder.record(status, began + at).forEach(entry -> entries.put(entry.identity(), entry));
      }
    }
    entries.values().forEach(ledger::write);
    browser.get(page);
    browser.findElement(By.cssSelector("#span [value=retention]")).click();
    Waiting.until(
        "all three days are drawn",
        () ->
            !browser
                .findElements(By.cssSelector("#open-chart [aria-label='At most 10']"))
                .isEmpty());

    // For each of these hours, the values from 0 to 10 at which the line is drawn.
    assertThat(
            browser.executeScript(
                """
                const path = document.querySelector('#open-chart path');
                const axis = document.querySelector('#open-chart line');
                const [left, right] = [axis.x1.baseVal.value, axis.x2.baseVal.value - 4];
                const [bottom, , top] = [...document.querySelectorAll('#open-chart line')].map((line) => line.y1.baseVal.value);
                path.style.strokeWidth = 0.01;
                return [23.7, 24.01, 25.99, 26.3, 47.9, 49, 50.01].map((hour) => [0, 5, 10].filter((value) =>
                  path.isPointInStroke(new DOMPoint(left + (right - left) * hour / 72, bottom + (top - bottom) * value / 10)))).join('|');
                """))
        .isEqualTo("5|10|10|5|5||5");
  }

  @Test
  void differencesThatLookAlikeArePlainToSee() {
    String long1 = "a".repeat(300);
    write(changed(1, "one\ntwo", "one\\ntwo"));
    write(changed(2, "10 kg", "10\u00a0kg"));
    write(changed(3, "caf\u00e9", "cafe\u0301"));
    write(changed(4, "from 1 " + long1 + " to 7 end", "from 2 " + long1 + " to 8 end"));
    write(
        new Finding(
            Finding.State.OPEN,
            "t",
            Map.of("id", "5"),
            Finding.Type.CHANGED,
            Map.of("note", new Finding.Values(long1 + 3 + long1, long1 + 4 + long1).abridged()),
            false,
            null,
            0,
            null));
    browser.get(page);
    shows(browser, "findings", "id=5", "note (excerpt)", "the same", "Values as found on");
    assertThat(texts("mark"))
        .containsExactly(
            "newline",
            "\\n",
            "space",
            "no-break space",
            "\u00e9U+00E9",
            "e\u0301U+0065 U+0301",
            "1",
            "7",
            "2",
            "8",
            "3",
            "4");
  }

  @Test
  void theListPagesFiltersAndKeepsItsPlace() {
    List<Finding> findings =
        IntStream.rangeClosed(1, 307).mapToObj(id -> changed(id, "a", "b")).toList();
    findings.forEach(this::write);
    browser.get(page);
    shows(browser, "range", "1 to 25 of 307");
    browser.findElement(By.id("next")).click();
    shows(browser, "range", "26 to 50 of 307");
    Waiting.untilAsserted(
        () ->
            assertThat(
                    script(
                        "Math.round(document.getElementById('list').getBoundingClientRect().top)"))
                .isEqualTo(0L));
    browser.navigate().refresh();
    shows(browser, "range", "26 to 50 of 307");

    for (int id : List.of(26, 27)) {
      browser
          .findElement(By.xpath("//article[.//code='id=" + id + "']//button"))
          .sendKeys(Keys.ENTER);
      shows(browser, "subject", "t id=" + id);
      assertThat(browser.findElement(By.id("reason")).getDomProperty("value")).isEmpty();
      browser.findElement(By.id("reason")).sendKeys("ticket " + id + "\n");
      shows(browser, "findings", "ticket " + id);
      assertThat(browser.switchTo().activeElement().getText()).isEqualTo("Take back");
    }
    write(findings.get(0).resolved());
    shows(browser, "range", "26 to 50 of 306");
    assertThat((String) script("document.activeElement.closest('article').textContent"))
        .contains("id=27");

    findings.subList(30, 307).forEach(finding -> write(finding.resolved()));
    findings.subList(0, 20).forEach(finding -> write(finding.resolved()));
    shows(browser, "range", "1 to 10 of 10");
    browser.findElement(By.cssSelector("#state [value=acknowledged]")).click();
    shows(browser, "range", "1 to 2 of 2");
    assertThat(browser.getCurrentUrl()).contains("state=acknowledged");
    browser.get(page + "#state=resolved&key=id%3D300");
    shows(browser, "findings", "id=300", "The row differed in note.");
    shows(browser, "range", "1 to 1 of 1");
  }

  @Test
  void eachStateLooksDifferentAndAPhoneShowsTheLag() {
    browser.executeCdpCommand(
        "Emulation.setDeviceMetricsOverride",
        Map.of("width", 360, "height", 700, "deviceScaleFactor", 2, "mobile", true));
    long now = System.currentTimeMillis();
    StatusHistory.Recorder recorder = ledger.history().recorder(Duration.ofDays(7), now);
    for (long at = now - 30_000; at < now; at += 1000) {
      recorder.record(Statuses.of(0, 7), at).forEach(ledger::write);
    }
    ledger.withdrawStatus(Reason.STARTING, now - 40_000);
    browser.get(page);
    shows(browser, "answer", "Not known yet", "Starting.");
    Set<Object> looks = new HashSet<>();
    String look = "getComputedStyle(document.getElementById('answer')).background";
    looks.add(script(look));
    Map<String, WatchStatus> states = new LinkedHashMap<>();
    states.put("Yes: the copy is in sync", Statuses.of(0, 1));
    states.put("No: the copy has drifted", Statuses.of(1, 0));
    states.put(
        "No: replication has stalled",
        Statuses.of(0, 70).withdrawn(Reason.Code.REPLICATION_LAGGING.saying("late")));
    states.put(
        "No: the watch has stopped",
        Statuses.of(0, 0).withdrawn(Reason.Code.NOT_RUNNING.saying("gone")));
    states.put("Not yet: replication is 9 s behind", Statuses.of(0, 9));
    states.forEach(
        (headline, status) -> {
          write(status);
          shows(browser, "headline", headline);
          looks.add(script(look));
        });
    assertThat(looks).hasSize(6);

    shows(browser, "lag-chart", "8 s");
    assertThat(script("document.documentElement.scrollWidth")).isEqualTo(360L);
    assertThat(
            script(
                "document.querySelector('#tables td:nth-child(5)').getBoundingClientRect().right <="
                    + " 360"))
        .isEqualTo(true);
    assertThat(
            script(
                "document.querySelector('#lag-chart text').getBoundingClientRect().height >= 12"))
        .isEqualTo(true);
  }
}

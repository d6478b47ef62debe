package dev.lockstep.watch.ledger;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lockstep.model.Endpoint;
import dev.lockstep.model.Side;
import dev.lockstep.model.result.Evidence;
import dev.lockstep.model.result.Finding;
import dev.lockstep.testing.Databases;
import dev.lockstep.testing.Statuses;
import dev.lockstep.testing.Waiting;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.commons.lang3.RandomStringUtils;
import org.apache.commons.lang3.StringUtils;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a ledger does alike in a file and on a server. */
@Tag("postgres")
class BothLedgersIT {
  @RegisterExtension final Databases db = new Databases();
  @TempDir Path folder;

  private LedgerLocation place(boolean shared) {
    return shared
        ? new LedgerLocation.OnServer(Endpoint.parse(db.url(Side.TARGET)), "My-watch")
        : Ledger.inFile(folder.resolve("ledger.db"));
  }

  private static Finding missing(String table, String id) {
    return new Finding(
        Finding.State.OPEN,
        table,
        Map.of("id", id),
        Finding.Type.MISSING,
        Map.of(),
        false,
        Evidence.BARRIER,
        2,
        null);
  }

  private static List<String> keys(Ledger ledger, Finding.State state, String table, String key) {
    return ledger
        .findings()
        .list(new FindingQueries.Search(state, table, key, null, 0, 100))
        .findings()
        .stream()
        .map(each -> each.finding().key().get("id"))
        .toList();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void findingsAreFoundByAnyKey(boolean shared) {
    String huge = RandomStringUtils.insecure().nextAlphabetic(5000);
    List<String> ids =
        List.of("142", "42", "7", "5%_!", "a\"b\\\0'", "x=y", huge + "0", huge + "1");
    try (Ledger ledger = Ledger.open(place(shared), "My-watch")) {
      ids.forEach(id -> ledger.write(LedgerEntry.of(missing("t42", id), "My-watch", 1)));
      assertThat(keys(ledger, Finding.State.OPEN, "", "")).containsExactlyInAnyOrderElementsOf(ids);
      assertThat(keys(ledger, Finding.State.OPEN, "t42", "42")).containsExactly("42", "142");
      assertThat(keys(ledger, Finding.State.OPEN, "other", "42")).isEmpty();
      assertThat(keys(ledger, Finding.State.OPEN, "", "id = 42")).containsExactly("42");
      for (String odd : ids.subList(3, 6)) {
        assertThat(keys(ledger, Finding.State.OPEN, "", odd)).containsExactly(odd);
      }
      assertThat(keys(ledger, Finding.State.OPEN, "", "%")).containsExactly("5%_!");
      // A long key is stored with a digest, in which some digit is sure to be.
      for (String digit : List.of("3", "6", "8", "9")) {
        assertThat(keys(ledger, Finding.State.OPEN, "", digit)).isEmpty();
      }
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aKeyIsFoundAsPeopleTypeIt(boolean shared) {
    try (Ledger ledger = Ledger.open(place(shared), "w")) {
      for (String key :
          List.of("3|7", "3|17", "10.1|7", "Émile Zola|a=b c", "e\u0301mu|" + "x".repeat(900))) {
        Map<String, String> parts = new LinkedHashMap<>();
        parts.put("id", StringUtils.substringBefore(key, "|"));
        parts.put("Line No", StringUtils.substringAfter(key, "|"));
        ledger.write(
            LedgerEntry.of(
                new Finding(
                    Finding.State.OPEN,
                    "t",
                    parts,
                    Finding.Type.MISSING,
                    Map.of(),
                    false,
                    null,
                    0,
                    null),
                "w",
                1));
      }
      Map.of(
              "id=3 Line No=7", List.of("3"),
              "line no = 7, id = 10.10", List.of("10.1"),
              "id=3", List.of("3", "3"),
              "10.10", List.of("10.1"),
              "émile", List.of("Émile Zola"),
              "id='émile zola' Line No=a=b c", List.of("Émile Zola"),
              "id=ému", List.of("e\u0301mu"),
              "id=3 Line No=8", List.<String>of())
          .forEach(
              (typed, ids) ->
                  assertThat(keys(ledger, Finding.State.OPEN, "", typed)).as(typed).isEqualTo(ids));
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void anAcknowledgementLapsesWithItsFindingAndOnlyWhatIsResolvedExpires(boolean shared) {
    Finding finding = missing("t", "1");
    try (Ledger ledger = Ledger.open(place(shared), "w")) {
      FindingQueries book = ledger.findings();
      String id = book.idOf(finding, "w");
      assertThat(book.acknowledge(id, "known", 5)).isFalse();
      ledger.write(LedgerEntry.of(finding, "w", 10));
      ledger.write(LedgerEntry.of(missing("t", "2").resolved(), "w", 10));
      ledger.write(LedgerEntry.of(missing("t", "3").resolved(), "w", 30));
      assertThat(book.acknowledge(id, "known", 15)).isTrue();
      ledger.expire(20);
      assertThat(book.acknowledged()).isEqualTo(Map.of("t", 1L));
      assertThat(keys(ledger, Finding.State.OPEN, "", "")).containsExactly("1");
      assertThat(keys(ledger, Finding.State.RESOLVED, "", "")).containsExactly("3");
      ledger.write(LedgerEntry.of(finding.resolved(), "w", 40));
      ledger.write(LedgerEntry.of(finding, "w", 50));
      assertThat(book.acknowledged()).isEmpty();
      ledger.expire(0);
      assertThat(book.withdraw(id)).isFalse();
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void historyKeepsItsPeaksInBoundedRoom(boolean shared) {
    Duration retention = Duration.ofHours(2);
    long end = Duration.ofHours(3).toMillis();
    Set<String> identities = new HashSet<>();
    try (Ledger ledger = Ledger.open(place(shared), "w")) {
      StatusHistory.Recorder recorder = ledger.history().recorder(retention, 0);
      for (long now = 0; now <= end; now += 2500) {
        long lag = now == end / 2 ? 99 : 0;
        for (LedgerEntry entry : recorder.record(Statuses.of(0, lag), now)) {
          ledger.write(entry);
          identities.add(entry.identity());
        }
      }
      assertThat(identities).hasSize(1440);
      assertThat(ledger.history().points(StatusHistory.Span.HOUR, retention, end))
          .hasSize(720)
          .allMatch(point -> point.lagSeconds() == 0);
      assertThat(ledger.history().points(StatusHistory.Span.RETENTION, retention, end))
          .hasSize(720)
          .filteredOn(point -> point.lagSeconds() == 99)
          .hasSize(1);
      ledger.expire(end);
      assertThat(ledger.history().points(StatusHistory.Span.RETENTION, retention, end)).isEmpty();
    }
  }

  @Test
  void aServerKnowsWhoIsRunningAndRefusesANewerFormat() {
    assertThat(Ledger.find(place(true), "w")).isEmpty();
    try (Ledger asking = Ledger.open(place(true), "w")) {
      try (Ledger job = Ledger.open(place(true), "w")) {
        assertThat(asking.isAttended()).isFalse();
        job.attend();
        assertThat(asking.isAttended()).isTrue();
      }
      Waiting.until("the job has gone", () -> !asking.isAttended());
    }
    db.target("UPDATE lockstep_my_watch.watch SET format = 3");
    assertThatThrownBy(() -> Ledger.open(place(true), "w"))
        .hasMessageContaining("Use a newer Lockstep");
  }

  @Test
  void aLoaderThatHasLostItsLockWritesNothing() {
    LoadLedger first = new LoadLedger(place(true));
    LoadLedger second = new LoadLedger(place(true));
    Runnable release = first.lock("t", Duration.ZERO).orElseThrow();
    assertThat(second.lock("t", Duration.ofMillis(200))).isEmpty();
    DailyBillingBudget budget = new DailyBillingBudget(first, 100, () -> 0);
    assertThat(List.of(budget.reserve(10), budget.reserve(10), budget.reserve(10)))
        .containsExactly(100L, 90L, 80L);
    db.target(
        "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE application_name ="
            + " 'lockstep ledger' AND datname = current_database()");
    second.lock("t", Duration.ZERO).orElseThrow().run();
    assertThatThrownBy(() -> first.ranges("t")).hasMessageContaining("cannot reach the ledger");
    assertThatThrownBy(() -> first.ranges("t"))
        .hasMessageContaining("another command may be loading");
    release.run();
    assertThat(first.ranges("t")).isEmpty();
  }
}

package dev.lockstep.watch.notify;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.model.Side;
import dev.lockstep.model.result.Evidence;
import dev.lockstep.model.result.Finding;
import dev.lockstep.model.result.TableGauges;
import dev.lockstep.model.result.TableStatus;
import dev.lockstep.model.result.Verdict;
import dev.lockstep.model.result.WatchStatus;
import dev.lockstep.report.EnumSpelling;
import dev.lockstep.report.JsonRecords;
import dev.lockstep.watch.ledger.LedgerEntry;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class StatusAggregatorTest {
  private final List<Notification> out = new ArrayList<>();
  private final StatusAggregator reporter =
      new StatusAggregator(List.of("t"), Map.of(), Duration.ofSeconds(60), out::add, 0);

  private void report(Verdict verdict, long lagSeconds, long now) {
    reporter.accept(
        new Notification.Reported(
            new TableStatus(
                "t",
                verdict,
                null,
                0,
                0,
                0,
                Instant.EPOCH,
                Evidence.BARRIER,
                0,
                lagSeconds,
                0,
                0,
                0,
                TableGauges.NONE)),
        now);
    reporter.publish(null, now);
  }

  private List<String> announced() {
    return out.stream()
        .filter(Notification.Announced.class::isInstance)
        .map(notice -> ((Notification.Announced) notice).event())
        .map(
            event ->
                event instanceof WatchStatus status
                    ? EnumSpelling.of(status.verdict())
                    : JsonRecords.type(event))
        .toList();
  }

  @Test
  void anOlderInSyncIsNotWrittenAfterAFinding() {
    report(Verdict.IN_SYNC, 0, 0);
    reporter.accept(new Notification.Announced(Finding.ofTable("t", Side.SOURCE)), 1);
    reporter.publish(null, 5000);
    report(Verdict.DRIFTED, 0, 5001);
    assertThat(announced()).containsExactly("in-sync", "finding", "drifted");
    assertThat(out).noneMatch(Notification.Recorded.class::isInstance);
  }

  @Test
  void aTableThatFallsSilentIsUnknown() {
    report(Verdict.IN_SYNC, 0, 0);
    reporter.publish(null, 5000);
    reporter.publish(null, 11_000);
    assertThat(announced()).containsExactly("in-sync", "unknown");
  }

  @Test
  void thousandsOfTablesAreAnnouncedSeldomAndInBrief() {
    List<String> names = IntStream.range(0, 5000).mapToObj(n -> "t" + n).toList();
    StatusAggregator many =
        new StatusAggregator(names, Map.of(), Duration.ofSeconds(60), out::add, 0);
    many.publish(null, 0);
    for (int n = 0; n < names.size(); n++) {
      many.accept(
          new Notification.Reported(
              new TableStatus(
                  names.get(n),
                  n < 4800 ? Verdict.IN_SYNC : Verdict.DRIFTED,
                  null,
                  n < 4800 ? 0 : 2,
                  0,
                  1,
                  Instant.ofEpochSecond(Math.abs(n - 99)),
                  Evidence.BARRIER,
                  0,
                  0,
                  0,
                  0,
                  0,
                  TableGauges.NONE)),
          n);
      if (n % 200 == 199) {
        many.publish(null, n);
      }
    }

    assertThat(announced()).containsExactly("unknown", "drifted");
    LedgerEntry entry = LedgerEntry.of(many.latest(), "w", 0);
    assertThat(JsonRecords.readStatus(entry.body())).isEqualTo(many.latest());
    assertThat(entry.announcedAs())
        .hasSizeLessThan(100_000)
        .contains(
            "\"verdict\":\"drifted\",\"open\":400,\"in_doubt\":5000,\"as_of\":\"1970-01-01T00:00:00Z\",\"omitted_tables\":4900");
    assertThat(JsonRecords.write(JsonRecords.readStatus(entry.announcedAs()), "w"))
        .isEqualTo(entry.announcedAs());
  }

  @Test
  void lagThatHoversAroundTheLimitIsOneSpell() {
    LongStream.of(61, 59, 62, 90, 3, 61).forEach(lag -> report(Verdict.UNKNOWN, lag, 0));
    assertThat(announced()).containsExactly("lagging", "unknown", "lagging");
  }
}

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
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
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
  void lagThatHoversAroundTheLimitIsOneSpell() {
    LongStream.of(61, 59, 62, 90, 3, 61).forEach(lag -> report(Verdict.UNKNOWN, lag, 0));
    assertThat(announced()).containsExactly("lagging", "unknown", "lagging");
  }
}

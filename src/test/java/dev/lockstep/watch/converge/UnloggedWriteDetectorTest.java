package dev.lockstep.watch.converge;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.model.Position;
import dev.lockstep.model.WriteCount;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class UnloggedWriteDetectorTest {
  private static final ConvergerState.SweepProgress SWEEP =
      new ConvergerState.SweepProgress(1, false, 1, 0, 0, 1, 1, 0, 1);

  private UnloggedWriteDetector audit = new UnloggedWriteDetector(ConvergerState.Audit.EMPTY);
  private long now = 1;

  private void count(long rows, long position, String... openWriters) {
    now++;
    audit.onCount(
        new WriteCount(
            "epoch",
            rows,
            now,
            new Position(position),
            Set.of(openWriters),
            openWriters.length == 0),
        new UnloggedWriteDetector.Moment(now, now));
  }

  private void stream(long begun, int rows) {
    IntStream.range(0, rows).forEach(row -> audit.onChange(new Position(begun)));
  }

  private void sweep(long reached) {
    audit.advance(new Position(reached));
    audit.sweepOrdered();
    audit.sweepCompleted();
  }

  private boolean vouchesAt(long reached) {
    audit.advance(new Position(reached));
    return audit.vouched(SWEEP).at() == now;
  }

  @Test
  void loggedWritesBalanceWhicheverArrivesFirstAndOneOtherDoesNot() {
    count(50, 10);
    sweep(10);
    stream(10, 3);
    stream(20, 4);
    count(53, 20);
    assertThat(vouchesAt(30)).isTrue();
    count(59, 40);
    assertThat(vouchesAt(30)).isFalse();
    stream(30, 2);
    assertThat(vouchesAt(40)).isTrue();
    assertThat(audit.needsSweepFor(now, SWEEP)).isFalse();
    count(60, 40);
    assertThat(vouchesAt(40)).isFalse();
    assertThat(audit.needsSweepFor(now, SWEEP)).isTrue();
  }

  @Test
  void aTransactionThatComesAgainAfterARestoreCountsOnce() {
    count(0, 10);
    sweep(10);
    stream(10, 2);
    audit = new UnloggedWriteDetector(audit.save());
    count(5, 20);
    stream(10, 5);
    assertThat(vouchesAt(20)).isTrue();
  }

  @Test
  void aTransactionThatIsOpenAcrossTheSweepsStartIsNoBaseline() {
    count(7, 10, "unlogged");
    count(7, 10, "unlogged");
    sweep(10);
    count(7, 10);
    assertThat(vouchesAt(10)).isFalse();
  }

  @Test
  void aBaselineThatHeldAnOpenTransactionIsGivenUp() {
    count(3, 10, "one");
    stream(10, 3);
    count(8, 20, "another");
    sweep(20);
    stream(20, 5);
    count(9, 30);
    assertThat(vouchesAt(30)).isFalse();
    count(11, 30);
    assertThat(vouchesAt(30)).isFalse();
  }
}

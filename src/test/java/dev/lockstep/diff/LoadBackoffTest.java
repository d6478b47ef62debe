package dev.lockstep.diff;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.model.spec.MaxLoad;
import dev.lockstep.spi.SupportsThrottling;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class LoadBackoffTest {
  private static final long SECOND = 1_000_000_000;

  private final List<String> notes = new ArrayList<>();
  private SupportsThrottling.Load load = new SupportsThrottling.Load(0, 16, Duration.ZERO);
  private final LoadBackoff backoff =
      new LoadBackoff("the source", () -> load, MaxLoad.DEFAULT, notes::add, 0);
  private long now;

  /** The seconds of rest after each of some queries of a second, over so many rows. */
  private List<Long> rests(int queries, long rows) {
    return LongStream.range(0, queries)
        .mapToObj(
            unused -> {
              now += SECOND;
              long rest = backoff.restAfter("sums", rows, SECOND, now);
              now += rest;
              return rest / SECOND;
            })
        .toList();
  }

  @Test
  void restsGrowToACeilingWhileSessionsAreManyAndThenEnd() {
    load = new SupportsThrottling.Load(32, 16, Duration.ZERO);
    assertThat(rests(3, 1000)).containsOnly(0L);
    load = new SupportsThrottling.Load(33, 16, Duration.ZERO);
    assertThat(rests(6, 1000)).containsExactly(1L, 3L, 7L, 9L, 9L, 9L);
    assertThat(backoff.cause()).contains("the source has over 32 active sessions");
    load = SupportsThrottling.Load.UNKNOWN;
    assertThat(rests(5, 1000)).containsExactly(4L, 2L, 1L, 0L, 0L);
    assertThat(notes).hasSize(2).last().asString().contains("has recovered");
  }

  @Test
  void onlyALagThatGrowsCounts() {
    load = new SupportsThrottling.Load(0, 16, Duration.ofHours(1));
    assertThat(rests(3, 1000)).as("a replica that is meant to be late").containsOnly(0L);
    load = new SupportsThrottling.Load(0, 16, Duration.ofHours(1).plusSeconds(30));
    assertThat(rests(2, 1000)).containsExactly(1L, 3L);
    List<Long> whileItShrinks = new ArrayList<>();
    for (int seconds = 29; seconds > 25; seconds--) {
      load = new SupportsThrottling.Load(0, 16, Duration.ofHours(1).plusSeconds(seconds));
      whileItShrinks.addAll(rests(1, 1000));
    }
    assertThat(whileItShrinks).as("a lull, and then a recovery").containsExactly(3L, 3L, 1L, 0L);
  }

  @Test
  void oneSlowQueryIsNoSignAndRowsThatAreSlowForGoodBecomeTheNorm() {
    assertThat(rests(2, 1000)).containsOnly(0L);
    assertThat(rests(1, 100)).containsOnly(0L);
    assertThat(rests(1, 1000)).containsOnly(0L);
    assertThat(rests(3, 100)).containsExactly(0L, 1L, 3L);
    assertThat(rests(30, 100)).endsWith(0L, 0L);
  }
}

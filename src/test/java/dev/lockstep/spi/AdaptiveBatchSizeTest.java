package dev.lockstep.spi;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class AdaptiveBatchSizeTest {
  private static final long SECOND = 1_000_000_000;

  /** The rows of the twentieth query, where a query costs so much and each row so much more. */
  private static long settled(long fixedNanos, long nanosEach) {
    AdaptiveBatchSize batchSize = new AdaptiveBatchSize(4096, Long.MAX_VALUE);
    for (int query = 1; query < 20; query++) {
      batchSize.record(batchSize.rows(), fixedNanos + batchSize.rows() * nanosEach);
    }
    return batchSize.rows();
  }

  @Test
  void settlesAtASecondWhetherRowsAreQuickOrSlow() {
    assertThat(settled(0, 500)).isEqualTo(2_000_000);
    assertThat(settled(0, SECOND / 100)).isEqualTo(100);
  }

  @Test
  void aCostThatEveryQueryHasDoesNotMultiplyTheQueries() {
    assertThat(settled(3 * SECOND, 500)).isGreaterThan(1_000_000);
  }

  @Test
  void aShortLastQueryDoesNotShrinkIt() {
    AdaptiveBatchSize batchSize = new AdaptiveBatchSize(100_000, Long.MAX_VALUE);
    batchSize.record(10, SECOND / 10);
    assertThat(batchSize.rows()).isEqualTo(100_000);
  }
}

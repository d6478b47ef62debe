package dev.lockstep.spi;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class StrideTest {
  private static final long SECOND = 1_000_000_000;

  /** The rows of the twentieth query, where a query costs so much and each row so much more. */
  private static long settled(long fixedNanos, long nanosEach) {
    Stride stride = new Stride(4096, Long.MAX_VALUE);
    for (int query = 1; query < 20; query++) {
      stride.took(stride.rows(), fixedNanos + stride.rows() * nanosEach);
    }
    return stride.rows();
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
    Stride stride = new Stride(100_000, Long.MAX_VALUE);
    stride.took(10, SECOND / 10);
    assertThat(stride.rows()).isEqualTo(100_000);
  }
}

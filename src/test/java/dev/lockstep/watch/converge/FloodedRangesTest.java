package dev.lockstep.watch.converge;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.model.Key;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class FloodedRangesTest {
  @Test
  void crowdedKeysMakeOneRangeEachAndScatteredOnesAreLeftToRounds() {
    long[] keys =
        Stream.of(
                LongStream.range(0, 64_000),
                LongStream.range(1, 2000).map(n -> n * 1_000_000),
                LongStream.range(0, 62_001).map(n -> Long.MAX_VALUE - n))
            .flatMapToLong(some -> some)
            .sorted()
            .toArray();

    FloodedRanges ranges = FloodedRanges.NONE.plusCrowded(keys);

    assertThat(ranges.intervals()).hasSize(2).startsWith(new ConvergerState.KeyInterval(0, 63_999));
    assertThat(ranges.contain(Key.of("5000000"))).isFalse();
    assertThat(ranges.contain(Key.of(Long.toString(Long.MAX_VALUE)))).isTrue();
    assertThat(ranges.plusCrowded(LongStream.range(64_000, 128_000).toArray()).intervals())
        .hasSize(2)
        .startsWith(new ConvergerState.KeyInterval(0, 127_999));
  }
}

package dev.lockstep.watch.converge;

import static java.util.Objects.requireNonNull;

import dev.lockstep.model.Key;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The ranges of keys in which so much was written that sweeping them is cheaper than settling their
 * doubts.
 */
record FloodedRanges(List<ConvergerState.KeyInterval> intervals) {
  static final FloodedRanges NONE = new FloodedRanges(List.of());

  private static final int GROUPS = 64;

  /** A group of doubts that is spread so many times wider than the usual one is left to rounds. */
  private static final int SPARSE = 8;

  /** The value by which a key is placed. */
  static long leading(Key key) {
    return Long.parseLong(requireNonNull(key.parts().get(0)));
  }

  /** These, and the ranges in which some keys are crowded. Those hold at least half of them. */
  FloodedRanges plusCrowded(long[] sorted) {
    int size = Math.max(2, sorted.length / GROUPS);
    List<ConvergerState.KeyInterval> groups =
        IntStream.iterate(0, from -> from < sorted.length, from -> from + size)
            .mapToObj(
                from ->
                    new ConvergerState.KeyInterval(
                        sorted[from], sorted[Math.min(sorted.length, from + size) - 1]))
            .toList();
    double widest =
        SPARSE
            * groups.stream()
                .mapToDouble(ConvergerState.KeyInterval::width)
                .sorted()
                .toArray()[groups.size() / 2];
    Deque<ConvergerState.KeyInterval> merged = new ArrayDeque<>();
    Stream.concat(intervals.stream(), groups.stream().filter(group -> group.width() <= widest))
        .sorted(Comparator.comparingLong(ConvergerState.KeyInterval::first))
        .forEach(
            next -> {
              ConvergerState.KeyInterval before =
                  !merged.isEmpty() && (double) next.first() - merged.getLast().last() <= widest
                      ? merged.removeLast()
                      : next;
              merged.addLast(
                  new ConvergerState.KeyInterval(
                      before.first(), Math.max(before.last(), next.last())));
            });
    return new FloodedRanges(List.copyOf(merged));
  }

  boolean contain(Key key) {
    if (intervals.isEmpty()) {
      return false;
    }
    long value = leading(key);
    return intervals.stream().anyMatch(keys -> keys.first() <= value && value <= keys.last());
  }

  FloodedRanges withoutFirst() {
    return new FloodedRanges(List.copyOf(intervals.subList(1, intervals.size())));
  }
}

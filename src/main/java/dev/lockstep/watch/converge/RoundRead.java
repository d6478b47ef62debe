package dev.lockstep.watch.converge;

import dev.lockstep.compare.Comparison;
import dev.lockstep.model.Key;
import dev.lockstep.model.Position;
import dev.lockstep.model.Row;
import dev.lockstep.model.Side;
import dev.lockstep.model.result.Finding;
import java.util.List;
import java.util.Map;

/**
 * A step of a round: look the keys up on each of these sides in turn, and then take the source's
 * position, and the target's if asked.
 */
public record RoundRead(
    long round, Comparison comparison, List<Side> sides, List<Key> keys, boolean targetPosition) {
  /** A read that would hold more than this gives up, unless it is of a single key. */
  public static final long MAX_BYTES = 16L << 20;

  /** The rows that have one key, and a number that changes when any of them is written. */
  public record Found(List<Row> rows, long version) {
    public static final Found NOTHING = new Found(List.of(), 0);
  }

  /** How a read ended. */
  public sealed interface Outcome {}

  /**
   * Keys with no row may be left out.
   *
   * @param details what a finding should name in place of the columns, where a row stands for more
   *     than it holds
   */
  public record Done(
      Map<Side, Map<Key, Found>> found,
      Map<Key, Map<String, Finding.Values>> details,
      Position position,
      Position targetPosition,
      long bytes)
      implements Outcome {}

  public record TooLarge() implements Outcome {}

  public record Failed(String reason) implements Outcome {}
}

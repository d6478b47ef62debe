package dev.lockstep.model.schema;

import dev.lockstep.model.TableName;
import java.math.BigInteger;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A sequence, an identity or an {@code AUTO_INCREMENT}.
 *
 * @param name the table's, for an {@code AUTO_INCREMENT}
 * @param feeds the columns that get its values, in any table
 * @param counter null if the account may not read it
 */
public record Sequence(TableName name, List<Feed> feeds, @Nullable Counter counter) {
  /**
   * A column that gets its values.
   *
   * @param direct whether it holds the very numbers, and not something made of them
   * @param needsScan whether finding its greatest value takes a scan of a large table
   */
  public record Feed(TableName table, String column, boolean direct, boolean needsScan) {}

  /**
   * Where it stands. The values that it has handed out run from {@code first} to {@code last}.
   *
   * @param last null if there are none; it counts those that a cache may hold
   * @param next the earliest value that it may give next
   * @param end the last value that it can give before it fails, or {@code cycles}
   */
  public record Counter(
      BigInteger first,
      @Nullable BigInteger last,
      BigInteger next,
      BigInteger step,
      BigInteger end,
      boolean cycles) {
    /** Whether the one value comes after the other, in this sequence's direction. */
    public boolean isAfter(BigInteger one, BigInteger other) {
      return one.compareTo(other) * step.signum() > 0;
    }

    /** The first of its coming values that is after this one. */
    public BigInteger firstAfter(BigInteger value) {
      return isAfter(next, value)
          ? next
          : next.add(value.subtract(next).divide(step).add(BigInteger.ONE).multiply(step));
    }
  }
}

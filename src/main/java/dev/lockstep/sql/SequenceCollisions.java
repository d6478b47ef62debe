package dev.lockstep.sql;

import dev.lockstep.model.schema.Sequence;
import dev.lockstep.sql.connection.Database;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Finds the values of a column that its sequence is yet to give. */
public final class SequenceCollisions {
  private SequenceCollisions() {}

  /**
   * An index on the column makes it one step, unless the sequence skips values. A row at its very
   * end is a sentinel, which it meets only as it runs out.
   */
  public static Optional<BigInteger> last(
      Database database, Dialect dialect, Sequence.Feed feed, Sequence.Counter counter) {
    String column = dialect.quote(feed.column());
    boolean rising = counter.step().signum() > 0;
    String query =
        "SELECT %s(%s) FROM %s WHERE %2$s BETWEEN %s AND %s"
                .formatted(
                    rising ? "max" : "min",
                    column,
                    dialect.table(feed.table()),
                    rising ? counter.next() : counter.end().add(BigInteger.ONE),
                    rising ? counter.end().subtract(BigInteger.ONE) : counter.next())
            + (counter.step().abs().equals(BigInteger.ONE)
                ? ""
                : " AND mod(CAST(%s AS decimal(40)) - (%s), %s) = 0"
                    .formatted(column, counter.next(), counter.step().abs()));
    List<BigInteger> found = new ArrayList<>();
    database.stream(
        List.of(),
        Sql.of(query),
        row -> {
          Stream.ofNullable(row.getString(1))
              .forEach(value -> found.add(new BigDecimal(value).toBigInteger()));
          return 0;
        });
    return found.stream().findFirst();
  }
}

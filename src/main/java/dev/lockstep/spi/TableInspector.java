package dev.lockstep.spi;

import dev.lockstep.model.Key;
import dev.lockstep.model.Projection;
import dev.lockstep.model.Row;
import java.util.List;
import java.util.Optional;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;

/** Asks about one table as a whole, as far as its filter lets rows through. */
public interface TableInspector {
  /**
   * The keys that several rows share.
   *
   * @param rows all the rows that have them
   * @param example one of them, as a row of the key's columns, where the store can name one
   */
  record Repeats(long keys, long rows, @Nullable Row example) {}

  /** Counts the rows whose keys lie strictly between two, of which either may be left open. */
  long count(@Nullable Key after, @Nullable Key before);

  /** The nearest key above or below a bound, or given none the first or the last. */
  Optional<Row> next(@Nullable Key bound, boolean rising);

  /** Hands over at most so many of a field's values, each with the number of rows that hold it. */
  void group(Projection.Field field, int most, ObjLongConsumer<Row> groups);

  Repeats repeats();

  /** Each of these numeric fields' sum, or null for one that has no value. */
  Row sums(List<Projection.Field> fields);
}

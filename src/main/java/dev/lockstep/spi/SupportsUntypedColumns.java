package dev.lockstep.spi;

import dev.lockstep.model.Column;
import dev.lockstep.model.TableSchema;
import java.util.Optional;
import java.util.function.Function;

/** A store whose columns may have no types, so that their values mean what the other side's do. */
public interface SupportsUntypedColumns extends Store {
  /**
   * The table that one is compared with.
   *
   * @param columnFor finds its column for one of this side, by that one's name
   * @param keyed whether the user has named a key
   * @param mapped whether the user has said which columns go together
   */
  record Counterpart(
      TableSchema table,
      Function<String, Optional<Column>> columnFor,
      boolean keyed,
      boolean mapped) {}

  /**
   * The table with its {@link UntypedReading}. It goes by the other's types, and never by its
   * values.
   */
  TableSchema readAgainst(TableSchema table, Counterpart other);
}

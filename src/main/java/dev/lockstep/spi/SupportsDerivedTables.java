package dev.lockstep.spi;

import dev.lockstep.model.Column;
import dev.lockstep.model.Projection;
import dev.lockstep.model.Row;
import dev.lockstep.model.TableSchema;
import dev.lockstep.model.Type;
import dev.lockstep.model.schema.SqlToken;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A store that can read a query in place of a table, and an expression in place of a column. */
public interface SupportsDerivedTables extends Store {
  SqlToken.Quoting quoting();

  /**
   * The columns of a table's query or, given an expression over its rows, the one that this makes.
   * It reads no rows.
   */
  List<Column> columnsOf(TableSchema table, @Nullable String expression);

  /**
   * Those of the functions, named in lower case, that the server says may answer differently each
   * time.
   */
  default List<String> volatileAmong(List<String> functions) {
    return List.of();
  }

  /** Whether an index finds a stored table's rows by the value of an expression. */
  default boolean isIndexed(TableSchema table, String expression, Type type) {
    return false;
  }

  /**
   * Whether a range of keys narrows the scan beneath a window function. If not, a table is best
   * read in one pass.
   */
  default boolean filtersBeneathWindows() {
    return false;
  }

  /**
   * The values of some expressions for each of some rows, which hold these columns of the base and
   * need not exist.
   */
  default List<Row> evaluate(Projection expressions, List<Column> inputs, List<Row> rows) {
    throw new UnsupportedOperationException("only a store that has a stream is asked");
  }
}

package dev.lockstep.sql.write;

import dev.lockstep.model.LockstepException;
import dev.lockstep.model.Projection;
import dev.lockstep.model.Row;
import dev.lockstep.model.TableName;
import dev.lockstep.spi.write.TriggerCatalog;
import dev.lockstep.spi.write.WriteOperations;
import dev.lockstep.sql.FilteredTable;
import dev.lockstep.sql.Sql;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;

/** Where a {@link SqlWriteOperations}'s SQL runs. */
public interface SqlExecutor {
  /** See {@link SqlExecutor#read}. */
  @FunctionalInterface
  interface Reads {
    void read(
        FilteredTable relation,
        Sql query,
        List<Projection.Field> fields,
        int counts,
        Consumer<Row> rows);
  }

  /** The table as the store's readers see it. */
  FilteredTable relation(Projection projection);

  /**
   * Runs a query that selects some fields, and then as many counts as the rows it hands over have
   * more values.
   */
  void read(
      FilteredTable relation,
      Sql query,
      List<Projection.Field> fields,
      int counts,
      Consumer<Row> rows);

  /** Runs statements that bind nothing, in one transaction. */
  void write(List<String> statements);

  List<WriteOperations.ForeignKey> foreignKeys();

  default List<List<String>> uniqueIndexes(TableName table) {
    return List.of();
  }

  default TriggerCatalog triggers() {
    return TriggerCatalog.NONE;
  }

  boolean exists(TableName table);

  void createLike(TableName table, TableName pattern);

  default void expire(TableName table, Duration after) {
    throw new LockstepException("only a table in BigQuery can expire. Leave the expiry out");
  }
}

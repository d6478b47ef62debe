package dev.lockstep.sql.write;

import dev.lockstep.model.LockstepException;
import dev.lockstep.model.Projection;
import dev.lockstep.model.Row;
import dev.lockstep.model.TableName;
import dev.lockstep.spi.write.Triggers;
import dev.lockstep.spi.write.Workshop;
import dev.lockstep.sql.Relation;
import dev.lockstep.sql.Sql;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;

/** Where a {@link SqlWorkshop}'s SQL runs. */
public interface Bench {
  /** See {@link Bench#read}. */
  @FunctionalInterface
  interface Reads {
    void read(
        Relation relation,
        Sql query,
        List<Projection.Field> fields,
        int counts,
        Consumer<Row> rows);
  }

  /** The table as the store's readers see it. */
  Relation relation(Projection projection);

  /**
   * Runs a query that selects some fields, and then as many counts as the rows it hands over have
   * more values.
   */
  void read(
      Relation relation, Sql query, List<Projection.Field> fields, int counts, Consumer<Row> rows);

  /** Runs statements that bind nothing, in one transaction. */
  void write(List<String> statements);

  List<Workshop.ForeignKey> foreignKeys();

  default Triggers triggers() {
    return Triggers.NONE;
  }

  boolean exists(TableName table);

  void createLike(TableName table, TableName pattern);

  default void expire(TableName table, Duration after) {
    throw new LockstepException("only a table in BigQuery can expire. Leave the expiry out");
  }
}

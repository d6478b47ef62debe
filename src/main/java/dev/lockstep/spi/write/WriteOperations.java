package dev.lockstep.spi.write;

import dev.lockstep.model.Column;
import dev.lockstep.model.Key;
import dev.lockstep.model.Kind;
import dev.lockstep.model.Projection;
import dev.lockstep.model.TableName;
import dev.lockstep.spi.Profiler;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a store does to repair differences and to keep results, beyond explaining them. */
public interface WriteOperations extends Profiler {
  /** Some columns of a table hold the values of some columns of its parent. */
  record ForeignKey(
      TableName table, List<String> columns, TableName parent, List<String> parentColumns) {}

  /** The editor deletes no row to which another refers by one of these keys. */
  RepairStatementBuilder statementBuilder(Projection projection, List<ForeignKey> referring);

  /** Those that the store enforces. */
  List<ForeignKey> foreignKeys();

  /** The columns of each unique index that the store enforces, whether or not they may be NULL. */
  List<List<String>> uniqueIndexes(TableName table);

  TriggerCatalog triggers();

  /** The statements under which an {@link RepairStatementBuilder}'s mean what they should. */
  List<String> settings();

  /** Runs an editor's statements in one transaction. */
  void apply(List<String> statements);

  boolean exists(TableName table);

  /** Makes an empty table with the columns of another, in place of any of its name. */
  void createLike(TableName table, TableName pattern);

  /** Adds the rows that have one of the keys, whole, to a table that is like theirs. */
  void copy(Projection rows, List<Key> keys, TableName into);

  /** Has the store drop a table in time. Only one that is billed can. */
  void expire(TableName table, Duration after);

  /**
   * A field, read as the text of a ruling on it. Given the target's rows and a condition on {@code
   * source} and {@code target}, the field is the source's; given neither, it is the target's.
   */
  Column withCustomEquality(
      Projection.Field field, @Nullable Projection target, @Nullable String condition);

  /** A column of KLL sketches, read as an array of their values at some quantiles. */
  Column quantiles(Column sketches, Kind kind);
}

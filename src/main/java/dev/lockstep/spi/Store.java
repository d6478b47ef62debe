package dev.lockstep.spi;

import dev.lockstep.model.LockstepException;
import dev.lockstep.model.Position;
import dev.lockstep.model.Projection;
import dev.lockstep.model.TableName;
import dev.lockstep.model.TablePair;
import dev.lockstep.model.TableSchema;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One database. Safe for use by several threads. */
public interface Store extends AutoCloseable {
  /** Where a table lies, seen from the URL. */
  enum Place {
    /** Its bare name finds it. */
    DEFAULT,
    /** It holds nothing and was never made, but can be read: a numbered database of Redis. */
    VACANT,
    /** In another schema of the database. */
    SCHEMA,
    /** In another database of the server, which the user must name. */
    ELSEWHERE,
    /** It is all that the store holds, as a file is, so any name finds it. */
    ALONE
  }

  /**
   * A table or a view. It is a {@code baseTable} unless it is a view or a part of another table.
   */
  record Entry(TableName name, Place place, boolean baseTable) {}

  /** Hears of each query that reads a table, before it runs. It may throw to stop it. */
  @FunctionalInterface
  interface Observer {
    void before(String query, Supplier<String> plan);

    /** False to have each query only shown, and taken to find no row. */
    default boolean letsRun() {
      return true;
    }
  }

  List<Entry> tables();

  /** The schema in which a table with a bare name would be made. */
  String defaultSchema();

  TableSchema describe(TableName table);

  TableReader reader(Projection projection);

  void observe(Observer observer);

  /**
   * Equal for two stores only if a table of one name is the very same table in both, by whatever
   * address they were reached. A standby, a clone and a snapshot each have their own.
   */
  String identity();

  /** Why {@link #tables} may lack some of a schema's tables, and the remedy. */
  default Optional<String> hiddenTables(String schema) {
    return Optional.empty();
  }

  default Activity activity(TableName table) {
    return Activity.UNKNOWN;
  }

  /**
   * Why a table may lack rows that its own source has, if this store is a replica that is behind.
   */
  default Optional<String> staleness(TableName table) {
    return Optional.empty();
  }

  /**
   * What replication may be writing a pair's target, which is in this store, and how to make its
   * progress known. It is asked of a pair that has no barrier.
   */
  default Optional<String> replicationInto(TablePair pair, Store source) {
    return Optional.empty();
  }

  /** Whether it is a data file or a snapshot, which no change will ever reach. */
  default boolean isImmutable() {
    return false;
  }

  /** Whether each query costs money. */
  default boolean isBilled() {
    return false;
  }

  /** What the user should be told on connecting. */
  default Optional<String> caveat() {
    return Optional.empty();
  }

  /** Has the store's queries charged to a budget, if they are billed. */
  default void spendFrom(Budget budget) {}

  /** Has all later reads see the tables as of one new moment, if that holds nothing open. */
  default void freeze() {}

  /** The store as the destination of loads, if it can be one. */
  default Optional<Warehouse> warehouse() {
    return Optional.empty();
  }

  /** Empty unless the store holds keys, and not rows. Fails if the target is not of its kind. */
  default Optional<Keyspace> keyspace(Store target, TablePair pair, Keyspace.Options options) {
    return Optional.empty();
  }

  /** Fails if the store has none. */
  default Study study() {
    return workshop();
  }

  /** Fails if the store has none. */
  default Workshop workshop() {
    throw new LockstepException("this store can only be compared. Use lockstep diff");
  }

  /**
   * Has all later reads see a table as it was. One that has since been deleted is first restored
   * into the scratch schema. Fails if the store keeps no history.
   */
  default void rewind(String table, Instant moment, @Nullable String scratch) {
    throw new LockstepException(
        "only a table in BigQuery can be read as of a time. Leave the snapshot out");
  }

  /** The time by the store's clock. */
  Instant now();

  /** Makes a table for a diff's result, in place of any of that name. */
  ResultTable create(TableName table, List<ResultTable.Heading> headings);

  /**
   * Takes a position now. The change stream, if there is one, reaches it even if the database is
   * otherwise idle.
   */
  Position position();

  /** The server's half of the change stream of the watch with this name. */
  Capture capture(String watch);

  /** The barrier of the engine's own replication from {@code source} into this store. */
  Barrier barrierFrom(Store source);

  /** The row that the watch with this name keeps in a heartbeat table. */
  Heartbeat heartbeat(TableName table, String watch);

  @Override
  void close();
}

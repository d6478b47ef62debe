package dev.lockstep.spi;

import dev.lockstep.model.Position;
import dev.lockstep.model.Projection;
import dev.lockstep.model.TableName;
import dev.lockstep.model.TableSchema;
import dev.lockstep.spi.replication.ChangeCapture;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * One database, as far as every store can serve: its tables, their rows, and a position in time.
 * Each further ability is an interface whose name begins with {@code Supports}, which a store
 * implements or does not. Safe for use by several threads.
 */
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

  /** Why {@link #tables} may lack some of a schema's tables, and the remedy. */
  default Optional<String> hiddenTables(String schema) {
    return Optional.empty();
  }

  /** The schema in which a table with a bare name would be made. */
  String defaultSchema();

  TableSchema describe(TableName table);

  /** Those of the tables that it can describe together, at less cost than one by one. */
  default Map<TableName, TableSchema> describeAll(List<TableName> tables) {
    return Map.of();
  }

  TableReader reader(Projection projection);

  void observe(Observer observer);

  /**
   * Equal for two stores only if a table of one name is the very same table in both, by whatever
   * address they were reached. A standby, a clone and a snapshot each have their own.
   */
  String identity();

  /**
   * Changes when the table is replaced, truncated or rewritten, as far as the store can tell. A
   * restart leaves it as it is.
   */
  default String incarnation(TableName table) {
    return "";
  }

  /** Whether it is a data file or a snapshot, which no change will ever reach. */
  default boolean isImmutable() {
    return false;
  }

  /** What the user should be told on connecting. */
  default Optional<String> caveat() {
    return Optional.empty();
  }

  /** The time by the store's clock. */
  Instant now();

  /**
   * Takes a position now. The change stream, if there is one, reaches it even if the database is
   * otherwise idle.
   */
  Position position();

  /** The server's half of the change stream of the watch with this name. */
  ChangeCapture capture(String watch);

  @Override
  void close();
}

package dev.lockstep.spi;

import dev.lockstep.model.Position;
import dev.lockstep.model.Projection;
import dev.lockstep.model.TableName;
import dev.lockstep.model.TableSchema;
import java.util.List;

/** One database. Safe for use by several threads. */
public interface Store extends AutoCloseable {
  /** A table or a view that can be compared. */
  record Entry(TableName name, boolean visible, boolean baseTable) {}

  /**
   * Every table and view. An entry is {@code visible} if its bare name finds it, and is a {@code
   * baseTable} unless it is a view or a part of another table.
   */
  List<Entry> tables();

  TableSchema describe(TableName table);

  TableReader reader(Projection projection);

  /** Takes a position now. The change stream reaches it even if the database is otherwise idle. */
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

package dev.lockstep.model.spec;

import dev.lockstep.model.TableName;
import java.io.Serializable;
import java.util.List;

/**
 * One of the tables whose rows together make a side of a pair. Its fields are a stored format.
 *
 * @param server its place among the side's URLs
 * @param name what {@code :shard} stands for, as {@code serverName} is for {@code :server}
 * @param label names it in findings; empty for a side that is not sharded
 * @param reads the tables that a query names, where one stands in for the table
 */
public record Shard(
    int server,
    TableName table,
    String name,
    String serverName,
    String label,
    List<TableName> reads)
    implements Serializable {

  /** The only table of a side. */
  public static Shard whole(TableName table) {
    return new Shard(0, table, "", "", "", List.of());
  }

  /** The tables that hold its rows. */
  public List<TableName> tables() {
    return reads.isEmpty() ? List.of(table) : reads;
  }
}

package dev.lockstep.connector.mysql;

import dev.lockstep.model.Endpoint;
import dev.lockstep.model.Side;
import dev.lockstep.model.TableName;
import dev.lockstep.stream.ChangeLog;
import dev.lockstep.stream.ChangeLogFactory;
import java.util.List;
import java.util.Set;

/** Opens binlogs. */
public final class MySqlChangeLogFactory implements ChangeLogFactory {
  @Override
  public List<String> schemes() {
    return MySqlConnector.SCHEMES;
  }

  @Override
  public ChangeLog log(Side side, Endpoint endpoint, String watch, Set<TableName> tables) {
    return () -> new BinlogReader(new MySqlDriver(side, endpoint), tables);
  }
}

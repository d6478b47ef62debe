package dev.lockstep.connector.mysql;

import dev.lockstep.model.Endpoint;
import dev.lockstep.model.Side;
import dev.lockstep.model.TableName;
import dev.lockstep.stream.ChangeLog;
import dev.lockstep.stream.ChangeStreams;
import java.util.List;
import java.util.Set;

/** Opens binlogs. */
public final class MySqlChangeStreams implements ChangeStreams {
  @Override
  public List<String> schemes() {
    return MySqlConnector.SCHEMES;
  }

  @Override
  public ChangeLog log(Side side, Endpoint endpoint, String watch, Set<TableName> tables) {
    return () -> new BinlogReader(new Server(side, endpoint), tables);
  }
}

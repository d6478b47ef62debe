package dev.lockstep.connector.postgres;

import dev.lockstep.model.Endpoint;
import dev.lockstep.model.Side;
import dev.lockstep.model.TableName;
import dev.lockstep.stream.ChangeLog;
import dev.lockstep.stream.ChangeLogFactory;
import java.util.List;
import java.util.Set;

/** Opens PostgreSQL's replication slots. */
public final class PostgresChangeLogFactory implements ChangeLogFactory {
  @Override
  public List<String> schemes() {
    return PostgresConnector.SCHEMES;
  }

  @Override
  public ChangeLog log(Side side, Endpoint endpoint, String watch, Set<TableName> tables) {
    return () -> new SlotReader(new PostgresDriver(side, endpoint), watch, tables);
  }
}

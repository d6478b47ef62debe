package dev.lockstep.connector.postgres;

import dev.lockstep.model.Endpoint;
import dev.lockstep.model.Side;
import dev.lockstep.model.TableName;
import dev.lockstep.stream.ChangeLog;
import dev.lockstep.stream.ChangeStreams;
import java.util.List;
import java.util.Set;

/** Opens PostgreSQL's replication slots. */
public final class PostgresChangeStreams implements ChangeStreams {
  @Override
  public List<String> schemes() {
    return PostgresConnector.SCHEMES;
  }

  @Override
  public ChangeLog log(Side side, Endpoint endpoint, String watch, Set<TableName> tables) {
    return () -> new SlotReader(new Server(side, endpoint), watch, tables);
  }
}

package dev.lockstep.connector.redis;

import dev.lockstep.model.Endpoint;
import dev.lockstep.model.Side;
import dev.lockstep.model.TableName;
import dev.lockstep.stream.ChangeLog;
import dev.lockstep.stream.ChangeLogFactory;
import java.util.List;
import java.util.Set;

/** Follows Redis by its keyspace notifications. */
public final class RedisChangeLogFactory implements ChangeLogFactory {
  @Override
  public List<String> schemes() {
    return new RedisConnector().schemes();
  }

  @Override
  public ChangeLog log(Side side, Endpoint endpoint, String watch, Set<TableName> tables) {
    return () -> new NotificationLog(new RedisUrlSettings(side, endpoint), tables);
  }
}

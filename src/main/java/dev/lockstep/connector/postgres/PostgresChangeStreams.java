package dev.lockstep.connector.postgres;

import dev.lockstep.model.Endpoint;
import dev.lockstep.model.Side;
import dev.lockstep.model.StreamEvent;
import dev.lockstep.stream.ChangeStreams;
import java.util.List;
import org.apache.flink.api.connector.source.Source;

/** Makes the Flink CDC sources for PostgreSQL. */
public final class PostgresChangeStreams implements ChangeStreams {
  @Override
  public List<String> schemes() {
    return PostgresConnector.SCHEMES;
  }

  @Override
  public Source<StreamEvent, ?, ?> source(Side side, Endpoint endpoint, String watch) {
    return CdcSource.of(new Server(side, endpoint), watch);
  }
}

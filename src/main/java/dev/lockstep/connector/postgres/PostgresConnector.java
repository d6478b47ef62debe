package dev.lockstep.connector.postgres;

import dev.lockstep.model.Endpoint;
import dev.lockstep.model.Side;
import dev.lockstep.spi.Connector;
import dev.lockstep.spi.Store;
import java.util.List;

/** Opens PostgreSQL databases. */
public final class PostgresConnector implements Connector {
  static final List<String> SCHEMES = List.of("postgresql", "postgres");

  @Override
  public List<String> schemes() {
    return SCHEMES;
  }

  @Override
  public Store open(Side side, Endpoint endpoint, int connections) {
    return new PostgresStore(new PostgresDriver(side, endpoint), connections);
  }
}

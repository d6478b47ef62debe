package dev.lockstep.connector.mysql;

import dev.lockstep.model.Endpoint;
import dev.lockstep.model.Side;
import dev.lockstep.spi.Connector;
import dev.lockstep.spi.Store;
import java.util.List;

/** Opens MySQL and MariaDB databases. Either scheme reaches either server. */
public final class MySqlConnector implements Connector {
  static final List<String> SCHEMES = List.of("mysql", "mariadb");

  @Override
  public List<String> schemes() {
    return SCHEMES;
  }

  @Override
  public Store open(Side side, Endpoint endpoint, int connections) {
    return new MySqlStore(new MySqlDriver(side, endpoint), connections);
  }
}

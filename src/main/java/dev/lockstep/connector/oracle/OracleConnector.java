package dev.lockstep.connector.oracle;

import dev.lockstep.jdbc.PlainDriver;
import dev.lockstep.jdbc.PlainStore;
import dev.lockstep.model.Endpoint;
import dev.lockstep.model.Side;
import dev.lockstep.spi.Connector;
import dev.lockstep.spi.Library;
import dev.lockstep.spi.Store;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Opens Oracle. */
public final class OracleConnector implements Connector {
  /** The driver would take these from the JVM's locale. */
  private static final String SET_UP =
      "ALTER SESSION SET TIME_ZONE = '+00:00' NLS_NUMERIC_CHARACTERS = '.,' NLS_CALENDAR ="
          + " 'GREGORIAN' NLS_COMP = BINARY NLS_SORT = BINARY";

  @Override
  public List<String> schemes() {
    return List.of("oracle");
  }

  @Override
  public Optional<Library> library() {
    return Optional.of(
        new Library(
            "oracle", "oracle.jdbc.OracleDriver", "com.oracle.database.jdbc:ojdbc17:23.26.4.0.0"));
  }

  @Override
  public Store open(Side side, Endpoint endpoint, int connections) {
    return new PlainStore(
            new PlainDriver(
                side,
                endpoint,
                "jdbc:oracle:thin:@//"
                    + PlainDriver.address(endpoint, 1521)
                    + "/"
                    + endpoint.database(),
                Map.of("v$session.program", "lockstep", "oracle.net.CONNECT_TIMEOUT", "10000"),
                SET_UP),
            connections,
            new OracleDialect())
        .untried("Oracle");
  }
}

package dev.lockstep.connector.vertica;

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

/** Opens Vertica. */
public final class VerticaConnector implements Connector {
  @Override
  public List<String> schemes() {
    return List.of("vertica");
  }

  @Override
  public Optional<Library> library() {
    return Optional.of(
        new Library(
            "vertica", "com.vertica.jdbc.Driver", "com.vertica.jdbc:vertica-jdbc:25.3.0-0"));
  }

  @Override
  public Store open(Side side, Endpoint endpoint, int connections) {
    return new PlainStore(
            new PlainDriver(
                side,
                endpoint,
                "jdbc:vertica://" + PlainDriver.address(endpoint, 5433) + "/" + endpoint.database(),
                Map.of("Label", "lockstep", "LoginTimeout", "10"),
                "SET TIME ZONE TO 'UTC'; SET DATESTYLE TO ISO; SET LOCALE TO"
                    + " 'en_US@collation=binary'"),
            connections,
            new VerticaDialect())
        .untried("Vertica");
  }
}

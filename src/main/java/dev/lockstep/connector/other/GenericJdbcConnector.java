package dev.lockstep.connector.other;

import static java.util.Objects.requireNonNull;

import dev.lockstep.jdbc.PlainDriver;
import dev.lockstep.jdbc.PlainStore;
import dev.lockstep.model.Endpoint;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.Side;
import dev.lockstep.spi.Connector;
import dev.lockstep.spi.Library;
import dev.lockstep.spi.Store;
import dev.lockstep.sql.connection.ConnectionFactory;
import dev.lockstep.sql.connection.Database;
import java.util.List;
import java.util.Map;

/** Opens any other database, by a jdbc: URL. */
public final class GenericJdbcConnector implements Connector {
  /** Without these, a path that is mistyped would make an empty database. */
  private static final Map<String, Map<String, String>> PROPERTIES =
      Map.of(
          "sqlite",
          Map.of("open_mode", "2", "busy_timeout", "10000"),
          "h2",
          Map.of("IFEXISTS", "TRUE"));

  private static final Map<String, String> ARTIFACTS =
      Map.of("sqlite", "org.xerial:sqlite-jdbc:3.54.1.0", "h2", "com.h2database:h2:2.6.260");

  @Override
  public List<String> schemes() {
    return List.of(Endpoint.JDBC);
  }

  @Override
  public Store open(Side side, Endpoint endpoint, int connections) {
    String url = requireNonNull(endpoint.options().get(Endpoint.JDBC_URL));
    requireDriver(endpoint, url);
    PlainDriver driver =
        new PlainDriver(
            side, endpoint, url, PROPERTIES.getOrDefault(endpoint.host(), Map.of()), null);
    Database database = new Database(driver, connections);
    return endpoint.host().equals("sqlite")
        ? new SqliteStore(driver, database, new SqliteDialect())
        : new PlainStore(driver, database, new StandardDialect(endpoint.host(), database));
  }

  private static void requireDriver(Endpoint endpoint, String url) {
    if (ConnectionFactory.driverFor(url).isEmpty()) {
      String artifact = ARTIFACTS.getOrDefault(endpoint.host(), "GROUP:ARTIFACT:VERSION");
      throw new LockstepException(
          "no installed driver takes this jdbc:%s: URL. %s"
              .formatted(endpoint.host(), Library.howToAdd(artifact, artifact)));
    }
  }
}

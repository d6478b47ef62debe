package dev.lockstep.connector.snowflake;

import dev.lockstep.jdbc.PlainDriver;
import dev.lockstep.jdbc.PlainStore;
import dev.lockstep.model.Endpoint;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.Side;
import dev.lockstep.spi.Connector;
import dev.lockstep.spi.Library;
import dev.lockstep.spi.Store;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Opens Snowflake. */
public final class SnowflakeConnector implements Connector {
  private static final String DOMAIN = ".snowflakecomputing.";

  /** The options of a login by key pair, from reladiff's names to the driver's. */
  private static final Map<String, String> RENAMED =
      Map.of("key", "private_key_file", "private_key_passphrase", "private_key_pwd");

  /** An account's defaults could cut a result short, or fold the case of quoted names. */
  private static final String SET_UP =
      "ALTER SESSION SET TIMEZONE = 'UTC', ROWS_PER_RESULTSET = 0, QUOTED_IDENTIFIERS_IGNORE_CASE ="
          + " FALSE";

  @Override
  public List<String> schemes() {
    return List.of("snowflake");
  }

  @Override
  public Optional<Library> library() {
    return Optional.of(
        new Library(
            "snowflake",
            "net.snowflake.client.api.driver.SnowflakeDriver",
            "net.snowflake:snowflake-jdbc:4.4.1"));
  }

  @Override
  public Store open(Side side, Endpoint endpoint, int connections) {
    return new PlainStore(driver(side, endpoint), connections, new SnowflakeDialect())
        .untried("Snowflake");
  }

  /**
   * The server reads the names of the database and the schema as SQL does, so any case finds them.
   */
  static PlainDriver driver(Side side, Endpoint endpoint) {
    String[] names = endpoint.database().split("/", -1);
    if (names[0].isEmpty()) {
      throw new LockstepException(
          "the URL of the "
              + side
              + " names no database. Write it as snowflake://user@account/database/schema");
    }
    Map<String, String> options = new HashMap<>();
    endpoint
        .options()
        .forEach((name, value) -> options.put(RENAMED.getOrDefault(name, name), value));
    String host =
        endpoint.host().contains(DOMAIN) ? endpoint.host() : endpoint.host() + DOMAIN + "com";
    return new PlainDriver(
        side,
        endpoint.at(endpoint.host(), endpoint.port(), endpoint.database(), options),
        "jdbc:snowflake://" + host + (endpoint.port() == 0 ? "" : ":" + endpoint.port()),
        Map.of(
            "db",
            names[0],
            "schema",
            names.length > 1 ? names[1] : "PUBLIC",
            "application",
            "Lockstep"),
        SET_UP);
  }
}

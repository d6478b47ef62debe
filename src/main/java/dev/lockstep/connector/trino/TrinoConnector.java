package dev.lockstep.connector.trino;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.lockstep.jdbc.PlainDriver;
import dev.lockstep.jdbc.PlainStore;
import dev.lockstep.model.Endpoint;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.Side;
import dev.lockstep.spi.Connector;
import dev.lockstep.spi.Library;
import dev.lockstep.spi.Store;
import java.net.URLEncoder;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Opens a catalog of Trino. */
public final class TrinoConnector implements Connector {
  @Override
  public List<String> schemes() {
    return List.of("trino");
  }

  @Override
  public Optional<Library> library() {
    return Optional.of(
        new Library("trino", "io.trino.jdbc.TrinoDriver", "io.trino:trino-jdbc:483"));
  }

  @Override
  public Store open(Side side, Endpoint endpoint, int connections) {
    return open(side, endpoint, connections, "timezone");
  }

  /** The two drivers differ in what they call the session's time zone. */
  static Store open(Side side, Endpoint endpoint, int connections, String zone) {
    if (endpoint.database().isEmpty()) {
      throw new LockstepException(
          "the URL of the %s names no catalog. Write it as %s://user@host:8080/catalog/schema"
              .formatted(side, endpoint.scheme()));
    }
    // Neither sends a password in the clear.
    boolean secure =
        endpoint.currentPassword() != null || Boolean.parseBoolean(endpoint.options().get("SSL"));
    String path =
        Stream.of(endpoint.database().split("/", -1))
            .map(name -> URLEncoder.encode(name, UTF_8))
            .collect(joining("/"));
    return new PlainStore(
        new PlainDriver(
            side,
            endpoint,
            "jdbc:%s://%s/%s"
                .formatted(
                    endpoint.scheme(), PlainDriver.address(endpoint, secure ? 443 : 8080), path),
            Map.of("user", "lockstep", zone, "UTC", "SSL", Boolean.toString(secure)),
            null),
        connections,
        new TrinoDialect(endpoint.scheme()));
  }
}

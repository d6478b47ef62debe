package dev.lockstep.connector.trino;

import dev.lockstep.model.Endpoint;
import dev.lockstep.model.Side;
import dev.lockstep.spi.Connector;
import dev.lockstep.spi.Library;
import dev.lockstep.spi.Store;
import java.util.List;
import java.util.Optional;

/** Opens a catalog of Presto, whose SQL is Trino's as far as Lockstep uses it. */
public final class PrestoConnector implements Connector {
  @Override
  public List<String> schemes() {
    return List.of("presto");
  }

  @Override
  public Optional<Library> library() {
    return Optional.of(
        new Library(
            "presto",
            "com.facebook.presto.jdbc.PrestoDriver",
            "com.facebook.presto:presto-jdbc:0.296"));
  }

  @Override
  public Store open(Side side, Endpoint endpoint, int connections) {
    return TrinoConnector.open(side, endpoint, connections, "timeZoneId");
  }
}

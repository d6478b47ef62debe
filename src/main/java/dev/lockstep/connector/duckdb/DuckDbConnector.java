package dev.lockstep.connector.duckdb;

import dev.lockstep.model.Endpoint;
import dev.lockstep.model.Side;
import dev.lockstep.spi.Connector;
import dev.lockstep.spi.Library;
import dev.lockstep.spi.Store;
import java.util.List;
import java.util.Optional;

/** Opens DuckDB's databases, and CSV and Parquet files. */
public final class DuckDbConnector implements Connector {
  @Override
  public List<String> schemes() {
    return List.of(Endpoint.FILES);
  }

  @Override
  public Store open(Side side, Endpoint endpoint, int connections) {
    return DuckDbStore.open(side, endpoint);
  }

  @Override
  public Optional<Library> library() {
    return Optional.of(
        new Library("duckdb", "org.duckdb.DuckDBDriver", "org.duckdb:duckdb_jdbc:2.0.0.1"));
  }
}

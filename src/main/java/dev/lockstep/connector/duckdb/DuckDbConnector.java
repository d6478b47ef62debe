package dev.lockstep.connector.duckdb;

import dev.lockstep.model.Endpoint;
import dev.lockstep.model.Side;
import dev.lockstep.spi.Connector;
import dev.lockstep.spi.Store;
import java.util.List;

/** Opens DuckDB's databases, and CSV and Parquet files. */
public final class DuckDbConnector implements Connector {
  @Override
  public List<String> schemes() {
    return List.of(Endpoint.FILES);
  }

  @Override
  public Store open(Side side, Endpoint endpoint, int connections) {
    return new DuckDbStore(side, endpoint);
  }
}

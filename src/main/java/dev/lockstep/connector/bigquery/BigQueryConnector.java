package dev.lockstep.connector.bigquery;

import dev.lockstep.model.Endpoint;
import dev.lockstep.model.Side;
import dev.lockstep.spi.Connector;
import dev.lockstep.spi.Library;
import dev.lockstep.spi.Store;
import java.util.List;
import java.util.Optional;

/** Opens BigQuery. */
public final class BigQueryConnector implements Connector {
  @Override
  public List<String> schemes() {
    return List.of(Endpoint.BIGQUERY);
  }

  @Override
  public Store open(Side side, Endpoint endpoint, int connections) {
    return BigQueryStore.open(side, endpoint);
  }

  @Override
  public Optional<Library> library() {
    return Optional.of(
        new Library(
            "bigquery",
            "com.google.cloud.bigquery.BigQuery",
            "com.google.cloud:google-cloud-bigquery:2.76.0"));
  }
}

package dev.lockstep.connector.bigquery;

import dev.lockstep.compare.Digests;
import dev.lockstep.model.Projection;
import dev.lockstep.model.TableName;
import dev.lockstep.spi.replication.ChangeCapture;
import dev.lockstep.spi.replication.DoctorAdvice;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/** BigQuery is not followed by a stream. Its tables' definitions are asked for now and then. */
final class BigQueryCapture implements ChangeCapture {
  private static final long FRESH_NANOS = TimeUnit.SECONDS.toNanos(2);

  private final BigQueryService service;
  private final Map<TableName, String> stamps = new HashMap<>();
  private long askedAt = System.nanoTime() - FRESH_NANOS;

  BigQueryCapture(BigQueryService service) {
    this.service = service;
  }

  @Override
  public Optional<String> absence(List<TableName> tables) {
    return Optional.of("it is BigQuery, where every sweep and every round is billed");
  }

  @Override
  public List<DoctorAdvice> examine(List<Projection> tables, boolean trusted) {
    return List.of();
  }

  @Override
  public Map<TableName, Following> follow(List<Projection> tables) {
    return Map.of();
  }

  @Override
  public Map<TableName, String> stamps(Collection<TableName> tables) {
    if (System.nanoTime() - askedAt >= FRESH_NANOS) {
      for (TableName name : tables) {
        stamps.compute(
            name,
            (same, old) ->
                service
                    .table(name)
                    .map(
                        table ->
                            table.getCreationTime()
                                + " "
                                + Digests.of(
                                    table.getDefinition().getSchema()
                                        + " "
                                        + table.getTableConstraints()))
                    .orElse(null));
      }
      askedAt = System.nanoTime();
    }
    return stamps;
  }
}

package dev.lockstep.connector.duckdb;

import dev.lockstep.compare.Digests;
import dev.lockstep.model.Projection;
import dev.lockstep.model.TableName;
import dev.lockstep.model.TableSchema;
import dev.lockstep.spi.Advice;
import dev.lockstep.spi.Capture;
import dev.lockstep.spi.Store;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * A file has no stream. Its definitions are read only when it has been written, because a process
 * that would write it cannot open it meanwhile.
 */
final class FileCapture implements Capture {
  private final DuckDbStore store;
  private List<Long> written = List.of();
  private Map<TableName, String> stamps = Map.of();

  FileCapture(DuckDbStore store) {
    this.store = store;
  }

  @Override
  public Optional<String> absence(List<TableName> tables) {
    return Optional.of(
        "it is a file. While a sweep or a round reads a DuckDB database, no process can open it for"
            + " writing");
  }

  @Override
  public List<Advice> examine(List<Projection> tables) {
    return List.of();
  }

  @Override
  public Map<TableName, Following> follow(List<Projection> tables) {
    return tables.stream()
        .map(table -> table.table().name())
        .distinct()
        .collect(Collectors.toMap(name -> name, name -> Following.SWEPT_ONLY));
  }

  @Override
  public Map<TableName, String> stamps(Collection<TableName> tables) {
    List<Long> now = store.written();
    if (!now.equals(written)) {
      stamps =
          store.tables().stream()
              .map(Store.Entry::name)
              .filter(tables::contains)
              .map(store::describe)
              .collect(
                  Collectors.toMap(
                      TableSchema::name,
                      table ->
                          Digests.sha256(
                              List.of(table.columns().toString(), table.uniqueKeys().toString()))));
      written = now;
    }
    return stamps;
  }
}

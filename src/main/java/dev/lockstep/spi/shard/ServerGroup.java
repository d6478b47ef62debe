package dev.lockstep.spi.shard;

import static java.util.stream.Collectors.joining;

import dev.lockstep.model.LockstepException;
import dev.lockstep.model.Position;
import dev.lockstep.model.Projection;
import dev.lockstep.model.TableName;
import dev.lockstep.model.TableSchema;
import dev.lockstep.spi.Store;
import dev.lockstep.spi.TableReader;
import dev.lockstep.spi.replication.ChangeCapture;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The servers of a side that has several. It lists their tables and takes their positions together.
 * A table is read, and a stream kept, on each of them by itself.
 *
 * @param names the user's for them, or their numbers
 */
public record ServerGroup(List<Store> servers, List<String> names) implements Store {

  /** Each server's default schema goes by the name of the first one's. */
  @Override
  public List<Entry> tables() {
    String shared = defaultSchema();
    Map<TableName, Entry> all = new LinkedHashMap<>();
    for (Store server : servers) {
      String own = server.defaultSchema();
      for (Entry entry : server.tables()) {
        TableName name =
            entry.name().schema().equals(own)
                ? new TableName(shared, entry.name().name())
                : entry.name();
        all.putIfAbsent(name, new Entry(name, entry.place(), entry.baseTable()));
      }
    }
    return List.copyOf(all.values());
  }

  @Override
  public Optional<String> hiddenTables(String schema) {
    boolean byDefault = schema.equals(defaultSchema());
    return servers.stream()
        .flatMap(
            server -> server.hiddenTables(byDefault ? server.defaultSchema() : schema).stream())
        .findFirst();
  }

  @Override
  public String defaultSchema() {
    return servers.get(0).defaultSchema();
  }

  @Override
  public TableSchema describe(TableName table) {
    throw needsOneServer();
  }

  @Override
  public TableReader reader(Projection projection) {
    throw needsOneServer();
  }

  @Override
  public ChangeCapture capture(String watch) {
    throw needsOneServer();
  }

  public static LockstepException needsOneServer() {
    return new LockstepException("this needs a side with one URL, and not a list of them");
  }

  @Override
  public void observe(Observer observer) {
    servers.forEach(server -> server.observe(observer));
  }

  @Override
  public String identity() {
    return servers.stream().map(Store::identity).collect(joining(", "));
  }

  @Override
  public Instant now() {
    return servers.get(0).now();
  }

  @Override
  public Position position() {
    return Position.of(servers.stream().map(Store::position).toList());
  }

  @Override
  public void close() {
    servers.forEach(Store::close);
  }
}

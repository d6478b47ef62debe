package dev.lockstep.connector.mysql;

import dev.lockstep.ledger.Entry;
import dev.lockstep.model.Position;
import dev.lockstep.model.TableName;
import dev.lockstep.model.TableSchema;
import dev.lockstep.spi.Barrier;
import dev.lockstep.spi.Capture;
import dev.lockstep.spi.Store;
import dev.lockstep.sql.Database;
import dev.lockstep.sql.SqlStore;
import java.util.List;

/** One MySQL or MariaDB server, seen from one of its databases. */
final class MySqlStore extends SqlStore {
  private final Server server;
  private final Catalog catalog;
  private final Binlog binlog;

  MySqlStore(Server server, int connections) {
    super(server.side(), new Database(server, connections), MySqlDialect.INSTANCE);
    this.server = server;
    this.catalog = new Catalog(server.side(), database());
    this.binlog = new Binlog(database());
  }

  @Override
  public List<Entry> tables() {
    return catalog.tables();
  }

  @Override
  public String defaultSchema() {
    return catalog.defaultSchema();
  }

  @Override
  public TableSchema describe(TableName table) {
    return catalog.describe(table);
  }

  /** A binlog that writes can bypass would stand still, and so seem to have been applied. */
  @Override
  public Position position() {
    return binlog
        .status()
        .filter(
            status -> status.logs(server.endpoint().database()) && !binlog.omitsReplicatedWrites())
        .map(Binlog.Status::end)
        .orElseGet(SqlStore::byClock);
  }

  @Override
  public Capture capture(String watch) {
    return new MySqlCapture(server, database(), catalog);
  }

  @Override
  public Barrier barrierFrom(Store source) {
    return source instanceof MySqlStore primary
        ? new ReplicaBarrier(primary, database())
        : super.barrierFrom(source);
  }
}

package dev.lockstep.connector.postgres;

import dev.lockstep.ledger.Entry;
import dev.lockstep.model.Position;
import dev.lockstep.model.Projection;
import dev.lockstep.model.TableName;
import dev.lockstep.model.TableSchema;
import dev.lockstep.spi.Barrier;
import dev.lockstep.spi.Capture;
import dev.lockstep.spi.Heartbeat;
import dev.lockstep.spi.Store;
import dev.lockstep.spi.TableReader;
import dev.lockstep.sql.Database;
import dev.lockstep.sql.Sql;
import java.util.List;
import java.util.Map;

/** One PostgreSQL database. */
final class PostgresStore implements Store {
  private final Server server;
  private final Database database;
  private final Catalog catalog;

  PostgresStore(Server server, int connections) {
    this.server = server;
    this.database = server.pool(connections);
    this.catalog = new Catalog(server.side(), database);
  }

  @Override
  public List<Entry> tables() {
    return catalog.tables();
  }

  @Override
  public TableSchema describe(TableName table) {
    return catalog.describe(table);
  }

  @Override
  public TableReader reader(Projection projection) {
    return new PostgresReader(database, projection);
  }

  /**
   * Commits an empty message, which flushes the log and wakes every reader of it. The server's own
   * functions will not do: the write position lags asynchronous commits, and the insert position
   * may not be flushed for many seconds on an idle server.
   */
  @Override
  public Position position() {
    return database.one(
        Sql.of("SELECT pg_logical_emit_message(true, 'lockstep', '') - '0/0'"),
        row -> new Position(row.getLong(1)));
  }

  @Override
  public Capture capture(String watch) {
    return new PostgresCapture(server, database, watch);
  }

  @Override
  public Barrier barrierFrom(Store source) {
    return source instanceof PostgresStore publisher
        ? new SubscriptionBarrier(publisher.database, database)
        : targets -> Map.of();
  }

  @Override
  public Heartbeat heartbeat(TableName table, String watch) {
    return new HeartbeatRow(server.side(), database, table, watch);
  }

  @Override
  public void close() {
    database.close();
  }
}

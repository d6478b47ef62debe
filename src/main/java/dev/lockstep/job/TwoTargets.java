package dev.lockstep.job;

import dev.lockstep.ledger.Entry;
import dev.lockstep.model.Position;
import dev.lockstep.model.Projection;
import dev.lockstep.model.TableName;
import dev.lockstep.model.TablePair;
import dev.lockstep.model.TableSchema;
import dev.lockstep.spi.Barrier;
import dev.lockstep.spi.Budget;
import dev.lockstep.spi.Capture;
import dev.lockstep.spi.Heartbeat;
import dev.lockstep.spi.Store;
import dev.lockstep.spi.Stores;
import dev.lockstep.spi.SupportsBilling;
import dev.lockstep.spi.SupportsHeartbeat;
import dev.lockstep.spi.SupportsReplication;
import dev.lockstep.spi.TableReader;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** A target, and beside it the dataset that is loaded. A table's name tells which it is in. */
record TwoTargets(Store target, Store loaded)
    implements SupportsBilling, SupportsReplication, SupportsHeartbeat {
  private Store holding(TableName table) {
    return TablePair.isBeside(table) ? loaded : target;
  }

  @Override
  public List<Entry> tables() {
    return target.tables();
  }

  @Override
  public String defaultSchema() {
    return target.defaultSchema();
  }

  @Override
  public TableSchema describe(TableName table) {
    return holding(table).describe(table);
  }

  @Override
  public TableReader reader(Projection projection) {
    return holding(projection.table().name()).reader(projection);
  }

  @Override
  public String identity() {
    return target.identity();
  }

  @Override
  public Optional<String> hiddenTables(String schema) {
    return target.hiddenTables(schema);
  }

  @Override
  public void observe(Observer observer) {
    Stream.of(target, loaded).forEach(store -> store.observe(observer));
  }

  @Override
  public void spendFrom(Budget budget) {
    var unused = new Stores(loaded, target).spendingFrom(budget);
  }

  @Override
  public Instant now() {
    return target.now();
  }

  @Override
  public Position position() {
    return target.position();
  }

  @Override
  public Capture capture(String watch) {
    return target.capture(watch);
  }

  @Override
  public Barrier barrierFrom(Store source) {
    return new Stores(source, target).barrier();
  }

  @Override
  public Heartbeat heartbeat(TableName table, String watch) {
    return SupportsHeartbeat.require(target).heartbeat(table, watch);
  }

  @Override
  public void close() {
    try (target) {
      loaded.close();
    }
  }
}

package dev.lockstep.watch.progress;

import dev.lockstep.model.Column;
import dev.lockstep.model.Position;
import dev.lockstep.model.Projection;
import dev.lockstep.model.Row;
import dev.lockstep.model.TableName;
import dev.lockstep.model.TableSchema;
import dev.lockstep.model.Type;
import dev.lockstep.model.schema.SqlToken;
import dev.lockstep.model.spec.TablePair;
import dev.lockstep.spi.BillingBudget;
import dev.lockstep.spi.Store;
import dev.lockstep.spi.Stores;
import dev.lockstep.spi.SupportsBilling;
import dev.lockstep.spi.SupportsDerivedTables;
import dev.lockstep.spi.SupportsQueries;
import dev.lockstep.spi.TableReader;
import dev.lockstep.spi.replication.Barrier;
import dev.lockstep.spi.replication.ChangeCapture;
import dev.lockstep.spi.replication.Heartbeat;
import dev.lockstep.spi.replication.SupportsHeartbeat;
import dev.lockstep.spi.replication.SupportsReplication;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A target, and beside it the dataset that is loaded. A table's name tells which it is in. */
public record TargetWithDataset(Store target, Store loaded)
    implements SupportsBilling,
        SupportsReplication,
        SupportsHeartbeat,
        SupportsQueries,
        SupportsDerivedTables {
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
  public void spendFrom(BillingBudget budget) {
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
  public ChangeCapture capture(String watch) {
    return target.capture(watch);
  }

  @Override
  public Barrier barrierFrom(Store source) {
    return target instanceof SupportsReplication replica
        ? replica.barrierFrom(source)
        : Barrier.NONE;
  }

  /** A config refuses SQL for a loaded copy, and loads for Redis. */
  private SupportsDerivedTables sql() {
    return (SupportsDerivedTables) target;
  }

  @Override
  public SqlToken.Quoting quoting() {
    return sql().quoting();
  }

  @Override
  public List<Column> columnsOf(TableSchema table, @Nullable String expression) {
    return sql().columnsOf(table, expression);
  }

  @Override
  public List<String> volatileAmong(List<String> functions) {
    return sql().volatileAmong(functions);
  }

  @Override
  public boolean isIndexed(TableSchema table, String expression, Type type) {
    return sql().isIndexed(table, expression, type);
  }

  @Override
  public boolean filtersBeneathWindows() {
    return sql().filtersBeneathWindows();
  }

  @Override
  public List<Row> evaluate(Projection expressions, List<Column> inputs, List<Row> rows) {
    return sql().evaluate(expressions, inputs, rows);
  }

  @Override
  public Heartbeat heartbeat(TableName table, String watch) {
    return SupportsHeartbeat.require(target).heartbeat(table, watch);
  }

  @Override
  public List<Row> query(String sql) {
    return SupportsQueries.require(target).query(sql);
  }

  @Override
  public void close() {
    try (target) {
      loaded.close();
    }
  }
}

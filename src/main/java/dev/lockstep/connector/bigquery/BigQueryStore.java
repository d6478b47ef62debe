package dev.lockstep.connector.bigquery;

import static java.util.Objects.requireNonNullElse;

import com.google.cloud.bigquery.BigQuery;
import com.google.cloud.bigquery.Dataset;
import com.google.cloud.bigquery.Field;
import com.google.cloud.bigquery.Schema;
import com.google.cloud.bigquery.StandardSQLTypeName;
import com.google.cloud.bigquery.StandardTableDefinition;
import com.google.cloud.bigquery.Table;
import com.google.cloud.bigquery.TableConstraints;
import com.google.cloud.bigquery.TableDefinition;
import com.google.cloud.bigquery.TableInfo;
import dev.lockstep.model.Column;
import dev.lockstep.model.Endpoint;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.Position;
import dev.lockstep.model.Projection;
import dev.lockstep.model.Side;
import dev.lockstep.model.TableName;
import dev.lockstep.model.TableSchema;
import dev.lockstep.model.schema.SqlToken;
import dev.lockstep.model.spec.Filter;
import dev.lockstep.spi.BillingBudget;
import dev.lockstep.spi.Store;
import dev.lockstep.spi.SupportsBilling;
import dev.lockstep.spi.SupportsDerivedTables;
import dev.lockstep.spi.SupportsTimeTravel;
import dev.lockstep.spi.TableFinder;
import dev.lockstep.spi.TableReader;
import dev.lockstep.spi.replication.ChangeCapture;
import dev.lockstep.spi.write.ResultTable;
import dev.lockstep.spi.write.SupportsLoading;
import dev.lockstep.spi.write.SupportsWrites;
import dev.lockstep.spi.write.Warehouse;
import dev.lockstep.spi.write.WriteOperations;
import dev.lockstep.sql.FilteredTable;
import dev.lockstep.sql.SqlStore;
import dev.lockstep.sql.write.SqlWriteOperations;
import java.math.BigInteger;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** One dataset, or every dataset of a project. */
final class BigQueryStore
    implements SupportsWrites,
        SupportsLoading,
        SupportsBilling,
        SupportsTimeTravel,
        SupportsDerivedTables {
  private final BigQueryService service;
  private final QueryRunner queries;
  private final PartitionFilters partitionFilters;
  private final Map<String, String> queryDatasets = new ConcurrentHashMap<>();
  private volatile @Nullable TableSnapshot past;
  private boolean frozen;
  private @Nullable Long frozenAt;

  private BigQueryStore(BigQueryService service) {
    this.service = service;
    this.queries = new QueryRunner(service);
    this.partitionFilters = new PartitionFilters(service, queries);
  }

  /** Kept out of the connector, so that finding connectors loads none of the client's classes. */
  static Store open(Side side, Endpoint endpoint) {
    return new BigQueryStore(new BigQueryService(side, endpoint));
  }

  BigQueryService service() {
    return service;
  }

  QueryRunner queries() {
    return queries;
  }

  private List<String> datasets() {
    if (!service.dataset().isEmpty()) {
      return List.of(service.dataset());
    }
    List<Dataset> all = new ArrayList<>();
    service.forEach(client -> client.listDatasets(service.project()), all::add);
    return all.stream().map(dataset -> dataset.getDatasetId().getDataset()).toList();
  }

  /** One in whose location a job that reads no table may run. */
  private String someDataset() {
    return datasets().get(0);
  }

  /** One in whose location a statement can run, which is that of its tables. */
  String datasetFor(String sql) {
    if (!service.dataset().isEmpty()) {
      return service.dataset();
    }
    String location = QueryPlan.of(service, null, sql).location();
    return datasets().stream()
        .filter(dataset -> service.location(dataset).equalsIgnoreCase(location))
        .findFirst()
        .orElseGet(this::someDataset);
  }

  @Override
  public List<Entry> tables() {
    List<Entry> entries = new ArrayList<>();
    for (String dataset : datasets()) {
      var unused = service.location(dataset);
      service.forEach(
          client ->
              client.listTables(
                  com.google.cloud.bigquery.DatasetId.of(service.project(), dataset),
                  BigQuery.TableListOption.pageSize(1000)),
          table ->
              entries.add(
                  new Entry(
                      new TableName(dataset, table.getTableId().getTable()),
                      dataset.equals(service.dataset()) ? Place.DEFAULT : Place.SCHEMA,
                      isStored(table)
                          && !table.getTableId().getTable().startsWith(RowReplacement.STAGING))));
    }
    TableSnapshot rewound = past;
    if (rewound != null
        && entries.stream().noneMatch(entry -> entry.name().equals(rewound.table()))) {
      entries.add(new Entry(rewound.table(), Place.DEFAULT, true));
    }
    return entries;
  }

  static boolean isStored(Table table) {
    return table.getDefinition().getType().equals(TableDefinition.Type.TABLE);
  }

  @Override
  public String defaultSchema() {
    return service.dataset();
  }

  @Override
  public TableSchema describe(TableName name) {
    TableSchema today = describeToday(name);
    Long moment = snapshotOf(name);
    return moment == null
        ? today
        : TableSnapshot.withColumns(
            today,
            queries.columns(
                datasetOf(today),
                FilteredTable.probe(
                    new BigQueryDialect(service, moment), today, null, requiredBy(today))));
  }

  /** The moment to which a table was rewound, if it was. */
  private @Nullable Long snapshotOf(TableName name) {
    TableSnapshot rewound = past;
    return rewound != null && rewound.table().equals(name) ? rewound.moment() : null;
  }

  /** A primary key is not enforced, but it says which rows belong together. */
  private TableSchema describeToday(TableName name) {
    Table table = service.require(name);
    Schema schema = table.getDefinition().getSchema();
    return new TableSchema(
        name,
        schema == null ? List.of() : schema.getFields().stream().map(TypeMapping::column).toList(),
        Optional.ofNullable(table.getTableConstraints())
            .map(TableConstraints::getPrimaryKey)
            .map(key -> List.<String>copyOf(key.getColumns()))
            .stream()
            .toList(),
        List.of(),
        requireNonNullElse(table.getNumRows(), BigInteger.ZERO).longValue(),
        isStored(table));
  }

  @Override
  public TableReader reader(Projection projection) {
    BigQueryReader reader = new BigQueryReader(this, projection);
    // The ruling would read both tables at the source's moment.
    if (isRewound() && reader.hasRuling()) {
      throw new LockstepException(
          "--custom-eq reads both tables at one moment, so it cannot be used with a snapshot. Leave"
              + " one of them out");
    }
    return reader;
  }

  /** The one in whose location the queries of a table run. A query's own name is in none. */
  String datasetOf(TableSchema table) {
    String query = table.madeBy().query();
    return query == null
        ? service.id(table.name()).getDataset()
        : queryDatasets.computeIfAbsent(query, this::datasetFor);
  }

  /** The conditions that a table demands on its partitions. A query must have its own. */
  List<String> requiredBy(TableSchema table) {
    return table.madeBy().query() == null ? partitionFilters.of(table.madeBy().base()) : List.of();
  }

  @Override
  public SqlToken.Quoting quoting() {
    return SqlToken.Quoting.MYSQL;
  }

  @Override
  public List<Column> columnsOf(TableSchema table, @Nullable String expression) {
    return queries
        .columns(
            datasetOf(table),
            FilteredTable.probe(
                new BigQueryDialect(service, snapshotOf(table.name())),
                table,
                expression,
                requiredBy(table)))
        .stream()
        .map(column -> Column.ofResult(column.name(), column.type(), column.collation()))
        .toList();
  }

  @Override
  public void observe(Observer observer) {
    queries.observe(observer);
  }

  @Override
  public void spendFrom(BillingBudget budget) {
    queries.spendFrom(budget);
  }

  @Override
  public synchronized void freeze() {
    frozen = true;
    frozenAt = isRewound() ? frozenAt : null;
  }

  @Override
  public String identity() {
    TableSnapshot rewound = past;
    return "bigquery %s %s %s"
        .formatted(service.login().emulator(), service.project(), rewound == null ? "" : rewound);
  }

  @Override
  public boolean isImmutable() {
    return isRewound();
  }

  /** The moment is that of the first read after the store was frozen. */
  synchronized Optional<Long> frozenAt() {
    if (frozen && frozenAt == null) {
      frozenAt = queries.now(someDataset());
    }
    return Optional.ofNullable(frozenAt);
  }

  @Override
  public synchronized void rewind(String table, Instant moment, @Nullable String scratch) {
    TableFinder finder = new TableFinder(Side.SOURCE, this);
    TableSnapshot found =
        TableSnapshot.of(
            service,
            finder.lookFor(table).orElseGet(() -> finder.newName(table)),
            moment,
            scratch,
            queries.letsRun());
    past = found;
    frozenAt = found.moment();
  }

  boolean isRewound() {
    return past != null;
  }

  @Override
  public WriteOperations writeOperations() {
    return new SqlWriteOperations(
        new BigQueryExecutor(this),
        new BigQueryLiteralFormatter(new BigQueryDialect(service, null)));
  }

  @Override
  public Warehouse warehouse() {
    return new BigQueryWarehouse(this);
  }

  @Override
  public Instant now() {
    return Instant.EPOCH.plus(queries.now(someDataset()), ChronoUnit.MICROS);
  }

  @Override
  public ResultTable create(TableName table, List<ResultTable.Heading> headings) {
    List<Column> columns =
        headings.stream()
            .map(
                heading ->
                    TypeMapping.column(
                        Field.of(
                            heading.name(),
                            switch (heading.holds()) {
                              case BOOLEAN -> StandardSQLTypeName.BOOL;
                              case INTEGER -> StandardSQLTypeName.INT64;
                              case TEXT -> StandardSQLTypeName.STRING;
                            })))
            .toList();
    replace(table, Schema.of(columns.stream().map(TypeMapping::field).toList()));
    Projection written =
        new Projection(
            describe(table),
            columns.stream().map(Projection.Field::asStored).toList(),
            List.of(),
            Filter.NONE);
    return rows -> {
      try (AvroFile file = new AvroFile(written, false)) {
        rows.forEach(file::add);
        new LoadJobUpload(service, table, file).andWait();
      }
    };
  }

  /** Makes an empty table, in place of any of its name. */
  void replace(TableName table, Schema schema) {
    service.call(
        client -> {
          client.delete(service.id(table));
          return client.create(TableInfo.of(service.id(table), StandardTableDefinition.of(schema)));
        });
  }

  @Override
  public Position position() {
    return SqlStore.byClock();
  }

  @Override
  public ChangeCapture capture(String watch) {
    return new BigQueryCapture(service);
  }

  @Override
  public void close() {}
}

package dev.lockstep.connector.duckdb;

import static java.util.stream.Collectors.toSet;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.failsafe.Failsafe;
import dev.failsafe.RetryPolicy;
import dev.failsafe.function.CheckedSupplier;
import dev.lockstep.model.Column;
import dev.lockstep.model.Endpoint;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.Projection;
import dev.lockstep.model.Side;
import dev.lockstep.model.TableName;
import dev.lockstep.model.TableSchema;
import dev.lockstep.model.Type;
import dev.lockstep.model.UnavailableException;
import dev.lockstep.model.schema.SqlToken;
import dev.lockstep.spi.SupportsUntypedColumns;
import dev.lockstep.spi.TableReader;
import dev.lockstep.spi.replication.ChangeCapture;
import dev.lockstep.spi.write.ResultTable;
import dev.lockstep.spi.write.SupportsWrites;
import dev.lockstep.spi.write.TriggerCatalog;
import dev.lockstep.spi.write.WriteOperations;
import dev.lockstep.sql.Sql;
import dev.lockstep.sql.SqlStore;
import dev.lockstep.sql.SweepOnlyCapture;
import dev.lockstep.sql.connection.Database;
import dev.lockstep.sql.write.JdbcExecutor;
import dev.lockstep.sql.write.SqlResultTable;
import dev.lockstep.sql.write.SqlWriteOperations;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One DuckDB database, or one data file. It is open only while a query runs. */
final class DuckDbStore extends SqlStore implements SupportsWrites, SupportsUntypedColumns {
  private static final String TABLES =
      """
      SELECT table_schema, table_name, table_type = 'BASE TABLE' FROM information_schema.tables
      WHERE table_catalog = current_database() ORDER BY 1, 2
      """;

  private static final String ONE_TABLE =
      " WHERE database_name = current_database() AND schema_name = ? AND table_name = ?";
  private static final String REFERENCES =
      """
      SELECT schema_name, table_name, constraint_name, unnest(constraint_column_names),
        schema_name, referenced_table, unnest(referenced_column_names)
      FROM duckdb_constraints() WHERE database_name = current_database() AND constraint_type = 'FOREIGN KEY'
      """;
  private static final String DEFAULT_SCHEMA = "main";

  private static final RetryPolicy<Object> UNTIL_FREE =
      RetryPolicy.builder()
          .handle(UnavailableException.class)
          .withDelay(Duration.ofMillis(100))
          .withMaxRetries(20)
          .build();

  private final DuckDbDriver embedded;
  private final DuckDbDialect dialect;

  /** Null for a database. */
  private final @Nullable DataFile file;

  private List<Long> listedWhen = List.of();
  private List<Entry> listed = List.of();

  static DuckDbStore open(Side side, Endpoint endpoint) {
    DuckDbDriver embedded = new DuckDbDriver(side, endpoint, false);
    Database database = new Database(embedded, 1);
    DataFile file = embedded.isDatabase() ? null : new DataFile(endpoint, database);
    return new DuckDbStore(
        embedded,
        database,
        new DuckDbDialect(file == null ? null : () -> file.reading().from()),
        file);
  }

  private DuckDbStore(
      DuckDbDriver embedded, Database database, DuckDbDialect dialect, @Nullable DataFile file) {
    super(embedded.side(), database, dialect);
    this.embedded = embedded;
    this.dialect = dialect;
    this.file = file;
  }

  /** The same file can be read in several ways, each of which is another table. */
  @Override
  public String identity() {
    List<Path> files = file == null ? List.of() : file.parts().files();
    Path path = files.size() == 1 ? files.get(0) : Path.of(embedded.endpoint().database());
    try {
      return "duckdb "
          + (Files.exists(path) ? path.toRealPath() : path)
          + (file == null ? "" : new TreeMap<>(embedded.endpoint().options()));
    } catch (IOException unreadable) {
      throw new LockstepException("cannot read " + path + ". Check its permissions", unreadable);
    }
  }

  @Override
  public String incarnation(TableName table) {
    return written().toString();
  }

  @Override
  public boolean isImmutable() {
    return file != null;
  }

  @Override
  public TableReader reader(Projection projection) {
    if (file != null) {
      file.inspect();
    }
    return super.reader(projection);
  }

  /** They are listed again only when the file has been written, since that locks it. */
  @Override
  public synchronized List<Entry> tables() {
    List<Long> now = written();
    if (!now.equals(listedWhen)) {
      listed = list();
      listedWhen = now;
    }
    return listed;
  }

  private List<Entry> list() {
    if (file != null) {
      return List.of(new Entry(file.name(), Place.ALONE, true));
    }
    return database()
        .list(
            Sql.of(TABLES),
            row ->
                new Entry(
                    new TableName(row.getString(1), row.getString(2)),
                    row.getString(1).equals(DEFAULT_SCHEMA) ? Place.DEFAULT : Place.SCHEMA,
                    row.getBoolean(3)));
  }

  @Override
  public String defaultSchema() {
    return file == null ? DEFAULT_SCHEMA : file.name().schema();
  }

  @Override
  public TableSchema describe(TableName table) {
    if (tables().stream().noneMatch(entry -> entry.name().equals(table))) {
      throw noSuchTable(embedded.side(), table);
    }
    DataFile.Reading reading = file == null ? null : file.inspect();
    if (reading != null && reading.text() != null) {
      return new TableSchema(table, reading.text().columns(), List.of(), List.of(), 0, false);
    }
    Map<String, String> unreadable = reading == null ? Map.of() : reading.unreadable();
    List<String> definition =
        ofTable("SELECT sql FROM duckdb_tables()", "", table, row -> row.getString(1));
    // The catalog shows a collation only in the table's definition.
    boolean collated =
        definition.isEmpty()
            || definition.get(0).contains(" COLLATE ")
            || embedded.endpoint().options().containsKey("default_collation");
    List<Column> columns =
        database()
            .list(
                Sql.of("DESCRIBE FROM " + dialect.table(table)),
                row -> {
                  String inexact = unreadable.get(row.getString("column_name"));
                  if (inexact != null) {
                    return new Column(
                        row.getString("column_name"),
                        Type.unreadable(inexact),
                        true,
                        null,
                        null,
                        null);
                  }
                  Type type = TypeMapping.describe(row.getString("column_type"));
                  return new Column(
                      row.getString("column_name"),
                      type,
                      row.getString("null").equals("YES"),
                      TypeMapping.order(type, collated),
                      null,
                      null);
                });
    Set<String> required =
        columns.stream().filter(column -> !column.nullable()).map(Column::name).collect(toSet());
    List<List<String>> keys =
        ofTable(
                "SELECT constraint_column_names AS names FROM duckdb_constraints()",
                " AND constraint_type IN ('PRIMARY KEY', 'UNIQUE') ORDER BY constraint_type,"
                    + " constraint_index",
                table,
                row -> Database.strings(row, "names"))
            .stream()
            .filter(required::containsAll)
            .toList();
    long rows =
        ofTable("SELECT estimated_size FROM duckdb_tables()", "", table, row -> row.getLong(1))
            .stream()
            .findFirst()
            .orElse(0L);
    return new TableSchema(table, columns, keys, keys, rows, !definition.isEmpty());
  }

  @Override
  public SqlToken.Quoting quoting() {
    return SqlToken.Quoting.STANDARD;
  }

  @Override
  public TableSchema readAgainst(TableSchema table, Counterpart other) {
    TextTable text = file == null ? null : file.reading().text();
    return text == null ? table : text.readAgainst(table, other);
  }

  @Override
  public void close() {
    super.close();
    Stream.ofNullable(file).forEach(DataFile::close);
  }

  @Override
  protected List<Column> columnsOf(String select) {
    return database()
        .list(
            Sql.of("DESCRIBE " + select),
            row ->
                Column.ofResult(
                    row.getString("column_name"),
                    TypeMapping.describe(row.getString("column_type")),
                    null));
  }

  private <T> List<T> ofTable(
      String select, String rest, TableName table, Database.RowMapper<T> mapper) {
    return embedded.isDatabase()
        ? database().list(Sql.of(select + ONE_TABLE + rest, table.schema(), table.name()), mapper)
        : List.of();
  }

  @Override
  public ResultTable create(TableName table, List<ResultTable.Heading> headings) {
    Database writable = writable();
    ResultTable result =
        whenFree(writable, () -> new SqlResultTable(writable, dialect, table, headings));
    return rows ->
        whenFree(
            writable,
            () -> {
              result.append(rows);
              return true;
            });
  }

  @Override
  public WriteOperations writeOperations() {
    return new SqlWriteOperations(
        new JdbcExecutor(
            this,
            dialect,
            REFERENCES,
            TriggerCatalog.NONE,
            statements -> {
              Database writable = writable();
              whenFree(
                  writable,
                  () -> {
                    writable.executeVerbatim(statements);
                    return true;
                  });
            }),
        new DuckDbLiteralFormatter(dialect));
  }

  private Database writable() {
    if (!embedded.isDatabase()) {
      throw new LockstepException(
          embedded.endpoint()
              + " is a file of data, which Lockstep does not write. Use a database");
    }
    return new Database(new DuckDbDriver(embedded.side(), embedded.endpoint(), true), 1);
  }

  /** The file cannot be opened for writing until both sides have let go of it. */
  @CanIgnoreReturnValue
  private <T> T whenFree(Database writable, CheckedSupplier<T> writing) {
    database().close();
    try (writable) {
      return Failsafe.with(UNTIL_FREE).get(writing);
    }
  }

  @Override
  public ChangeCapture capture(String watch) {
    // Reading a definition locks the file, so that is done only when it has been written.
    return new SweepOnlyCapture(
        this,
        "it is a file. While a sweep or a round reads a DuckDB database, no process can open it for"
            + " writing",
        this::written);
  }

  /** Changes whenever the file is written. */
  private List<Long> written() {
    if (file != null) {
      return file.parts().version();
    }
    String path = embedded.endpoint().database();
    return Stream.of(new File(path), new File(path + ".wal"))
        .flatMap(each -> Stream.of(each.lastModified(), each.length()))
        .toList();
  }
}

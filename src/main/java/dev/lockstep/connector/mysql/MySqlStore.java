package dev.lockstep.connector.mysql;

import dev.lockstep.model.Column;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.LogPlace;
import dev.lockstep.model.Position;
import dev.lockstep.model.TableName;
import dev.lockstep.model.TableSchema;
import dev.lockstep.model.Type;
import dev.lockstep.model.schema.SchemaObject;
import dev.lockstep.model.schema.Sequence;
import dev.lockstep.model.schema.SqlToken;
import dev.lockstep.model.spec.TablePair;
import dev.lockstep.spi.Store;
import dev.lockstep.spi.SupportsSchemaObjects;
import dev.lockstep.spi.replication.Barrier;
import dev.lockstep.spi.replication.ChangeCapture;
import dev.lockstep.spi.replication.SupportsPipelines;
import dev.lockstep.spi.replication.SupportsReplication;
import dev.lockstep.spi.replication.SupportsWriteDetection;
import dev.lockstep.spi.replication.WriteActivity;
import dev.lockstep.spi.write.ResultTable;
import dev.lockstep.spi.write.SupportsWrites;
import dev.lockstep.spi.write.WriteOperations;
import dev.lockstep.sql.SequenceCollisions;
import dev.lockstep.sql.Sql;
import dev.lockstep.sql.SqlStore;
import dev.lockstep.sql.connection.Database;
import dev.lockstep.sql.write.JdbcExecutor;
import dev.lockstep.sql.write.SqlWriteOperations;
import java.math.BigInteger;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.math.NumberUtils;

/** One MySQL or MariaDB server, seen from one of its databases. */
final class MySqlStore extends SqlStore
    implements SupportsWrites,
        SupportsReplication,
        SupportsWriteDetection,
        SupportsPipelines,
        SupportsSchemaObjects {
  private static final String REFERENCES =
      """
      SELECT table_schema, table_name, constraint_name, column_name,
        referenced_table_schema, referenced_table_name, referenced_column_name
      FROM information_schema.key_column_usage WHERE referenced_table_name IS NOT NULL ORDER BY ordinal_position
      """;

  /**
   * A clone shares its server's UUID. A short UUID begins with the second of the server's start.
   */
  private static final String IDENTITY =
      "SELECT CONCAT_WS(' ', 'mysql', @@hostname, @@port, @@datadir, @@server_id, UUID_SHORT() >>"
          + " 24)";

  /** A replica counts the row events that it applies under these names too. */
  private static final String WRITING_STATEMENTS =
      """
      SHOW GLOBAL STATUS WHERE Variable_name IN ('Com_insert', 'Com_insert_select', 'Com_update',
        'Com_update_multi', 'Com_delete', 'Com_delete_multi', 'Com_replace', 'Com_replace_select',
        'Com_load', 'Com_truncate')
      """;

  /** Only InnoDB keeps the time, and not for a view or a partitioned table. */
  private static final String LAST_WRITE =
      """
      SELECT CONCAT('at ', IFNULL(update_time, '')), update_time >= NOW() - INTERVAL 2 SECOND
      FROM information_schema.tables
      WHERE table_schema = ? AND table_name = ? AND engine = 'InnoDB'
        AND create_options NOT LIKE '%partitioned%'
      """;

  private final MySqlDriver server;
  private final MySqlCatalog catalog;
  private final ReplicationInfo binlog;

  MySqlStore(MySqlDriver server, int connections) {
    super(server.side(), new Database(server, connections), MySqlDialect.INSTANCE);
    this.server = server;
    this.catalog = new MySqlCatalog(server.side(), database());
    this.binlog = new ReplicationInfo(database());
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

  @Override
  public Map<TableName, TableSchema> describeAll(List<TableName> tables) {
    return catalog.describeAll(tables);
  }

  @Override
  protected List<Column> columnsOf(String select) {
    return new MySqlQueries(database()).columnsOf(select);
  }

  @Override
  public List<String> volatileAmong(List<String> functions) {
    return new MySqlQueries(database()).volatileAmong(functions);
  }

  @Override
  public boolean isIndexed(TableSchema table, String expression, Type type) {
    return new MySqlQueries(database()).isIndexed(table.name(), expression);
  }

  @Override
  public boolean filtersBeneathWindows() {
    return true;
  }

  @Override
  public Load load() {
    return new Load(
        database().one(Sql.of("SHOW GLOBAL STATUS LIKE 'Threads_running'"), row -> row.getInt(2)),
        cores(),
        Duration.ofSeconds(
            binlog.channels().stream()
                .flatMap(List::stream)
                .mapToLong(channel -> NumberUtils.toLong(channel.get("Seconds_Behind_Source")))
                .max()
                .orElse(0)));
  }

  /**
   * MariaDB sizes its thread pool by them, and MySQL's default resource group lists them, as in
   * 0-7.
   */
  private int cores() {
    String query =
        ServerVersion.of(database()).mariaDb()
            ? "SELECT @@thread_pool_size"
            : "SELECT SUBSTRING_INDEX(vcpu_ids, '-', -1) + 1 FROM"
                + " information_schema.resource_groups WHERE resource_group_name = 'USR_default'";
    return binlog.unlessDenied(query, row -> row.getInt(1)).stream()
        .flatMap(List::stream)
        .findFirst()
        .orElse(0);
  }

  @Override
  public String identity() {
    return database().one(Sql.of(IDENTITY), row -> row.getString(1));
  }

  @Override
  public Optional<String> hiddenTables(String schema) {
    return Grants.coverWholeSchema(database(), schema)
        ? Optional.empty()
        : Optional.of(
            "the account sees only the tables on which it has a privilege. Run GRANT SELECT ON "
                + MySqlDialect.INSTANCE.quote(schema)
                + ".* for it");
  }

  @Override
  public WriteActivity activity(TableName table) {
    String statements =
        database().list(Sql.of(WRITING_STATEMENTS), row -> row.getString(2)).toString();
    return database()
        .list(
            Sql.of(LAST_WRITE, table.schema(), table.name()),
            row -> new WriteActivity(statements, row.getString(1), row.getBoolean(2), false))
        .stream()
        .findFirst()
        .orElse(new WriteActivity(statements, statements, false, false));
  }

  @Override
  public Optional<String> staleness(TableName table) {
    return binlog.channels().stream()
        .flatMap(List::stream)
        .filter(channel -> !"0".equals(channel.get("Seconds_Behind_Source")))
        .findFirst()
        .map(channel -> "it is a replica that is not following its own source, or is behind it");
  }

  /** Replication keeps a table's name, so a table under another is fed by something else. */
  @Override
  public Optional<String> replicationInto(TablePair pair, Store source) {
    if (!(source instanceof MySqlStore) || !pair.source().equals(pair.target())) {
      return Optional.empty();
    }
    Optional<List<Map<String, String>>> channels = binlog.channels();
    if (channels.isEmpty()) {
      return Optional.of(
          "the account may not ask whether the target is a replica. Grant it REPLICATION CLIENT, or"
              + " in MariaDB REPLICA MONITOR");
    }
    return channels.get().stream()
        .findFirst()
        .map(
            channel ->
                "the target is a replica, and how far it has come cannot be read on this source."
                    + " Give its own source, with REPLICATION CLIENT there");
  }

  /** A binlog that writes can bypass would stand still, and so seem to have been applied. */
  @Override
  public Position position() {
    return binlog
        .status()
        .filter(
            status -> status.logs(server.endpoint().database()) && !binlog.omitsReplicatedWrites())
        .map(ReplicationInfo.Status::end)
        .orElseGet(SqlStore::byClock);
  }

  @Override
  public String engine() {
    return ServerVersion.of(database()).mariaDb() ? "MariaDB" : "MySQL";
  }

  @Override
  public SqlToken.Quoting quoting() {
    return SqlToken.Quoting.MYSQL;
  }

  @Override
  public List<SchemaObject> objectsOf(TableName table) {
    return new MySqlObjects(database(), catalog).of(table);
  }

  @Override
  public List<SchemaObject> objectsIn(String schema) {
    return new MySqlObjects(database(), catalog).in(schema);
  }

  @Override
  public List<Sequence> sequences(List<TableName> tables) {
    return new MySqlSequences(database(), catalog).feeding(tables);
  }

  @Override
  public Optional<BigInteger> lastCollision(Sequence.Feed feed, Sequence.Counter counter) {
    return SequenceCollisions.last(database(), MySqlDialect.INSTANCE, feed, counter);
  }

  @Override
  public List<String> advance(Sequence sequence, BigInteger next) {
    return new MySqlSequences(database(), catalog).advance(sequence, next);
  }

  @Override
  public Optional<String> printedPosition() {
    return binlog
        .status()
        .map(status -> status.file() + ":" + ReplicationInfo.offsetOf(status.end().offset()));
  }

  @Override
  public Position parsePosition(String text) {
    Matcher parts = Pattern.compile("(\\S+\\.\\d{1,8})[:/ ](\\d{1,10})").matcher(text);
    if (!parts.matches()) {
      throw new LockstepException(
          "it must be a binlog's file and a position in it, as in binlog.000042:1234");
    }
    return new Position(ReplicationInfo.position(parts.group(1), Long.parseLong(parts.group(2))));
  }

  @Override
  public LogPlace placeOf(Map<String, String> debeziumOffset) {
    return DebeziumOffsets.placeOf(debeziumOffset);
  }

  @Override
  public Optional<String> whyNotReadBy(Map<String, String> debeziumSettings) {
    return debeziumSettings
            .getOrDefault("connector.class", "")
            .matches(".*(MySql|MariaDb)(Connector)?")
        ? Optional.empty()
        : Optional.of("it is not Debezium's connector for MySQL or MariaDB");
  }

  @Override
  public WriteOperations writeOperations() {
    return new SqlWriteOperations(
        new JdbcExecutor(
            this,
            MySqlDialect.INSTANCE,
            REFERENCES,
            new MySqlTriggers(database()),
            database()::executeVerbatim),
        new MySqlLiteralFormatter());
  }

  @Override
  public ResultTable create(TableName table, List<ResultTable.Heading> headings) {
    return createResultTable(table, headings);
  }

  @Override
  public String incarnation(TableName table) {
    return capture("").stamps(List.of(table)).getOrDefault(table, "");
  }

  @Override
  public ChangeCapture capture(String watch) {
    return new MySqlCapture(server, database(), catalog);
  }

  @Override
  public Barrier barrierFrom(Store source) {
    return source instanceof MySqlStore primary
        ? new ReplicaBarrier(primary, database())
        : Barrier.NONE;
  }
}

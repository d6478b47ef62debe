package dev.lockstep.connector.postgres;

import dev.lockstep.model.Column;
import dev.lockstep.model.LogPlace;
import dev.lockstep.model.Position;
import dev.lockstep.model.Projection;
import dev.lockstep.model.TableName;
import dev.lockstep.model.TableSchema;
import dev.lockstep.model.Type;
import dev.lockstep.model.schema.SchemaObject;
import dev.lockstep.model.schema.Sequence;
import dev.lockstep.model.schema.SqlToken;
import dev.lockstep.model.spec.TablePair;
import dev.lockstep.spi.Store;
import dev.lockstep.spi.SupportsSchemaObjects;
import dev.lockstep.spi.TableReader;
import dev.lockstep.spi.replication.Barrier;
import dev.lockstep.spi.replication.ChangeCapture;
import dev.lockstep.spi.replication.SupportsPipelines;
import dev.lockstep.spi.replication.SupportsReplication;
import dev.lockstep.spi.replication.SupportsWriteDetection;
import dev.lockstep.spi.replication.WriteActivity;
import dev.lockstep.spi.write.ResultTable;
import dev.lockstep.spi.write.SupportsWrites;
import dev.lockstep.spi.write.WriteOperations;
import dev.lockstep.sql.FilteredTable;
import dev.lockstep.sql.SequenceCollisions;
import dev.lockstep.sql.Sql;
import dev.lockstep.sql.SqlStore;
import dev.lockstep.sql.connection.Database;
import dev.lockstep.sql.read.SqlReader;
import dev.lockstep.sql.write.JdbcExecutor;
import dev.lockstep.sql.write.SqlWriteOperations;
import java.math.BigInteger;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One PostgreSQL database. */
final class PostgresStore extends SqlStore
    implements SupportsWrites,
        SupportsReplication,
        SupportsWriteDetection,
        SupportsPipelines,
        SupportsSchemaObjects {
  private static final String REFERENCES =
      """
      SELECT cn.nspname, c.relname, k.conname, ca.attname, pn.nspname, p.relname, pa.attname
      FROM pg_constraint k CROSS JOIN unnest(k.conkey, k.confkey) WITH ORDINALITY AS part (own, other, place)
      JOIN pg_class c ON c.oid = k.conrelid JOIN pg_namespace cn ON cn.oid = c.relnamespace
      JOIN pg_class p ON p.oid = k.confrelid JOIN pg_namespace pn ON pn.oid = p.relnamespace
      JOIN pg_attribute ca ON ca.attrelid = c.oid AND ca.attnum = part.own
      JOIN pg_attribute pa ON pa.attrelid = p.oid AND pa.attnum = part.other
      WHERE k.contype = 'f' ORDER BY k.oid, part.place
      """;

  /**
   * A standby and a clone share the system identifier, but not the moment at which they started.
   */
  private static final String IDENTITY =
      """
      SELECT concat_ws(' ', 'postgresql', extract(epoch FROM pg_postmaster_start_time()),
        current_setting('port'), current_database())
      """;

  /**
   * No counter tells of the writes to a view or on a standby, so any commit must count there. A
   * procedure's writes are counted only once its call has ended.
   */
  private static final String ACTIVITY =
      """
      SELECT pg_current_snapshot()::text,
        coalesce((SELECT sum(pg_stat_get_tuples_inserted(c.oid) + pg_stat_get_tuples_updated(c.oid)
            + pg_stat_get_tuples_deleted(c.oid)) || ' ' || sum(relfilenode::bigint)
          FROM tree JOIN pg_class c USING (oid)
          HAVING bool_and(relkind IN ('r', 'p')) AND NOT pg_is_in_recovery()
            AND current_setting('track_counts')::boolean), pg_current_snapshot()::text),
        EXISTS (SELECT FROM pg_stat_activity
          WHERE datname = current_database() AND usesysid IS NOT NULL AND application_name <> ?
            AND coalesce(backend_type = 'client backend'
              AND (state = 'active' OR state_change > now() - interval '5 s'), true)),
        EXISTS (SELECT FROM pg_stat_activity
          WHERE datname = current_database() AND usesysid IS NOT NULL AND application_name <> ?
            AND coalesce(backend_type = 'client backend'
              AND state = 'active' AND query_start < now() - interval '1 s', true))
      """;

  /** The position, and whether the WAL writer may be slow to flush it. */
  private static final String POSITION =
      """
      SELECT CASE WHEN pg_is_in_recovery() THEN pg_last_wal_replay_lsn()
          WHEN pg_current_xact_id() IS NOT NULL THEN pg_current_wal_insert_lsn() END - '0/0',
        NOT pg_is_in_recovery() AND current_setting('wal_writer_delay')::interval > '500 ms'
      """;

  private static final String STALENESS =
      """
      SELECT 'it is a standby that is not following its primary, or is behind it'
      WHERE pg_is_in_recovery() AND (pg_is_wal_replay_paused()
        OR NOT EXISTS (SELECT FROM pg_stat_wal_receiver)
        OR (pg_last_wal_receive_lsn() > pg_last_wal_replay_lsn()
          AND pg_last_xact_replay_timestamp() < now() - interval '1 s'))
      UNION ALL
      SELECT 'its own subscription ' || subname || ' is not running'
      FROM (TABLE tree UNION TABLE ancestor) AS family
      JOIN pg_subscription_rel ON srrelid = family.oid JOIN pg_subscription s ON s.oid = srsubid
      WHERE NOT EXISTS (SELECT FROM pg_stat_subscription w WHERE w.subid = s.oid AND pid IS NOT NULL)
      """;

  /**
   * No function tells the cores, but managed servers set their parallel workers by them. A logical
   * reader may confirm only once a minute, so its lag is that of what it has received.
   */
  private static final String LOAD =
      """
      SELECT (SELECT count(*) FROM pg_stat_activity WHERE state = 'active' AND backend_type = 'client backend'
          AND application_name <> ? AND coalesce(wait_event_type, '') NOT IN ('Lock', 'Client', 'Timeout')),
        current_setting('max_parallel_workers')::int,
        1000 * extract(epoch FROM greatest(interval '0',
          (SELECT max(CASE WHEN slot_type = 'logical' THEN write_lag ELSE replay_lag END)
            FROM pg_stat_replication LEFT JOIN pg_replication_slots ON active_pid = pid WHERE application_name <> ?),
          CASE WHEN pg_is_in_recovery() THEN CASE WHEN pg_last_wal_receive_lsn() > pg_last_wal_replay_lsn()
            THEN now() - pg_last_xact_replay_timestamp() END END))
      """;

  private final PostgresDriver server;
  private final PostgresCatalog catalog;
  private volatile @Nullable Hosting hosting;

  PostgresStore(PostgresDriver server, int connections) {
    super(server.side(), new Database(server, connections), PostgresDialect.INSTANCE);
    this.server = server;
    this.catalog = new PostgresCatalog(server.side(), database());
  }

  @Override
  public List<Entry> tables() {
    return catalog.tables();
  }

  private Hosting hosting() {
    if (hosting == null) {
      hosting = Hosting.of(database());
    }
    return hosting;
  }

  @Override
  public String incarnation(TableName table) {
    return database()
        .one(
            PostgresCatalog.about(
                List.of(table),
                "SELECT coalesce(string_agg(oid || ' ' || relfilenode, ',' ORDER BY oid), '') FROM"
                    + " tree JOIN pg_class USING (oid)"),
            row -> row.getString(1));
  }

  @Override
  public boolean readsSlot(String name) {
    return !database()
        .list(Sql.of("SELECT FROM pg_subscription WHERE subslotname = ?", name), row -> true)
        .isEmpty();
  }

  @Override
  public String defaultSchema() {
    return database().one(Sql.of("SELECT coalesce(current_schema(), '')"), row -> row.getString(1));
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
  public TableReader reader(Projection projection) {
    FilteredTable relation = new FilteredTable(PostgresDialect.INSTANCE, projection);
    return new SqlReader(
        database(),
        relation,
        new PostgresRangeQueries(database(), relation),
        (fields, keys) ->
            new KeyArrays(
                    fields,
                    projection.keyIsIndexed(),
                    projection.table().madeBy().latest() != null
                        || projection.table().madeBy().query() != null)
                .of(keys, database()),
        new PostgresHash(database(), relation));
  }

  @Override
  protected List<Column> columnsOf(String select) {
    return new PostgresQueries(database()).columnsOf(select);
  }

  @Override
  public List<String> volatileAmong(List<String> functions) {
    return new PostgresQueries(database()).volatileAmong(functions);
  }

  @Override
  public boolean isIndexed(TableSchema table, String expression, Type type) {
    return new PostgresQueries(database()).isIndexed(table, expression, type);
  }

  @Override
  public boolean filtersBeneathWindows() {
    return true;
  }

  @Override
  public Load load() {
    return database()
        .one(
            Sql.of(
                hosting().adapted(LOAD),
                PostgresDriver.APPLICATION_NAME,
                PostgresDriver.APPLICATION_NAME),
            row -> new Load(row.getInt(1), row.getInt(2), Duration.ofMillis(row.getLong(3))));
  }

  @Override
  public String identity() {
    return database().one(Sql.of(IDENTITY), row -> row.getString(1));
  }

  @Override
  public WriteActivity activity(TableName table) {
    return database()
        .one(
            PostgresCatalog.about(
                List.of(table),
                ACTIVITY,
                PostgresDriver.APPLICATION_NAME,
                PostgresDriver.APPLICATION_NAME),
            row ->
                new WriteActivity(
                    row.getString(1), row.getString(2), row.getBoolean(3), row.getBoolean(4)));
  }

  @Override
  public Optional<String> staleness(TableName table) {
    return database()
        .list(
            PostgresCatalog.about(List.of(table), hosting().adapted(STALENESS)),
            row -> row.getString(1))
        .stream()
        .findFirst();
  }

  @Override
  public Optional<String> replicationInto(TablePair pair, Store source) {
    return SubscriptionBarrier.subscriptions(database(), List.of(pair.target())).stream()
        .findFirst()
        .map(
            subscribed ->
                "subscription %s writes it, and its slot is not on the source. Give that subscription's publisher as the source"
                    .formatted(subscribed.name()));
  }

  /**
   * Takes the log's insert position, and commits an empty transaction just past it. The commit has
   * the log flushed and its readers told of the position, which on an idle server could otherwise
   * take many seconds, and it is no data to any of them. The write position will not do, as it lags
   * asynchronous commits. A standby's position is what it has replayed, and Aurora may have none
   * but its clock.
   */
  @Override
  public Position position() {
    Map.Entry<Long, Boolean> taken =
        database()
            .one(
                Sql.of(hosting().adapted(POSITION)),
                row -> Map.entry(row.getLong(1), row.getBoolean(2)));
    if (taken.getKey() == 0) {
      return byClock();
    } else if (taken.getValue()) {
      // The commit of an empty transaction waits for the WAL writer. One that has written and
      // rolled back a record is flushed at once, and readers still get no record from it.
      database()
          .execute(
              Sql.of("SAVEPOINT unseen"),
              Sql.of("SELECT pg_logical_emit_message(true, 'lockstep', '')"),
              Sql.of("ROLLBACK TO unseen"));
    }
    return new Position(taken.getKey());
  }

  @Override
  public WriteOperations writeOperations() {
    return new SqlWriteOperations(
        new JdbcExecutor(
            this,
            PostgresDialect.INSTANCE,
            REFERENCES,
            new PostgresTriggers(database()),
            database()::executeVerbatim),
        new PostgresLiteralFormatter());
  }

  @Override
  public ResultTable create(TableName table, List<ResultTable.Heading> headings) {
    return createResultTable(table, headings);
  }

  @Override
  public ChangeCapture capture(String watch) {
    return new PostgresCapture(server, database(), watch);
  }

  @Override
  public Barrier barrierFrom(Store source) {
    if (!(source instanceof PostgresStore primary)) {
      return Barrier.NONE;
    }
    List<Barrier> kinds =
        List.of(
            new StandbyBarrier(primary.database(), database(), this::hosting),
            new SubscriptionBarrier(primary.database(), database()),
            new PglogicalBarrier(primary.database(), database()),
            new PgcopydbBarrier(primary.database(), database()));
    return pairs -> {
      Map<TableName, Barrier.Progress> found = new HashMap<>();
      for (Barrier kind : kinds) {
        List<TablePair> left =
            pairs.stream().filter(pair -> !found.containsKey(pair.target())).toList();
        found.putAll(left.isEmpty() ? Map.of() : kind.progress(left));
      }
      return found;
    };
  }

  @Override
  public String engine() {
    return "PostgreSQL";
  }

  @Override
  public SqlToken.Quoting quoting() {
    return SqlToken.Quoting.STANDARD;
  }

  @Override
  public List<SchemaObject> objectsOf(TableName table) {
    return new PostgresObjects(database()).of(table);
  }

  @Override
  public List<SchemaObject> objectsIn(String schema) {
    return new PostgresObjects(database()).in(schema);
  }

  @Override
  public List<Sequence> sequences(List<TableName> tables) {
    return new PostgresSequences(database()).feeding(tables);
  }

  @Override
  public Optional<BigInteger> lastCollision(Sequence.Feed feed, Sequence.Counter counter) {
    return SequenceCollisions.last(database(), PostgresDialect.INSTANCE, feed, counter);
  }

  @Override
  public List<String> advance(Sequence sequence, BigInteger next) {
    return new PostgresSequences(database()).advance(sequence, next);
  }

  @Override
  public Optional<String> printedPosition() {
    return database()
        .one(
            Sql.of(
                hosting()
                    .adapted(
                        "SELECT CASE WHEN pg_is_in_recovery() THEN pg_last_wal_replay_lsn() ELSE"
                            + " pg_current_wal_insert_lsn() END::text")),
            row -> Optional.ofNullable(row.getString(1)));
  }

  @Override
  public Position parsePosition(String text) {
    return DebeziumOffsets.parsePosition(text);
  }

  @Override
  public LogPlace placeOf(Map<String, String> debeziumOffset) {
    return DebeziumOffsets.placeOf(debeziumOffset);
  }

  @Override
  public Optional<String> whyNotReadBy(Map<String, String> debeziumSettings) {
    return DebeziumOffsets.whyNotReadBy(database(), debeziumSettings);
  }

  @Override
  public List<TableName> omittingValues(List<TableName> tables) {
    return database()
        .list(
            PostgresCatalog.about(
                tables,
                """
                SELECT DISTINCT n FROM tree JOIN pg_class c USING (oid)
                WHERE relreplident <> 'f' AND reltoastrelid <> 0 ORDER BY n
                """),
            row -> tables.get(row.getInt(1) - 1));
  }
}

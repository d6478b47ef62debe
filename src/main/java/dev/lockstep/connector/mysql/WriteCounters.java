package dev.lockstep.connector.mysql;

import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import dev.lockstep.model.Position;
import dev.lockstep.model.TableName;
import dev.lockstep.model.WriteCount;
import dev.lockstep.sql.Sql;
import dev.lockstep.sql.connection.Database;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * What a server knows of writes apart from its binlog, which any session with the privilege can
 * bypass: InnoDB's id of each table, and the performance schema's count of the rows written to it.
 */
final class WriteCounters {
  /** Whether every write of every client is being counted. */
  private static final String COUNTING =
      """
      SELECT UUID_SHORT() >> 24 FROM DUAL WHERE @@performance_schema
        AND EXISTS (SELECT 1 FROM performance_schema.setup_instruments
          WHERE name = 'wait/io/table/sql/handler' AND enabled = 'YES')
        AND EXISTS (SELECT 1 FROM performance_schema.setup_consumers
          WHERE name = 'global_instrumentation' AND enabled = 'YES')
        AND (SELECT SUM(enabled = 'NO') = 0 AND SUM(object_schema = '%' AND object_name = '%') > 0
          FROM performance_schema.setup_objects WHERE object_type = 'TABLE'
            AND object_schema NOT IN ('mysql', 'performance_schema', 'information_schema'))
        AND NOT EXISTS (SELECT 1 FROM performance_schema.setup_actors WHERE enabled = 'NO')
        AND NOT EXISTS (SELECT 1 FROM performance_schema.threads
          WHERE type = 'FOREGROUND' AND instrumented = 'NO')
      """;

  private static final String OPEN_WRITERS =
      "SELECT trx_id FROM information_schema.innodb_trx WHERE trx_rows_modified > 0";

  /** MariaDB no longer has these. */
  private static final String ROWS_WRITTEN =
      "SHOW GLOBAL STATUS WHERE Variable_name IN ('Innodb_rows_inserted', 'Innodb_rows_updated',"
          + " 'Innodb_rows_deleted')";

  private record Counted(TableName table, long writes, long accesses) {}

  /**
   * The tables' counts, which are {@code steady} if they were read twice while the server's own
   * stood still.
   */
  private record Reading(
      Set<TableName> tables, List<String> rowsWritten, List<Counted> counts, boolean steady) {}

  private @Nullable Reading last;
  private final Database database;
  private final ReplicationInfo binlog;
  private Map<String, String> ids = Map.of();

  /** By a table's name and a partition's, in lower case. */
  private Map<String, String> partitionIds = Map.of();

  /** Names this run of the server, or is null if it does not count or the user may not ask. */
  private @Nullable String run;

  WriteCounters(Database database) {
    this.database = database;
    this.binlog = new ReplicationInfo(database);
  }

  /** Whether the account may read the ids, which takes {@code PROCESS}. */
  boolean hasIds() {
    return !ids.isEmpty();
  }

  void refreshIds() {
    expire();
    List<Map.Entry<String, String>> all =
        binlog
            .unlessDenied(
                "SELECT * FROM information_schema."
                    + (ServerVersion.of(database).mariaDb() ? "innodb_sys_tables" : "innodb_tables")
                    + " ORDER BY table_id",
                row -> Map.entry(row.getString("name"), idIn(row)))
            .orElse(List.of());
    // A partition is named after its table, and a subpartition after its partition.
    ids = merged(all, name -> name.replaceFirst("(?is)#p#.*", ""));
    partitionIds =
        merged(all, name -> name.toLowerCase(Locale.ROOT).replaceFirst("(?s)#sp#.*", ""));
  }

  void refreshSettings() {
    run =
        binlog.unlessDenied(COUNTING, row -> row.getString(1)).stream()
            .flatMap(List::stream)
            .findFirst()
            .orElse(null);
  }

  private static Map<String, String> merged(
      List<Map.Entry<String, String>> ids, UnaryOperator<String> whole) {
    return ids.stream()
        .collect(
            toMap(
                id -> whole.apply(id.getKey()),
                Map.Entry::getValue,
                (one, other) -> one + " " + other));
  }

  /**
   * A column that is added or dropped without a rebuild leaves the id, and raises the row version.
   */
  private static String idIn(ResultSet table) throws SQLException {
    String id = table.getString("table_id");
    for (int i = 1; i <= table.getMetaData().getColumnCount(); i++) {
      if (table.getMetaData().getColumnLabel(i).equalsIgnoreCase("total_row_versions")) {
        return id + "." + table.getString(i);
      }
    }
    return id;
  }

  /**
   * It changes when the table is truncated, rebuilt or replaced. It is empty if it is not known.
   */
  String id(TableName table) {
    return ids.getOrDefault(table.schema() + "/" + table.name(), "");
  }

  /** The same for one partition. */
  String id(TableName table, String partition) {
    return partitionIds.getOrDefault(
        (table.schema() + "/" + table.name() + "#p#" + partition).toLowerCase(Locale.ROOT), "");
  }

  /** The counts go on when partitions come and go, and the stamps tell of those. */
  private String epoch(TableName table) {
    boolean partitioned =
        !partitionIds.containsKey((table.schema() + "/" + table.name()).toLowerCase(Locale.ROOT));
    return run + " " + (partitioned ? "" : id(table));
  }

  /** The counts of those tables for which every kind of write leaves a trace. */
  Map<TableName, WriteCount> count(Collection<TableName> tables) {
    Set<TableName> known = tables.stream().filter(table -> !id(table).isEmpty()).collect(toSet());
    Optional<Position> before = known.isEmpty() || run == null ? Optional.empty() : end();
    if (before.isEmpty()) {
      return Map.of();
    }
    List<Counted> counts =
        known.size() < MySqlCatalog.MANY_TABLES ? read(known) : readUnlessIdle(known);
    Set<String> open = Set.copyOf(database.list(Sql.of(OPEN_WRITERS), row -> row.getString(1)));
    boolean exact = open.isEmpty() && before.equals(end());
    return counts.stream()
        .filter(count -> known.contains(count.table()))
        .collect(
            toMap(
                Counted::table,
                count ->
                    new WriteCount(
                        epoch(count.table()),
                        count.writes(),
                        count.accesses(),
                        before.get(),
                        open,
                        exact)));
  }

  /** Has the next counts read afresh. */
  void expire() {
    last = null;
  }

  private List<Counted> readUnlessIdle(Set<TableName> tables) {
    List<String> written = database.list(Sql.of(ROWS_WRITTEN), row -> run + " " + row.getString(2));
    boolean idle =
        last != null
            && !written.isEmpty()
            && last.rowsWritten().equals(written)
            && last.tables().equals(tables);
    if (last == null || !idle || !last.steady()) {
      last = new Reading(tables, written, read(tables), idle);
    }
    return last.counts();
  }

  private List<Counted> read(Set<TableName> tables) {
    return database.list(
        Sql.join(
                ", ",
                tables.stream()
                    .map(TableName::schema)
                    .distinct()
                    .map(schema -> Sql.of("?", schema))
                    .toList())
            .within(
                "SELECT object_schema, object_name, count_write, count_star FROM"
                    + " performance_schema.table_io_waits_summary_by_table WHERE object_type ="
                    + " 'TABLE' AND object_schema IN (",
                ")"),
        row ->
            new Counted(
                new TableName(row.getString(1), row.getString(2)), row.getLong(3), row.getLong(4)));
  }

  private Optional<Position> end() {
    return binlog.status().map(ReplicationInfo.Status::end);
  }
}

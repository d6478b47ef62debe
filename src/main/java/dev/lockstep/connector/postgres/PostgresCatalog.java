package dev.lockstep.connector.postgres;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toSet;

import dev.lockstep.model.Column;
import dev.lockstep.model.Side;
import dev.lockstep.model.TableName;
import dev.lockstep.model.TableSchema;
import dev.lockstep.model.Type;
import dev.lockstep.spi.Store;
import dev.lockstep.sql.Sql;
import dev.lockstep.sql.SqlStore;
import dev.lockstep.sql.connection.Database;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Reads tables' definitions. */
final class PostgresCatalog {
  /**
   * Begins a query about some tables, numbered from 1 in {@code n}: {@code wanted} holds them, and
   * {@code tree} them and their partitions. Unlike {@code pg_partition_tree}, it takes no lock.
   */
  private static final String TREES =
      """
      WITH RECURSIVE wanted AS (
        SELECT given.n, c.oid
        FROM unnest(?::name[], ?::name[]) WITH ORDINALITY AS given(schema, name, n)
        JOIN pg_namespace s ON s.nspname = given.schema
        JOIN pg_class c ON c.relnamespace = s.oid AND c.relname = given.name),
      tree(n, oid) AS (
        SELECT n, oid FROM wanted
        UNION SELECT n, inhrelid FROM tree JOIN pg_inherits ON inhparent = tree.oid),
      ancestor(n, oid) AS (
        SELECT n, inhparent FROM wanted JOIN pg_inherits ON inhrelid = wanted.oid
        UNION SELECT n, inhparent FROM ancestor JOIN pg_inherits ON inhrelid = ancestor.oid)
      """;

  /** The key columns of the index {@code i}, in order. */
  static final String INDEX_COLUMNS =
      """
      ARRAY(SELECT attname::text FROM unnest(i.indkey) WITH ORDINALITY AS k(attnum, place)
            JOIN pg_attribute a ON a.attrelid = i.indrelid AND a.attnum = k.attnum
            WHERE place <= i.indnkeyatts ORDER BY place)\
      """;

  private static final String TABLES =
      """
      SELECT nspname, relname, nspname = ANY(current_schemas(false)) AND pg_table_is_visible(c.oid) AS visible,
             relkind IN ('r', 'p') AND NOT relispartition AS base
      FROM pg_class c JOIN pg_namespace s ON s.oid = relnamespace
      WHERE relkind IN ('r', 'p', 'v', 'm', 'f') AND nspname !~ '^pg_' AND nspname <> 'information_schema'
      ORDER BY nspname, relname
      """;

  /** A table that was never analysed has no count, so its size stands in. */
  private static final String SIZE =
      """
      SELECT n, bool_and(relkind IN ('r', 'p', 'm') AND (relispartition OR c.oid = wanted.oid)) AS stored,
             sum(CASE WHEN relkind = 'p' THEN 0 WHEN reltuples > 0 THEN reltuples
                      ELSE pg_relation_size(c.oid) / 100 END)::bigint AS rows
      FROM wanted JOIN tree USING (n) JOIN pg_class c ON c.oid = tree.oid GROUP BY n
      """;

  /**
   * A NOT NULL counts only where it is enforced on every row that a query reads. It is not in a
   * foreign table, in a child that lacks it, or while it is NOT VALID.
   */
  private static final String COLUMNS =
"""
, nullable AS MATERIALIZED (
        SELECT DISTINCT n, attname FROM tree JOIN pg_class c USING (oid) JOIN pg_attribute ON attrelid = c.oid AND attnum > 0
        WHERE NOT attnotnull OR relkind = 'f' OR EXISTS (
          SELECT FROM pg_constraint WHERE conrelid = c.oid AND contype = 'n' AND NOT convalidated AND attnum = ANY(conkey)))
      SELECT n, attname, format_type(atttypid, atttypmod) AS declared, atttypid, atttypmod, attcollation,
        nullable.n IS NOT NULL AS nullable,
        (SELECT pg_get_expr(adbin, adrelid) FROM pg_attrdef
          WHERE adrelid = attrelid AND adnum = a.attnum AND attgenerated <> '') AS generated
      FROM wanted JOIN pg_attribute a ON attrelid = wanted.oid LEFT JOIN nullable USING (n, attname)
      WHERE attnum > 0 AND NOT attisdropped ORDER BY attnum
""";

  /** An index serves ranges if it sorts each column upwards in that column's own order. */
  private static final String INDEXES =
      "SELECT n, "
          + INDEX_COLUMNS
          + """
           AS columns, indisunique,
                 NOT EXISTS (
                   SELECT FROM unnest(i.indkey::int2[], i.indclass::oid[], i.indcollation::oid[], i.indoption::int2[])
                               AS k(attnum, class, coll, option)
                   JOIN pg_opclass o ON o.oid = class JOIN pg_am m ON m.oid = opcmethod
                   JOIN pg_attribute a ON a.attrelid = i.indrelid AND a.attnum = k.attnum
                   WHERE amname <> 'btree' OR NOT opcdefault OR coll <> attcollation OR option <> 0) AS ordered
          FROM wanted JOIN pg_index i ON indrelid = wanted.oid
          WHERE indisvalid AND indpred IS NULL AND indexprs IS NULL
          ORDER BY indisprimary DESC, indisreplident DESC, indnkeyatts, indkey::text
          """;

  /** A table's size is read under a lock, of which a server has only some thousands. */
  private static final int DESCRIBED_AT_ONCE = 250;

  private record Size(boolean stored, long rows) {}

  private record Index(List<String> columns, boolean unique, boolean ordered) {}

  private final Side side;
  private final Database database;

  PostgresCatalog(Side side, Database database) {
    this.side = side;
    this.database = database;
  }

  /** A query that goes on from {@link #TREES}. */
  static Sql about(List<TableName> tables, String query, Object... parameters) {
    Sql trees =
        Sql.of(
            TREES,
            tables.stream().map(TableName::schema).toList(),
            tables.stream().map(TableName::name).toList());
    return Sql.join("", List.of(trees, Sql.of(query, parameters)));
  }

  List<Store.Entry> tables() {
    return database.list(
        Sql.of(TABLES),
        row ->
            new Store.Entry(
                new TableName(row.getString("nspname"), row.getString("relname")),
                row.getBoolean("visible") ? Store.Place.DEFAULT : Store.Place.SCHEMA,
                row.getBoolean("base")));
  }

  TableSchema describe(TableName name) {
    return Optional.ofNullable(describeAll(List.of(name)).get(name))
        .orElseThrow(() -> SqlStore.noSuchTable(side, name));
  }

  /** Leaves out the tables that do not exist. */
  Map<TableName, TableSchema> describeAll(List<TableName> tables) {
    Map<TableName, TableSchema> described = new HashMap<>();
    for (int from = 0; from < tables.size(); from += DESCRIBED_AT_ONCE) {
      described.putAll(
          describeTogether(
              tables.subList(from, Math.min(tables.size(), from + DESCRIBED_AT_ONCE))));
    }
    return described;
  }

  private Map<TableName, TableSchema> describeTogether(List<TableName> tables) {
    Map<TableName, List<Size>> sizes =
        byTable(tables, SIZE, row -> new Size(row.getBoolean("stored"), row.getLong("rows")));
    TypeCatalog types = TypeCatalog.ofColumns(database, tables);
    Map<Long, String> collations = Collations.of(database, tables);
    Map<TableName, List<Column>> columns =
        byTable(tables, COLUMNS, row -> column(row, types, collations));
    Map<TableName, List<Index>> indexes =
        byTable(
            tables,
            INDEXES,
            row ->
                new Index(
                    Database.strings(row, "columns"),
                    row.getBoolean("indisunique"),
                    row.getBoolean("ordered")));
    Map<TableName, TableSchema> described = new HashMap<>();
    sizes.forEach(
        (name, size) ->
            described.put(
                name,
                schema(
                    name,
                    size.get(0),
                    columns.getOrDefault(name, List.of()),
                    indexes.getOrDefault(name, List.of()))));
    return described;
  }

  private <T> Map<TableName, List<T>> byTable(
      List<TableName> tables, String query, Database.RowMapper<T> mapper) {
    return database
        .list(
            about(tables, query),
            row -> Map.entry(tables.get(row.getInt("n") - 1), mapper.map(row)))
        .stream()
        .collect(groupingBy(Map.Entry::getKey, mapping(Map.Entry::getValue, Collectors.toList())));
  }

  private static TableSchema schema(
      TableName name, Size size, List<Column> columns, List<Index> indexes) {
    Set<String> required =
        columns.stream().filter(column -> !column.nullable()).map(Column::name).collect(toSet());
    return new TableSchema(
        name,
        columns,
        indexes.stream()
            .filter(Index::unique)
            .map(Index::columns)
            .filter(required::containsAll)
            .toList(),
        indexes.stream().filter(Index::ordered).map(Index::columns).toList(),
        size.rows(),
        size.stored());
  }

  private static Column column(ResultSet row, TypeCatalog types, Map<Long, String> collations)
      throws SQLException {
    Type type =
        types.of(row.getString("declared"), row.getLong("atttypid"), row.getInt("atttypmod"));
    long collation = row.getLong("attcollation");
    return new Column(
        row.getString("attname"),
        type,
        row.getBoolean("nullable"),
        TypeMapping.of(type).order(collations.get(collation)),
        collation == 0 ? null : Long.toString(collation),
        row.getString("generated"));
  }
}

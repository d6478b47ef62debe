package dev.lockstep.connector.postgres;

import static java.util.stream.Collectors.toSet;

import dev.lockstep.model.Column;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.Side;
import dev.lockstep.model.TableName;
import dev.lockstep.model.TableSchema;
import dev.lockstep.spi.Store;
import dev.lockstep.sql.Database;
import dev.lockstep.sql.Sql;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Reads tables' definitions. */
final class Catalog {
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
      SELECT bool_and(relkind IN ('r', 'p', 'm')) AS stored,
             sum(CASE WHEN relkind = 'p' THEN 0 WHEN reltuples > 0 THEN reltuples
                      ELSE pg_relation_size(c.oid) / 100 END)::bigint AS rows
      FROM tree JOIN pg_class c USING (oid) HAVING count(*) > 0
      """;

  /** Domains, and one level of array, are followed down to the type that they are made of. */
  private static final String COLUMNS =
      """
      , resolved(attnum, type, modifier, is_array, depth) AS (
        SELECT attnum, atttypid, atttypmod, false, 0 FROM wanted JOIN pg_attribute ON attrelid = wanted.oid
        WHERE attnum > 0 AND NOT attisdropped
        UNION ALL SELECT attnum, coalesce(element.oid, t.typbasetype), CASE t.typtype WHEN 'd' THEN t.typtypmod ELSE modifier END,
                         is_array OR element.oid IS NOT NULL, depth + 1
        FROM resolved JOIN pg_type t ON t.oid = type
        LEFT JOIN pg_type element ON element.oid = t.typelem AND element.typarray = t.oid AND NOT is_array
        WHERE t.typtype = 'd' OR element.oid IS NOT NULL)
      SELECT DISTINCT ON (attnum) attname, format_type(atttypid, atttypmod) AS declared, NOT attnotnull AS nullable, modifier,
             CASE typtype WHEN 'e' THEN 'anyenum' ELSE format_type(type, -1) END AS store_type, is_array, attcollation,
             (SELECT pg_get_expr(adbin, adrelid) FROM pg_attrdef
              WHERE adrelid = attrelid AND adnum = a.attnum AND attgenerated <> '') AS generated
      FROM wanted JOIN pg_attribute a ON attrelid = wanted.oid
      JOIN resolved USING (attnum) JOIN pg_type t ON t.oid = type
      ORDER BY attnum, depth DESC
      """;

  /** An index serves ranges if it sorts each column upwards in that column's own order. */
  private static final String INDEXES =
      "SELECT "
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

  private final Side side;
  private final Database database;

  Catalog(Side side, Database database) {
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
                row.getBoolean("visible"),
                row.getBoolean("base")));
  }

  TableSchema describe(TableName name) {
    record Size(boolean stored, long rows) {}
    record Index(List<String> columns, boolean unique, boolean ordered) {}

    List<TableName> table = List.of(name);
    Size size =
        database
            .list(
                about(table, SIZE), row -> new Size(row.getBoolean("stored"), row.getLong("rows")))
            .stream()
            .findFirst()
            .orElseThrow(
                () ->
                    new LockstepException(
                        "the "
                            + side
                            + " has no table "
                            + name
                            + ". Create it, or take it off the list"));
    Map<Long, String> collations = Collations.of(database, name);
    List<Column> columns = database.list(about(table, COLUMNS), row -> column(row, collations));
    List<Index> indexes =
        database.list(
            about(table, INDEXES),
            row ->
                new Index(
                    Database.strings(row, "columns"),
                    row.getBoolean("indisunique"),
                    row.getBoolean("ordered")));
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

  private static Column column(ResultSet row, Map<Long, String> collations) throws SQLException {
    String storeType = row.getString("store_type");
    boolean array = row.getBoolean("is_array");
    TypeMapping type = TypeMapping.named(storeType);
    return new Column(
        row.getString("attname"),
        row.getString("declared"),
        storeType,
        type.kind(),
        array,
        type.precision(row.getInt("modifier")),
        row.getBoolean("nullable"),
        array ? null : type.order(collations.get(row.getLong("attcollation"))),
        row.getString("generated"));
  }
}

package dev.lockstep.connector.mysql;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import dev.lockstep.model.Column;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.Side;
import dev.lockstep.model.TableName;
import dev.lockstep.model.TableSchema;
import dev.lockstep.model.Type;
import dev.lockstep.model.UnavailableException;
import dev.lockstep.spi.Store;
import dev.lockstep.sql.Sql;
import dev.lockstep.sql.SqlStore;
import dev.lockstep.sql.connection.Database;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Reads tables' definitions. */
final class MySqlCatalog {
  private static final String TABLES =
      """
      SELECT table_schema, table_name, table_type FROM information_schema.tables
      WHERE table_type <> 'SEQUENCE' AND table_type <> 'TEMPORARY'
        AND (table_schema = DATABASE() OR table_schema NOT IN ('mysql', 'sys', 'information_schema', 'performance_schema'))
      ORDER BY 1, 2
      """;

  private static final String ONE_TABLE = " WHERE table_schema = ? AND table_name = ?";

  private static final String COLUMNS =
      """
      SELECT column_name, data_type, column_type, coalesce(numeric_scale, datetime_precision, 0),
        coalesce(character_maximum_length, numeric_precision, 0), is_nullable = 'YES', collation_name, nullif(generation_expression, ''), extra, table_schema, table_name
      FROM information_schema.columns\
      """;

  /** An index serves ranges if it is a tree that holds whole columns in rising order. */
  private static final String INDEXES =
      "SELECT index_name, column_name, non_unique = 0, index_type = 'BTREE' AND sub_part IS NULL"
          + " AND collation = 'A', table_schema, table_name FROM information_schema.statistics";

  /** For fewer tables, it is cheaper to ask about each than about their schemas. */
  static final int MANY_TABLES = 100;

  private record IndexPart(
      String index, @Nullable String column, boolean unique, boolean ordered) {}

  /** A column, and whether its values are computed when read, so that the binlog lacks them. */
  record Stored(Column column, boolean virtual) {}

  /**
   * @param definition the table's {@code CREATE TABLE}, or empty for a view
   * @param created changes when the table is altered, even into what it was
   */
  record Table(String definition, long rows, String created) {}

  private final Side side;
  private final Database database;

  MySqlCatalog(Side side, Database database) {
    this.side = side;
    this.database = database;
  }

  String defaultSchema() {
    return database.one(Sql.of("SELECT coalesce(DATABASE(), '')"), row -> row.getString(1));
  }

  List<Store.Entry> tables() {
    String own = defaultSchema();
    return database.list(
        Sql.of(TABLES),
        row ->
            new Store.Entry(
                new TableName(row.getString(1), row.getString(2)),
                row.getString(1).equals(own) ? Store.Place.DEFAULT : Store.Place.ELSEWHERE,
                !row.getString(3).contains("VIEW")));
  }

  /** Empty if there is no such table. */
  Optional<Table> table(TableName name) {
    record Found(boolean view, long rows, String created) {}
    return database
        .list(
            Sql.of(
                "SELECT table_type LIKE '%VIEW', table_rows, CONCAT('at ', IFNULL(create_time, ''))"
                    + " FROM information_schema.tables"
                    + ONE_TABLE,
                name.schema(),
                name.name()),
            row -> new Found(row.getBoolean(1), row.getLong(2), row.getString(3)))
        .stream()
        .findFirst()
        .map(
            found ->
                new Table(found.view() ? "" : definition(name), found.rows(), found.created()));
  }

  /**
   * The creation time of each table in these tables' schemas. Views are left out, and so is a table
   * that was altered so lately that another change could keep its time.
   */
  Map<TableName, String> settledCreationTimes(Collection<TableName> tables) {
    return database
        .list(
            inSchemasOf(tables)
                .within(
                    "SELECT table_schema, table_name, CONCAT('at ', create_time) FROM"
                        + " information_schema.tables",
                    " AND table_type NOT LIKE '%VIEW' AND create_time < NOW() - INTERVAL 2 SECOND"),
            row -> Map.entry(new TableName(row.getString(1), row.getString(2)), row.getString(3)))
        .stream()
        .collect(toMap(Map.Entry::getKey, Map.Entry::getValue));
  }

  /** Those of the tables that may have {@code AUTO_INCREMENT} or a sequence. */
  List<TableName> withCounters(List<TableName> tables) {
    if (tables.size() < MANY_TABLES) {
      return tables;
    }
    Set<TableName> counting =
        Set.copyOf(
            database.list(
                inSchemasOf(tables)
                    .within(
                        "SELECT table_schema, table_name FROM information_schema.columns",
                        " AND (extra LIKE '%auto_increment%' OR column_default LIKE '%nextval%')"),
                MySqlCatalog::tableOf));
    return tables.stream().filter(counting::contains).toList();
  }

  private static Sql inSchemasOf(Collection<TableName> tables) {
    return Sql.join(
            ", ",
            tables.stream()
                .map(TableName::schema)
                .distinct()
                .map(schema -> Sql.of("?", schema))
                .toList())
        .within(" WHERE table_schema IN (", ")");
  }

  /** The catalog's own tables hide foreign keys and checks from a user who may only read. */
  String definition(TableName name) {
    return showCreate(name).replaceFirst(" AUTO_INCREMENT=\\d+", "");
  }

  /** Empty for a view. */
  String showCreate(TableName name) {
    return database.one(
        Sql.of("SHOW CREATE TABLE " + MySqlDialect.INSTANCE.table(name)),
        row -> row.getMetaData().getColumnCount() > 2 ? "" : row.getString(2));
  }

  TableSchema describe(TableName name) {
    Table table = table(name).orElseThrow(() -> SqlStore.noSuchTable(side, name));
    requireEveryColumn(name);
    return schema(
        name,
        table,
        columns(name, table),
        indexes(only(name)).values().stream().flatMap(List::stream).toList());
  }

  /** It leaves out views, and the tables that {@link #describe} would refuse. */
  Map<TableName, TableSchema> describeAll(List<TableName> names) {
    if (names.size() < MANY_TABLES) {
      return Map.of();
    }
    Set<TableName> wanted = Set.copyOf(names);
    Map<TableName, Table> tables = new HashMap<>();
    Sql condition =
        Sql.join(
            " AND table_name IN ",
            List.of(
                inSchemasOf(names),
                Sql.join(", ", names.stream().map(name -> Sql.of("?", name.name())).toList())
                    .within("(", ")")));
    for (Map.Entry<TableName, Long> found :
        database.list(
            condition.within(
                "SELECT table_schema, table_name, table_rows FROM information_schema.tables",
                " AND table_type NOT LIKE '%VIEW'"),
            row -> Map.entry(new TableName(row.getString(1), row.getString(2)), row.getLong(3)))) {
      try {
        if (wanted.contains(found.getKey())) {
          requireEveryColumn(found.getKey());
          tables.put(found.getKey(), new Table(definition(found.getKey()), found.getValue(), ""));
        }
      } catch (UnavailableException away) {
        throw away;
      } catch (LockstepException refused) {
        // It is refused again when it is described by itself.
      }
    }
    Map<TableName, List<Stored>> columns = columns(condition, tables::get);
    Map<TableName, List<IndexPart>> indexes = indexes(condition);
    return columns.keySet().stream()
        .collect(
            toMap(
                name -> name,
                name ->
                    schema(
                        name,
                        requireNonNull(tables.get(name)),
                        requireNonNull(columns.get(name)),
                        indexes.getOrDefault(name, List.of()))));
  }

  /**
   * The catalog leaves out the columns that the user may not read, and this fails if there are any.
   */
  private void requireEveryColumn(TableName name) {
    database.list(
        Sql.of("SELECT * FROM " + MySqlDialect.INSTANCE.table(name) + " LIMIT 0"), row -> true);
  }

  private static Sql only(TableName name) {
    return Sql.of(ONE_TABLE, name.schema(), name.name());
  }

  private static TableName tableOf(ResultSet row) throws SQLException {
    return new TableName(row.getString("table_schema"), row.getString("table_name"));
  }

  private Map<TableName, List<IndexPart>> indexes(Sql condition) {
    return database
        .list(
            condition.within(
                INDEXES, " ORDER BY index_name <> 'PRIMARY', index_name, seq_in_index"),
            row ->
                Map.entry(
                    tableOf(row),
                    new IndexPart(
                        row.getString(1), row.getString(2), row.getBoolean(3), row.getBoolean(4))))
        .stream()
        .collect(groupingBy(Map.Entry::getKey, mapping(Map.Entry::getValue, Collectors.toList())));
  }

  private static TableSchema schema(
      TableName name, Table table, List<Stored> stored, List<IndexPart> indexParts) {
    List<Column> columns = stored.stream().map(Stored::column).toList();
    Set<String> required =
        columns.stream().filter(column -> !column.nullable()).map(Column::name).collect(toSet());
    List<List<String>> uniqueKeys = new ArrayList<>();
    List<List<String>> indexes = new ArrayList<>();
    for (List<IndexPart> parts :
        indexParts.stream()
            .collect(
                Collectors.groupingBy(IndexPart::index, LinkedHashMap::new, Collectors.toList()))
            .values()) {
      // A part that is an expression has no column.
      List<String> names =
          parts.stream().map(part -> requireNonNullElse(part.column(), "")).toList();
      if (parts.get(0).unique() && required.containsAll(names)) {
        uniqueKeys.add(names);
      }
      indexes.add(
          List.copyOf(
              names.subList(0, (int) parts.stream().takeWhile(IndexPart::ordered).count())));
    }
    return new TableSchema(
        name, columns, uniqueKeys, indexes, table.rows(), !table.definition().isEmpty());
  }

  /** In the order of the table's rows. */
  List<Stored> columns(TableName name, Table table) {
    return columns(only(name), found -> table).values().stream().flatMap(List::stream).toList();
  }

  /** Of the tables that meet a condition, those for which {@code tables} has an answer. */
  private Map<TableName, List<Stored>> columns(
      Sql condition, Function<TableName, @Nullable Table> tables) {
    boolean mariaDb = ServerVersion.of(database).mariaDb();
    Map<TableName, List<Stored>> found = new HashMap<>();
    database.list(
        condition.within(COLUMNS, " ORDER BY ordinal_position"),
        row -> {
          Table table = tables.apply(tableOf(row));
          return table != null
              && found
                  .computeIfAbsent(tableOf(row), unused -> new ArrayList<>())
                  .add(column(row, table, mariaDb));
        });
    return found;
  }

  private static Stored column(ResultSet row, Table table, boolean mariaDb) throws SQLException {
    String column = row.getString(1);
    // MariaDB's JSON is text with a check.
    boolean json =
        mariaDb
            && table
                .definition()
                .contains("CHECK (json_valid(" + MySqlDialect.INSTANCE.quote(column) + "))");
    String collation = row.getString(7);
    Type type =
        TypeMapping.describe(
            json && collation != null ? "json" : row.getString(2),
            row.getString(3),
            row.getInt(4),
            row.getLong(5));
    // An outer join in a view, or a virtual column, can give NULL whatever the catalog says.
    boolean virtual = row.getString(9).contains("VIRTUAL");
    boolean nullable = row.getBoolean(6) || table.definition().isEmpty();
    return new Stored(
        new Column(
            column,
            TypeMapping.under(type, collation),
            nullable,
            TypeMapping.of(type).order(collation, mariaDb),
            collation,
            row.getString(8)),
        virtual);
  }
}

package dev.lockstep.connector.mysql;

import static java.util.Objects.requireNonNullElse;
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
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.Set;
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
        coalesce(character_maximum_length, numeric_precision, 0), is_nullable = 'YES', collation_name, nullif(generation_expression, ''), extra
      FROM information_schema.columns\
      """
          + ONE_TABLE
          + " ORDER BY ordinal_position";

  /** An index serves ranges if it is a tree that holds whole columns in rising order. */
  private static final String INDEXES =
      "SELECT index_name, column_name, non_unique = 0, index_type = 'BTREE' AND sub_part IS NULL"
          + " AND collation = 'A' FROM information_schema.statistics"
          + ONE_TABLE
          + " ORDER BY index_name <> 'PRIMARY', index_name, seq_in_index";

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

  /** The catalog's own tables hide foreign keys and checks from a user who may only read. */
  private String definition(TableName name) {
    return showCreate(name).replaceFirst(" AUTO_INCREMENT=\\d+", "");
  }

  /** Empty for a view. */
  String showCreate(TableName name) {
    return database.one(
        Sql.of("SHOW CREATE TABLE " + MySqlDialect.INSTANCE.table(name)),
        row -> row.getMetaData().getColumnCount() > 2 ? "" : row.getString(2));
  }

  TableSchema describe(TableName name) {
    record Part(String index, @Nullable String column, boolean unique, boolean ordered) {}
    Table table = table(name).orElseThrow(() -> SqlStore.noSuchTable(side, name));
    // The catalog leaves out the columns that the user may not read, and this fails if there are
    // any.
    database.list(
        Sql.of("SELECT * FROM " + MySqlDialect.INSTANCE.table(name) + " LIMIT 0"), row -> true);
    List<Column> columns = columns(name, table).stream().map(Stored::column).toList();
    Set<String> required =
        columns.stream().filter(column -> !column.nullable()).map(Column::name).collect(toSet());
    List<List<String>> uniqueKeys = new ArrayList<>();
    List<List<String>> indexes = new ArrayList<>();
    for (List<Part> parts :
        database
            .list(
                Sql.of(INDEXES, name.schema(), name.name()),
                row ->
                    new Part(
                        row.getString(1), row.getString(2), row.getBoolean(3), row.getBoolean(4)))
            .stream()
            .collect(Collectors.groupingBy(Part::index, LinkedHashMap::new, Collectors.toList()))
            .values()) {
      // A part that is an expression has no column.
      List<String> names =
          parts.stream().map(part -> requireNonNullElse(part.column(), "")).toList();
      if (parts.get(0).unique() && required.containsAll(names)) {
        uniqueKeys.add(names);
      }
      indexes.add(
          List.copyOf(names.subList(0, (int) parts.stream().takeWhile(Part::ordered).count())));
    }
    return new TableSchema(
        name, columns, uniqueKeys, indexes, table.rows(), !table.definition().isEmpty());
  }

  /** In the order of the table's rows. */
  List<Stored> columns(TableName name, Table table) {
    boolean mariaDb = ServerVersion.of(database).mariaDb();
    return database.list(
        Sql.of(COLUMNS, name.schema(), name.name()),
        row -> {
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
        });
  }
}

package dev.lockstep.jdbc;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import dev.lockstep.model.Column;
import dev.lockstep.model.TableName;
import dev.lockstep.model.TableSchema;
import dev.lockstep.model.Type;
import dev.lockstep.spi.Store;
import dev.lockstep.sql.connection.Database;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.commons.lang3.StringUtils;

/**
 * The catalog as JDBC reports it.
 *
 * @param place names the database, so that no other shares an order that is a column's own
 */
public record StandardCatalog(Database database, PlainDialect dialect, String place)
    implements TableCatalog {
  /** Stands for the schema in an engine that has none. */
  public static final String NO_SCHEMA = "main";

  private static final Pattern READABLE = Pattern.compile("(?i)(?!.*(SYSTEM|TEMP)).*(TABLE|VIEW)");

  /** Oracle's scale for a number that has none. */
  private static final int NO_SCALE = -127;

  private record Part(String index, int position, String column, boolean unique) {}

  @Override
  public List<Store.Entry> tables() {
    return database.describe(
        catalog -> {
          String current = defaultSchema(catalog);
          return all(
              catalog.getTables(catalog.getConnection().getCatalog(), null, "%", null),
              row -> {
                TableName name = nameIn(row);
                String type = String.valueOf(row.getString("TABLE_TYPE"));
                return Optional.of(
                        new Store.Entry(
                            name,
                            name.schema().equals(current)
                                ? Store.Place.DEFAULT
                                : Store.Place.SCHEMA,
                            type.endsWith("TABLE")))
                    .filter(
                        entry ->
                            READABLE.matcher(type).matches()
                                && !name.schema().equalsIgnoreCase("information_schema"));
              });
        });
  }

  @Override
  public String defaultSchema() {
    return database.describe(StandardCatalog::defaultSchema);
  }

  private static String defaultSchema(DatabaseMetaData catalog) throws SQLException {
    return catalog.supportsSchemasInDataManipulation()
        ? requireNonNullElse(catalog.getConnection().getSchema(), "")
        : NO_SCHEMA;
  }

  @Override
  public Optional<TableSchema> describe(TableName table) {
    List<String> partial =
        dialect
            .partialIndexes(table)
            .map(query -> database.list(query, row -> row.getString(1)))
            .orElse(List.of());
    return database.describe(
        catalog -> {
          String current = catalog.getConnection().getCatalog();
          String schema = catalog.supportsSchemasInDataManipulation() ? table.schema() : null;
          List<Column> columns =
              all(
                  catalog.getColumns(
                      current,
                      schema == null ? null : exactly(catalog, schema),
                      exactly(catalog, table.name()),
                      "%"),
                  row ->
                      nameIn(row).equals(table)
                          ? Optional.of(column(table, row))
                          : Optional.empty());
          if (columns.isEmpty()) {
            return Optional.empty();
          }
          List<Part> parts = new ArrayList<>();
          long[] rows = {0};
          try {
            parts.addAll(
                all(
                    catalog.getPrimaryKeys(current, schema, table.name()),
                    row ->
                        Optional.of(
                            new Part(
                                "", row.getInt("KEY_SEQ"), row.getString("COLUMN_NAME"), true))));
            // Asked for exact figures, Oracle would analyze the table.
            parts.addAll(
                all(
                    catalog.getIndexInfo(current, schema, table.name(), false, true),
                    row -> {
                      Optional<Part> part =
                          part(row).filter(found -> !partial.contains(found.index()));
                      rows[0] = Math.max(rows[0], row.getLong("CARDINALITY"));
                      return part;
                    }));
          } catch (SQLFeatureNotSupportedException none) {
            // The engine has no keys, or no indexes.
          }
          return Optional.of(schema(table, columns, parts, rows[0]));
        });
  }

  private static Optional<Part> part(ResultSet row) throws SQLException {
    boolean unique = !row.getBoolean("NON_UNIQUE");
    String index = row.getString("INDEX_NAME");
    // An index of only some rows neither makes a key nor serves a range.
    return index == null || StringUtils.isNotEmpty(row.getString("FILTER_CONDITION"))
        ? Optional.empty()
        : Optional.of(
            new Part(
                index,
                row.getInt("ORDINAL_POSITION"),
                String.valueOf(row.getString("COLUMN_NAME")),
                unique));
  }

  private static TableSchema schema(
      TableName table, List<Column> columns, List<Part> parts, long rows) {
    Set<String> required =
        columns.stream().filter(column -> !column.nullable()).map(Column::name).collect(toSet());
    List<List<String>> keys = new ArrayList<>();
    List<List<String>> indexes = new ArrayList<>();
    parts.stream()
        .sorted(Comparator.comparingInt(Part::position))
        .collect(Collectors.groupingBy(Part::index, TreeMap::new, Collectors.toList()))
        .forEach(
            (name, index) -> {
              List<String> names = index.stream().map(Part::column).toList();
              if (name.isEmpty() || (index.get(0).unique() && required.containsAll(names))) {
                keys.add(names);
              }
              if (!name.isEmpty()) {
                indexes.add(names);
              }
            });
    return new TableSchema(table, columns, keys.stream().distinct().toList(), indexes, rows, true);
  }

  private Column column(TableName table, ResultSet row) throws SQLException {
    String name = row.getString("COLUMN_NAME");
    int code = row.getInt("DATA_TYPE");
    String typeName = requireNonNullElse(row.getString("TYPE_NAME"), "");
    int size = row.getInt("COLUMN_SIZE");
    int digits = row.getInt("DECIMAL_DIGITS");
    boolean unscaled = row.wasNull() || digits == NO_SCALE;
    Type type =
        dialect.type(
            new DeclaredType(
                typeName,
                code,
                size <= 0 ? Type.UNLIMITED : size,
                unscaled ? Type.UNLIMITED : digits));
    String order = type.array() ? null : dialect.mapping(type).order();
    return new Column(
        name,
        type,
        row.getInt("NULLABLE") != DatabaseMetaData.columnNoNulls,
        Mapping.OWN_ORDER.equals(order) ? String.join(" ", place, table.toString(), name) : order,
        null,
        null,
        null,
        dialect.emptyIsNull(type));
  }

  private static TableName nameIn(ResultSet row) throws SQLException {
    return new TableName(
        requireNonNullElse(row.getString("TABLE_SCHEM"), NO_SCHEMA), row.getString("TABLE_NAME"));
  }

  /**
   * A pattern that matches the name. Drivers differ on how to escape the escape, so any character
   * may stand there.
   */
  private static String exactly(DatabaseMetaData catalog, String name) throws SQLException {
    String escape = requireNonNullElse(catalog.getSearchStringEscape(), "");
    return escape.isEmpty()
        ? name
        : StringUtils.replaceEach(
            name,
            new String[] {escape, "_", "%", "["},
            new String[] {"_", escape + "_", escape + "%", "_"});
  }

  private static <T> List<T> all(ResultSet rows, Database.RowMapper<Optional<T>> mapper)
      throws SQLException {
    try (rows) {
      List<T> found = new ArrayList<>();
      while (rows.next()) {
        mapper.map(rows).ifPresent(found::add);
      }
      return found;
    }
  }
}

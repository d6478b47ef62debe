package dev.lockstep.sql.write;

import dev.lockstep.model.Projection;
import dev.lockstep.model.Row;
import dev.lockstep.model.Side;
import dev.lockstep.model.TableName;
import dev.lockstep.spi.TableFinder;
import dev.lockstep.spi.write.TriggerCatalog;
import dev.lockstep.spi.write.WriteOperations;
import dev.lockstep.sql.Dialect;
import dev.lockstep.sql.FilteredTable;
import dev.lockstep.sql.Sql;
import dev.lockstep.sql.SqlStore;
import java.sql.ResultSet;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * Runs the SQL of writes on a database that JDBC reaches.
 *
 * @param references selects, for each column of each foreign key in order: the table's schema and
 *     name, the key's name, the column, and the parent's schema, name and column
 * @param writer runs statements in one transaction
 */
public record JdbcExecutor(
    SqlStore store,
    Dialect dialect,
    String references,
    TriggerCatalog triggers,
    Consumer<List<String>> writer)
    implements SqlExecutor {
  @Override
  public FilteredTable relation(Projection projection) {
    return new FilteredTable(dialect, projection);
  }

  @Override
  public void read(
      FilteredTable relation,
      Sql query,
      List<Projection.Field> fields,
      int counts,
      Consumer<Row> rows) {
    store.database().read(relation, query, fields, counts, rows);
  }

  @Override
  public void write(List<String> statements) {
    writer.accept(statements);
  }

  @Override
  public List<WriteOperations.ForeignKey> foreignKeys() {
    Map<List<Object>, WriteOperations.ForeignKey> keys = new LinkedHashMap<>();
    store
        .database()
        .list(
            Sql.of(references),
            row -> {
              TableName table = new TableName(row.getString(1), row.getString(2));
              TableName parent = new TableName(row.getString(5), row.getString(6));
              WriteOperations.ForeignKey key =
                  keys.computeIfAbsent(
                      List.of(table, row.getString(3), parent),
                      unused ->
                          new WriteOperations.ForeignKey(
                              table, new ArrayList<>(), parent, new ArrayList<>()));
              key.columns().add(row.getString(4));
              key.parentColumns().add(row.getString(7));
              return key;
            });
    return List.copyOf(keys.values());
  }

  @Override
  public List<List<String>> uniqueIndexes(TableName table) {
    return store
        .database()
        .describe(
            catalog -> {
              boolean hasSchemas = catalog.supportsSchemasInDataManipulation();
              Map<String, List<String>> indexes = new LinkedHashMap<>();
              try (ResultSet parts =
                  catalog.getIndexInfo(
                      hasSchemas ? null : table.schema(),
                      hasSchemas ? table.schema() : null,
                      table.name(),
                      true,
                      true)) {
                while (parts.next()) {
                  indexes
                      .computeIfAbsent(
                          String.valueOf(parts.getString("INDEX_NAME")),
                          unused -> new ArrayList<>())
                      .add(String.valueOf(parts.getString("COLUMN_NAME")));
                }
              }
              return List.copyOf(indexes.values());
            });
  }

  @Override
  public boolean exists(TableName table) {
    return !new TableFinder(Side.SOURCE, store).namedLike(table).isEmpty();
  }

  @Override
  public void createLike(TableName table, TableName pattern) {
    write(
        List.of(
            "DROP TABLE IF EXISTS " + dialect.table(table),
            "CREATE TABLE %s AS SELECT * FROM %s WHERE false"
                .formatted(dialect.table(table), dialect.table(pattern))));
  }
}

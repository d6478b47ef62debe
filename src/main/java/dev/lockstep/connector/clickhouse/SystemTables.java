package dev.lockstep.connector.clickhouse;

import dev.lockstep.jdbc.DeclaredType;
import dev.lockstep.jdbc.TableCatalog;
import dev.lockstep.model.Column;
import dev.lockstep.model.TableName;
import dev.lockstep.model.TableSchema;
import dev.lockstep.model.Type;
import dev.lockstep.spi.Store;
import dev.lockstep.sql.Sql;
import dev.lockstep.sql.connection.Database;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/** ClickHouse's catalog. JDBC tells nothing of a table's engine or its sorting key. */
record SystemTables(Database database) implements TableCatalog {
  private static final ClickHouseDialect DIALECT = ClickHouseDialect.INSTANCE;

  /** Views, and tables that only pass rows on, are no base tables. */
  private static final String TABLES =
      """
      SELECT database, name, database = currentDatabase(),
        NOT (match(engine, 'View$|Queue$|^(Dictionary|Kafka|RabbitMQ|NATS|FileLog|Null)$') OR startsWith(name, '.inner'))
      FROM system.tables
      WHERE NOT is_temporary AND database NOT IN ('system', 'information_schema', 'INFORMATION_SCHEMA')
      ORDER BY 1, 2
      """;

  /** The engines that leave one row for each value of the sorting key. */
  private static final Pattern MERGING =
      Pattern.compile(".*(Replacing|Summing|Aggregating|Coalescing)MergeTree");

  @Override
  public List<Store.Entry> tables() {
    return database.list(
        Sql.of(TABLES),
        row ->
            new Store.Entry(
                new TableName(row.getString(1), row.getString(2)),
                row.getBoolean(3) ? Store.Place.DEFAULT : Store.Place.ELSEWHERE,
                row.getBoolean(4)));
  }

  @Override
  public String defaultSchema() {
    return database.one(Sql.of("SELECT currentDatabase()"), row -> row.getString(1));
  }

  @Override
  public Optional<TableSchema> describe(TableName table) {
    String place =
        " WHERE database = %s AND table = %s"
            .formatted(DIALECT.string(table.schema()).text(), DIALECT.string(table.name()).text());
    List<Column> columns =
        database.list(
            Sql.of(
                "SELECT name, type FROM system.columns"
                    + place
                    + " AND default_kind != 'EPHEMERAL' ORDER BY position"),
            row -> column(row.getString(1), row.getString(2)));
    if (!columns.isEmpty()) {
      // The catalog leaves out the columns that the user may not see, and this fails if there are
      // any.
      database.list(Sql.of("DESCRIBE TABLE " + DIALECT.table(table)), row -> true);
    }
    return database
        .list(
            Sql.of(
                "SELECT engine, sorting_key, coalesce(total_rows, 0) FROM system.tables" + place),
            row -> {
              List<String> terms =
                  Stream.of(row.getString(2).replaceFirst("^\\((.*)\\)$", "$1").split(", ", -1))
                      .map(term -> StringUtils.unwrap(term, '`'))
                      .toList();
              List<String> sortedBy =
                  terms.stream()
                      .takeWhile(
                          term -> columns.stream().anyMatch(column -> column.name().equals(term)))
                      .toList();
              boolean unique =
                  MERGING.matcher(row.getString(1)).matches()
                      && sortedBy.equals(terms)
                      && columns.stream()
                          .noneMatch(column -> column.nullable() && terms.contains(column.name()));
              return new TableSchema(
                  table,
                  columns,
                  unique ? List.of(terms) : List.of(),
                  sortedBy.isEmpty() ? List.of() : List.of(sortedBy),
                  row.getLong(3),
                  row.getString(1).endsWith("MergeTree"));
            })
        .stream()
        .findFirst();
  }

  private static Column column(String name, String declared) {
    Type type = DIALECT.type(new DeclaredType(declared));
    boolean nullable =
        declared.matches(
            "(?s)(LowCardinality\\(|SimpleAggregateFunction\\(\\w+(\\([^)]*\\))?,"
                + " )*(Nullable|Variant|Dynamic).*");
    return new Column(
        name, type, nullable, type.array() ? null : DIALECT.mapping(type).order(), null, null);
  }
}

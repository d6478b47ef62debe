package dev.lockstep.connector.clickhouse;

import dev.lockstep.jdbc.PlainDriver;
import dev.lockstep.jdbc.PlainStore;
import dev.lockstep.model.Column;
import dev.lockstep.model.Kind;
import dev.lockstep.model.Projection;
import dev.lockstep.sql.FilteredTable;
import dev.lockstep.sql.Sql;
import dev.lockstep.sql.connection.Database;
import java.util.List;

/** One database of a ClickHouse server. */
final class ClickHouseStore extends PlainStore {
  ClickHouseStore(PlainDriver driver, Database database) {
    super(driver, database, ClickHouseDialect.INSTANCE, new SystemTables(database));
  }

  /** One server has all its databases under every URL. */
  @Override
  public String identity() {
    return database()
        .one(
            Sql.of("SELECT concat('clickhouse ', toString(serverUUID()), ' ', hostName())"),
            row -> row.getString(1));
  }

  /** ClickHouse keeps bytes in strings, so one that is compared with bytes is read as bytes. */
  @Override
  protected FilteredTable relation(Projection projection) {
    List<Projection.Field> fields =
        projection.fields().stream()
            .map(
                field -> {
                  Column column = field.column();
                  return field.comparedAs() != Kind.BINARY || column.type().array()
                      ? field
                      : new Projection.Field(
                          new Column(
                              column.name(),
                              ClickHouseDialect.INSTANCE.asBytes(column.type()),
                              column.nullable(),
                              null,
                              null,
                              null),
                          field.counterpart(),
                          Kind.BINARY);
                })
            .toList();
    return super.relation(
        new Projection(projection.table(), fields, projection.key(), projection.filter()));
  }
}

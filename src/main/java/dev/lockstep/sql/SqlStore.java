package dev.lockstep.sql;

import static java.util.Objects.requireNonNull;

import dev.lockstep.model.Column;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.Position;
import dev.lockstep.model.Projection;
import dev.lockstep.model.Row;
import dev.lockstep.model.Side;
import dev.lockstep.model.TableName;
import dev.lockstep.model.TableSchema;
import dev.lockstep.spi.SupportsDerivedTables;
import dev.lockstep.spi.SupportsQueries;
import dev.lockstep.spi.SupportsThrottling;
import dev.lockstep.spi.TableReader;
import dev.lockstep.spi.replication.Heartbeat;
import dev.lockstep.spi.replication.SupportsHeartbeat;
import dev.lockstep.spi.write.ResultTable;
import dev.lockstep.sql.connection.Database;
import dev.lockstep.sql.read.RowDecoder;
import dev.lockstep.sql.read.SqlReader;
import dev.lockstep.sql.write.SqlResultTable;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** What every store that speaks SQL does in the same way. */
public abstract class SqlStore
    implements SupportsHeartbeat, SupportsQueries, SupportsDerivedTables, SupportsThrottling {
  private final Side side;
  private final Database database;
  private final Dialect dialect;

  protected SqlStore(Side side, Database database, Dialect dialect) {
    this.side = side;
    this.database = database;
    this.dialect = dialect;
  }

  public final Database database() {
    return database;
  }

  /** The position of a store that has no log to take one from. */
  public static Position byClock() {
    return new Position(ChronoUnit.MICROS.between(Instant.EPOCH, Instant.now()));
  }

  /** The failure of {@link #describe} for a table that is not there. */
  public static LockstepException noSuchTable(Side side, TableName table) {
    return new LockstepException(
        "the " + side + " has no table " + table + ". Create it, or take it off the list");
  }

  @Override
  public TableReader reader(Projection projection) {
    return SqlReader.plain(database, dialect, projection);
  }

  @Override
  public final void observe(Observer observer) {
    database.observe(observer);
  }

  @Override
  public final void throttle(Throttle throttle) {
    database.throttle(throttle);
  }

  @Override
  public Instant now() {
    // Every connection is in UTC.
    return database.one(
        Sql.of("SELECT CAST(LOCALTIMESTAMP AS char(32))"),
        row ->
            LocalDateTime.parse(row.getString(1).strip().replace(' ', 'T'))
                .toInstant(ZoneOffset.UTC));
  }

  @Override
  public List<Column> columnsOf(TableSchema table, @Nullable String expression) {
    return columnsOf(FilteredTable.probe(dialect, table, expression, List.of()));
  }

  /** The columns of a query, which is not to be run. */
  protected abstract List<Column> columnsOf(String select);

  @Override
  public final List<Row> evaluate(Projection expressions, List<Column> inputs, List<Row> rows) {
    FilteredTable relation = new FilteredTable(dialect, expressions);
    List<Sql> given = new ArrayList<>();
    for (Row row : rows) {
      given.add(
          Sql.join(
                  ", ",
                  IntStream.range(0, inputs.size())
                      .mapToObj(
                          i ->
                              dialect
                                  .typedLiteral(inputs.get(i), requireNonNull(row.get(i)))
                                  .orElseThrow(
                                      () ->
                                          new LockstepException(
                                              "column "
                                                  + inputs.get(i).name()
                                                  + " has a value that SQL cannot spell"))
                                  .within("", " AS " + dialect.quote(inputs.get(i).name())))
                      .toList())
              .within("SELECT " + given.size() + " AS lockstep_place, ", ""));
    }
    // The expressions come first in the text, and bind nothing.
    return database.listReadOnly(
        Sql.join(" UNION ALL ", given)
            .within(
                "SELECT %s FROM (SELECT lockstep_place, %s FROM ("
                    .formatted(
                        relation.selected(expressions.fields()),
                        relation.listed(
                            expressions.fields().stream().map(Projection.Field::column).toList())),
                ") "
                    + dialect.quote(expressions.table().name().name())
                    + ") t ORDER BY lockstep_place"),
        new RowDecoder(relation, expressions.fields())::asStored);
  }

  /** For the subclasses that support writes. */
  protected final ResultTable createResultTable(
      TableName table, List<ResultTable.Heading> headings) {
    return new SqlResultTable(database, dialect, table, headings);
  }

  @Override
  public Position position() {
    return byClock();
  }

  @Override
  public final List<Row> query(String sql) {
    return database.listVerbatim(sql);
  }

  @Override
  public final Heartbeat heartbeat(TableName table, String watch) {
    String column = describe(table).column("position").map(Column::name).orElse("position");
    return new HeartbeatRow(side, database, dialect, table, dialect.quote(column), watch);
  }

  @Override
  public void close() {
    database.close();
  }
}

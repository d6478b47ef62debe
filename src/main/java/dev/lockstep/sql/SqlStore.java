package dev.lockstep.sql;

import dev.lockstep.model.Column;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.Position;
import dev.lockstep.model.Projection;
import dev.lockstep.model.Row;
import dev.lockstep.model.Side;
import dev.lockstep.model.TableName;
import dev.lockstep.spi.SupportsQueries;
import dev.lockstep.spi.TableReader;
import dev.lockstep.spi.replication.Heartbeat;
import dev.lockstep.spi.replication.SupportsHeartbeat;
import dev.lockstep.spi.write.ResultTable;
import dev.lockstep.sql.connection.Database;
import dev.lockstep.sql.read.SqlReader;
import dev.lockstep.sql.write.SqlResultTable;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.List;

/** What every store that speaks SQL does in the same way. */
public abstract class SqlStore implements SupportsHeartbeat, SupportsQueries {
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
  public Instant now() {
    // Every connection is in UTC.
    return database.one(
        Sql.of("SELECT CAST(LOCALTIMESTAMP AS char(32))"),
        row ->
            LocalDateTime.parse(row.getString(1).strip().replace(' ', 'T'))
                .toInstant(ZoneOffset.UTC));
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

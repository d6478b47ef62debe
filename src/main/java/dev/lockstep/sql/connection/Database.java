package dev.lockstep.sql.connection;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.Projection;
import dev.lockstep.model.Row;
import dev.lockstep.spi.Store;
import dev.lockstep.spi.SupportsThrottling;
import dev.lockstep.sql.FilteredTable;
import dev.lockstep.sql.Sql;
import dev.lockstep.sql.read.BinaryProtocol;
import dev.lockstep.sql.read.RowDecoder;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs queries on one database. Safe for use by several threads. */
public final class Database implements AutoCloseable {
  /** Reads the current row of a result. */
  @FunctionalInterface
  public interface RowMapper<T> {
    T map(ResultSet row) throws SQLException;
  }

  /** Takes the current row of a result, and returns roughly its size in bytes. */
  @FunctionalInterface
  public interface RowTaker {
    long take(ResultSet row) throws SQLException;
  }

  /** Reads some of a catalog. */
  @FunctionalInterface
  public interface Description<T> {
    T from(DatabaseMetaData catalog) throws SQLException;
  }

  /** Reads what a result says of one of its columns. */
  @FunctionalInterface
  public interface ColumnMapper<T> {
    T map(ResultSetMetaData result, int column) throws SQLException;

    default List<T> all(ResultSetMetaData result) throws SQLException {
      List<T> columns = new ArrayList<>();
      for (int column = 1; column <= result.getColumnCount(); column++) {
        columns.add(map(result, column));
      }
      return columns;
    }
  }

  private static final int BRIEF_MILLIS = 20_000;
  private static final int MAX_VERBATIM_ROWS = 10_000;

  private final DriverAdapter driver;
  private final ConnectionProvider connections;
  private final LinkSpeedProbe link = new LinkSpeedProbe(this);
  private volatile Store.Observer observer = (query, plan) -> {};

  private volatile SupportsThrottling.Throttle throttle = SupportsThrottling.Throttle.NONE;

  public Database(DriverAdapter driver, int connections) {
    this.driver = driver;
    this.connections =
        driver.isServer()
            ? new ConnectionPool(driver, connections)
            : new FileConnectionHolder(driver);
  }

  /** Runs a query that should be brief, so that a long silence means that the server is gone. */
  @CanIgnoreReturnValue
  public <T> List<T> list(Sql query, RowMapper<T> mapper) {
    return with(
        connection -> {
          if (driver.isServer()) {
            connection.setNetworkTimeout(Runnable::run, BRIEF_MILLIS);
          }
          try (PreparedStatement statement = query.prepare(connection);
              ResultSet rows = statement.executeQuery()) {
            List<T> mapped = new ArrayList<>();
            while (rows.next()) {
              mapped.add(mapper.map(rows));
            }
            return mapped;
          }
        });
  }

  /** Runs a brief query exactly as it is written. */
  public List<Row> listVerbatim(String query) {
    return with(
        connection -> {
          try (Statement plain = connection.createStatement()) {
            if (driver.isServer()) {
              connection.setNetworkTimeout(Runnable::run, BRIEF_MILLIS);
            }
            plain.setMaxRows(MAX_VERBATIM_ROWS + 1);
            List<Row> rows = new ArrayList<>();
            for (ResultSet result = plain.executeQuery(query); result.next(); ) {
              @Nullable String[] values = new String[result.getMetaData().getColumnCount()];
              for (int i = 0; i < values.length; i++) {
                values[i] = result.getString(i + 1);
              }
              rows.add(Row.of(values));
            }
            if (rows.size() > MAX_VERBATIM_ROWS) {
              throw new LockstepException("it gives more than " + MAX_VERBATIM_ROWS + " rows");
            }
            return rows;
          }
        });
  }

  /** Runs a brief query that always gives one row. */
  public <T> T one(Sql query, RowMapper<T> mapper) {
    return list(query, mapper).get(0);
  }

  /** Runs statements in one transaction, however long they take. */
  public void execute(Sql... statements) {
    with(
        connection -> {
          connection.setAutoCommit(false);
          for (Sql statement : statements) {
            statement.run(connection);
          }
          connection.commit();
          return true;
        });
  }

  /**
   * Runs one of Lockstep's own writes. A database that is frozen by making its sessions read-only
   * must still take those.
   */
  public void executeEvenIfFrozen(Sql statement) {
    execute(Sql.of("SET TRANSACTION READ WRITE"), statement);
  }

  /**
   * Runs statements in one transaction exactly as they are written, on a connection that nothing
   * else uses.
   */
  public void executeVerbatim(List<String> statements) {
    try (Connection connection = connect();
        Statement plain = connection.createStatement()) {
      if (driver.isServer()) {
        plain.setEscapeProcessing(false);
      }
      connection.setAutoCommit(false);
      for (String statement : statements) {
        plain.execute(statement);
      }
      connection.commit();
    } catch (SQLException failure) {
      throw driver.explain(failure);
    }
  }

  /** A connection that nothing else uses, which the caller must close. */
  public Connection connect() throws SQLException {
    return driver.connect(driver.properties());
  }

  /** Reads a table, as {@link DriverAdapter#stream} does. */
  public void stream(List<Sql> settings, Sql query, RowTaker taker) {
    observer.before(query.text(), () -> plan(query));
    if (observer.letsRun()) {
      with(
          connection -> {
            driver.stream(connection, settings, query, taker);
            return true;
          });
    }
  }

  /** See {@code SqlExecutor.read}. */
  public void read(
      FilteredTable relation,
      Sql query,
      List<Projection.Field> fields,
      int counts,
      Consumer<Row> rows) {
    RowDecoder decoder = new RowDecoder(relation, fields);
    stream(
        List.of(),
        query,
        result -> {
          List<@Nullable String> values = new ArrayList<>(decoder.read(result).values());
          for (int i = 1; i <= counts; i++) {
            values.add(result.getString(fields.size() + i));
          }
          Row row = new Row(values);
          rows.accept(row);
          return row.weight();
        });
  }

  /** Runs a query that holds the user's SQL and reads no table's rows. It may not write. */
  public <T> List<T> listReadOnly(Sql query, RowMapper<T> mapper) {
    return with(
        connection -> {
          List<T> mapped = new ArrayList<>();
          driver.stream(
              connection,
              List.of(),
              query,
              row -> {
                mapped.add(mapper.map(row));
                return 0;
              });
          return mapped;
        });
  }

  /** Hands over the lines of a query's plan under some settings. */
  public void explain(List<Sql> settings, Sql query, Consumer<String> lines) {
    with(
        connection -> {
          driver.stream(
              connection,
              settings,
              query.within("EXPLAIN ", ""),
              row -> {
                lines.accept(row.getString(1));
                return 0;
              });
          return true;
        });
  }

  /** The columns of a query that gives no row. */
  public <T> List<T> describeResult(String query, ColumnMapper<T> mapper) {
    return with(
        connection -> {
          try (Statement plain = connection.createStatement()) {
            plain.setEscapeProcessing(false);
            return mapper.all(plain.executeQuery(query).getMetaData());
          }
        });
  }

  /** Asks the driver what it knows of the catalog. */
  public <T> T describe(Description<T> description) {
    return with(connection -> description.from(connection.getMetaData()));
  }

  public boolean hasWire() {
    return wire().filter(wire -> with(wire::isOpen)).isPresent();
  }

  public Optional<BinaryProtocol> wire() {
    return driver.wire();
  }

  /** Reads a table, as {@link BinaryProtocol#streamBinary} does. */
  public void streamBinary(List<Sql> settings, Sql query, RowTaker taker) {
    observer.before(query.text(), () -> plan(query));
    if (observer.letsRun()) {
      with(
          connection -> {
            wire().orElseThrow().streamBinary(connection, settings, query, taker);
            return true;
          });
    }
  }

  private String plan(Sql query) {
    return String.join(
        "\n",
        list(
            query.within("EXPLAIN ", ""),
            row -> {
              StringJoiner line = new StringJoiner("  ");
              for (int i = 1; i <= row.getMetaData().getColumnCount(); i++) {
                line.add(row.getString(i));
              }
              return line.toString();
            }));
  }

  public boolean isServer() {
    return driver.isServer();
  }

  public boolean hasFastLink() {
    return driver.sendsCheaply().orElseGet(() -> !isServer() || link.isFast());
  }

  public void observe(Store.Observer newObserver) {
    observer = newObserver;
  }

  /** A file has no other users to spare. */
  public void throttle(SupportsThrottling.Throttle newThrottle) {
    throttle = isServer() ? newThrottle : throttle;
  }

  /**
   * Runs a query of many rows, and then rests if the server needs it. The query returns the rows
   * that its time should be measured by, or 0.
   */
  public void throttled(String work, LongSupplier query) {
    long began = System.nanoTime();
    long rows = query.getAsLong();
    throttle.afterQuery(work, rows, System.nanoTime() - began);
  }

  /** Whether a query here sees the other's tables as the other does. */
  public boolean isSameAs(Database other) {
    return driver.url().equals(other.driver.url())
        && driver.properties().equals(other.driver.properties());
  }

  /** A text array of a result. */
  public static List<String> strings(ResultSet row, String column) throws SQLException {
    return Stream.of((Object[]) row.getArray(column).getArray()).map(String.class::cast).toList();
  }

  @CanIgnoreReturnValue
  private <T> T with(ConnectionProvider.Work<T> work) {
    try {
      return connections.with(work);
    } catch (SQLException failure) {
      throw driver.explain(failure);
    }
  }

  @Override
  public void close() {
    connections.close();
  }
}

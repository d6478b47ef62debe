package dev.lockstep.sql;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.pool.HikariPool;
import dev.lockstep.model.LockstepException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A pool of connections to one database, opened on first use. Safe for use by several threads. */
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

  @FunctionalInterface
  private interface Work<T> {
    T on(Connection connection) throws SQLException;
  }

  private static final int BRIEF_MILLIS = 20_000;
  private static final int FIRST_FETCH_ROWS = 16;
  private static final int MOST_FETCH_ROWS = 8192;
  private static final long FETCH_BYTES = 4L << 20;

  private final HikariConfig config = new HikariConfig();
  private final Function<SQLException, LockstepException> explain;
  private @Nullable HikariDataSource pool;
  private boolean closed;

  /**
   * {@code setUp} runs on each new connection, and {@code explain} puts failures in users' words.
   */
  public Database(
      String url,
      Properties properties,
      String setUp,
      int connections,
      Function<SQLException, LockstepException> explain) {
    this.explain = explain;
    config.setJdbcUrl(url);
    config.setDataSourceProperties(properties);
    config.setConnectionInitSql(setUp);
    config.setTransactionIsolation("TRANSACTION_READ_COMMITTED");
    config.setMaximumPoolSize(connections);
    config.setMinimumIdle(0);
    config.setConnectionTimeout(3000);
    config.setValidationTimeout(2000);
    // The shortest that the pool allows. A server that shuts down gently waits for its clients.
    config.setMaxLifetime(30_000);
    config.setIdleTimeout(10_000);
    config.setKeepaliveTime(0);
  }

  /** Runs a query that should be brief, so that a long silence means that the server is gone. */
  public <T> List<T> list(Sql query, RowMapper<T> mapper) {
    return with(
        connection -> {
          connection.setNetworkTimeout(Runnable::run, BRIEF_MILLIS);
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

  /** Runs a brief query that always gives one row. */
  public <T> T one(Sql query, RowMapper<T> mapper) {
    return list(query, mapper).get(0);
  }

  /** Runs statements in one transaction, however long they take. */
  public void execute(Sql... statements) {
    with(
        connection -> {
          connection.setAutoCommit(false);
          run(connection, List.of(statements));
          connection.commit();
          return true;
        });
  }

  /**
   * Runs {@code settings} and a query in one read-only transaction, fetching a few MiB at a time.
   */
  public void stream(List<Sql> settings, Sql query, RowTaker taker) {
    with(
        connection -> {
          connection.setAutoCommit(false);
          connection.setReadOnly(true);
          run(connection, settings);
          try (PreparedStatement statement = query.prepare(connection)) {
            statement.setFetchSize(FIRST_FETCH_ROWS);
            try (ResultSet rows = statement.executeQuery()) {
              long widest = 1;
              for (long taken = 1; rows.next(); taken++) {
                widest = Math.max(widest, taker.take(rows));
                long fetch =
                    Math.min(
                        Math.min(MOST_FETCH_ROWS, taken * FIRST_FETCH_ROWS), FETCH_BYTES / widest);
                rows.setFetchSize((int) Math.max(1, fetch));
              }
            }
          }
          connection.commit();
          return true;
        });
  }

  /** A text array of a result. */
  public static List<String> strings(ResultSet row, String column) throws SQLException {
    return List.of((String[]) row.getArray(column).getArray());
  }

  private static void run(Connection connection, List<Sql> statements) throws SQLException {
    for (Sql sql : statements) {
      try (PreparedStatement statement = sql.prepare(connection)) {
        statement.execute();
      }
    }
  }

  private <T> T with(Work<T> work) {
    try (Connection connection = pool().getConnection()) {
      return work.on(connection);
    } catch (SQLException failure) {
      throw explain.apply(failure);
    }
  }

  private synchronized HikariDataSource pool() throws SQLException {
    if (closed) {
      throw new SQLException("the connection is closed", "08003");
    }
    if (pool == null) {
      try {
        pool = new HikariDataSource(config);
      } catch (HikariPool.PoolInitializationException failure) {
        throw failure.getCause() instanceof SQLException cause ? cause : new SQLException(failure);
      }
    }
    return pool;
  }

  @Override
  public synchronized void close() {
    closed = true;
    if (pool != null) {
      pool.close();
    }
  }
}

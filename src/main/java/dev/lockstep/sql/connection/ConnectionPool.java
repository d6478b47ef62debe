package dev.lockstep.sql.connection;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.pool.HikariPool;
import dev.lockstep.model.LockstepException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.jspecify.annotations.Nullable;

/** A server's connections, opened on first use. */
final class ConnectionPool implements ConnectionProvider {
  private static final Duration CANCEL_EVERY = Duration.ofMillis(50);
  private static final Duration CANCEL_FOR = Duration.ofSeconds(2);

  private final DriverAdapter driver;
  private final int size;
  private final Set<Connection> busy = ConcurrentHashMap.newKeySet();
  private @Nullable HikariDataSource pool;
  private boolean closed;

  ConnectionPool(DriverAdapter driver, int size) {
    this.driver = driver;
    this.size = size;
  }

  @Override
  public <T> T with(Work<T> work) throws SQLException {
    try (Connection connection = pool().getConnection()) {
      busy.add(connection);
      try {
        return work.on(connection);
      } finally {
        busy.remove(connection);
      }
    } catch (SQLException failure) {
      // The pool wraps what went wrong in reading the URL's options or a password.
      LockstepException own = ExceptionUtils.throwableOfType(failure, LockstepException.class);
      if (own != null) {
        throw own;
      }
      throw failure;
    }
  }

  private synchronized HikariDataSource pool() throws SQLException {
    if (closed) {
      throw new SQLException("the connection is closed", "08003");
    }
    if (pool == null) {
      try {
        pool = new HikariDataSource(config());
      } catch (HikariPool.PoolInitializationException failure) {
        throw failure.getCause() instanceof SQLException cause ? cause : new SQLException(failure);
      }
    }
    return pool;
  }

  private HikariConfig config() {
    HikariConfig config = new HikariConfig();
    config.setDataSource(new ConnectionFactory(driver, driver::properties));
    config.setConnectionInitSql(driver.setUp());
    config.setTransactionIsolation("TRANSACTION_READ_COMMITTED");
    config.setMaximumPoolSize(size);
    config.setMinimumIdle(0);
    config.setConnectionTimeout(3000);
    config.setValidationTimeout(2000);
    // The shortest that the pool allows. A server that shuts down gently waits for its clients.
    config.setMaxLifetime(30_000);
    config.setIdleTimeout(10_000);
    config.setKeepaliveTime(0);
    driver.adjust(config);
    return config;
  }

  @Override
  public synchronized void close() {
    closed = true;
    cancelQueries();
    if (pool != null) {
      pool.close();
    }
  }

  /** A server drops a cancellation that comes between two of a query's messages, so it repeats. */
  private void cancelQueries() {
    // An interrupt, which is often why the pool is closed, would end every pause at once.
    boolean interrupted = Thread.interrupted();
    long deadline = System.nanoTime() + CANCEL_FOR.toNanos();
    while (!busy.isEmpty() && deadline - System.nanoTime() > 0) {
      try {
        for (Connection connection : busy) {
          driver.cancel(connection);
        }
      } catch (SQLException | LockstepException overOrAway) {
        // A connection that has just ended is gone from the next pass.
      }
      LockSupport.parkNanos(CANCEL_EVERY.toNanos());
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }
}

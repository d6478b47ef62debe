package dev.lockstep.sql.connection;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Connections to a database in a file. Opening it is slow, and while it is open nobody can write
 * it, so one connection keeps it open from a query until a short while after the last.
 */
final class FileConnectionHolder implements ConnectionProvider {
  private static final Logger LOG = LoggerFactory.getLogger(FileConnectionHolder.class);
  private static final long LINGER_MILLIS = 50;

  private final DriverAdapter driver;
  private @Nullable Connection holder;
  private long begun;
  private long ended;

  FileConnectionHolder(DriverAdapter driver) {
    this.driver = driver;
  }

  @Override
  public <T> T with(Work<T> work) throws SQLException {
    begin();
    try (Connection connection = driver.connect(driver.properties())) {
      return work.on(connection);
    } finally {
      long count = end();
      CompletableFuture.delayedExecutor(LINGER_MILLIS, TimeUnit.MILLISECONDS)
          .execute(() -> closeIfStill(count));
    }
  }

  private synchronized void begin() throws SQLException {
    if (holder == null) {
      holder = driver.connect(driver.properties());
    }
    begun++;
  }

  private synchronized long end() {
    return ++ended;
  }

  private synchronized void closeIfStill(long count) {
    if (begun == count) {
      close();
    }
  }

  @Override
  public synchronized void close() {
    try {
      if (holder != null) {
        holder.close();
      }
    } catch (SQLException failure) {
      LOG.warn("Cannot close {}", driver.url(), failure);
    } finally {
      holder = null;
    }
  }
}

package dev.lockstep.sql.connection;

import java.sql.Connection;
import java.sql.SQLException;

/** Lends connections to one database. Safe for use by several threads. */
sealed interface ConnectionProvider extends AutoCloseable
    permits ConnectionPool, FileConnectionHolder {
  /** What is done with a connection. */
  @FunctionalInterface
  interface Work<T> {
    T on(Connection connection) throws SQLException;
  }

  <T> T with(Work<T> work) throws SQLException;

  @Override
  void close();
}

package dev.lockstep.sql.connection;

import com.zaxxer.hikari.HikariConfig;
import dev.lockstep.model.LockstepException;
import dev.lockstep.sql.Sql;
import dev.lockstep.sql.read.BinaryProtocol;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import org.jspecify.annotations.Nullable;

/** How to reach one database through JDBC. */
public interface DriverAdapter {
  String url();

  Properties properties();

  /** Empty to look for it among all the drivers, which takes a tenth of a second. */
  default Optional<java.sql.Driver> jdbcDriver() throws SQLException {
    return Optional.empty();
  }

  /** Runs on each new connection. */
  @Nullable String setUp();

  /** Puts a failure in users' words. */
  LockstepException explain(SQLException failure);

  /** Runs {@code settings} and a query in one read-only transaction, holding few rows at a time. */
  void stream(Connection connection, List<Sql> settings, Sql query, Database.RowTaker taker)
      throws SQLException;

  default Optional<BinaryProtocol> wire() {
    return Optional.empty();
  }

  /** Whether to read rows where the store could sum them. Empty to have the link measured. */
  default Optional<Boolean> sendsCheaply() {
    return Optional.empty();
  }

  /** Changes the pool's settings, which suit a server that is quick to connect to. */
  default void adjust(HikariConfig pool) {}

  /** Stops another thread's query, on a server that would go on with it after the client left. */
  default void cancel(Connection busy) throws SQLException {}

  /** False for a database in a file, which is locked for as long as a connection is open. */
  default boolean isServer() {
    return true;
  }

  /** A connection of its own, outside any pool. */
  default Connection connect(Properties properties) throws SQLException {
    Connection connection = new ConnectionFactory(this, () -> properties).getConnection();
    try (Statement statement = connection.createStatement()) {
      if (setUp() != null) {
        statement.execute(setUp());
      }
      return connection;
    } catch (SQLException failure) {
      connection.close();
      throw failure;
    }
  }
}

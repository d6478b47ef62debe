package dev.lockstep.watch.ledger;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.lockstep.model.LockstepException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A connection to a ledger, for use by one thread at a time. It is made on first use, and made
 * again after a failure.
 */
final class LedgerConnection implements AutoCloseable {
  @FunctionalInterface
  interface RowMapper<T> {
    T map(ResultSet row) throws SQLException;
  }

  final LedgerLocation place;
  private volatile @Nullable Connection connection;
  private volatile boolean closed;

  LedgerConnection(LedgerLocation place) {
    this.place = place;
  }

  boolean isConnected() {
    return connection != null;
  }

  boolean has(String table) {
    return !query(place.findTable(), row -> true, table).isEmpty();
  }

  /** Must be called in a transaction. */
  void create(List<String> tables) {
    if (place instanceof LedgerLocation.OnServer server
        && query("SELECT 1 FROM pg_namespace WHERE nspname = ?", row -> true, server.schema())
            .isEmpty()) {
      run("CREATE SCHEMA " + server.schema());
    }
    tables.forEach(this::run);
  }

  void requireKnown(int format, int newest) {
    if (format > newest) {
      throw new LockstepException(
          "the ledger in %s has format %d, and this Lockstep knows up to %d. Use a newer Lockstep"
              .formatted(place, format, newest));
    }
  }

  @CanIgnoreReturnValue
  <T> T transact(Supplier<T> work) {
    run(place.begin());
    try {
      T result = work.get();
      run("COMMIT");
      return result;
    } catch (RuntimeException failure) {
      disconnect();
      throw failure;
    }
  }

  void run(String sql, @Nullable Object... parameters) {
    query(sql, row -> true, parameters);
  }

  @CanIgnoreReturnValue
  <T> List<T> query(String sql, RowMapper<T> mapper, @Nullable Object... parameters) {
    try (PreparedStatement statement = connection().prepareStatement(sql)) {
      for (int i = 0; i < parameters.length; i++) {
        statement.setObject(i + 1, parameters[i]);
      }
      List<T> mapped = new ArrayList<>();
      if (statement.execute()) {
        ResultSet rows = statement.getResultSet();
        while (rows.next()) {
          mapped.add(mapper.map(rows));
        }
      }
      return mapped;
    } catch (SQLException failure) {
      disconnect();
      throw place.explain(failure);
    }
  }

  /** Runs a statement once for each list of values, and returns how many rows each run changed. */
  @CanIgnoreReturnValue
  int[] batch(String sql, List<List<Object>> runs) {
    try (PreparedStatement statement = connection().prepareStatement(sql)) {
      for (List<Object> values : runs) {
        for (int i = 0; i < values.size(); i++) {
          statement.setObject(i + 1, values.get(i));
        }
        statement.addBatch();
      }
      return statement.executeBatch();
    } catch (SQLException failure) {
      disconnect();
      throw place.explain(failure);
    }
  }

  /** DriverManager would start every driver that there is. */
  private Connection connection() throws SQLException {
    Connection open = connection;
    if (open == null) {
      try {
        open =
            Class.forName(place.driver())
                .asSubclass(java.sql.Driver.class)
                .getConstructor()
                .newInstance()
                .connect(place.url(), place.properties());
      } catch (ReflectiveOperationException absent) {
        throw new LockstepException(
            "a cluster cannot share a ledger in a file. Add ledger: postgresql://... to the config",
            absent);
      }

      connection = open;
    }
    // An operator closes its ledger from another thread than the one that uses it.
    if (closed) {
      throw new SQLException("it has been closed");
    }
    return open;
  }

  @Override
  public void close() {
    closed = true;
    disconnect();
  }

  private void disconnect() {
    Connection open = connection;
    connection = null;
    try {
      if (open != null) {
        open.close();
      }
    } catch (SQLException failure) {
      throw place.explain(failure);
    }
  }
}

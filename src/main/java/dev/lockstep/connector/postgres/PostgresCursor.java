package dev.lockstep.connector.postgres;

import dev.lockstep.model.LockstepException;
import dev.lockstep.model.UnavailableException;
import dev.lockstep.sql.Sql;
import dev.lockstep.sql.connection.Database;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.postgresql.PGResultSetMetaData;
import org.postgresql.PGStatement;

/** Fetches a result a few MiB at a time. */
record PostgresCursor(PostgresDriver server, boolean binary) {
  private static final int FIRST_ROWS = 16;
  private static final int MAX_ROWS = 4096;
  private static final long BYTES = 4L << 20;

  /** The databases in which a fetch has overrun the driver's buffer, and now takes one row. */
  private static final Set<String> WITH_HUGE_ROWS = ConcurrentHashMap.newKeySet();

  void read(Connection connection, List<Sql> settings, Sql query, Database.RowTaker taker)
      throws SQLException {
    connection.setAutoCommit(false);
    connection.setReadOnly(true);
    for (Sql setting : settings) {
      setting.run(connection);
    }
    fetch(connection, query, taker);
    connection.commit();
  }

  private void fetch(Connection connection, Sql query, Database.RowTaker taker)
      throws SQLException {
    int most = WITH_HUGE_ROWS.contains(server.url()) ? 1 : MAX_ROWS;
    try (PreparedStatement statement = query.prepare(connection)) {
      statement.setFetchSize(Math.min(most, FIRST_ROWS));
      // The driver's sign to have the result described first, so that it can ask for binary.
      statement.unwrap(PGStatement.class).setPrepareThreshold(binary ? -1 : 0);
      try (ResultSet rows = statement.executeQuery()) {
        // Every query by ranges ends with an integer, and text taken for binary would hash wrongly.
        if (binary
            && ((PGResultSetMetaData) rows.getMetaData())
                    .getFormat(rows.getMetaData().getColumnCount())
                != 1) {
          throw new LockstepException(
              "the "
                  + server.side()
                  + " does not answer in binary. Take the driver's options out of its URL");
        }
        long widest = 1;
        for (long taken = 1; rows.next(); taken++) {
          widest = Math.max(widest, taker.take(rows));
          rows.setFetchSize(
              (int) Math.max(1, Math.min(Math.min(most, taken * FIRST_ROWS), BYTES / widest)));
        }
      }
    } catch (SQLException failure) {
      if (!"08S01".equals(failure.getSQLState())) {
        throw failure;
      }
      WITH_HUGE_ROWS.add(server.url());
      String subject = "the " + server.side() + " (" + server.endpoint() + ") has ";
      throw most > 1
          ? new UnavailableException(
              subject + "rows so large that they must be fetched one by one", failure)
          : new LockstepException(
              subject
                  + "a row of more than an eighth of the heap as text. Raise it, as in"
                  + " JAVA_OPTS=-Xmx8g, or ignore the column",
              failure);
    }
  }
}

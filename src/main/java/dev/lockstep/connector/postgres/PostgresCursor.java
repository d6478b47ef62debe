package dev.lockstep.connector.postgres;

import dev.lockstep.model.LockstepException;
import dev.lockstep.model.UnavailableException;
import dev.lockstep.sql.Database;
import dev.lockstep.sql.Sql;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Fetches a result a few MiB at a time. */
final class PostgresCursor {
  private static final int FIRST_ROWS = 16;
  private static final int MOST_ROWS = 8192;
  private static final long BYTES = 4L << 20;

  /** The databases in which a fetch has overrun the driver's buffer, and now takes one row. */
  private static final Set<String> WITH_HUGE_ROWS = ConcurrentHashMap.newKeySet();

  private PostgresCursor() {}

  static void read(Server server, Connection connection, Sql query, Database.RowTaker taker)
      throws SQLException {
    int most = WITH_HUGE_ROWS.contains(server.url()) ? 1 : MOST_ROWS;
    try (PreparedStatement statement = query.prepare(connection)) {
      statement.setFetchSize(Math.min(most, FIRST_ROWS));
      try (ResultSet rows = statement.executeQuery()) {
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

package dev.lockstep.connector.mysql;

import dev.lockstep.sql.Sql;
import dev.lockstep.sql.connection.Database;
import java.util.ArrayList;
import java.util.List;

/**
 * Tells from a server's counts of statements whether any table can have been altered, which costs
 * far less than reading thousands of definitions.
 */
final class DdlCounters {
  private static final String COUNTS =
      "SHOW GLOBAL STATUS WHERE Variable_name REGEXP"
          + " '^Com_(alter|create|drop|rename|truncate|optimize|repair|import)'";

  /** A statement is counted as it begins, so one that is still running may yet alter something. */
  private static final String RUNNING =
      """
      SELECT 1 FROM information_schema.processlist
      WHERE id <> CONNECTION_ID() AND info NOT REGEXP '^(?i)(select|insert|update|delete|replace|commit|show)' LIMIT 1
      """;

  private final Database database;

  /** The counts at a moment when all those statements had ended. */
  private List<String> settled = List.of();

  DdlCounters(Database database) {
    this.database = database;
  }

  /**
   * Whether anything may have been altered since the last call. {@code seesAllSessions} is whether
   * the account has {@code PROCESS}.
   */
  boolean mayHaveChanged(boolean seesAllSessions) {
    List<String> counts = new ArrayList<>(database.list(Sql.of(COUNTS), row -> row.getString(2)));
    counts.add(database.one(Sql.of("SELECT UUID_SHORT() >> 24"), row -> row.getString(1)));
    if (counts.equals(settled)) {
      return false;
    }
    settled =
        seesAllSessions && database.list(Sql.of(RUNNING), row -> true).isEmpty()
            ? counts
            : List.of();
    return true;
  }

  /** For when what was to be read after a change could not be. */
  void forget() {
    settled = List.of();
  }
}

package dev.lockstep.connector.mysql;

import dev.lockstep.model.LockstepException;
import dev.lockstep.model.TableName;
import dev.lockstep.sql.Database;
import dev.lockstep.sql.Sql;
import java.sql.SQLException;

/** What the account may do. */
final class Grants {
  private static final int NO_SUCH_TABLE = 1146;
  private static final int NO_SUCH_DATABASE = 1049;

  private Grants() {}

  /** Whether it has one of these privileges on anything. */
  static boolean includeAny(Database database, String... privileges) {
    String grant =
        "(?s)GRANT [^`]*?\\b(ALL PRIVILEGES|" + String.join("|", privileges) + ")\\b.* ON .*";
    return database.list(Sql.of("SHOW GRANTS"), row -> row.getString(1)).stream()
        .anyMatch(line -> line.matches(grant));
  }

  /**
   * Whether it may read every table that a database has or could have. The server admits that a
   * table does not exist only to such an account, whatever roles and patterns give it the right.
   */
  static boolean coverWholeSchema(Database database, String schema) {
    TableName absent = new TableName(schema, "lockstep_no_such_table");
    try {
      database.list(
          Sql.of("SELECT 1 FROM " + MySqlDialect.INSTANCE.table(absent) + " LIMIT 0"), row -> true);
      return true;
    } catch (LockstepException failure) {
      if (failure.getCause() instanceof SQLException sql
          && (sql.getErrorCode() == NO_SUCH_TABLE || sql.getErrorCode() == NO_SUCH_DATABASE)) {
        return true;
      }
      if (Server.isDenied(failure.getCause())) {
        return false;
      }
      throw failure;
    }
  }
}

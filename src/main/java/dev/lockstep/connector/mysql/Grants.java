package dev.lockstep.connector.mysql;

import dev.lockstep.model.LockstepException;
import dev.lockstep.model.TableName;
import dev.lockstep.sql.Sql;
import dev.lockstep.sql.connection.Database;
import java.sql.SQLException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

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

  /** Whether it has a privilege on this table, by a grant on it, on its database or on all. */
  static boolean include(Database database, String privilege, TableName table) {
    Pattern grant =
        Pattern.compile(
            "(?s)GRANT [^`]*?\\b(?:ALL PRIVILEGES|"
                + privilege
                + ")\\b.*? ON (\\*|`(?:[^`]|``)+`)\\.(\\*|`(?:[^`]|``)+`) TO .*");
    return database.list(Sql.of("SHOW GRANTS"), row -> grant.matcher(row.getString(1))).stream()
        .filter(Matcher::matches)
        .anyMatch(
            on ->
                (on.group(1).equals("*")
                        || on.group(1)
                            .replace("\\", "")
                            .equals(MySqlDialect.INSTANCE.quote(table.schema())))
                    && (on.group(2).equals("*")
                        || on.group(2).equals(MySqlDialect.INSTANCE.quote(table.name()))));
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
      if (MySqlDriver.isDenied(failure.getCause())) {
        return false;
      }
      throw failure;
    }
  }
}

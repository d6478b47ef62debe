package dev.lockstep.connector.mysql;

import dev.lockstep.sql.Sql;
import dev.lockstep.sql.connection.Database;

/** Which server answers. It is asked each time, since a server can be upgraded under a watch. */
record ServerVersion(boolean mariaDb, int major, int minor) {
  static ServerVersion of(Database database) {
    String text = database.one(Sql.of("SELECT VERSION()"), row -> row.getString(1));
    String[] parts = text.split("\\D", 3);
    return new ServerVersion(
        text.contains("MariaDB"), Integer.parseInt(parts[0]), Integer.parseInt(parts[1]));
  }

  boolean isAtLeast(int otherMajor, int otherMinor) {
    return major > otherMajor || (major == otherMajor && minor >= otherMinor);
  }

  @Override
  public String toString() {
    return (mariaDb ? "MariaDB " : "MySQL ") + major + "." + minor;
  }
}

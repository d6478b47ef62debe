package dev.lockstep.connector.postgres;

import dev.lockstep.sql.Sql;
import dev.lockstep.sql.connection.Database;

/**
 * Who runs a server. A managed one takes no {@code ALTER SYSTEM}, and has its own way to each
 * setting.
 */
enum Hosting {
  OWN,
  RDS,
  AURORA,
  CLOUD_SQL,
  AZURE;

  private static final String WHOSE =
      """
      SELECT CASE WHEN to_regproc('aurora_version') IS NOT NULL THEN 'AURORA' WHEN to_regrole('rds_replication') IS NOT NULL THEN 'RDS'
        WHEN to_regrole('cloudsqlsuperuser') IS NOT NULL THEN 'CLOUD_SQL' WHEN to_regrole('azure_pg_admin') IS NOT NULL THEN 'AZURE' ELSE 'OWN' END
      """;

  static Hosting of(Database database) {
    return valueOf(database.one(Sql.of(WHOSE), row -> row.getString(1)));
  }

  /** {@code role} is quoted. */
  String grantReplication(String role) {
    return this == RDS || this == AURORA
        ? "GRANT rds_replication TO " + role
        : "ALTER ROLE " + role + " REPLICATION";
  }

  /** As a sentence without its full stop. */
  String enableLogicalDecoding() {
    return switch (this) {
          case OWN -> "Run ALTER SYSTEM SET wal_level = logical";
          case RDS, AURORA -> "Set " + setting("rds.logical_replication", "1");
          case CLOUD_SQL -> "Set " + setting("cloudsql.logical_decoding", "on");
          case AZURE -> "Set " + setting("wal_level", "logical");
        }
        + ", and restart it";
  }

  String setting(String name, String value) {
    return switch (this) {
      case OWN -> "ALTER SYSTEM SET " + name + " = " + value;
      case RDS -> name + " = " + value + " in its DB parameter group";
      case AURORA -> name + " = " + value + " in its DB cluster parameter group";
      case CLOUD_SQL -> "the database flag " + name + " = " + value;
      case AZURE -> "the server parameter " + name + " = " + value;
    };
  }

  /**
   * The query, with NULL for what the server cannot tell. Aurora's readers share the writer's
   * storage, and replay no WAL.
   */
  String adapted(String query) {
    return this != AURORA
        ? query
        : query
            .replaceAll("pg_last_wal_\\w+\\(\\)", "NULL::pg_lsn")
            .replace("pg_last_xact_replay_timestamp()", "NULL::timestamptz")
            .replace("pg_is_wal_replay_paused()", "false")
            .replace("EXISTS (SELECT FROM pg_stat_wal_receiver)", "true")
            .replace(
                "pg_current_wal_insert_lsn()",
                "CASE WHEN current_setting('wal_level') = 'logical' THEN"
                    + " pg_current_wal_insert_lsn() END");
  }
}

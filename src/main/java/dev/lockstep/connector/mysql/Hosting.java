package dev.lockstep.connector.mysql;

import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * Who runs a server. A managed one takes no {@code SET GLOBAL}, and purges its binlog by a rule of
 * its own.
 */
enum Hosting {
  OWN,
  RDS,
  AURORA,
  CLOUD_SQL,
  AZURE;

  static final String EXPIRY = "binlog_expire_logs_seconds";
  private static final long DAY_SECONDS = 86_400;

  static Hosting of(ReplicationInfo server) {
    return of(server.variables("aurora_version", "basedir", "version", "aad_auth_only"));
  }

  static Hosting of(Map<String, String> variables) {
    String version = variables.getOrDefault("version", "");
    return variables.containsKey("aurora_version")
        ? AURORA
        : variables.getOrDefault("basedir", "").startsWith("/rdsdbbin")
            ? RDS
            : version.contains("-google")
                ? CLOUD_SQL
                : version.contains("-azure") || variables.containsKey("aad_auth_only")
                    ? AZURE
                    : OWN;
  }

  /** As a sentence without its full stop. */
  String set(String name, String value) {
    String form =
        switch (this) {
          case OWN -> "Run SET GLOBAL %s = %s, put it in the server's config";
          case RDS -> "Set %s = %s in its DB parameter group";
          case AURORA -> "Set %s = %s in its DB cluster parameter group";
          case CLOUD_SQL -> "Set the database flag %s = %s";
          case AZURE -> "Set the server parameter %s = %s";
        };
    return form.formatted(name, value);
  }

  String enableBinlog() {
    return switch (this) {
      case OWN, AZURE -> "Start it with --log-bin --binlog-format=ROW";
      case RDS -> "Give it a backup retention period of at least a day";
      case AURORA -> set("binlog_format", "ROW") + ", and reboot its writer";
      case CLOUD_SQL -> "Enable point-in-time recovery for it";
    };
  }

  /**
   * How long the binlog is kept and how to raise that, if it may be under a day.
   *
   * @param amazonHours asks Amazon's own setting. It gives 0 where that is NULL, and nothing if the
   *     account may not ask.
   */
  Optional<String> shortRetention(long expirySeconds, Supplier<Optional<Long>> amazonHours) {
    String atOnce = "may purge its binlog at any time";
    String cost = ", so a watch that is stopped for longer must sweep again. ";
    if (this == RDS || this == AURORA) {
      Optional<Long> hours = amazonHours.get();
      return Optional.of(
              hours
                      .map(kept -> kept == 0 ? atOnce : "keeps its binlog for " + kept + " h")
                      .orElse("keeps its binlog for a time that this account may not see")
                  + cost
                  + "Run CALL mysql.rds_set_configuration('binlog retention hours', 24)")
          .filter(unused -> hours.orElse(0L) < 24);
    }
    // Azure's 0 is no time at all, where MySQL's is for ever.
    return Optional.of(
            (expirySeconds == 0 ? atOnce : "keeps its binlog for " + expirySeconds + " s")
                + cost
                + (this == OWN ? "Raise " + EXPIRY : set(EXPIRY, Long.toString(DAY_SECONDS))))
        .filter(unused -> expirySeconds < DAY_SECONDS && (expirySeconds > 0 || this == AZURE));
  }
}

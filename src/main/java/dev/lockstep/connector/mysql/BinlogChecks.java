package dev.lockstep.connector.mysql;

import dev.lockstep.model.LockstepException;
import dev.lockstep.model.Side;
import dev.lockstep.model.UnavailableException;
import dev.lockstep.spi.replication.ChangeCapture;
import dev.lockstep.spi.replication.DoctorAdvice;
import dev.lockstep.sql.Sql;
import dev.lockstep.sql.connection.Database;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.math.NumberUtils;

/** The doctor's checks of one side's binlog. */
final class BinlogChecks {

  private static final String OR_NO_STREAM = "; or give this side stream: false";

  private final MySqlDriver server;
  private final Side side;
  private final Database database;
  private final ReplicationInfo binlog;
  private final List<DoctorAdvice> advice = new ArrayList<>();

  BinlogChecks(MySqlDriver server, Database database) {
    this.server = server;
    this.side = server.side();
    this.database = database;
    this.binlog = new ReplicationInfo(database);
  }

  /** An account that may neither write nor stream is taken to be meant that way. */
  Optional<String> absence() {
    return Grants.includeAny(database, "INSERT", "UPDATE", "DELETE") || mayStream()
        ? Optional.empty()
        : Optional.of("its user may only read. For a stream, run " + grant());
  }

  /** The server checks the privilege before it looks for the file. */
  private boolean mayStream() {
    try (BinlogDump dump = new BinlogDump(server, "-", 4)) {
      dump.next();
      return true;
    } catch (SQLException refused) {
      return refused.getErrorCode() == BinlogDump.CANNOT_READ;
    }
  }

  private String grant() {
    return "GRANT REPLICATION SLAVE, REPLICATION CLIENT%s ON *.* TO %s"
        .formatted(ServerVersion.of(database).mariaDb() ? ", SLAVE MONITOR" : "", account());
  }

  private String account() {
    String account = database.one(Sql.of("SELECT CURRENT_USER()"), row -> row.getString(1));
    return MySqlDialect.INSTANCE.quote(StringUtils.substringBeforeLast(account, "@"))
        + "@"
        + MySqlDialect.INSTANCE.quote(StringUtils.substringAfterLast(account, '@'));
  }

  ChangeCapture.AdminScript adminScript(Set<String> schemas) {
    String to = " TO " + account();
    return new ChangeCapture.AdminScript(
        Stream.concat(
                Stream.of(grant(), "GRANT PROCESS ON *.*" + to),
                Stream.concat(schemas.stream().sorted(), Stream.of("performance_schema"))
                    .map(
                        schema ->
                            "GRANT SELECT ON " + MySqlDialect.INSTANCE.quote(schema) + ".*" + to))
            .toList(),
        List.of(
            "PROCESS and the performance schema serve only to notice writes that bypass the"
                + " binlog."));
  }

  List<DoctorAdvice> run(Set<String> schemas) {
    ServerVersion version = ServerVersion.of(database);
    if (!(version.mariaDb() ? version.isAtLeast(10, 5) : version.isAtLeast(8, 0))) {
      error(
          "the %s is %s, and a stream needs MySQL 8.0 or MariaDB 10.5. Upgrade it", side, version);
      return advice;
    }
    add(DoctorAdvice.Level.OK, "the %s is %s at %s", side, version, server.endpoint());
    Map<String, String> settings =
        binlog.variables(
            "log_bin",
            "binlog_format",
            "binlog_row_image",
            "binlog_row_value_options",
            "binlog_expire_logs_seconds",
            "gtid_mode",
            "rpl_semi_sync_source_enabled",
            "rpl_semi_sync_master_enabled");
    Hosting hosting = Hosting.of(binlog);
    if (!"ON".equals(settings.get("log_bin"))) {
      error("the %s has log_bin = OFF. %s", side, hosting.enableBinlog());
      return advice;
    }
    Optional<ReplicationInfo.Status> status = binlog.status();
    if (status.isEmpty() || !mayStream() || binlog.channels().isEmpty()) {
      error("the user may not stream from the %s. Run %s", side, grant());
    }
    status.ifPresent(
        filters ->
            Stream.concat(schemas.stream(), Stream.of(server.endpoint().database()))
                .filter(schema -> !filters.logs(schema))
                .forEach(
                    schema ->
                        error(
                            "the %s's binlog leaves out the database %s. Change binlog-do-db or"
                                + " binlog-ignore-db, and restart it",
                            side, schema)));
    if (binlog.omitsReplicatedWrites()) {
      error(
          "the %s is a replica, and its binlog leaves out what it replicates. Start it with"
              + " --log-slave-updates",
          side);
    }
    checkSettings(settings, hosting);
    return advice;
  }

  private void checkSettings(Map<String, String> settings, Hosting hosting) {
    Map.of("binlog_format", "ROW", "binlog_row_image", "FULL")
        .forEach(
            (name, needed) -> {
              if (!settings.getOrDefault(name, needed).startsWith(needed)) {
                error(
                    "the %s has %s = %s. %s, and reconnect its writers",
                    side, name, String.valueOf(settings.get(name)), hosting.set(name, needed));
              }
            });
    boolean semiSynchronous =
        "ON".equals(settings.get("rpl_semi_sync_source_enabled"))
            || "ON".equals(settings.get("rpl_semi_sync_master_enabled"));
    if (semiSynchronous && !settings.getOrDefault("gtid_mode", "ON").equals("ON")) {
      error(
          "the %s has semisynchronous replication and no GTIDs, so nothing tells when a commit in"
              + " its binlog becomes visible. Set gtid_mode = ON",
          side);
    }
    if (settings.getOrDefault("binlog_row_value_options", "").contains("PARTIAL_JSON")) {
      add(
          DoctorAdvice.Level.WARNING,
          "the %s logs parts of JSON values, so each such update costs a query. %s",
          side,
          hosting.set("binlog_row_value_options", "''"));
    }
    hosting
        .shortRetention(
            Long.parseLong(settings.getOrDefault(Hosting.EXPIRY, "0")), this::amazonRetentionHours)
        .ifPresent(why -> add(DoctorAdvice.Level.WARNING, "the %s %s", side, why));
  }

  private Optional<Long> amazonRetentionHours() {
    try {
      return database.listVerbatim("CALL mysql.rds_show_configuration()").stream()
          .filter(row -> "binlog retention hours".equals(row.get(0)))
          .findFirst()
          .map(row -> NumberUtils.toLong(row.get(1)));
    } catch (UnavailableException away) {
      throw away;
    } catch (LockstepException denied) {
      return Optional.empty();
    }
  }

  private void error(String format, Object... arguments) {
    add(DoctorAdvice.Level.ERROR, format + OR_NO_STREAM, arguments);
  }

  private void add(DoctorAdvice.Level level, String format, Object... arguments) {
    advice.add(DoctorAdvice.of(level, format, arguments));
  }
}

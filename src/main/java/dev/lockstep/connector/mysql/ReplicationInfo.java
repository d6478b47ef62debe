package dev.lockstep.connector.mysql;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.lockstep.model.LockstepException;
import dev.lockstep.model.Position;
import dev.lockstep.sql.Sql;
import dev.lockstep.sql.connection.Database;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.commons.lang3.StringUtils;

/** What a server says of its binlog and its replication. */
record ReplicationInfo(Database database) {
  /**
   * A position is a file's number above an offset, so files sort rightly when they gain a digit.
   */
  private static final int OFFSET_BITS = 36;

  /**
   * The end of the binlog, and its filters.
   *
   * @param only the databases that are logged, or none for all
   */
  record Status(String file, Position end, List<String> only, List<String> except) {
    boolean logs(String schema) {
      return schema.isEmpty()
          || (only.isEmpty() ? !except.contains(schema) : only.contains(schema));
    }

    String fileAt(long position) {
      return String.format(
          Locale.ROOT,
          "%s.%06d",
          StringUtils.substringBeforeLast(file, "."),
          position >>> OFFSET_BITS);
    }
  }

  static long position(String file, long offset) {
    return Long.parseLong(StringUtils.substringAfterLast(file, '.')) << OFFSET_BITS | offset;
  }

  static long offsetOf(long position) {
    return position & ((1L << OFFSET_BITS) - 1);
  }

  static long nextFile(long position) {
    return position - offsetOf(position) + (1L << OFFSET_BITS);
  }

  /** Empty if there is no binlog, or the user may not know. */
  Optional<Status> status() {
    ServerVersion version = ServerVersion.of(database);
    return unlessDenied(
            !version.mariaDb() && version.isAtLeast(8, 2)
                ? "SHOW BINARY LOG STATUS"
                : "SHOW MASTER STATUS",
            row ->
                new Status(
                    row.getString(1),
                    new Position(position(row.getString(1), row.getLong(2))),
                    listed(row.getString(3)),
                    listed(row.getString(4))))
        .flatMap(rows -> rows.stream().findFirst());
  }

  private static List<String> listed(String names) {
    return List.of(StringUtils.split(names, ','));
  }

  /** Global variables by name. Those that this server lacks are left out. */
  Map<String, String> variables(String... names) {
    return shown("SHOW GLOBAL VARIABLES", names);
  }

  private Map<String, String> shown(String show, String... names) {
    return database
        .list(
            Sql.of(show + " WHERE Variable_name IN ('" + String.join("', '", names) + "')"),
            row -> Map.entry(row.getString(1).toLowerCase(Locale.ROOT), row.getString(2)))
        .stream()
        .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
  }

  /**
   * Each replication channel's status, with MySQL's newer names; empty if the user may not know.
   */
  Optional<List<Map<String, String>>> channels() {
    return unlessDenied(
        ServerVersion.of(database).mariaDb() ? "SHOW ALL SLAVES STATUS" : "SHOW REPLICA STATUS",
        row -> {
          Map<String, String> fields = new HashMap<>();
          for (int i = 1; i <= row.getMetaData().getColumnCount(); i++) {
            fields.put(
                row.getMetaData().getColumnLabel(i).replace("Master", "Source"),
                requireNonNullElse(row.getString(i), ""));
          }
          return fields;
        });
  }

  boolean omitsReplicatedWrites() {
    return variables("log_replica_updates", "log_slave_updates").containsValue("OFF")
        && !channels().orElse(List.of()).isEmpty();
  }

  /**
   * MySQL's transactions that are in the binlog, or soon will be, and that queries cannot yet see.
   */
  Set<String> uncommittedGtids() {
    Set<String> gtids = new HashSet<>();
    // As in uuid:1#thread:2#thread,uuid:tag:3#thread.
    for (String group :
        StringUtils.split(
            database.one(Sql.of("SELECT @@global.gtid_owned"), row -> row.getString(1)), ",\n ")) {
      String origin = group.replaceFirst("(?s):\\d+#.*", "");
      Pattern.compile(":(\\d+)#")
          .matcher(group)
          .results()
          .forEach(number -> gtids.add(origin + ":" + number.group(1)));
    }
    return gtids;
  }

  boolean hasExecuted(String gtids) {
    return database.one(
        Sql.of("SELECT GTID_SUBSET(?, @@global.gtid_executed)", gtids), row -> row.getBoolean(1));
  }

  /** The end of the last transaction in MariaDB's binlog that queries can see. */
  long committed() {
    Map<String, String> status =
        shown("SHOW STATUS", "Binlog_snapshot_file", "Binlog_snapshot_position");
    return position(
        requireNonNull(status.get("binlog_snapshot_file")),
        Long.parseLong(requireNonNull(status.get("binlog_snapshot_position"))));
  }

  <T> Optional<List<T>> unlessDenied(String query, Database.RowMapper<T> mapper) {
    try {
      return Optional.of(database.list(Sql.of(query), mapper));
    } catch (LockstepException failure) {
      if (!MySqlDriver.isDenied(failure.getCause())) {
        throw failure;
      }
      return Optional.empty();
    }
  }
}

package dev.lockstep.connector.mysql;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.lockstep.model.Position;
import dev.lockstep.model.TableName;
import dev.lockstep.model.spec.TablePair;
import dev.lockstep.spi.replication.Barrier;
import dev.lockstep.sql.Sql;
import dev.lockstep.sql.connection.Database;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The barrier of a replica: the GTIDs that it has executed or, where the source gives out none, its
 * place in the source's binlog.
 */
final class ReplicaBarrier implements Barrier {
  private static final int MAX_WAITING = 1024;

  /** A position of the source, and GTIDs that cover it. */
  private record Sample(Position position, String gtids) {}

  private final MySqlStore source;
  private final ReplicationInfo sourceLog;
  private final ReplicationInfo targetLog;
  private final Deque<Sample> waiting = new ArrayDeque<>();
  private Position applied = Position.NONE;
  private Position newest = Position.NONE;

  ReplicaBarrier(MySqlStore source, Database target) {
    this.source = source;
    this.sourceLog = new ReplicationInfo(source.database());
    this.targetLog = new ReplicationInfo(target);
  }

  @Override
  public Map<TableName, Progress> progress(Collection<TablePair> pairs) {
    Optional<List<Map<String, String>>> channels = targetLog.channels();
    boolean mariaDb = ServerVersion.of(source.database()).mariaDb();
    if (channels.filter(List::isEmpty).isPresent()
        || mariaDb != ServerVersion.of(targetLog.database()).mariaDb()) {
      return Map.of();
    }
    String identity = mariaDb ? "server_id" : "server_uuid";
    Map<String, String> settings = sourceLog.variables(identity, "gtid_mode");
    String origin = requireNonNull(settings.get(identity));
    Optional<Map<String, String>> direct =
        channels.stream()
            .flatMap(List::stream)
            .filter(
                channel -> origin.equals(channel.get(mariaDb ? "Source_Server_Id" : "Source_UUID")))
            .findFirst();
    boolean descends =
        !origin.equals(targetLog.variables(identity).get(identity))
            && text(targetLog, mariaDb ? "gtid_slave_pos" : "gtid_executed")
                .contains(mariaDb ? "-" + origin + "-" : origin);
    Optional<Progress> progress =
        mariaDb || "ON".equals(settings.get("gtid_mode"))
            ? direct.isPresent() || descends ? Optional.of(byGtids(mariaDb)) : Optional.empty()
            : direct.filter(channel -> sourceLog.status().isPresent()).map(ReplicaBarrier::byPlace);
    // A table under another name is fed by something else, unless the replica renames databases.
    boolean renames =
        direct
            .filter(channel -> !channel.getOrDefault("Replicate_Rewrite_DB", "").isEmpty())
            .isPresent();
    Map<TableName, Progress> tables = new HashMap<>();
    progress.ifPresent(
        found ->
            pairs.stream()
                .filter(
                    pair ->
                        renames
                            ? pair.source().name().equals(pair.target().name())
                            : pair.source().equals(pair.target()))
                .forEach(pair -> tables.put(pair.target(), found)));
    return tables;
  }

  private static Progress byPlace(Map<String, String> channel) {
    String file = channel.getOrDefault("Relay_Source_Log_File", "");
    long place =
        file.isEmpty()
            ? 0
            : ReplicationInfo.position(
                file, Long.parseLong(channel.getOrDefault("Exec_Source_Log_Pos", "0")));
    return new Progress(new Position(place), false, "the replica's place in the source's binlog");
  }

  private Progress byGtids(boolean mariaDb) {
    Position position = source.position();
    if (!position.covers(newest)) {
      waiting.clear();
      applied = Position.NONE;
    }
    newest = position;
    // A transaction moves from the first set to the second, so they are read in this order.
    String gtids =
        mariaDb
            ? text(sourceLog, "gtid_binlog_pos")
            : Stream.concat(
                    List.copyOf(sourceLog.uncommittedGtids()).stream(),
                    Stream.of(text(sourceLog, "gtid_executed")))
                .collect(joining(","));
    if (waiting.size() == MAX_WAITING
        || (!waiting.isEmpty() && waiting.getLast().gtids().equals(gtids))) {
      waiting.removeLast();
    }
    waiting.addLast(new Sample(position, gtids));
    while (!waiting.isEmpty() && isApplied(waiting.getFirst().gtids(), mariaDb)) {
      applied = waiting.removeFirst().position();
    }
    return new Progress(applied, false, "the replica's executed GTIDs");
  }

  private boolean isApplied(String gtids, boolean mariaDb) {
    return mariaDb
        ? targetLog
            .database()
            .one(Sql.of("SELECT MASTER_GTID_WAIT(?, 0) = 0", gtids), row -> row.getBoolean(1))
        : targetLog.hasExecuted(gtids);
  }

  private static String text(ReplicationInfo log, String variable) {
    return log.database().one(Sql.of("SELECT @@global." + variable), row -> row.getString(1));
  }
}

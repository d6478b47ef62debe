package dev.lockstep.connector.postgres;

import dev.lockstep.api.Progress;
import dev.lockstep.model.Position;
import dev.lockstep.model.TableName;
import dev.lockstep.model.spec.TablePair;
import dev.lockstep.spi.replication.Barrier;
import dev.lockstep.sql.Sql;
import dev.lockstep.sql.connection.Database;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** The barrier of physical replication: how far the standby has replayed the log. */
record StandbyBarrier(Database source, Database target, Supplier<Hosting> targetHosting)
    implements Barrier {
  private static final String CLUSTER =
      "SELECT system_identifier || ' ' || current_database() FROM pg_control_system()";

  @Override
  public Map<TableName, Progress> progress(Collection<TablePair> pairs) {
    List<Position> replayed =
        targetHosting.get() == Hosting.AURORA
            ? List.of()
            : target.list(
                Sql.of("SELECT pg_last_wal_replay_lsn() - '0/0' WHERE pg_is_in_recovery()"),
                row -> new Position(row.getLong(1)));
    if (replayed.isEmpty() || !cluster(source).equals(cluster(target))) {
      return Map.of();
    }
    return pairs.stream()
        .filter(pair -> pair.source().equals(pair.target()))
        .collect(
            Collectors.toMap(
                TablePair::target,
                pair -> new Progress(replayed.get(0), false, "the standby's replay")));
  }

  private static String cluster(Database database) {
    return database.one(Sql.of(CLUSTER), row -> row.getString(1));
  }
}

package dev.lockstep.connector.postgres;

import static java.util.stream.Collectors.toMap;

import dev.lockstep.api.Progress;
import dev.lockstep.model.PipelineProgress;
import dev.lockstep.model.Position;
import dev.lockstep.model.TableName;
import dev.lockstep.model.spec.TablePair;
import dev.lockstep.spi.replication.Barrier;
import dev.lockstep.sql.Sql;
import dev.lockstep.sql.connection.Database;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;

/**
 * The barrier of {@code pgcopydb follow}: the replication origin that it advances on the target
 * with each transaction. Its slot will not do, as that confirms what is received.
 */
record PgcopydbBarrier(Database source, Database target) implements Barrier {
  private static final String ORIGINS =
      """
      SELECT roname FROM pg_replication_origin
      WHERE roname LIKE 'pgcopydb%' AND has_function_privilege('pg_replication_origin_progress(text, boolean)', 'EXECUTE') AND NOT pg_is_in_recovery()
      """;

  private static final String SLOTS =
      "SELECT slot_name FROM pg_replication_slots WHERE database = current_database() AND slot_name"
          + " LIKE 'pgcopydb%'";

  @Override
  public Map<TableName, Progress> progress(Collection<TablePair> pairs) {
    List<String> origins = new ArrayList<>(target.list(Sql.of(ORIGINS), row -> row.getString(1)));
    // An origin belongs to a whole server, so only the slot of its name ties it to this source.
    origins.retainAll(
        origins.isEmpty() ? List.of() : source.list(Sql.of(SLOTS), row -> row.getString(1)));
    if (origins.size() != 1) {
      return Map.of();
    }
    Position applied =
        target.one(
            Sql.of("SELECT pg_replication_origin_progress(?, false) - '0/0'", origins.get(0)),
            row -> new Position(row.getLong(1)));
    return pairs.stream()
        .filter(pair -> pair.source().equals(pair.target()))
        .collect(
            toMap(
                TablePair::target,
                pair ->
                    Progress.of(
                        PipelineProgress.at(applied), false, "pgcopydb's origin " + origins.get(0)),
                (one, same) -> one));
  }
}

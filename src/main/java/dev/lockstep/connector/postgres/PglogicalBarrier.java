package dev.lockstep.connector.postgres;

import dev.lockstep.api.Progress;
import dev.lockstep.model.Position;
import dev.lockstep.model.TableName;
import dev.lockstep.model.spec.TablePair;
import dev.lockstep.spi.replication.Barrier;
import dev.lockstep.sql.Sql;
import dev.lockstep.sql.connection.Database;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The barrier of pglogical: how far the subscriber has confirmed its slot. */
record PglogicalBarrier(Database source, Database target) implements Barrier {
  private static final String READABLE =
      """
      SELECT count(*) = 6 FROM pg_class c JOIN pg_namespace s ON s.oid = relnamespace
      WHERE nspname = 'pglogical' AND has_schema_privilege(s.oid, 'USAGE') AND has_table_privilege(c.oid, 'SELECT')
        AND relname IN ('subscription', 'local_sync_status', 'local_node', 'replication_set', 'replication_set_table', 'node')
      """;

  /**
   * A row with no table is about the whole subscription. The states y and r are those after the
   * copy.
   */
  private static final String SUBSCRIPTIONS =
      """
      SELECT sub_name, sub_slot_name, sub_origin, sub_replication_sets AS sets,
        EXISTS (SELECT FROM pglogical.local_sync_status WHERE sync_subid = sub_id AND sync_status NOT IN ('r', 'y')) AS copying
      FROM pglogical.subscription
      """;

  private static final String CARRIED =
      """
      SELECT DISTINCT n, confirmed_flush_lsn - '0/0' AS confirmed
      FROM tree JOIN pglogical.replication_set_table ON set_reloid = tree.oid
      JOIN pglogical.replication_set USING (set_id)
      JOIN pg_replication_slots ON slot_name = ? AND database = current_database()
      WHERE set_name = ANY(?::name[]) AND (SELECT node_id FROM pglogical.local_node)::bigint = ?
      """;

  private record Subscription(
      String name, String slot, long provider, List<String> sets, boolean copying) {}

  @Override
  public Map<TableName, Progress> progress(Collection<TablePair> pairs) {
    Map<TableName, Progress> progress = new HashMap<>();
    if (!isReadable(target) || !isReadable(source)) {
      return progress;
    }
    List<TableName> tables =
        pairs.stream()
            .filter(pair -> pair.source().equals(pair.target()))
            .map(TablePair::source)
            .toList();
    // The states are read first: a slot's position speaks for a table only once the table is ready.
    for (Subscription each :
        target.list(
            Sql.of(SUBSCRIPTIONS),
            row ->
                new Subscription(
                    row.getString("sub_name"),
                    row.getString("sub_slot_name"),
                    row.getLong("sub_origin"),
                    Database.strings(row, "sets"),
                    row.getBoolean("copying")))) {
      source.list(
          PostgresCatalog.about(tables, CARRIED, each.slot(), each.sets(), each.provider()),
          row ->
              progress.merge(
                  tables.get(row.getInt("n") - 1),
                  new Progress(
                      new Position(row.getLong("confirmed")),
                      each.copying(),
                      "pglogical's subscription " + each.name()),
                  Progress::slower));
    }
    return progress;
  }

  private static boolean isReadable(Database database) {
    return database.one(Sql.of(READABLE), row -> row.getBoolean(1));
  }
}

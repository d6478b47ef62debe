package dev.lockstep.connector.postgres;

import dev.lockstep.model.LockstepException;
import dev.lockstep.model.TableName;
import dev.lockstep.model.UnavailableException;
import dev.lockstep.spi.write.TriggerCatalog;
import dev.lockstep.sql.Sql;
import dev.lockstep.sql.connection.Database;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** The triggers and rules that fire for a client, and not for a subscription. */
record PostgresTriggers(Database database) implements TriggerCatalog {
  private static final String FIRED =
      """
      SELECT tgname::text FROM tree JOIN pg_trigger ON tgrelid = tree.oid,
        (VALUES ('INSERT', 4), ('DELETE', 8), ('UPDATE', 16)) AS events(event, flag)
      WHERE NOT tgisinternal AND tgenabled::text = ANY(?::text[]) AND tgtype & flag <> 0 AND event = ANY(?::text[])
      UNION
      SELECT rulename::text FROM tree JOIN pg_rewrite ON ev_class = tree.oid,
        (VALUES ('UPDATE', '2'), ('INSERT', '3'), ('DELETE', '4')) AS events(event, code)
      WHERE ev_enabled::text = ANY(?::text[]) AND ev_type::text = code AND event = ANY(?::text[])
      ORDER BY 1
      """;

  private static final String AS_REPLICA = "SET LOCAL session_replication_role = replica";

  @Override
  public List<String> firedBy(TableName table, Set<Event> events) {
    return enabledAs(List.of("O"), table, events);
  }

  @Override
  public Optional<String> unpreventable(TableName table, Set<Event> events) {
    return enabledAs(List.of("A", "R"), table, events).stream()
        .reduce((one, other) -> one + " and " + other)
        .map(
            names ->
                "replication fires the trigger %s on %s, and so may the statements"
                    .formatted(names, table));
  }

  private List<String> enabledAs(List<String> modes, TableName table, Set<Event> events) {
    List<Event> listed = List.copyOf(events);
    return database.list(
        PostgresCatalog.about(List.of(table), FIRED, modes, listed, modes, listed),
        row -> row.getString(1));
  }

  /** Managed services grant the setting in ways of their own, so only trying it tells. */
  @Override
  public Optional<String> suspension() {
    try {
      database.execute(Sql.of(AS_REPLICA));
      return Optional.of(AS_REPLICA);
    } catch (UnavailableException away) {
      throw away;
    } catch (LockstepException denied) {
      return Optional.empty();
    }
  }
}

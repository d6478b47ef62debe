package dev.lockstep.connector.mysql;

import dev.lockstep.model.TableName;
import dev.lockstep.spi.write.TriggerCatalog;
import dev.lockstep.sql.Sql;
import dev.lockstep.sql.connection.Database;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** A table's triggers. Row replication fires none, and no client can keep them from firing. */
record MySqlTriggers(Database database) implements TriggerCatalog {
  @Override
  public List<String> firedBy(TableName table, Set<Event> events) {
    return database
        .list(
            Sql.of(
                "SELECT trigger_name, event_manipulation FROM information_schema.triggers WHERE"
                    + " event_object_schema = ? AND event_object_table = ? ORDER BY 1",
                table.schema(),
                table.name()),
            row -> Map.entry(row.getString(1), row.getString(2)))
        .stream()
        .filter(
            trigger -> events.stream().anyMatch(event -> trigger.getValue().contains(event.name())))
        .map(Map.Entry::getKey)
        .toList();
  }

  @Override
  public Optional<String> unpreventable(TableName table, Set<Event> events) {
    return Grants.include(database, "TRIGGER", table)
        ? Optional.empty()
        : Optional.of(
            "the account lacks the TRIGGER privilege on "
                + table
                + ", so it may not see its triggers");
  }
}

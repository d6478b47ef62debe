package dev.lockstep.connector.postgres;

import static java.util.stream.Collectors.joining;

import dev.lockstep.model.Projection;
import dev.lockstep.model.Side;
import dev.lockstep.model.TableName;
import dev.lockstep.spi.replication.ChangeCapture;
import dev.lockstep.sql.Sql;
import dev.lockstep.sql.connection.Database;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/** The administrator's script for one side. {@code suggested} names what the config does not. */
record CaptureScript(Database database, PostgresCapture capture, String suggested, Side side) {
  ChangeCapture.AdminScript of(List<Projection> tables) {
    Hosting hosting = Hosting.of(database);
    String role = database.one(Sql.of("SELECT quote_ident(current_user)"), row -> row.getString(1));
    Map<TableName, Publishability> all = Publishability.of(database, tables);
    List<TableName> members =
        all.entrySet().stream()
            .filter(table -> table.getValue().obstacle() == null)
            .map(Map.Entry::getKey)
            .toList();
    String publication =
        capture.providedPublication().isPresent() ? capture.publicationName() : suggested;
    String slot = capture.hasProvidedSlot() ? capture.name() : suggested;

    List<String> statements = new ArrayList<>(List.of(hosting.grantReplication(role)));
    all.keySet().stream()
        .map(TableName::schema)
        .distinct()
        .forEach(
            schema -> statements.add("GRANT USAGE ON SCHEMA " + Sql.quote(schema) + " TO " + role));
    all.keySet()
        .forEach(table -> statements.add("GRANT SELECT ON " + Sql.quote(table) + " TO " + role));
    statements.addAll(publishing(publication, members));
    Optional<PostgresCapture.Slot> existing =
        capture.hasProvidedSlot() ? capture.slot() : Optional.empty();
    if (existing.filter(PostgresCapture.Slot::lost).isPresent()) {
      statements.add("SELECT pg_drop_replication_slot('" + slot + "')");
    }
    if (existing.filter(found -> !found.lost()).isEmpty()) {
      statements.add("SELECT pg_create_logical_replication_slot('" + slot + "', 'pgoutput')");
    }

    List<String> remarks =
        new ArrayList<>(List.of("Run each statement in a transaction of its own, as psql does."));
    if (!database.one(Sql.of("SHOW wal_level"), row -> row.getString(1)).equals("logical")) {
      remarks.add("First: " + hosting.enableLogicalDecoding() + ".");
    }
    remarks.add(
        "Then give the %s \"publication: %s\" and \"slot: %s\" beside its url."
            .formatted(side, publication, slot));
    remarks.add(
        "The slot keeps WAL until it is dropped, and a published table needs its replica identity"
            + " for every update.");
    all.forEach(
        (table, why) ->
            Stream.ofNullable(why.obstacle())
                .forEach(
                    obstacle ->
                        remarks.add(table + " is left out, and will be swept: " + obstacle)));
    return new ChangeCapture.AdminScript(statements, remarks);
  }

  private List<String> publishing(String name, List<TableName> members) {
    Function<Collection<TableName>, String> listed =
        tables ->
            tables.stream()
                .map(table -> "ONLY " + Sql.quote(table))
                .collect(joining(",\n  ", "TABLE ", ""));
    if (!new Publication(database, name).exists()) {
      return List.of(
          "CREATE PUBLICATION "
              + Sql.quote(name)
              + (members.isEmpty() ? "" : " FOR " + listed.apply(members))
              + "\n  WITH "
              + Publication.OPTIONS);
    }
    Set<TableName> lacking = new ProvidedPublication(database, name).gaps(members).keySet();
    Set<TableName> entered =
        Set.copyOf(
            database.list(
                Sql.of(
                    "SELECT schemaname, tablename FROM pg_publication_tables WHERE pubname = ?",
                    name),
                row -> new TableName(row.getString(1), row.getString(2))));
    // Another reader may depend on its options and filters, so doctor names those and they are left
    // to the administrator.
    List<TableName> absent = lacking.stream().filter(table -> !entered.contains(table)).toList();
    return absent.isEmpty()
        ? List.of()
        : List.of("ALTER PUBLICATION " + Sql.quote(name) + " ADD " + listed.apply(absent));
  }
}

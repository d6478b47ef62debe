package dev.lockstep.connector.postgres;

import static java.util.Objects.requireNonNullElse;

import dev.failsafe.Failsafe;
import dev.failsafe.RetryPolicy;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.TableName;
import dev.lockstep.sql.Sql;
import dev.lockstep.sql.connection.Database;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A publication that an administrator has made. Lockstep checks what it carries, and never changes
 * it. One thread owns it.
 */
final class ProvidedPublication {
  private static final int FIRST_LOOKS = 10;

  /** The keys of {@code to_jsonb} stand for columns that PostgreSQL 14 lacks. */
  private static final String GAPS =
      """
      , publication AS (SELECT * FROM pg_publication WHERE pubname = ?),
      carried AS MATERIALIZED (SELECT relid FROM publication, pg_get_publication_tables(pubname::text))
      SELECT n, CASE WHEN NOT (pubinsert AND pubupdate AND pubdelete AND pubtruncate) THEN 'operations'
          WHEN relkind = 'p' AND NOT pubviaroot THEN 'root' WHEN wanted.oid NOT IN (TABLE carried) THEN 'absent'
          WHEN EXISTS (SELECT FROM pg_publication_rel r WHERE prpubid = publication.oid AND prrelid = wanted.oid
            AND coalesce(to_jsonb(r)->>'prqual', to_jsonb(r)->>'prattrs') IS NOT NULL) THEN 'filtered' END
      FROM wanted JOIN pg_class c USING (oid), publication
      """;

  /** What decides the members, beside the entries of the tables themselves. */
  private static final String VERSION =
      """
      SELECT concat_ws(' ', p.oid, p.xmin, (SELECT string_agg(r.oid::text, ',' ORDER BY r.oid)
        FROM pg_publication_rel r JOIN pg_class c ON c.oid = prrelid WHERE prpubid = p.oid AND relkind = 'p'), %s)
      FROM pg_publication p WHERE pubname = ?
      """;

  private static final String SCHEMAS =
      "(SELECT string_agg(oid::text, ',' ORDER BY oid) FROM pg_publication_namespace WHERE pnpubid"
          + " = p.oid)";

  /**
   * Tables, each with its stamp when it was seen to be a member. They are settled once no
   * transaction older than {@code horizon} is open.
   */
  private record Wait(Map<TableName, String> members, long horizon) {}

  private final Database database;
  private final String name;
  private final Map<TableName, String> settled = new HashMap<>();
  private @Nullable Wait wait;
  private @Nullable String versionQuery;

  ProvidedPublication(Database database, String name) {
    this.database = database;
    this.name = name;
  }

  /** The tables of which it does not carry every change whole, each with why and the remedy. */
  Map<TableName, String> gaps(List<TableName> tables) {
    Map<TableName, String> gaps = new LinkedHashMap<>();
    tables.forEach(table -> gaps.put(table, "it does not exist. See lockstep doctor --sql"));
    String alter = "Run ALTER PUBLICATION " + Sql.quote(name);
    database
        .list(
            PostgresCatalog.about(tables, GAPS, name),
            row ->
                Map.entry(tables.get(row.getInt(1) - 1), requireNonNullElse(row.getString(2), "")))
        .forEach(
            found ->
                gaps.compute(
                    found.getKey(),
                    (table, unused) ->
                        switch (found.getValue()) {
                          case "operations" ->
                              "it leaves out some kinds of change. "
                                  + alter
                                  + " SET (publish = 'insert, update, delete, truncate')";
                          case "root" ->
                              "it names changes by their partitions. "
                                  + alter
                                  + " SET (publish_via_partition_root = true)";
                          case "absent" ->
                              "it lacks the table. "
                                  + alter
                                  + " ADD TABLE ONLY "
                                  + Sql.quote(table);
                          case "filtered" ->
                              "it has a row filter or a column list for the table. Drop the table"
                                  + " from it, and add it with neither";
                          default -> null;
                        }));
    return gaps;
  }

  /** Changes when tables may have come or gone with no entry of their own. */
  String version() {
    if (versionQuery == null) {
      versionQuery =
          VERSION.formatted(
              database.one(
                      Sql.of(
                          "SELECT to_regclass('pg_catalog.pg_publication_namespace') IS NOT NULL"),
                      row -> row.getBoolean(1))
                  ? SCHEMAS
                  : "NULL");
    }
    return String.join("", database.list(Sql.of(versionQuery, name), row -> row.getString(1)));
  }

  /**
   * Those of the members whose changes are all being published. Nothing can record when one joined,
   * so at first it gives the open transactions a second to end, which spares a restart its sweep.
   */
  Set<TableName> settled(Map<TableName, String> members) {
    boolean first = wait == null;
    if (!settled.entrySet().containsAll(members.entrySet())) {
      Wait current =
          wait != null && wait.members().equals(members)
              ? wait
              : new Wait(members, Publication.horizon(database));
      wait = current;
      if (Failsafe.with(
              RetryPolicy.<Boolean>builder()
                  .handleResult(false)
                  .abortOn(LockstepException.class)
                  .withDelay(Duration.ofMillis(100))
                  .withMaxAttempts(first ? FIRST_LOOKS : 1)
                  .build())
          .get(() -> Publication.hasPassed(database, current.horizon()))) {
        settled.putAll(members);
      }
    }
    settled.entrySet().retainAll(members.entrySet());
    return Set.copyOf(settled.keySet());
  }
}

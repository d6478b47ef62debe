package dev.lockstep.connector.postgres;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import dev.lockstep.model.TableName;
import dev.lockstep.spi.replication.ChangeCapture;
import dev.lockstep.sql.Sql;
import dev.lockstep.sql.connection.Database;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * The publication of one watch on one side. Its comment lists the memberships that are older than
 * every open transaction, because one that was open when a table joined may not be streamed whole.
 */
final class Publication {
  private static final String MEMBERS =
      """
      SELECT r.oid, nspname, relname,
             coalesce(to_jsonb(r)->>'prqual', to_jsonb(r)->>'prattrs') IS NOT NULL AS filtered
      FROM pg_publication p JOIN pg_publication_rel r ON prpubid = p.oid
      JOIN pg_class c ON c.oid = prrelid JOIN pg_namespace s ON s.oid = relnamespace
      WHERE pubname = ? ORDER BY r.oid
      """;

  /**
   * A catalog row's {@code xmin} shows a change that was undone: a partition that was detached and
   * attached again, or a table (and so its row type) that was renamed and renamed back. A server
   * that has restarted may have been put back from a snapshot, of which its log shows nothing.
   */
  private static final String FACTS =
      """
      , used(n, type) AS (
        SELECT n, atttypid FROM wanted JOIN pg_attribute ON attrelid = wanted.oid WHERE attnum > 0 AND atttypid >= 16384
        UNION SELECT n, part FROM used JOIN pg_type t ON t.oid = type, LATERAL (
          VALUES (typelem), (typbasetype)
          UNION ALL SELECT atttypid FROM pg_attribute WHERE attrelid = typrelid AND attnum > 0
          UNION ALL SELECT rngsubtype FROM pg_range WHERE type IN (rngtypid, rngmultitypid)) AS parts(part)
        WHERE part >= 16384),
      fact(n, oid, text) AS (
        SELECT n, c.oid, concat_ws(' ', c.oid, relfilenode, relkind, relpersistence, relreplident, relowner,
          (SELECT t.xmin FROM pg_type t WHERE t.oid = reltype), extract(epoch FROM pg_postmaster_start_time()),
            (SELECT count(*) FROM pg_constraint WHERE conrelid = c.oid AND contype = 'n' AND NOT convalidated),
          (SELECT string_agg(concat_ws(' ', attname, atttypid, atttypmod, attnotnull, attcollation, attgenerated, attnum), ',' ORDER BY attnum)
           FROM pg_attribute WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped),
          (SELECT string_agg(DISTINCT concat_ws(' ', indkey, indisprimary, indisreplident, indimmediate), ',')
           FROM pg_index WHERE indrelid = c.oid AND indisunique AND indisvalid),
          (SELECT string_agg(inhparent || ' ' || i.xmin::text, ',' ORDER BY inhparent) FROM pg_inherits i WHERE inhrelid = c.oid),
          (SELECT r.oid || ' ' || p.xmin::text FROM pg_publication_rel r JOIN pg_publication p ON p.oid = prpubid WHERE prrelid = c.oid AND pubname = ?))
        FROM tree JOIN pg_class c USING (oid)
        UNION ALL SELECT n, 0, concat_ws(' ', type,
          (SELECT string_agg(enumlabel, ',' ORDER BY e.oid) FROM pg_enum e WHERE enumtypid = type),
          (SELECT string_agg(attnum || ' ' || atttypid, ',' ORDER BY attnum) FROM pg_attribute WHERE attrelid = typrelid AND attnum > 0))
        FROM used JOIN pg_type t ON t.oid = type)
      """;

  private static final String STAMP =
      "encode(sha256(convert_to(string_agg(text, ';' ORDER BY text COLLATE \"C\"), 'UTF8')), 'hex')"
          + " AS stamp";

  private static final String STAMPS = FACTS + "SELECT n, " + STAMP + " FROM fact GROUP BY n";

  /**
   * The same facts by partition, each with those of its own partitions. The table's come with no
   * bound.
   */
  private static final String PARTITION_STAMPS =
      FACTS
          + """
          , branch(top, oid) AS (
            SELECT inhrelid, inhrelid FROM wanted JOIN pg_inherits ON inhparent = wanted.oid
            UNION SELECT top, inhrelid FROM branch JOIN pg_inherits ON inhparent = branch.oid)
          SELECT %s, attname, (SELECT pg_get_expr(relpartbound, top) FROM pg_class WHERE oid = top) AS bound
          FROM fact LEFT JOIN branch USING (oid), wanted JOIN pg_partitioned_table ON partrelid = wanted.oid
          JOIN pg_attribute ON attrelid = partrelid AND attnum = partattrs[0] AND partnatts = 1
          GROUP BY top, attname ORDER BY top
          """
              .formatted(STAMP);

  static final String OPTIONS =
      "(publish = 'insert, update, delete, truncate', publish_via_partition_root = true)";
  private static final String ALTERED =
      """
      SELECT FROM pg_publication
      WHERE pubname = ? AND NOT (pubinsert AND pubupdate AND pubdelete AND pubtruncate AND pubviaroot)
      """;

  private static final String COMMENT = "Made by Lockstep; removed by lockstep reset. Settled:";

  private record Member(long oid, TableName table, boolean filtered, boolean settled) {}

  /** The members that will be settled once no transaction older than {@code horizon} is open. */
  private record Wait(List<Member> members, long horizon) {}

  private final Database database;
  private final String name;
  private final CatalogCache<Map<TableName, String>> stamps;
  private @Nullable Wait wait;

  Publication(Database database, String name) {
    this.database = database;
    this.name = name;
    this.stamps =
        new CatalogCache<>(
            database,
            "pg_namespace",
            "pg_class",
            "pg_attribute WHERE attnum > 0",
            "pg_type",
            "pg_enum",
            "pg_index",
            "pg_inherits",
            "pg_constraint WHERE contype = 'n' AND NOT convalidated",
            "pg_publication",
            "pg_publication_rel");
  }

  boolean exists() {
    return database.one(
        Sql.of("SELECT EXISTS (SELECT FROM pg_publication WHERE pubname = ?)", name),
        row -> row.getBoolean(1));
  }

  void create() {
    database.executeEvenIfFrozen(
        Sql.of("CREATE PUBLICATION " + Sql.quote(name) + " WITH " + OPTIONS));
  }

  void drop() {
    database.executeEvenIfFrozen(Sql.of("DROP PUBLICATION IF EXISTS " + Sql.quote(name)));
  }

  Map<TableName, String> stamps(List<TableName> tables) {
    return stamps.get(
        tables,
        () ->
            database
                .list(
                    PostgresCatalog.about(tables, STAMPS, name),
                    row -> Map.entry(tables.get(row.getInt("n") - 1), row.getString("stamp")))
                .stream()
                .collect(toMap(Map.Entry::getKey, Map.Entry::getValue, (one, same) -> one)));
  }

  /** Those of the tables that have partitions. */
  Set<TableName> partitioned(List<TableName> tables) {
    return Set.copyOf(
        database.list(
            PostgresCatalog.about(
                tables, "SELECT n FROM wanted JOIN pg_partitioned_table ON partrelid = oid"),
            row -> tables.get(row.getInt("n") - 1)));
  }

  Optional<ChangeCapture.Partitions> partitions(TableName table) {
    record Stamped(String stamp, Optional<ChangeCapture.Partition> bounded) {}
    List<Stamped> parts =
        database.list(
            PostgresCatalog.about(List.of(table), PARTITION_STAMPS, name),
            row ->
                new Stamped(
                    row.getString("stamp"),
                    PartitionBounds.parse(
                        row.getString("stamp"),
                        row.getString("attname"),
                        requireNonNullElse(row.getString("bound"), ""))));
    return parts.isEmpty()
        ? Optional.empty()
        : Optional.of(
            new ChangeCapture.Partitions(
                parts.stream()
                    .filter(part -> part.bounded().isEmpty())
                    .map(Stamped::stamp)
                    .collect(joining(" ")),
                parts.stream().flatMap(part -> part.bounded().stream()).toList()));
  }

  /** Makes these tables the members, and returns those whose changes are all being published. */
  Set<TableName> keep(Set<TableName> wanted) {
    // Options and filters that someone else has set would keep changes out of the stream.
    if (!database.list(Sql.of(ALTERED, name), row -> true).isEmpty()) {
      database.executeEvenIfFrozen(
          Sql.of("ALTER PUBLICATION " + Sql.quote(name) + " SET " + OPTIONS));
    }
    members().stream().filter(Member::filtered).forEach(member -> alter("DROP", member.table()));
    Set<TableName> present = members().stream().map(Member::table).collect(toSet());
    // One table to a transaction, so that no lock is held while another is awaited.
    present.stream()
        .filter(table -> !wanted.contains(table))
        .forEach(table -> alter("DROP", table));
    wanted.stream().filter(table -> !present.contains(table)).forEach(table -> alter("ADD", table));

    List<Member> members = members();
    if (!members.stream().allMatch(Member::settled) && olderTransactionsEnded(members)) {
      String oids = members.stream().map(member -> " " + member.oid()).collect(joining());
      database.executeEvenIfFrozen(
          Sql.of("COMMENT ON PUBLICATION " + Sql.quote(name) + " IS '" + COMMENT + oids + "'"));
      members = members();
    }
    return members.stream().filter(Member::settled).map(Member::table).collect(toSet());
  }

  private boolean olderTransactionsEnded(List<Member> members) {
    if (wait == null || !wait.members().equals(members)) {
      wait = new Wait(members, horizon(database));
    }
    return hasPassed(database, wait.horizon());
  }

  /** Every transaction that has written so far is older than this. */
  static long horizon(Database database) {
    return database.one(Sql.of("SELECT pg_current_xact_id()::text"), row -> row.getLong(1));
  }

  static boolean hasPassed(Database database, long horizon) {
    return database.one(
            Sql.of("SELECT pg_snapshot_xmin(pg_current_snapshot())::text"), row -> row.getLong(1))
        > horizon;
  }

  private void alter(String action, TableName table) {
    database.executeEvenIfFrozen(
        Sql.of(
            "ALTER PUBLICATION "
                + Sql.quote(name)
                + " "
                + action
                + " TABLE ONLY "
                + Sql.quote(table)));
  }

  private List<Member> members() {
    Set<String> settled = new HashSet<>();
    database.list(
        Sql.of(
            "SELECT coalesce(obj_description(oid, 'pg_publication'), '') FROM pg_publication WHERE"
                + " pubname = ?",
            name),
        row -> Collections.addAll(settled, StringUtils.split(row.getString(1))));
    return database.list(
        Sql.of(MEMBERS, name),
        row ->
            new Member(
                row.getLong("oid"),
                new TableName(row.getString("nspname"), row.getString("relname")),
                row.getBoolean("filtered"),
                settled.contains(row.getString("oid"))));
  }
}

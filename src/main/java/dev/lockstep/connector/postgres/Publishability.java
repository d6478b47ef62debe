package dev.lockstep.connector.postgres;

import dev.lockstep.model.Projection;
import dev.lockstep.model.TableName;
import dev.lockstep.sql.connection.Database;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Whether a table may join a publication. One with no replica identity must not, or the
 * application's own updates would fail; nor is it worth it for one whose changes would not show its
 * key.
 *
 * @param obstacle why it may not, and what would mend that; null if it may
 * @param owned whether the user owns it, as publishing requires
 */
record Publishability(@Nullable String obstacle, boolean owned, String owner) {
  /**
   * A deferrable unique index lets two rows share a key for a moment, which images cannot follow.
   */
  private static final String PARTS =
      """
      SELECT n, c.oid = wanted.oid AS root, relkind, relpersistence, relispartition, relreplident,
             pg_has_role(relowner, 'USAGE') AS owned, relowner::regrole::text AS owner,
             coalesce((SELECT %s FROM pg_index i WHERE indrelid = c.oid AND indisvalid AND indimmediate
                       AND CASE relreplident WHEN 'i' THEN indisreplident ELSE indisprimary END), '{}') AS identity,
             EXISTS (SELECT FROM pg_index WHERE indrelid = c.oid AND indisunique AND NOT indimmediate) AS deferrable,
             ARRAY(SELECT attname::text FROM pg_attribute WHERE attrelid = c.oid AND attgenerated <> '' AND NOT attisdropped) AS generated,
             relispartition AND EXISTS (SELECT FROM ancestor JOIN wanted other USING (oid) WHERE ancestor.n = wanted.n) AS nested
      FROM wanted JOIN tree USING (n) JOIN pg_class c ON c.oid = tree.oid
      ORDER BY n, root DESC
      """
          .formatted(PostgresCatalog.INDEX_COLUMNS);

  /** The table itself, or one of its partitions. */
  private record Part(
      int table,
      boolean root,
      String kind,
      boolean logged,
      boolean partition,
      String replicaIdentity,
      List<String> identity,
      List<String> generated,
      boolean deferrable,
      boolean nested,
      boolean owned,
      String owner) {}

  /** For each of the tables that exists. */
  static Map<TableName, Publishability> of(Database database, List<Projection> tables) {
    List<TableName> names = tables.stream().map(table -> table.table().name()).toList();
    Map<TableName, Publishability> results = new LinkedHashMap<>();
    database.list(PostgresCatalog.about(names, PARTS), Publishability::part).stream()
        .collect(Collectors.groupingBy(Part::table, TreeMap::new, Collectors.toList()))
        .forEach(
            (index, parts) ->
                results.merge(
                    names.get(index),
                    new Publishability(
                        obstacle(tables.get(index), parts),
                        parts.get(0).owned(),
                        parts.get(0).owner()),
                    (one, other) -> one.obstacle() == null ? other : one));
    return results;
  }

  boolean allowed() {
    return obstacle == null && owned;
  }

  private static @Nullable String obstacle(Projection table, List<Part> parts) {
    Part root = parts.get(0);
    if (parts.stream()
        .anyMatch(part -> !part.logged() || !Set.of("r", "p").contains(part.kind()))) {
      return "it is a view, or is unlogged or foreign in whole or in part";
    }
    if (parts.stream().anyMatch(part -> !part.root() && !part.partition())) {
      return "other tables inherit from it";
    }
    if (root.nested()) {
      return "it is a partition of another watched table";
    }
    if (!table.keyIsUnique()
        || table.keyFields().stream()
            .anyMatch(field -> field.column().nullable() || field.column().generatedAs() != null)) {
      return "it has no replica identity that covers a unique key. Give it a primary key";
    }
    // A publication outlives an upgrade, so this holds for older servers too.
    if (parts.stream()
        .anyMatch(
            part ->
                part.generated().stream()
                    .anyMatch(
                        column ->
                            part.replicaIdentity().equals("f")
                                || part.identity().contains(column)))) {
      return "its replica identity holds a generated column, so PostgreSQL 18 would refuse its"
          + " updates. Use a primary key without one, and REPLICA IDENTITY DEFAULT";
    }
    if (root.kind().equals("p")
        && (root.identity().isEmpty() || root.replicaIdentity().equals("i"))) {
      return "a new partition would have no replica identity. Give it a primary key, and REPLICA"
          + " IDENTITY DEFAULT";
    }
    boolean covered =
        parts.stream()
            .allMatch(
                part ->
                    switch (part.replicaIdentity()) {
                      case "f" -> !part.deferrable();
                      case "n" -> false;
                      default -> part.identity().containsAll(table.keyNames());
                    });
    return covered
        ? null
        : "its replica identity does not cover the key. Give it a primary key that is not"
            + " deferrable and REPLICA IDENTITY DEFAULT, or use REPLICA IDENTITY FULL";
  }

  private static Part part(ResultSet row) throws SQLException {
    return new Part(
        row.getInt("n") - 1,
        row.getBoolean("root"),
        row.getString("relkind"),
        row.getString("relpersistence").equals("p"),
        row.getBoolean("relispartition"),
        row.getString("relreplident"),
        Database.strings(row, "identity"),
        Database.strings(row, "generated"),
        row.getBoolean("deferrable"),
        row.getBoolean("nested"),
        row.getBoolean("owned"),
        row.getString("owner"));
  }
}

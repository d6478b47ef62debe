package dev.lockstep.connector.postgres;

import dev.lockstep.model.TableName;
import dev.lockstep.sql.Sql;
import dev.lockstep.sql.connection.Database;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Says when two servers are certain to sort text alike. A collation's name alone does not. */
final class Collations {
  private static final long DEFAULT = 100;
  private static final Set<String> BYTEWISE = Set.of("C", "POSIX");

  /** The catalogs' column names differ between versions, so they are read through JSON. */
  private static final String USED =
      """
      SELECT DISTINCT o.oid, collisdeterministic, current_setting('server_encoding') AS encoding,
             CASE WHEN o.oid = 100 THEN coalesce(d->>'datlocprovider', 'c') ELSE collprovider::text END AS provider,
             CASE WHEN o.oid = 100 THEN coalesce(d->>'datlocale', d->>'daticulocale', d->>'datcollate')
                  ELSE coalesce(c->>'colllocale', c->>'colliculocale', c->>'collcollate') END AS locale,
             CASE WHEN o.oid = 100 THEN d->>'daticurules' ELSE c->>'collicurules' END AS rules,
             CASE WHEN o.oid <> 100 THEN pg_collation_actual_version(o.oid) END AS version,
             d->'datcollversion' IS NOT NULL AS default_has_version
      FROM (SELECT DISTINCT attcollation FROM wanted JOIN pg_attribute ON attrelid = wanted.oid) AS used
        JOIN pg_collation o ON o.oid = attcollation,
           to_jsonb(o) AS c, (SELECT to_jsonb(db) FROM pg_database db WHERE datname = current_database()) AS db(d)
      """;

  private static final String DEFAULT_VERSION =
      "SELECT pg_database_collation_actual_version(oid) FROM pg_database WHERE datname ="
          + " current_database()";

  private record Collation(
      long oid,
      boolean deterministic,
      String encoding,
      String provider,
      String locale,
      @Nullable String rules,
      @Nullable String version,
      boolean defaultHasVersion) {}

  private Collations() {}

  /** By oid, a token for each of the tables' collations whose order can be pinned down. */
  static Map<Long, String> of(Database database, List<TableName> tables) {
    Map<Long, String> tokens = new HashMap<>();
    for (Collation each : database.list(PostgresCatalog.about(tables, USED), Collations::read)) {
      String version =
          each.oid() == DEFAULT && each.defaultHasVersion()
              ? database
                  .one(Sql.of(DEFAULT_VERSION), row -> Optional.ofNullable(row.getString(1)))
                  .orElse(null)
              : each.version();
      if (!each.provider().equals("i")
          && (BYTEWISE.contains(each.locale()) || goesByCodePoints(database, each))) {
        tokens.put(each.oid(), "bytes " + each.encoding());
      } else if (version != null && each.deterministic()) {
        tokens.put(
            each.oid(),
            String.join(
                " ",
                each.provider(),
                each.locale(),
                String.valueOf(each.rules()),
                version,
                each.encoding()));
      }
    }
    return tokens;
  }

  /** C.UTF-8 has no version, and some older C libraries got it wrong in the higher planes. */
  private static boolean goesByCodePoints(Database database, Collation collation) {
    if (!collation.locale().matches("(?i)C\\.utf-?8") || !collation.encoding().equals("UTF8")) {
      return false;
    }
    String name =
        database.one(
            Sql.of("SELECT ?::bigint::oid::regcollation::text", collation.oid()),
            row -> row.getString(1));
    return database.one(
        Sql.of(
            """
            SELECT array_agg(c ORDER BY chr(c) COLLATE %s) = array_agg(c ORDER BY c)
            FROM (SELECT generate_series(1, 767) UNION SELECT generate_series(1023, 1114111, 1024)) AS s(c)
            WHERE c NOT BETWEEN 55296 AND 57343
            """
                .formatted(name)),
        row -> row.getBoolean(1));
  }

  private static Collation read(ResultSet row) throws SQLException {
    return new Collation(
        row.getLong("oid"),
        row.getBoolean("collisdeterministic"),
        row.getString("encoding"),
        row.getString("provider"),
        row.getString("locale"),
        row.getString("rules"),
        row.getString("version"),
        row.getBoolean("default_has_version"));
  }
}

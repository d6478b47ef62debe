package dev.lockstep.connector.postgres;

import static java.util.stream.Collectors.joining;

import dev.lockstep.model.TableName;
import dev.lockstep.sql.Sql;
import dev.lockstep.sql.connection.Database;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Keeps what a query of the catalogs said about many tables, for as long as no row of those
 * catalogs has changed. Every change gives a row a new {@code xmin}, and summing those costs far
 * less than the query.
 */
final class CatalogCache<T> {
  /** For fewer, the query costs less than the sums. */
  private static final int MANY_TABLES = 100;

  private record Kept<T>(List<TableName> tables, String version, T answer) {}

  private final Database database;
  private final Sql version;
  private @Nullable Kept<T> kept;

  /** {@code catalogs} are all that the query reads, each with any condition on its rows. */
  CatalogCache(Database database, String... catalogs) {
    this.database = database;
    this.version =
        Sql.of(
            Stream.of(catalogs)
                .map(
                    catalog ->
                        "(SELECT count(*) || ' ' || coalesce(sum(xmin::text::bigint), 0) FROM "
                            + catalog
                            + ")")
                .collect(joining(", ", "SELECT concat_ws(' ', pg_postmaster_start_time(), ", ")")));
  }

  T get(List<TableName> tables, Supplier<T> query) {
    if (tables.size() < MANY_TABLES) {
      return query.get();
    }
    // It is read first, so that an answer is never older than its version.
    String now = database.one(version, row -> row.getString(1));
    if (kept == null || !kept.version().equals(now) || !kept.tables().equals(tables)) {
      kept = new Kept<>(tables, now, query.get());
    }
    return kept.answer();
  }
}

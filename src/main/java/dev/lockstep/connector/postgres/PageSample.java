package dev.lockstep.connector.postgres;

import dev.lockstep.model.TableSchema;
import dev.lockstep.sql.FilteredTable;
import dev.lockstep.sql.Sql;
import dev.lockstep.sql.connection.Database;
import dev.lockstep.sql.read.RangeQueries;
import java.util.List;
import java.util.Optional;

/** Samples a table's keys by fetching rows at evenly spaced places in its pages. */
record PageSample(Database database, FilteredTable relation) {
  /** The row's address needs the privilege on the whole table, not just on its columns. */
  private static final String PAGES =
      """
      SELECT max(size), sum(size)::bigint, (SELECT has_table_privilege(oid, 'SELECT') FROM wanted)
      FROM tree, LATERAL (
        SELECT pg_relation_size(oid) / current_setting('block_size')::int AS size) AS s
      """;

  /** The jitter keeps a step from always meeting one place in a page, which updates may empty. */
  private static final String PLACES =
      """
      t.ctid = ANY(ARRAY(
        SELECT concat('(', place / %1$d, ',', place %% %1$d + 1, ')')::tid
        FROM generate_series(%2$d / 2, %3$d::bigint, %2$d) AS even,
          LATERAL (SELECT even + (hashint8(even) & 65535) %% least(%1$d, %2$d) AS place) AS p))\
      """;

  /** More than a page can hold. */
  private static final int FIRST_ROWS = 300;

  /** A table of so few rows to a step and page is left as one leaf. */
  private static final int FEW_ROWS_A_PAGE = 32;

  private record Pages(long largest, long all, boolean addressable) {}

  /** See {@link RangeQueries#sample}. */
  Optional<RangeQueries.Sample> after(Sql condition, int step) {
    TableSchema table = relation.projection().table();
    if (!table.stored()) {
      return Optional.empty();
    }
    Pages pages =
        database.one(
            PostgresCatalog.about(List.of(table.name()), PAGES),
            row -> new Pages(row.getLong(1), row.getLong(2), row.getBoolean(3)));
    if (pages.all() * FEW_ROWS_A_PAGE <= step) {
      return Optional.of(new RangeQueries.Sample.Known(List.of()));
    }
    if (!pages.addressable()) {
      return Optional.empty();
    }
    String from = " FROM " + Sql.quote(table.name()) + " AS t";
    int rowsAPage =
        database.one(
            Sql.of(
                "SELECT coalesce(max((ctid::text::point)[1]), 1)::int FROM (SELECT t.ctid%s LIMIT %d) AS t"
                    .formatted(from, FIRST_ROWS)),
            row -> row.getInt(1));
    boolean manySmallParts =
        pages.largest() * rowsAPage < step && pages.all() * rowsAPage > 2L * step;
    if (manySmallParts || pages.all() * rowsAPage / step > RangeQueries.MAX_SAMPLED) {
      return Optional.empty();
    }
    String key = relation.keyValues();
    return Optional.of(
        new RangeQueries.Sample.Query(
            List.of(PostgresRangeQueries.only("tidscan")),
            condition.within(
                "SELECT DISTINCT %s%s WHERE %s AND "
                    .formatted(
                        key, from, PLACES.formatted(rowsAPage, step, pages.largest() * rowsAPage)),
                " ORDER BY " + key)));
  }
}

package dev.lockstep.plan;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import dev.lockstep.compare.Comparison;
import dev.lockstep.model.Column;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.PairDefinition;
import dev.lockstep.model.Projection;
import dev.lockstep.model.Side;
import dev.lockstep.model.TableName;
import dev.lockstep.model.TableSchema;
import dev.lockstep.model.spec.Filter;
import dev.lockstep.model.spec.Scope;
import dev.lockstep.model.spec.TablePair;
import dev.lockstep.spi.Keyspace;
import dev.lockstep.spi.Stores;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Finds the filters that hide every row. Tables of which nothing is compared are not equal. */
public record EmptyFilters(Stores stores) {
  private static final String IF_MEANT =
      "If that is meant, give --allow-empty-tables, or allow-empty-tables: true in a config";

  private static final Keyspace.Options ANY_KEY =
      new Keyspace.Options(
          Keyspace.Depth.TYPES,
          0,
          false,
          Duration.ZERO,
          Keyspace.Options.BATCH,
          Keyspace.Options.BATCH_BYTES,
          1);

  /** Fails if the soft-delete column marks every row of a side that has some. */
  public void requireLiveRows(Comparison table) {
    for (Side side : Side.values()) {
      Projection rows = table.projection(side);
      String mark = rows.filter().softDelete();
      if (mark != null
          && !hasRows(side, rows, Filter.NONE.deletedBy(mark))
          && hasRows(side, rows, Filter.NONE)) {
        throw new LockstepException(
            "column %s marks every row of %s on the %s as deleted, so none would be compared. Where live rows hold a value such as 9999-12-31, use a where condition instead. %s"
                .formatted(mark, rows.table().name(), side, IF_MEANT));
      }
    }
  }

  /**
   * A sentence for each entry of the user's list whose conditions no row meets, though its tables
   * have rows. Entries with a table that is known to have such a row are not asked.
   */
  public List<String> unmetConditions(List<TablePair> pairs, Predicate<TablePair> knownToMatch) {
    return pairs.stream()
        .filter(
            pair ->
                Stream.of(Side.values())
                    .anyMatch(side -> pair.scope().filter(side).where() != null))
        .collect(groupingBy(TablePlanner::entryOf, LinkedHashMap::new, Collectors.toList()))
        .values()
        .stream()
        .filter(
            entry ->
                entry.stream().noneMatch(knownToMatch)
                    && entry.stream().noneMatch(pair -> hasRows(pair, true))
                    && entry.stream().anyMatch(pair -> hasRows(pair, false)))
        .map(entry -> entry.get(0))
        .map(
            pair ->
                "%s: no row on either side meets the condition, so nothing is compared. Check it. %s"
                    .formatted(
                        pair.byWildcard() ? new TableName(pair.source().schema(), "*") : pair.id(),
                        IF_MEANT))
        .toList();
  }

  /**
   * A sentence for each table that is split over several targets, and has rows that belong in none.
   */
  public List<String> unassignedRows(List<TablePair> pairs) {
    return pairs.stream()
        .filter(pair -> pair.sharding().split())
        .collect(groupingBy(TablePair::source, LinkedHashMap::new, Collectors.toList()))
        .values()
        .stream()
        .filter(this::hasUnassignedRows)
        .map(
            parts ->
                "%s is split, and has rows that meet none of its conditions, so they are compared with no target. Widen one, and mind NULLs. %s"
                    .formatted(parts.get(0).source(), IF_MEANT))
        .toList();
  }

  private boolean hasUnassignedRows(List<TablePair> parts) {
    String any =
        parts.stream()
            .map(part -> "(" + part.scope().sourceFilter().where() + "\n)")
            .collect(joining(" OR "));
    TableSchema table = stores.describe(parts.get(0)).source();
    return hasRows(
        Side.SOURCE,
        table,
        table.columns().get(0),
        new Filter("CASE WHEN " + any + " THEN 1 ELSE 0 END = 0", null));
  }

  private boolean hasRows(TablePair pair, boolean meetingCondition) {
    Function<Side, Filter> filter =
        side -> new Filter(meetingCondition ? pair.scope().filter(side).where() : null, null);
    TablePair asked =
        pair.with(Scope.WHOLE.filtered(filter.apply(Side.SOURCE), filter.apply(Side.TARGET)));
    Optional<Keyspace> keyspace = stores.keyspace(asked, ANY_KEY);
    if (keyspace.isPresent()) {
      return Stream.generate(keyspace.get().scan()::next)
          .takeWhile(Optional::isPresent)
          .anyMatch(page -> page.orElseThrow().size() > 0);
    }
    PairDefinition tables = stores.describe(pair);
    return Stream.of(Side.values())
        .anyMatch(
            side -> {
              TableSchema table = tables.on(side);
              return hasRows(side, table, table.columns().get(0), filter.apply(side));
            });
  }

  private boolean hasRows(Side side, Projection rows, Filter filter) {
    return hasRows(side, rows.table(), rows.keyFields().get(0).column(), filter);
  }

  private boolean hasRows(Side side, TableSchema table, Column any, Filter filter) {
    return stores
        .reader(
            side,
            new Projection(table, List.of(Projection.Field.asStored(any)), List.of(0), filter))
        .hasRows();
  }
}

package dev.lockstep.connector.bigquery;

import dev.lockstep.model.Column;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.TableSchema;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/**
 * Finds a condition that every row meets, and that satisfies the tables which demand a filter on
 * their partitions. A view hides those tables and may rename their columns, so dry runs are asked.
 */
final class PartitionFilters {
  private static final Pattern DEMAND =
      Pattern.compile(
          "Cannot query over table '.*' without a filter over column\\(s\\) (.*) that can be used");
  private static final Set<TypeMapping> PARTITIONING =
      EnumSet.of(TypeMapping.DATE, TypeMapping.DATETIME, TypeMapping.TIMESTAMP, TypeMapping.INT64);
  private static final Column INGESTION =
      new Column("_PARTITIONTIME", TypeMapping.TIMESTAMP.plain(), true, null, null, null);

  private final BigQueryService service;
  private final QueryRunner queries;
  private final Map<List<Object>, List<String>> found = new ConcurrentHashMap<>();

  PartitionFilters(BigQueryService service, QueryRunner queries) {
    this.service = service;
    this.queries = queries;
  }

  /** The conditions that the table needs, on its own columns. Most need none. */
  List<String> of(TableSchema table) {
    return found.computeIfAbsent(List.of(table.name(), table.columns()), unused -> search(table));
  }

  private List<String> search(TableSchema table) {
    List<String> conditions = new ArrayList<>();
    Optional<MatchResult> demand = demand(table, conditions);
    List<Column> candidates = new ArrayList<>(table.columns());
    candidates.removeIf(column -> !PARTITIONING.contains(TypeMapping.of(column.type())));
    while (demand.isPresent()) {
      String named = demand.get().group(1);
      if (named.contains(INGESTION.name()) && table.stored() && conditions.isEmpty()) {
        candidates.add(INGESTION);
      }
      if (candidates.isEmpty()) {
        throw new LockstepException(
            "%s needs a filter on the partitions by %s, and has no column that gives one. Have the view select that column, or filter on it"
                .formatted(table.name(), named));
      }
      Column next =
          candidates.stream()
              .filter(column -> named.contains("'" + column.name() + "'"))
              .findFirst()
              .orElse(candidates.get(0));
      candidates.remove(next);
      conditions.add(alwaysTrue(next));
      demand = demand(table, conditions);
    }
    return conditions;
  }

  private static String alwaysTrue(Column column) {
    TypeMapping type = TypeMapping.of(column.type());
    return "(%s IS NULL OR %1$s >= %s)"
        .formatted(
            column.equals(INGESTION) ? column.name() : Quoting.name(column.name()),
            type == TypeMapping.INT64 ? Long.toString(Long.MIN_VALUE) : type + " '0001-01-01'");
  }

  private Optional<MatchResult> demand(TableSchema table, List<String> conditions) {
    try {
      queries.plan(
          service.id(table.name()).getDataset(),
          "SELECT COUNT(*) FROM "
              + new BigQueryDialect(service, null).table(table.name())
              + (conditions.isEmpty() ? "" : " WHERE " + String.join(" AND ", conditions)));
      return Optional.empty();
    } catch (LockstepException refused) {
      return Optional.of(
          DEMAND.matcher(refused.getMessage()).results().findFirst().orElseThrow(() -> refused));
    }
  }
}

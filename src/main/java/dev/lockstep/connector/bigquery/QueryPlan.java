package dev.lockstep.connector.bigquery;

import static java.util.Objects.requireNonNullElse;

import com.google.api.services.bigquery.model.Job;
import com.google.api.services.bigquery.model.JobConfiguration;
import com.google.api.services.bigquery.model.JobConfigurationQuery;
import com.google.api.services.bigquery.model.JobReference;
import com.google.api.services.bigquery.model.JobStatistics2;
import com.google.api.services.bigquery.model.RowLevelSecurityStatistics;
import com.google.cloud.bigquery.TableId;
import com.google.cloud.bigquery.spi.v2.BigQueryRpc;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a dry run tells of a query.
 *
 * @param bytes that it would process; null where row-level security hides them
 * @param tables that it reads, also through views
 * @param location in which it would run
 */
record QueryPlan(@Nullable Long bytes, List<TableId> tables, String location) {
  /**
   * Fails if the query is not valid. It goes past the client's own classes, which drop the mark of
   * row-level security.
   *
   * @param location null to have the service find it by the query's tables
   */
  static QueryPlan of(BigQueryService service, @Nullable String location, String sql) {
    Job asked =
        new Job()
            .setJobReference(
                new JobReference().setProjectId(service.login().project()).setLocation(location))
            .setConfiguration(
                new JobConfiguration()
                    .setDryRun(true)
                    .setQuery(new JobConfigurationQuery().setQuery(sql).setUseLegacySql(false)));
    Job job =
        service.call(
            client -> ((BigQueryRpc) client.getOptions().getRpc()).create(asked, Map.of()));
    JobStatistics2 query = job.getStatistics().getQuery();
    List<TableId> tables =
        Stream.ofNullable(query.getReferencedTables())
            .flatMap(List::stream)
            .map(
                table -> TableId.of(table.getProjectId(), table.getDatasetId(), table.getTableId()))
            .toList();
    RowLevelSecurityStatistics security = job.getStatistics().getRowLevelSecurityStatistics();
    Long bytes = query.getTotalBytesProcessed();
    boolean hidden =
        (security != null && Boolean.TRUE.equals(security.getRowLevelSecurityApplied()))
            || (bytes == null && !tables.isEmpty());
    return new QueryPlan(
        hidden ? null : requireNonNullElse(bytes, 0L),
        tables,
        requireNonNullElse(job.getJobReference().getLocation(), ""));
  }
}

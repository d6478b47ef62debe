package dev.lockstep.connector.bigquery;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.cloud.bigquery.BigQuery;
import com.google.cloud.bigquery.FieldValue;
import com.google.cloud.bigquery.Job;
import com.google.cloud.bigquery.JobId;
import com.google.cloud.bigquery.JobInfo;
import com.google.cloud.bigquery.JobStatistics;
import com.google.cloud.bigquery.QueryJobConfiguration;
import com.google.cloud.bigquery.TableId;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.lockstep.model.ByteSizes;
import dev.lockstep.spi.BillingBudget;
import dev.lockstep.spi.CommandBillingBudget;
import dev.lockstep.spi.Store;
import dev.lockstep.sql.SqlStore;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Runs queries within a budget. Safe for use by several threads. */
final class QueryRunner {
  /** A query's rows, which the service keeps for a day and hands over for nothing. */
  @FunctionalInterface
  interface Result {
    void forEach(Consumer<List<@Nullable String>> action);
  }

  private static final long MEBIBYTE = 1 << 20;

  /** Billed for each table that a query reads anything of. */
  private static final long MIN_BILLED = 10 * MEBIBYTE;

  /** The service also ends a page at about 10 MB. */
  private static final long PAGE_ROWS = 50_000;

  private final BigQueryService service;
  private volatile BillingBudget budget = new CommandBillingBudget(Long.MAX_VALUE);
  private volatile Store.Observer observer = (query, plan) -> {};

  QueryRunner(BigQueryService service) {
    this.service = service;
  }

  void spendFrom(BillingBudget newBudget) {
    budget = newBudget;
  }

  void observe(Store.Observer newObserver) {
    observer = newObserver;
  }

  boolean letsRun() {
    return observer.letsRun();
  }

  /** The most that a query would be billed, by a dry run. Fails if the query is not valid. */
  long estimate(String dataset, String sql) {
    JobStatistics.QueryStatistics statistics = dryRun(dataset, sql);
    long bytes = requireNonNullElse(statistics.getTotalBytesProcessed(), 0L);
    int tables = requireNonNullElse(statistics.getReferencedTables(), List.of()).size();
    return bytes == 0
        ? 0
        : Math.max((bytes + MEBIBYTE - 1) / MEBIBYTE * MEBIBYTE, Math.max(1, tables) * MIN_BILLED);
  }

  JobStatistics.QueryStatistics dryRun(String dataset, String sql) {
    JobInfo job = JobInfo.of(service.newJobId(dataset), configure(sql).setDryRun(true).build());
    return service.call(client -> client.create(job)).getStatistics();
  }

  /** Runs a query whose columns are all scalars. */
  @CanIgnoreReturnValue
  Result run(String dataset, String sql) {
    long estimate = estimate(dataset, sql);
    observer.before(sql, () -> "it bills up to " + ByteSizes.print(estimate));
    if (!observer.letsRun()) {
      return action -> {};
    }
    JobId id = service.newJobId(dataset);
    BillingBudget charged = budget;
    start(id, sql, charged.reserve(estimate));
    // A query whose end is not seen stays charged at its estimate.
    Job job = service.await(id);
    charged.settle(
        estimate,
        requireNonNullElse(
            job.<JobStatistics.QueryStatistics>getStatistics().getTotalBytesBilled(), 0L));
    TableId rows = job.<QueryJobConfiguration>getConfiguration().getDestinationTable();
    return action ->
        service.forEach(
            client -> client.listTableData(rows, BigQuery.TableDataListOption.pageSize(PAGE_ROWS)),
            row -> action.accept(row.stream().<@Nullable String>map(QueryRunner::text).toList()));
  }

  /** Starts statements as one transaction, and charges them at their estimates. */
  void startScript(JobId id, List<String> statements, String dataset) {
    long estimate = statements.stream().mapToLong(statement -> estimate(dataset, statement)).sum();
    start(
        id,
        "BEGIN TRANSACTION;\n" + String.join(";\n", statements) + ";\nCOMMIT TRANSACTION;",
        budget.reserve(estimate));
  }

  private void start(JobId id, String sql, long maxBilled) {
    QueryJobConfiguration.Builder query = configure(sql);
    // The service takes a limit of 0 for none, and no budget is as large as the greatest long.
    if (maxBilled < Long.MAX_VALUE / 2) {
      query.setMaximumBytesBilled(Math.max(1, maxBilled));
    }
    service.create(client -> client.create(JobInfo.of(id, query.build())));
  }

  private static QueryJobConfiguration.Builder configure(String sql) {
    return QueryJobConfiguration.newBuilder(sql)
        .setUseLegacySql(false)
        .setLabels(Map.of("tool", "lockstep"));
  }

  private static @Nullable String text(FieldValue value) {
    return value.isNull() ? null : value.getStringValue();
  }

  /** The time by the service's clock, in microseconds. */
  long now(String dataset) {
    if (!observer.letsRun()) {
      return SqlStore.byClock().offset();
    }
    List<Long> times = new ArrayList<>();
    run(dataset, "SELECT UNIX_MICROS(CURRENT_TIMESTAMP())")
        .forEach(row -> times.add(Long.valueOf(requireNonNull(row.get(0)))));
    return times.get(0);
  }
}

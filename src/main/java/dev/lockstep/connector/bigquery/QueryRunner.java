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
import dev.lockstep.model.Column;
import dev.lockstep.model.LockstepException;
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

  /** Fails if the query is not valid. */
  @CanIgnoreReturnValue
  QueryPlan plan(String dataset, String sql) {
    return QueryPlan.of(service, service.location(dataset), sql);
  }

  /** The most that a query would be billed. Where that is hidden, it is the whole of its tables. */
  private long estimate(QueryPlan plan) {
    long bytes = plan.bytes() != null ? plan.bytes() : wholeOf(plan.tables());
    return bytes == 0
        ? 0
        : Math.max(
            (bytes + MEBIBYTE - 1) / MEBIBYTE * MEBIBYTE,
            Math.max(1, plan.tables().size()) * MIN_BILLED);
  }

  private long wholeOf(List<TableId> tables) {
    List<Long> sizes = tables.stream().flatMap(table -> service.bytesOf(table).stream()).toList();
    if ((tables.isEmpty() || sizes.size() < tables.size()) && isLimit(budget.reserve(0))) {
      throw new LockstepException(
          "row-level security hides what the next query would bill, and the sizes of its tables"
              + " cannot be seen, so no limit on bytes billed can be kept. Grant the account"
              + " BigQuery Metadata Viewer on the tables that it reads");
    }
    return sizes.stream().mapToLong(Long::longValue).sum();
  }

  /** No budget is as large as the greatest long. */
  private static boolean isLimit(long bytes) {
    return bytes < Long.MAX_VALUE / 2;
  }

  /** The columns that a query would give. */
  List<Column> columns(String dataset, String sql) {
    JobInfo job = JobInfo.of(service.newJobId(dataset), configure(sql).setDryRun(true).build());
    return service
        .call(client -> client.create(job))
        .<JobStatistics.QueryStatistics>getStatistics()
        .getSchema()
        .getFields()
        .stream()
        .map(TypeMapping::column)
        .toList();
  }

  /** Runs a query whose columns are all scalars. */
  @CanIgnoreReturnValue
  Result run(String dataset, String sql) {
    QueryPlan plan = plan(dataset, sql);
    long estimate = estimate(plan);
    observer.before(
        sql,
        () ->
            plan.bytes() == null
                ? "row-level security hides its bill, which counts as " + ByteSizes.print(estimate)
                : "it bills up to " + ByteSizes.print(estimate));
    if (!observer.letsRun()) {
      return action -> {};
    }
    JobId id = service.newJobId(dataset);
    BillingBudget charged = budget;
    start(id, sql, charged.reserve(estimate));
    // A query whose end or bill is not seen stays charged at its estimate.
    Job job = service.await(id);
    Long billed = job.<JobStatistics.QueryStatistics>getStatistics().getTotalBytesBilled();
    if (plan.bytes() != null) {
      charged.settle(estimate, requireNonNullElse(billed, 0L));
    }
    TableId rows = job.<QueryJobConfiguration>getConfiguration().getDestinationTable();
    return action ->
        service.forEach(
            client -> client.listTableData(rows, BigQuery.TableDataListOption.pageSize(PAGE_ROWS)),
            row -> action.accept(row.stream().<@Nullable String>map(QueryRunner::text).toList()));
  }

  /** Starts statements as one transaction, and charges them at their estimates. */
  void startScript(JobId id, List<String> statements, String dataset) {
    long estimate =
        statements.stream().mapToLong(statement -> estimate(plan(dataset, statement))).sum();
    start(
        id,
        "BEGIN TRANSACTION;\n" + String.join(";\n", statements) + ";\nCOMMIT TRANSACTION;",
        budget.reserve(estimate));
  }

  private void start(JobId id, String sql, long maxBilled) {
    QueryJobConfiguration.Builder query = configure(sql);
    // The service takes a limit of 0 for none.
    if (isLimit(maxBilled)) {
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

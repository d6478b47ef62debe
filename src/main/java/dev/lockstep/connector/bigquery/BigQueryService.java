package dev.lockstep.connector.bigquery;

import com.google.api.gax.paging.Page;
import com.google.cloud.bigquery.BigQuery;
import com.google.cloud.bigquery.BigQueryError;
import com.google.cloud.bigquery.BigQueryException;
import com.google.cloud.bigquery.Dataset;
import com.google.cloud.bigquery.DatasetId;
import com.google.cloud.bigquery.Job;
import com.google.cloud.bigquery.JobId;
import com.google.cloud.bigquery.JobStatus;
import com.google.cloud.bigquery.Table;
import com.google.cloud.bigquery.TableId;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.failsafe.Failsafe;
import dev.failsafe.RetryPolicy;
import dev.lockstep.model.Endpoint;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.Side;
import dev.lockstep.model.TableName;
import dev.lockstep.model.UnavailableException;
import dev.lockstep.model.spec.TablePair;
import dev.lockstep.sql.SqlStore;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.commons.lang3.Strings;
import org.jspecify.annotations.Nullable;

/** Calls the service, and explains what it answers. Safe for use by several threads. */
final class BigQueryService {
  private static final int CONFLICT = 409;

  /** A limit on a table's operations lasts ten seconds, and these waits outlast it. */
  private static final RetryPolicy<Object> WHILE_BUSY =
      RetryPolicy.builder()
          .handleIf(
              failure ->
                  failure instanceof UnavailableException && !ServiceErrors.isPagingQuota(failure))
          .withBackoff(Duration.ofMillis(500), Duration.ofSeconds(8))
          .withJitter(0.2)
          .withMaxRetries(5)
          .build();

  /** The quota on reading results is by the minute, and giving up would bill the query again. */
  private static final RetryPolicy<Object> WHILE_OVER_QUOTA =
      RetryPolicy.builder()
          .handleIf(ServiceErrors::isPagingQuota)
          .withBackoff(Duration.ofSeconds(1), Duration.ofSeconds(30))
          .withJitter(0.2)
          .withMaxRetries(8)
          .build();

  private static final RetryPolicy<Job> UNTIL_DONE =
      RetryPolicy.<Job>builder()
          .handleResultIf(
              job -> job != null && !job.getStatus().getState().equals(JobStatus.State.DONE))
          .abortOn(failure -> true)
          .withBackoff(Duration.ofMillis(50), Duration.ofSeconds(2), 1.5)
          .withMaxRetries(-1)
          .build();

  private final Side side;
  private final Endpoint endpoint;
  private final BigQueryLogin login;
  private final Map<String, String> locations = new ConcurrentHashMap<>();
  private final Map<TableName, TableId> restored = new ConcurrentHashMap<>();
  private @Nullable BigQuery client;

  BigQueryService(Side side, Endpoint endpoint) {
    this.side = side;
    this.endpoint = endpoint;
    this.login = BigQueryLogin.of(endpoint);
  }

  BigQueryLogin login() {
    return login;
  }

  String project() {
    return endpoint.host();
  }

  /** The URL's dataset, or empty. */
  String dataset() {
    return endpoint.database();
  }

  TableId id(TableName table) {
    return restored.getOrDefault(
        table,
        TableId.of(
            project(), Strings.CS.removeStart(table.schema(), TablePair.BESIDE), table.name()));
  }

  /** Has a name stand for another table from now on. */
  void redirect(TableName table, TableId to) {
    restored.put(table, to);
  }

  /** Makes a call that may be repeated while its failures pass. */
  @CanIgnoreReturnValue
  <T> T call(Function<BigQuery, T> call) {
    return Failsafe.with(WHILE_OVER_QUOTA, WHILE_BUSY)
        .get(
            () -> {
              try {
                return call.apply(client());
              } catch (BigQueryException failure) {
                throw explain(failure);
              }
            });
  }

  <T> void forEach(Function<BigQuery, Page<T>> first, Consumer<T> action) {
    for (Page<T> page = call(first); ; ) {
      page.getValues().forEach(action);
      if (!page.hasNextPage()) {
        return;
      }
      Page<T> read = page;
      page = call(unused -> read.getNextPage());
    }
  }

  Optional<Table> table(TableName table) {
    return call(client -> Optional.ofNullable(client.getTable(id(table))));
  }

  /** Empty if the account may not see the table, as one that is behind an authorized view. */
  Optional<Long> bytesOf(TableId table) {
    return call(
        client -> {
          try {
            return Optional.ofNullable(client.getTable(table)).map(Table::getNumBytes);
          } catch (BigQueryException failure) {
            if (!ServiceErrors.isDenial(failure)) {
              throw failure;
            }
            return Optional.empty();
          }
        });
  }

  Table require(TableName table) {
    return table(table).orElseThrow(() -> SqlStore.noSuchTable(side, table));
  }

  /** Where a dataset lies, and so where its jobs run. Fails if there is no such dataset. */
  String location(String dataset) {
    return locations.computeIfAbsent(
        dataset,
        unused ->
            call(client -> Optional.ofNullable(client.getDataset(DatasetId.of(project(), dataset))))
                .map(Dataset::getLocation)
                .orElseThrow(
                    () ->
                        new LockstepException(
                            "BigQuery has no dataset %s in the project %s. Check both names, or create it: bq mk --dataset %2$s:%1$s"
                                .formatted(dataset, project()))));
  }

  JobId jobId(String dataset, String id) {
    return JobId.newBuilder()
        .setProject(login.project())
        .setLocation(location(dataset))
        .setJob(id)
        .build();
  }

  JobId newJobId(String dataset) {
    return jobId(dataset, "lockstep_" + java.util.UUID.randomUUID());
  }

  /**
   * Creates something that has an id. A conflict means that an earlier try got through after all.
   */
  void create(Consumer<BigQuery> creation) {
    call(
        client -> {
          try {
            creation.accept(client);
            return true;
          } catch (BigQueryException failure) {
            if (failure.getCode() != CONFLICT) {
              throw failure;
            }
            return false;
          }
        });
  }

  /**
   * Fails for a job that may not be seen, since to take it for absent would send its rows twice.
   */
  Optional<Job> job(JobId id) {
    return call(
        client -> {
          try {
            return Optional.ofNullable(client.getJob(id));
          } catch (BigQueryException failure) {
            throw ServiceErrors.isDenial(failure)
                ? new LockstepException(
                    "%s does not show this account the job %s:%s.%s, which another may have started. Grant it BigQuery Resource Viewer on the project, or run once as the other account"
                        .formatted(subject(), id.getProject(), id.getLocation(), id.getJob()),
                    failure)
                : failure;
          }
        });
  }

  /** Waits for a job to end, and fails if it did. */
  @CanIgnoreReturnValue
  Job await(JobId id) {
    Job job =
        Failsafe.with(UNTIL_DONE)
            .get(
                () ->
                    job(id)
                        .orElseThrow(
                            () ->
                                new LockstepException(
                                    subject()
                                        + " has lost the job "
                                        + id.getJob()
                                        + ". Try again")));
    BigQueryError error = job.getStatus().getError();
    if (error != null) {
      throw explain(new BigQueryException(List.of(error)));
    }
    return job;
  }

  private synchronized BigQuery client() {
    if (client == null) {
      client = login.connect();
    }
    return client;
  }

  private String subject() {
    return "the " + side + " (" + endpoint + ")";
  }

  private LockstepException explain(BigQueryException failure) {
    return ServiceErrors.explain(subject(), failure);
  }
}

package dev.lockstep.connector.bigquery;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import com.google.cloud.bigquery.CopyJobConfiguration;
import com.google.cloud.bigquery.JobId;
import com.google.cloud.bigquery.JobInfo;
import com.google.cloud.bigquery.Table;
import com.google.cloud.bigquery.TableId;
import dev.lockstep.model.Column;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.TableName;
import dev.lockstep.model.TableSchema;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.apache.commons.lang3.Strings;
import org.jspecify.annotations.Nullable;

/**
 * A table as it was.
 *
 * @param moment to read it at, in microseconds; null where it was restored, and so stands still
 */
record TableSnapshot(TableName table, @Nullable Long moment) {
  private static final Duration KEPT = Duration.ofDays(1);

  /** Time travel in SQL does not reach past a table's deletion, and a copy does. */
  static TableSnapshot of(
      BigQueryService service,
      TableName name,
      Instant moment,
      @Nullable String scratch,
      boolean mayRestore) {
    Optional<Table> present =
        service
            .table(name)
            .filter(
                table -> requireNonNullElse(table.getCreationTime(), 0L) <= moment.toEpochMilli());
    if (present.isPresent()) {
      if (!BigQueryStore.isStored(present.get())) {
        throw new LockstepException(
            name + " keeps no history, as it is not a plain table. Leave the snapshot out");
      }
      return new TableSnapshot(name, ChronoUnit.MICROS.between(Instant.EPOCH, moment));
    }
    if (!mayRestore) {
      throw new LockstepException(
          name + " would have to be restored first, which a dry run does not do");
    }
    if (scratch == null) {
      throw new LockstepException(
          "%s is gone, or was made after %s. To restore what had its name then, give a dataset with --scratch-dataset or BQ_SCRATCH_DATASET"
              .formatted(name, moment));
    }
    String dataset = Strings.CS.removeStart(scratch, service.project() + ".");
    TableId gone = service.id(name);
    TableId restored =
        TableId.of(
            service.project(),
            dataset,
            "lockstep_restored_" + UUID.randomUUID().toString().replace("-", ""));
    JobId id = service.newJobId(dataset);
    CopyJobConfiguration copy =
        CopyJobConfiguration.newBuilder(
                restored,
                TableId.of(
                    gone.getProject(),
                    gone.getDataset(),
                    gone.getTable() + "@" + moment.toEpochMilli()))
            .setDestinationExpirationTime(Instant.now().plus(KEPT).toString())
            .build();
    service.create(client -> client.create(JobInfo.of(id, copy)));
    service.await(id);
    service.redirect(name, restored);
    return new TableSnapshot(name, null);
  }

  /**
   * Today's table with the columns that a query of its past gives. A result has no lengths, scales
   * or collations, so a scalar that still has its type is taken from today.
   */
  static TableSchema withColumns(TableSchema today, List<Column> then) {
    List<Column> columns =
        then.stream()
            .map(
                old ->
                    today.columns().stream()
                        .filter(
                            now ->
                                now.name().equals(old.name())
                                    && now.type().members().isEmpty()
                                    && now.type().stored().equals(old.type().stored()))
                        .findFirst()
                        .orElse(old))
            .toList();
    Set<String> names = columns.stream().map(Column::name).collect(toSet());
    return new TableSchema(
        today.name(),
        columns,
        today.uniqueKeys().stream().filter(names::containsAll).toList(),
        today.indexes(),
        today.estimatedRows(),
        today.stored());
  }
}

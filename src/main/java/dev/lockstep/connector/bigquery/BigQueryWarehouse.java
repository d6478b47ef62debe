package dev.lockstep.connector.bigquery;

import static java.util.Objects.requireNonNullElse;

import com.google.cloud.bigquery.BigQueryError;
import com.google.cloud.bigquery.Clustering;
import com.google.cloud.bigquery.Field;
import com.google.cloud.bigquery.Job;
import com.google.cloud.bigquery.JobId;
import com.google.cloud.bigquery.JobStatistics;
import com.google.cloud.bigquery.JobStatus;
import com.google.cloud.bigquery.Schema;
import com.google.cloud.bigquery.StandardTableDefinition;
import com.google.cloud.bigquery.Table;
import com.google.cloud.bigquery.TableId;
import com.google.cloud.bigquery.TableInfo;
import dev.lockstep.model.Column;
import dev.lockstep.model.Kind;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.Projection;
import dev.lockstep.model.Row;
import dev.lockstep.model.TableName;
import dev.lockstep.spi.write.Warehouse;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** A dataset as the destination of loads. */
final class BigQueryWarehouse implements Warehouse {

  private static final String OWNER = "lockstep_ledger";
  private static final int MAX_CLUSTERING = 4;
  private static final Set<Kind> UNCLUSTERED = EnumSet.of(Kind.BINARY, Kind.FLOAT, Kind.TIME);

  private final BigQueryStore store;
  private final BigQueryService service;

  BigQueryWarehouse(BigQueryStore store) {
    this.store = store;
    this.service = store.service();
  }

  @Override
  public String fullName(TableName table) {
    TableId id = service.id(table);
    return id.getProject() + "." + id.getDataset() + "." + id.getTable();
  }

  @Override
  public Column columnFor(Column source, String name) {
    return ColumnTypeChooser.holding(source, name);
  }

  /** Only the key is required, so that the source can drop a column or let it be NULL. */
  @Override
  public void createOrExtend(TableName name, List<Column> columns, List<String> key) {
    var unused = service.location(service.id(name).getDataset());
    Optional<Table> existing = service.table(name);
    if (existing.isEmpty()) {
      List<String> clustered =
          key.stream()
              .takeWhile(
                  part ->
                      columns.stream()
                          .noneMatch(
                              column ->
                                  column.name().equals(part)
                                      && UNCLUSTERED.contains(column.kind())))
              .limit(MAX_CLUSTERING)
              .toList();
      create(
          TableInfo.of(
              service.id(name),
              StandardTableDefinition.newBuilder()
                  .setSchema(
                      Schema.of(
                          columns.stream()
                              .map(TypeMapping::field)
                              .map(
                                  field ->
                                      key.contains(field.getName())
                                          ? field.toBuilder().setMode(Field.Mode.REQUIRED).build()
                                          : field)
                              .toList()))
                  .setClustering(
                      clustered.isEmpty()
                          ? null
                          : Clustering.newBuilder().setFields(clustered).build())
                  .build()));
      return;
    }
    if (!(existing.get().getDefinition() instanceof StandardTableDefinition definition)) {
      throw new LockstepException(
          fullName(name)
              + " is not a plain table, so nothing can be loaded into it. Choose another name");
    }
    List<Field> fields =
        new ArrayList<>(
            definition.getSchema() == null ? List.of() : definition.getSchema().getFields());
    List<Field> lacking =
        columns.stream()
            .filter(
                column ->
                    fields.stream()
                        .noneMatch(field -> field.getName().equalsIgnoreCase(column.name())))
            .map(TypeMapping::field)
            .toList();
    if (!fields.isEmpty() && lacking.stream().anyMatch(field -> key.contains(field.getName()))) {
      throw new LockstepException(
          "%s lacks a column of the key (%s), so its rows cannot be matched. Give its name there under rename"
              .formatted(fullName(name), String.join(", ", key)));
    }
    if (fields.addAll(lacking)) {
      service.call(
          client ->
              client.update(
                  TableInfo.of(service.id(name), StandardTableDefinition.of(Schema.of(fields)))));
    }
  }

  private void create(TableInfo table) {
    service.create(client -> client.create(table));
  }

  @Override
  public Optional<String> owner(TableName table) {
    return Optional.ofNullable(service.require(table).getLabels()).map(labels -> labels.get(OWNER));
  }

  /** The patch leaves the table's other labels and its definition as they are. */
  @Override
  public void setOwner(TableName table, String owner) {
    service.call(
        client ->
            client.update(
                TableInfo.newBuilder(
                        service.id(table), StandardTableDefinition.newBuilder().build())
                    .setLabels(Map.of(OWNER, owner))
                    .build()));
  }

  @Override
  public RowBatch newBatch(TableName table, Projection rows, boolean replaces) {
    AvroFile file = new AvroFile(rows, replaces);
    return new RowBatch() {
      @Override
      public void add(Row row) {
        file.add(row);
      }

      @Override
      public void drop(Row row) {
        file.drop(row);
      }

      @Override
      public boolean isEmpty() {
        return file.rows() == 0;
      }

      @Override
      public void send(String jobId) {
        JobId id = service.jobId(service.id(table).getDataset(), jobId);
        if (replaces) {
          new RowReplacement(store, table, rows).run(file, id);
        } else {
          new LoadJobUpload(service, table, file).as(id);
        }
      }

      @Override
      public void close() {
        file.close();
      }
    };
  }

  @Override
  public Job job(String id) {
    return service
        .job(service.jobId(service.dataset(), id))
        .map(BigQueryWarehouse::stateOf)
        .orElse(new Absent());
  }

  private static Job stateOf(com.google.cloud.bigquery.Job job) {
    if (!job.getStatus().getState().equals(JobStatus.State.DONE)) {
      return new Running();
    }
    BigQueryError error = job.getStatus().getError();
    if (error != null) {
      return new Failed(
          "the job " + job.getJobId().getJob() + " failed: " + error.getMessage(),
          ServiceErrors.isPassing(error));
    }
    return new Landed(
        job.getStatistics() instanceof JobStatistics.LoadStatistics load
            ? requireNonNullElse(load.getOutputRows(), 0L)
            : 0);
  }
}

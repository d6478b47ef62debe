package dev.lockstep.connector.bigquery;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.google.cloud.bigquery.Field;
import com.google.cloud.bigquery.JobId;
import com.google.cloud.bigquery.Schema;
import com.google.cloud.bigquery.StandardTableDefinition;
import com.google.cloud.bigquery.TableInfo;
import dev.lockstep.model.Column;
import dev.lockstep.model.Kind;
import dev.lockstep.model.Projection;
import dev.lockstep.model.TableName;
import dev.lockstep.sql.Dialect;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;

/** Stages a repair's rows in tables that expire, and swaps them in by one transaction. */
final class RowReplacement {
  /** Begins the name of a table that holds a repair's rows for a while. */
  static final String STAGING = "lockstep_repair_";

  private static final Duration STAGING_LIFE = Duration.ofHours(12);

  private final BigQueryStore store;
  private final BigQueryService service;
  private final Dialect dialect;
  private final TableName table;
  private final String dataset;
  private final List<Column> key;
  private final List<String> loaded;
  private final List<TableName> staged = new ArrayList<>();

  RowReplacement(BigQueryStore store, TableName table, Projection rows) {
    this.store = store;
    this.service = store.service();
    this.dialect = new BigQueryDialect(service, null);
    this.table = table;
    this.dataset = service.id(table).getDataset();
    this.key = rows.keyFields().stream().map(Projection.Field::counterpart).toList();
    this.loaded = rows.fields().stream().map(field -> field.counterpart().name()).toList();
  }

  void run(AvroFile file, JobId id) {
    TableName fresh = stage(file.columns().stream().map(TypeMapping::field).toList());
    new LoadJobUpload(service, fresh, file).andWait();
    store.queries().startScript(id, statements(fresh), dataset);
    service.await(id);
    staged.forEach(name -> service.call(client -> client.delete(service.id(name))));
  }

  private List<String> statements(TableName fresh) {
    String oldRows =
        "FROM %s AS lockstep_old WHERE %s"
            .formatted(
                dialect.table(table),
                store.requiredBy(store.describe(table)).stream()
                    .map(condition -> condition + " AND ")
                    .collect(joining()));
    String replacedRows =
        oldRows
            + "EXISTS (SELECT 1 FROM %s AS lockstep_new WHERE %s)"
                .formatted(dialect.table(fresh), sameKey());
    List<String> statements = new ArrayList<>(List.of("DELETE " + replacedRows));
    // No row of the source has NULL in its key, and no equality finds it.
    key.stream()
        .filter(Column::nullable)
        .forEach(
            part -> statements.add("DELETE " + oldRows + dialect.quote(part.name()) + " IS NULL"));
    String insert =
        "INSERT INTO %s (%s) SELECT %2$s FROM %s AS lockstep_new WHERE NOT %s"
            .formatted(
                dialect.table(table),
                list("%s", loaded),
                dialect.table(fresh),
                AvroFile.GONE.name());

    List<Field> fields =
        requireNonNull(service.require(table).getDefinition().getSchema()).getFields();
    List<String> unloaded =
        fields.stream().map(Field::getName).filter(name -> !isAmong(loaded, name)).toList();
    if (unloaded.isEmpty()) {
      statements.add(insert);
      return statements;
    }
    // Columns that are not loaded are the user's own, so their values are carried to the new rows.
    List<String> keyNames = key.stream().map(Column::name).toList();
    String kept =
        dialect.table(
            stage(
                fields.stream()
                    .filter(
                        field ->
                            isAmong(keyNames, field.getName())
                                || unloaded.contains(field.getName()))
                    .toList()));
    statements.add(
        0,
        "INSERT INTO %s (%s, %s) SELECT %s, %s %s GROUP BY %s"
            .formatted(
                kept,
                list("%s", keyNames),
                list("%s", unloaded),
                list("ANY_VALUE(%s)", keyNames),
                list("ANY_VALUE(%s)", unloaded),
                replacedRows,
                key.stream().map(part -> exact("lockstep_old", part)).collect(joining(", "))));
    statements.add(
        "INSERT INTO %s (%s, %s) SELECT %s, %s FROM %s AS lockstep_new JOIN %s AS lockstep_old ON %s WHERE NOT lockstep_new.%s"
            .formatted(
                dialect.table(table),
                list("%s", loaded),
                list("%s", unloaded),
                list("lockstep_new.%s", loaded),
                list("lockstep_old.%s", unloaded),
                dialect.table(fresh),
                kept,
                sameKey(),
                AvroFile.GONE.name()));
    statements.add(
        insert
            + " AND NOT EXISTS (SELECT 1 FROM %s AS lockstep_old WHERE %s)"
                .formatted(kept, sameKey()));
    return statements;
  }

  private TableName stage(List<Field> fields) {
    TableName name =
        new TableName(dataset, STAGING + UUID.randomUUID().toString().replace("-", ""));
    service.create(
        client ->
            client.create(
                TableInfo.newBuilder(
                        service.id(name), StandardTableDefinition.of(Schema.of(fields)))
                    .setExpirationTime(Instant.now().plus(STAGING_LIFE).toEpochMilli())
                    .build()));
    staged.add(name);
    return name;
  }

  private String sameKey() {
    return key.stream()
        .map(part -> exact("lockstep_new", part) + " = " + exact("lockstep_old", part))
        .collect(joining(" AND "));
  }

  /** Under a collation, which a staging table can get from its dataset, other keys would match. */
  private String exact(String alias, Column part) {
    String value = alias + "." + dialect.quote(part.name());
    return part.kind() == Kind.TEXT ? "CAST(" + value + " AS BYTES)" : value;
  }

  private String list(String pattern, List<String> columns) {
    return columns.stream()
        .map(name -> pattern.formatted(dialect.quote(name)))
        .collect(joining(", "));
  }

  private static boolean isAmong(List<String> columns, String name) {
    return columns.stream().anyMatch(name::equalsIgnoreCase);
  }
}

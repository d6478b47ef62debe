package dev.lockstep.connector.bigquery;

import static java.util.Objects.requireNonNull;

import com.google.cloud.bigquery.JobId;
import com.google.cloud.bigquery.Table;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.Projection;
import dev.lockstep.model.Row;
import dev.lockstep.model.TableName;
import dev.lockstep.spi.write.WriteOperations;
import dev.lockstep.sql.FilteredTable;
import dev.lockstep.sql.Sql;
import dev.lockstep.sql.write.SqlExecutor;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Runs the SQL of writes as jobs, within the store's budget. */
record BigQueryExecutor(BigQueryStore store) implements SqlExecutor {
  @Override
  public FilteredTable relation(Projection projection) {
    return new BigQueryReader(store, projection).relation(store.frozenAt().orElse(null));
  }

  @Override
  public void read(
      FilteredTable relation,
      Sql query,
      List<Projection.Field> fields,
      int counts,
      Consumer<Row> rows) {
    Function<List<@Nullable String>, Row> decoder = BigQueryReader.decoder(fields);
    store
        .queries()
        .run(store.datasetOf(relation.projection().table()), query.text())
        .forEach(
            selected -> {
              List<@Nullable String> values = new ArrayList<>(decoder.apply(selected).values());
              values.addAll(selected.subList(fields.size(), fields.size() + counts));
              rows.accept(new Row(values));
            });
  }

  @Override
  public void write(List<String> statements) {
    try {
      String dataset = store.datasetFor(statements.get(0));
      JobId id = store.service().newJobId(dataset);
      store.queries().startScript(id, statements, dataset);
      store.service().await(id);
    } catch (LockstepException refusal) {
      throw ServiceErrors.ofWrite(refusal);
    }
  }

  @Override
  public List<WriteOperations.ForeignKey> foreignKeys() {
    return List.of();
  }

  @Override
  public boolean exists(TableName table) {
    var unused = store.service().location(table.schema());
    return store.service().table(table).isPresent();
  }

  @Override
  public void createLike(TableName table, TableName pattern) {
    store.replace(
        table, requireNonNull(store.service().require(pattern).getDefinition().getSchema()));
  }

  @Override
  public void expire(TableName table, Duration after) {
    Table expiring =
        store.service().require(table).toBuilder()
            .setExpirationTime(Instant.now().plus(after).toEpochMilli())
            .build();
    store.service().call(client -> client.update(expiring));
  }
}

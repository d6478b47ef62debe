package dev.lockstep.load;

import static java.util.Objects.requireNonNull;

import dev.lockstep.model.LockstepException;
import dev.lockstep.model.Projection;
import dev.lockstep.model.Row;
import dev.lockstep.model.Side;
import dev.lockstep.model.TableName;
import dev.lockstep.model.spec.Filter;
import dev.lockstep.spi.RowSelection;
import dev.lockstep.spi.Store;
import dev.lockstep.spi.TableFinder;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/** The two tables in which migbq keeps its progress. They are only read, and need not exist. */
public record MigbqProgress(Store store, String table, String logTable) {
  /** How far migbq has come with a table. */
  Optional<String> mark(TableName source) {
    return rowsOf(table, source, "currentPk").stream()
        .findFirst()
        .map(row -> String.valueOf(row.get(1)));
  }

  /** The jobs that migbq started for a table and has not seen end. */
  List<String> openJobs(TableName source) {
    return rowsOf(logTable, source, "jobId", "jobComplete").stream()
        .filter(row -> StringUtils.isNotEmpty(row.get(1)) && "0".equals(row.get(2)))
        .map(row -> requireNonNull(row.get(1)))
        .toList();
  }

  /** Each row has the table's name, and then these columns. */
  private List<Row> rowsOf(String progress, TableName source, String... columns) {
    List<Row> rows = new ArrayList<>();
    new TableFinder(Side.SOURCE, store)
        .lookFor(progress)
        .map(store::describe)
        .ifPresent(
            schema -> {
              List<Projection.Field> fields =
                  Stream.concat(Stream.of("tableName"), Stream.of(columns))
                      .map(
                          name ->
                              schema
                                  .column(name)
                                  .orElseThrow(
                                      () ->
                                          new LockstepException(
                                              schema.name()
                                                  + " has no column "
                                                  + name
                                                  + ", so it is not migbq's. Name the right table"
                                                  + " under meta")))
                      .map(Projection.Field::asStored)
                      .toList();
              store
                  .reader(new Projection(schema, fields, List.of(0), Filter.NONE))
                  .scan(
                      new RowSelection.Everything(),
                      row -> {
                        if (source.name().equalsIgnoreCase(row.get(0))
                            || source.toString().equalsIgnoreCase(row.get(0))) {
                          rows.add(row);
                        }
                      });
            });
    return rows;
  }
}

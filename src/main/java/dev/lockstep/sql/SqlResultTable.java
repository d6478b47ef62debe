package dev.lockstep.sql;

import static java.util.stream.Collectors.joining;

import dev.lockstep.model.Row;
import dev.lockstep.model.TableName;
import dev.lockstep.spi.ResultTable;
import java.util.ArrayList;
import java.util.List;

/** A table that holds a result. */
public final class SqlResultTable implements ResultTable {
  private final Database database;
  private final String insert;

  /** Creates it, in place of any table of its name. */
  public SqlResultTable(
      Database database, Dialect dialect, TableName name, List<Heading> headings) {
    String table = dialect.table(name);
    this.database = database;
    this.insert =
        headings.stream()
            .map(
                heading ->
                    switch (heading.holds()) {
                      case BOOLEAN -> "? = '1'";
                      case INTEGER -> "CAST(? AS decimal)";
                      case TEXT -> "?";
                    })
            .collect(joining(", ", "INSERT INTO " + table + " VALUES (", ")"));
    String columns =
        headings.stream()
            .map(heading -> dialect.quote(heading.name()) + " " + dialect.typeOf(heading.holds()))
            .collect(joining(", "));
    database.execute(
        Sql.of("DROP TABLE IF EXISTS " + table),
        Sql.of("CREATE TABLE " + table + " (" + columns + ")"));
  }

  @Override
  public void append(List<Row> rows) {
    database.execute(
        rows.stream()
            .map(row -> new Sql(insert, new ArrayList<>(row.values())))
            .toArray(Sql[]::new));
  }
}

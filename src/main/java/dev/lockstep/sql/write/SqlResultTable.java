package dev.lockstep.sql.write;

import static java.util.stream.Collectors.joining;

import dev.lockstep.model.Row;
import dev.lockstep.model.TableName;
import dev.lockstep.spi.write.ResultTable;
import dev.lockstep.sql.Dialect;
import dev.lockstep.sql.Sql;
import dev.lockstep.sql.connection.Database;
import java.util.ArrayList;
import java.util.List;

/** A table that holds a result. */
public final class SqlResultTable implements ResultTable {
  /** PostgreSQL binds at most 65,535 values to a statement. */
  private static final int MAX_VALUES = 2_000;

  /** MySQL's packets may be as small as 4 MiB. */
  private static final int MAX_BYTES = 1 << 20;

  private final Database database;
  private final String table;
  private final String values;

  /** Creates it, in place of any table of its name. */
  public SqlResultTable(
      Database database, Dialect dialect, TableName name, List<Heading> headings) {
    this.table = dialect.table(name);
    this.database = database;
    this.values =
        headings.stream()
            .map(
                heading ->
                    switch (heading.holds()) {
                      case BOOLEAN -> "? = '1'";
                      case INTEGER -> "CAST(? AS decimal)";
                      case TEXT -> "?";
                    })
            .collect(joining(", ", "(", ")"));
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
    List<Sql> inserts = new ArrayList<>();
    List<Sql> tuples = new ArrayList<>();
    long bytes = 0;
    for (int i = 0; i < rows.size(); i++) {
      Row row = rows.get(i);
      tuples.add(new Sql(values, new ArrayList<>(row.values())));
      bytes += row.weight();
      if (i + 1 == rows.size()
          || bytes >= MAX_BYTES
          || tuples.size() * row.values().size() >= MAX_VALUES) {
        inserts.add(Sql.join(", ", tuples).within("INSERT INTO " + table + " VALUES ", ""));
        tuples.clear();
        bytes = 0;
      }
    }
    database.execute(inserts.toArray(Sql[]::new));
  }
}

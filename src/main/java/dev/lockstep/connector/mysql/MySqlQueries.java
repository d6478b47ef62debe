package dev.lockstep.connector.mysql;

import static java.util.stream.Collectors.joining;

import com.mysql.cj.jdbc.result.ResultSetMetaData;
import com.mysql.cj.result.Field;
import dev.lockstep.model.Column;
import dev.lockstep.model.TableName;
import dev.lockstep.model.Type;
import dev.lockstep.model.schema.SqlToken;
import dev.lockstep.sql.Sql;
import dev.lockstep.sql.connection.Database;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.apache.commons.lang3.StringUtils;

/** Asks about the user's queries and expressions, without running them. */
record MySqlQueries(Database database) {
  private static final String NOT_DETERMINISTIC =
      "SELECT LOWER(routine_name) FROM information_schema.routines WHERE routine_schema ="
          + " DATABASE() AND routine_type = 'FUNCTION' AND is_deterministic = 'NO'";
  private static final String INDEXED =
      "SELECT expression FROM information_schema.statistics WHERE table_schema = ? AND table_name ="
          + " ? AND seq_in_index = 1 AND expression IS NOT NULL";

  List<Column> columnsOf(String select) {
    // The outer join gives one row, in which each column still has its type.
    String empty =
        " FROM (SELECT 1) AS one LEFT JOIN (SELECT * FROM (" + select + ") t LIMIT 0) AS q ON true";
    Database.ColumnMapper<Column> describing =
        (result, i) -> {
          Field field = result.unwrap(ResultSetMetaData.class).getFields()[i - 1];
          String declared = result.getColumnTypeName(i).toLowerCase(Locale.ROOT);
          Type type =
              TypeMapping.describe(
                  StringUtils.substringBefore(declared, ' '),
                  declared,
                  field.getDecimals(),
                  result.getPrecision(i));
          return Column.ofResult(result.getColumnLabel(i), type, null);
        };
    List<Column> columns =
        database
            .listReadOnly(Sql.of("SELECT q.*" + empty), row -> describing.all(row.getMetaData()))
            .get(0);
    return database
        .listReadOnly(
            Sql.of(
                columns.stream()
                    .map(
                        column -> "COLLATION(q." + MySqlDialect.INSTANCE.quote(column.name()) + ")")
                    .collect(joining(", ", "SELECT ", empty))),
            row -> {
              List<Column> collated = new ArrayList<>();
              for (Column column : columns) {
                String collation =
                    column.kind().isString() ? row.getString(collated.size() + 1) : null;
                collated.add(
                    Column.ofResult(
                        column.name(), TypeMapping.under(column.type(), collation), collation));
              }
              return collated;
            })
        .get(0);
  }

  List<String> volatileAmong(List<String> functions) {
    return database.list(Sql.of(NOT_DETERMINISTIC), row -> row.getString(1)).stream()
        .filter(functions::contains)
        .toList();
  }

  /** MariaDB indexes no expressions. */
  boolean isIndexed(TableName table, String expression) {
    return !ServerVersion.of(database).mariaDb()
        && database
            .list(
                Sql.of(INDEXED, table.schema(), table.name()),
                row -> words(row.getString(1).replace("\\'", "'")))
            .contains(words(expression));
  }

  /** The server prints an expression with parentheses, quotes and charsets of its own. */
  private static List<String> words(String expression) {
    return SqlToken.split(expression, SqlToken.Quoting.MYSQL).stream()
        .filter(
            token ->
                !token.is("(")
                    && !token.is(")")
                    && !(token.form() == SqlToken.Form.WORD
                        && token.text().matches("_(utf8|latin1)\\w*")))
        .map(token -> token.text().toLowerCase(Locale.ROOT))
        .toList();
  }
}

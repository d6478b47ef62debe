package dev.lockstep.connector.postgres;

import static java.util.stream.Collectors.joining;

import dev.lockstep.model.Column;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.TableSchema;
import dev.lockstep.model.Type;
import dev.lockstep.model.UnavailableException;
import dev.lockstep.sql.Sql;
import dev.lockstep.sql.connection.Database;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.commons.lang3.StringUtils;

/** Asks about the user's queries and expressions, without running them. */
record PostgresQueries(Database database) {
  private static final String VOLATILE =
      "SELECT proname FROM pg_proc WHERE proname = ANY(?::name[]) GROUP BY 1 HAVING"
          + " bool_and(provolatile = 'v')";

  /** The modifiers of numerics and of strings count the four bytes of a header. */
  private static final int HEADER = 4;

  private record Described(String name, int modifier) {}

  List<Column> columnsOf(String select) {
    // The outer join gives one row, in which each column still has its type.
    String empty =
        " FROM (SELECT) AS one LEFT JOIN (SELECT * FROM (" + select + ") t LIMIT 0) AS q";
    Database.ColumnMapper<Described> describing =
        (result, i) -> new Described(result.getColumnLabel(i), modifier(result, i));
    List<Described> columns =
        database
            .listReadOnly(
                Sql.of("SELECT q.*" + empty + " ON true"), row -> describing.all(row.getMetaData()))
            .get(0);
    if (columns.isEmpty()) {
      throw new LockstepException("it returns no column");
    }
    Function<IntFunction<String>, String> each =
        piece -> IntStream.range(0, columns.size()).mapToObj(piece).collect(joining(", "));
    List<String> found =
        database
            .listReadOnly(
                Sql.of(
                    "SELECT ARRAY[%s] AS types%s(%s) ON true"
                        .formatted(
                            each.apply(
                                i ->
                                    "pg_typeof(c%d)::oid || ' ' || format_type(pg_typeof(c%1$d), %d)"
                                        .formatted(i, columns.get(i).modifier())),
                            empty,
                            each.apply(i -> "c" + i))),
                row -> Database.strings(row, "types"))
            .get(0);
    List<String> oids = found.stream().map(type -> StringUtils.substringBefore(type, ' ')).toList();
    TypeCatalog types = TypeCatalog.ofTypes(database, oids);
    return IntStream.range(0, columns.size())
        .mapToObj(
            i ->
                Column.ofResult(
                    columns.get(i).name(),
                    types.of(
                        StringUtils.substringAfter(found.get(i), ' '),
                        Long.parseLong(oids.get(i)),
                        columns.get(i).modifier()),
                    null))
        .toList();
  }

  /** The driver shows a modifier only as a precision and a scale. */
  private static int modifier(ResultSetMetaData result, int column) throws SQLException {
    int precision = result.getPrecision(column);
    int scale = result.getScale(column);
    return switch (result.getColumnTypeName(column)) {
      case "numeric" -> precision <= 0 ? -1 : (precision << 16 | (scale & 0x7ff)) + HEADER;
      case "varchar", "bpchar" ->
          precision <= 0 || precision == Integer.MAX_VALUE ? -1 : precision + HEADER;
      case "time", "timestamp", "timestamptz" -> scale == 6 ? -1 : scale;
      default -> -1;
    };
  }

  List<String> volatileAmong(List<String> functions) {
    return database.list(Sql.of(VOLATILE, functions), row -> row.getString(1));
  }

  /** Only the planner knows which spellings of an expression match an index. */
  boolean isIndexed(TableSchema table, String expression, Type type) {
    PostgresDialect dialect = PostgresDialect.INSTANCE;
    List<String> plan = new ArrayList<>();
    try {
      database.explain(
          List.of(PostgresRangeQueries.only("indexscan")),
          Sql.of(
              "SELECT FROM %s WHERE (%s\n) = (SELECT NULL::%s)"
                  .formatted(
                      dialect.aliased(table.name(), dialect.quote(table.name().name())),
                      dialect.condition(expression),
                      type.declared())),
          plan::add);
    } catch (UnavailableException away) {
      throw away;
    } catch (LockstepException noEquality) {
      return false;
    }
    return plan.stream()
        .anyMatch(line -> line.contains("Index Cond:") && line.matches(".*(\\$\\d|InitPlan).*"));
  }
}

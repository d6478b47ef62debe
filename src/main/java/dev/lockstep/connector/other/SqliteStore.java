package dev.lockstep.connector.other;

import dev.lockstep.jdbc.DeclaredType;
import dev.lockstep.jdbc.PlainDriver;
import dev.lockstep.jdbc.PlainStore;
import dev.lockstep.model.Column;
import dev.lockstep.model.Kind;
import dev.lockstep.model.TableSchema;
import dev.lockstep.model.Type;
import dev.lockstep.model.UntypedReading;
import dev.lockstep.spi.SupportsUntypedColumns;
import dev.lockstep.sql.Sql;
import dev.lockstep.sql.connection.Database;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** SQLite has no type for times, so programs keep them as text or as a count since 1970. */
final class SqliteStore extends PlainStore implements SupportsUntypedColumns {
  private static final List<String> UNITS =
      List.of("seconds", "milliseconds", "microseconds", "nanoseconds");

  /**
   * The thousands by which a number is finer than seconds. Only one unit puts it between the years
   * 1973 and 2286.
   */
  private static final String USUAL_UNIT =
      """
      SELECT CASE WHEN length(CAST(abs(%1$s) AS INTEGER)) IN (9, 10, 12, 13, 15, 16, 18, 19)
        THEN length(CAST(abs(%1$s) AS INTEGER)) / 3 - 3 ELSE -1 END
      FROM %2$s WHERE typeof(%1$s) IN ('integer', 'real') AND %1$s <> 0 GROUP BY 1 ORDER BY count(*) DESC, 1 LIMIT 1
      """;

  /** A number that is not a time with its digits run together, as 202512311000 is. */
  private static final String ANY_COUNT =
      """
      SELECT 1 FROM %2$s WHERE typeof(%1$s) IN ('integer', 'real') AND %1$s <> 0 AND NOT (
        length(%1$s) IN (10, 12) AND %1$s GLOB '[12][09][0-9][0-9][01][0-9][0-3][0-9][0-2]*') LIMIT 1
      """;

  private final SqliteDialect dialect;

  SqliteStore(PlainDriver driver, Database database, SqliteDialect dialect) {
    super(driver, database, dialect);
    this.dialect = dialect;
  }

  @Override
  public TableSchema readAgainst(TableSchema table, Counterpart other) {
    List<Column> columns = new ArrayList<>();
    List<String> fields = new ArrayList<>();
    Map<String, String> decisions = new HashMap<>();
    Map<String, String> questions = new HashMap<>();
    for (Column column : table.columns()) {
      Kind wanted =
          other
              .columnFor()
              .apply(column.name())
              .filter(each -> !each.type().array())
              .map(Column::kind)
              .orElse(Kind.TEXT);
      boolean timed =
          (wanted.isMoment() || wanted == Kind.TIME)
              && Set.of(Kind.TEXT, Kind.UNTYPED, Kind.INTEGER).contains(column.kind());
      String value = "lockstep_stored." + dialect.quote(column.name());
      int unit =
          timed && wanted.isMoment() && column.kind() != Kind.TEXT
              ? ask(USUAL_UNIT, table, column).orElse(-1)
              : -1;
      boolean open = unit >= 0 && ask(ANY_COUNT, table, column).isEmpty();
      if (open && other.mapped()) {
        decisions.put(column.name(), "its numbers are left as they are, and not counted from 1970");
      } else if (open) {
        questions.put(
            column.name(),
            "its numbers may count from 1970, or be dates with their digits run together. Say which"
                + " with an expression, as --expect takes it");
      } else if (unit >= 0) {
        decisions.put(column.name(), "its numbers are " + UNITS.get(unit) + " since 1970, in UTC");
      }
      fields.add(unit < 0 || open ? value : sinceEpoch(value, unit));
      columns.add(timed && (unit >= 0 || column.kind() != Kind.INTEGER) ? untyped(column) : column);
    }
    return decisions.isEmpty() && questions.isEmpty() && columns.equals(table.columns())
        ? table
        : table.readAs(columns, new UntypedReading(fields, null, decisions, questions, null));
  }

  /** An expression has no type, though the driver calls every one NUMERIC. */
  @Override
  public List<Column> columnsOf(TableSchema table, @Nullable String expression) {
    return super.columnsOf(table, expression).stream()
        .map(
            column ->
                expression != null && column.declared().equalsIgnoreCase("NUMERIC")
                    ? untyped(column)
                    : column)
        .toList();
  }

  private Column untyped(Column column) {
    Type type =
        column.kind() == Kind.UNTYPED
            ? column.type()
            : Type.scalar(
                column.declared(),
                dialect.type(new DeclaredType("")).stored(),
                Kind.UNTYPED,
                Type.UNLIMITED,
                Type.UNLIMITED);
    return new Column(column.name(), type, column.nullable(), null, null, null);
  }

  private Optional<Integer> ask(String query, TableSchema table, Column column) {
    return database()
        .listReadOnly(
            Sql.of(query.formatted(dialect.quote(column.name()), dialect.table(table.name()))),
            row -> row.getInt(1))
        .stream()
        .findFirst();
  }

  /** A fraction of a unit is kept to the microsecond. */
  private static String sinceEpoch(String value, int unit) {
    return "coalesce(CASE typeof(%s) WHEN 'integer' THEN %s WHEN 'real' THEN %s END, %1$s)"
        .formatted(
            value,
            printed(value, 3 * unit),
            printed("CAST(round(%s * 1e%d) AS INTEGER)".formatted(value, 6 - 3 * unit), 6));
  }

  private static String printed(String count, int digits) {
    String fraction = "((%s %% %s + %2$s) %% %2$s)".formatted(count, BigInteger.TEN.pow(digits));
    return "strftime('%%Y-%%m-%%d %%H:%%M:%%S', (%s - %s) / %s, 'unixepoch') || printf('.%%0%dd', %2$s)"
        .formatted(count, fraction, BigInteger.TEN.pow(digits), Math.max(1, digits));
  }
}

package dev.lockstep.sql;

import dev.lockstep.model.Column;
import dev.lockstep.model.Kind;
import dev.lockstep.model.Projection;
import dev.lockstep.model.TableName;
import dev.lockstep.model.TableSchema;
import dev.lockstep.model.Type;
import dev.lockstep.spi.write.ResultTable;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * How one engine spells what every store needs. Methods that take and give strings build SQL from
 * SQL; {@code value} is an expression of the column's type, and {@code text} one of text.
 */
public interface Dialect {
  /** Reads a value of a result as the text in which it travels. */
  @FunctionalInterface
  interface Decoder {
    @Nullable String read(ResultSet row, int column) throws SQLException;
  }

  default String quote(String identifier) {
    return Sql.quote(identifier);
  }

  /** The table, as a query names it. */
  default String table(TableName table) {
    return quote(table.schema()) + "." + quote(table.name());
  }

  /** The table under another name, for a {@code FROM} clause. */
  default String aliased(TableName table, String alias) {
    return table(table) + " AS " + alias;
  }

  /** A text of the user's, as a value. */
  default Sql string(String text) {
    return Sql.of("?", text);
  }

  /** A date or a time, such that it can be compared with a {@code TIMESTAMP} literal. */
  default String asMoment(Type type, String value) {
    return type.kind() == Kind.UNTYPED ? "CAST(" + value + " AS timestamp with time zone)" : value;
  }

  /** A time in UTC, given to the millisecond, to compare with {@link #asMoment}. */
  default String timestamp(String time) {
    return "TIMESTAMP '" + time + "'";
  }

  /** A boolean value, as a condition. */
  default String isTrue(String value) {
    return value;
  }

  default String remainder(String number, int divisor) {
    return number + " % " + divisor;
  }

  /** The end of a query that keeps some of its rows. {@code order} is empty for any of them. */
  default String limit(String order, long skipped, long rows) {
    return orderBy(order) + " LIMIT " + rows + (skipped == 0 ? "" : " OFFSET " + skipped);
  }

  /** Selects a number above 0 if, and only if, a relation has a row. */
  default Sql anyRow(String from) {
    return Sql.of("SELECT 1 FROM " + from + limit("", 0, 1));
  }

  static String orderBy(String order) {
    return order.isEmpty() ? "" : " ORDER BY " + order;
  }

  /** {@link #limit} in the standard's words. */
  static String fetchFirst(String order, long skipped, long rows) {
    return orderBy(order)
        + (skipped == 0 ? "" : " OFFSET " + skipped + " ROWS")
        + " FETCH FIRST "
        + rows
        + " ROWS ONLY";
  }

  /** Whether {@code (a, b) IN (...)} works, with a list of any length. */
  default boolean comparesTuples() {
    return true;
  }

  /**
   * The most composite keys that a query can test one by one. Past that, each column is tested
   * against a list of its own.
   */
  default int maxConditions() {
    return Integer.MAX_VALUE;
  }

  /** Whether a condition on the field can find every row that holds a given value. */
  default boolean finds(Projection.Field field) {
    return true;
  }

  /** Whether two tables of one database may be joined by their keys. */
  default boolean joins() {
    return true;
  }

  default String concat(List<String> texts) {
    return "concat(" + String.join(", ", texts) + ")";
  }

  /** A text from one of its characters on, counting from 1. */
  default String substring(String text, int from) {
    return "substr(" + text + ", " + from + ")";
  }

  /**
   * Whether {@link #joined} passes over NULL. Otherwise it is given none, and may answer with one.
   */
  default boolean skipsNulls() {
    return true;
  }

  /** The texts with commas between them. */
  default String joined(List<String> texts) {
    return "concat_ws(',', " + String.join(", ", texts) + ")";
  }

  /** Whether a decimal's text has as many digits after the point as its type declares. */
  default boolean padsDecimals() {
    return true;
  }

  /** The text in which a value travels, in UTF-8. It need not be that for a float. */
  String text(Type type, String value);

  /** What a query selects for {@link #decoder} to read. */
  String selected(Projection.Field field, String value);

  default Decoder decoder(Type type) {
    return ResultSet::getString;
  }

  /** A canonical value, to compare with the column; empty if the column cannot hold it. */
  Optional<Sql> literal(Column column, String value);

  /** The same as a value of exactly the column's type, for an expression to work on. */
  default Optional<Sql> typedLiteral(Column column, String value) {
    return literal(column, value);
  }

  /** Something to group by, which two values share only if they are the same. */
  default String distinct(Type type, String value) {
    return text(type, value);
  }

  /** Whether equality on a text column takes no account of case. */
  default boolean ignoresCase(Column column) {
    return false;
  }

  /**
   * Whether a value that was read from a column may stand for others than a literal of it finds.
   */
  default boolean isAmbiguous(Column column, String value) {
    return false;
  }

  /** A condition that the user wrote, as the driver must be given it. */
  default String condition(String written) {
    return written;
  }

  /** This dialect, for a statement that is printed or run with no values to bind. */
  default Dialect unbound() {
    return this;
  }

  /** A hidden column that changes whenever a row of the table is written, if there is one. */
  default Optional<String> versionColumn(TableSchema table) {
    return Optional.empty();
  }

  /** The number of code points in a value's text, as text. */
  default String length(Type type, String value, String text) {
    return "CAST(length(" + text + ") AS text)";
  }

  default String trimEnd(String text, char character) {
    return "rtrim(" + text + ", '" + character + "')";
  }

  /** The SHA-256 of a binary value, in lower-case hex. */
  String digest(String value);

  default String asDouble(String number) {
    return "CAST(" + number + " AS double precision)";
  }

  /** A double without its fraction. */
  default String truncated(String number) {
    return "trunc(" + number + ")";
  }

  /** A double that has no fraction, as something that {@link #concat} takes. */
  default String asInteger(String number) {
    return "CAST(" + number + " AS bigint)";
  }

  /**
   * The bits of a float other than zero, widened to a double, as {@link Portable#FLOAT} has them.
   */
  String floatBits(String value);

  /** The first 60 bits of the SHA-256 of a text, as an integer. */
  String hash(String text);

  /** True if two values of a type are both NULL or are the same in every bit. */
  default String identical(Type type, String one, String other) {
    return "(%s IS NULL) = (%s IS NULL) AND (%1$s IS NULL OR %s = %s)"
        .formatted(one, other, text(type, one), text(type, other));
  }

  /** Whether a write failed because the server, or the transaction, takes none. */
  default boolean meansReadOnly(SQLException failure) {
    return "25006".equals(failure.getSQLState());
  }

  /** A column's type in a table that holds a result. */
  default String typeOf(ResultTable.Holds holds) {
    return holds.name();
  }

  /** What follows an {@code INSERT} so that it sets a column of the row that has its key. */
  default String orUpdate(String key, String column) {
    return "ON CONFLICT (%s) DO UPDATE SET %s = excluded.%2$s".formatted(key, column);
  }
}

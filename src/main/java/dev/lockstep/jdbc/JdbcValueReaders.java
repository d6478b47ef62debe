package dev.lockstep.jdbc;

import dev.lockstep.compare.CanonicalText;
import dev.lockstep.compare.FloatText;
import dev.lockstep.model.Kind;
import dev.lockstep.model.Type;
import dev.lockstep.sql.Dialect;
import java.math.BigDecimal;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.HexFormat;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** Reads values by JDBC's own getters, as the text in which they travel. */
public final class JdbcValueReaders {
  /**
   * Begins a string that is not UTF-8, before its bytes in hex. No text of PostgreSQL's holds a
   * NUL.
   */
  public static final String NOT_TEXT = "\ufffd\0";

  private static final DateTimeFormatter DAY = DateTimeFormatter.ofPattern("-MM-dd");
  private static final DateTimeFormatter TIME = DateTimeFormatter.ofPattern("HH:mm:ss.SSSSSSSSS");

  private JdbcValueReaders() {}

  static Dialect.Decoder decoder(Type type) {
    return switch (type.kind()) {
      case BOOLEAN -> (row, column) -> unlessNull(row.getBoolean(column) ? "t" : "f", row);
      case INTEGER, DECIMAL ->
          (row, column) -> printed(row.getBigDecimal(column), BigDecimal::toPlainString);
      case FLOAT ->
          (row, column) ->
              unlessNull(
                  FloatText.print(
                      type.precision() > Float.SIZE ? row.getDouble(column) : row.getFloat(column),
                      type.precision()),
                  row);
      case BINARY -> (row, column) -> printed(row.getBytes(column), JdbcValueReaders::hex);
      case UUID ->
          (row, column) ->
              printed(row.getString(column), text -> CanonicalText.of(Kind.UUID, text));
      // The older classes would move a value by the JVM's time zone, and by its calendar.
      case DATE ->
          (row, column) -> printed(row.getObject(column, LocalDate.class), date -> dated(date, ""));
      case TIME ->
          (row, column) -> printed(row.getObject(column, LocalTime.class), JdbcValueReaders::time);
      case TIMESTAMP ->
          (row, column) ->
              printed(row.getObject(column, LocalDateTime.class), moment -> moment(moment, ""));
      case TIMESTAMP_WITH_ZONE ->
          (row, column) ->
              printed(
                  row.getObject(column, OffsetDateTime.class),
                  moment ->
                      moment(
                          moment.withOffsetSameInstant(ZoneOffset.UTC).toLocalDateTime(), "+00"));
      case OPAQUE -> JdbcValueReaders::whatever;
      default -> ResultSet::getString;
    };
  }

  /** A value of which nothing is known beforehand. */
  public static @Nullable String whatever(ResultSet row, int column) throws SQLException {
    Object value = row.getObject(column);
    if (value instanceof byte[] bytes) {
      return hex(bytes);
    }
    if (value instanceof Double number) {
      return FloatText.print(number, Double.SIZE);
    }
    String text = value == null ? null : row.getString(column);
    if (value != null && text == null) {
      throw new SQLException(
          "the driver has no text for a value of type "
              + row.getMetaData().getColumnTypeName(column)
              + ". Ignore its column");
    }
    return text;
  }

  /** The hex digits of a string that is not UTF-8. */
  public static Optional<String> bytesOf(String text) {
    return Optional.of(text)
        .filter(each -> each.matches(NOT_TEXT + "(?:[0-9a-f]{2})++"))
        .map(each -> each.substring(NOT_TEXT.length()));
  }

  public static String hex(byte[] bytes) {
    return "\\x" + HexFormat.of().formatHex(bytes);
  }

  private static @Nullable String unlessNull(String text, ResultSet row) throws SQLException {
    return row.wasNull() ? null : text;
  }

  private static <T> @Nullable String printed(@Nullable T value, Function<T, String> printer) {
    return value == null ? null : printer.apply(value);
  }

  private static String time(LocalTime time) {
    return CanonicalText.trimmed(TIME.format(time));
  }

  private static String moment(LocalDateTime moment, String zone) {
    return dated(moment.toLocalDate(), " " + time(moment.toLocalTime()) + zone);
  }

  private static String dated(LocalDate date, String rest) {
    int year = date.getYear();
    return StringUtils.leftPad(Integer.toString(year > 0 ? year : 1 - year), 4, '0')
        + DAY.format(date)
        + rest
        + (year > 0 ? "" : " BC");
  }
}

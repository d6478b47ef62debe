package dev.lockstep.connector.mysql;

import static java.util.Objects.requireNonNullElse;

import dev.lockstep.compare.PortableFingerprint;
import dev.lockstep.model.Column;
import dev.lockstep.model.Projection;
import dev.lockstep.model.Type;
import dev.lockstep.spi.write.ResultTable;
import dev.lockstep.sql.Dialect;
import dev.lockstep.sql.Sql;
import java.sql.SQLException;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/** The SQL of MySQL and MariaDB. */
final class MySqlDialect implements Dialect {
  static final MySqlDialect INSTANCE = new MySqlDialect();

  private static final int PREVENTED_BY_READ_ONLY = 1290;
  private static final Set<String> TWINNED =
      Set.of("sjis", "cp932", "ujis", "eucjpms", "big5", "armscii8", "tis620");

  private MySqlDialect() {}

  @Override
  public String quote(String identifier) {
    return '`' + identifier.replace("`", "``") + '`';
  }

  @Override
  public String text(Type type, String value) {
    return TypeMapping.of(type).text(type, value);
  }

  @Override
  public String selected(Projection.Field field, String value) {
    return TypeMapping.of(field.column().type()).selected(field.column().type(), value);
  }

  /** The driver's own conversions turn zero dates into errors, and 21 into true. */
  @Override
  public Decoder decoder(Type type) {
    Function<byte[], String> decoder = TypeMapping.of(type).decoder(type);
    return (row, column) -> {
      byte[] bytes = row.getBytes(column);
      return bytes == null ? null : decoder.apply(bytes);
    };
  }

  @Override
  public Optional<Sql> literal(Column column, String value) {
    return TypeMapping.of(column.type()).literal(column, value);
  }

  /** Groups go by only the start of a long text, and take no account of the spaces that end it. */
  @Override
  public String distinct(Type type, String value) {
    return digest(text(type, value));
  }

  @Override
  public boolean ignoresCase(Column column) {
    return String.valueOf(column.collation()).endsWith("_ci");
  }

  /**
   * Some charsets store one character in two ways, and most older ones have bytes that are no
   * character and are read as question marks.
   */
  @Override
  public boolean isAmbiguous(Column column, String value) {
    String charset = TypeMapping.charsetOf(requireNonNullElse(column.collation(), "utf8"));
    return TWINNED.contains(charset) || (value.contains("?") && TypeMapping.hasGaps(charset));
  }

  /** Converting a text does not change its length, and takes longer than counting it. */
  @Override
  public String length(Type type, String value, String text) {
    return "CHAR_LENGTH("
        + (TypeMapping.of(type) == TypeMapping.TEXT
                && !TypeMapping.hasGaps(type)
                && text.equals(text(type, value))
            ? value
            : text)
        + ")";
  }

  @Override
  public String asDouble(String number) {
    return "(" + number + " + 0e0)";
  }

  @Override
  public String truncated(String number) {
    return "TRUNCATE(" + number + ", 0)";
  }

  @Override
  public String asInteger(String number) {
    return "CAST(" + number + " AS SIGNED)";
  }

  @Override
  public String trimEnd(String text, char character) {
    return "TRIM(TRAILING '" + character + "' FROM " + text + ")";
  }

  @Override
  public String digest(String value) {
    return "SHA2(" + value + ", 256)";
  }

  /**
   * No function gives a double's bits, but dividing by a power of two is exact. The logarithm is
   * rounded and then corrected, so that its last digit does not matter.
   */
  @Override
  public String floatBits(String value) {
    String magnitude = "ABS(" + value + " + 0e0)";
    String nearest = "LEAST(1023, ROUND(LOG2(" + magnitude + ")))";
    String exponent = "GREATEST(-1022, %s - (%s < POW(2, %1$s)))".formatted(nearest, magnitude);
    String bits =
        "(CAST(%s + 1022 AS UNSIGNED) << 52) + CAST(%s / POW(2, %1$s) * POW(2, 52) AS UNSIGNED) | ((%s + 0e0 < 0) << 63)"
            .formatted(exponent, magnitude, value);
    return "LOWER(LPAD(HEX(" + bits + "), 16, '0'))";
  }

  /** MySQL 9 has no MD5 or SHA1 by default. */
  @Override
  public String hash(String text) {
    return "CAST(CONV(LEFT(SHA2("
        + text
        + ", 256), "
        + PortableFingerprint.HEX_DIGITS
        + "), 16, 10) AS SIGNED)";
  }

  /** Text is equal without regard to trailing spaces under most collations, even binary ones. */
  @Override
  public String identical(Type type, String one, String other) {
    TypeMapping mapping = TypeMapping.of(type);
    return switch (mapping) {
      case INTEGER, YEAR, DECIMAL, FLOAT, BINARY, DATE, TIME, DATETIME, TIMESTAMP ->
          mapping.selected(type, one) + " <=> " + mapping.selected(type, other);
      default ->
          "(%s IS NULL) = (%s IS NULL) AND (%1$s IS NULL OR CAST(%s AS BINARY) = CAST(%s AS BINARY))"
              .formatted(one, other, text(type, one), text(type, other));
    };
  }

  @Override
  public boolean meansReadOnly(SQLException failure) {
    return failure.getErrorCode() == PREVENTED_BY_READ_ONLY || Dialect.super.meansReadOnly(failure);
  }

  @Override
  public String typeOf(ResultTable.Holds holds) {
    return holds == ResultTable.Holds.TEXT ? "LONGTEXT CHARACTER SET utf8mb4" : holds.name();
  }

  @Override
  public String orUpdate(String key, String column) {
    return "ON DUPLICATE KEY UPDATE %s = VALUES(%1$s)".formatted(column);
  }
}

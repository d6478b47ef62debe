package dev.lockstep.connector.mysql;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.compare.CanonicalText;
import dev.lockstep.compare.FloatText;
import dev.lockstep.compare.KeyValueCheck;
import dev.lockstep.model.Column;
import dev.lockstep.model.Kind;
import dev.lockstep.model.Type;
import dev.lockstep.sql.Sql;
import dev.lockstep.sql.write.LiteralFormatter;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.Strings;
import org.jspecify.annotations.Nullable;

/**
 * All that Lockstep knows of each type: what its values mean, and how they are read and written.
 */
enum TypeMapping {
  /** {@code TINYINT(1)} too, which can hold 21. */
  INTEGER(Kind.INTEGER, "tinyint smallint mediumint int bigint"),
  YEAR(Kind.INTEGER, "year"),
  DECIMAL(Kind.DECIMAL, "decimal"),
  FLOAT(Kind.FLOAT, "float double"),
  BIT(Kind.BITS, "bit"),
  CHAR(Kind.CHAR, "char"),
  TEXT(Kind.TEXT, "varchar tinytext text mediumtext longtext"),
  ENUM(Kind.TEXT, "enum"),
  SET(Kind.SET, "set"),
  BINARY(Kind.BINARY, "binary varbinary tinyblob blob mediumblob longblob"),
  JSON(Kind.JSON, "json"),
  DATE(Kind.DATE, "date"),
  TIME(Kind.TIME, "time"),
  DATETIME(Kind.TIMESTAMP, "datetime"),
  TIMESTAMP(Kind.TIMESTAMP_WITH_ZONE, "timestamp"),
  UUID(Kind.UUID, "uuid"),
  INET(Kind.OTHER, "inet4 inet6"),
  SHAPE(Kind.SHAPE, "geometry"),
  /** Vectors, and any type that is newer than this list. They are known by their bytes. */
  OPAQUE(Kind.OPAQUE, "");

  private static final String PREFIX = "mysql:";

  /** Ends the stored name of a text whose charset has bytes that are no character. */
  private static final String GAPPY = " with gaps";

  private static final Pattern DATE_TIME =
      Pattern.compile("\\d{4}-\\d\\d-\\d\\d( \\d\\d:\\d\\d:\\d\\d(\\.\\d{1,6})?)?");
  private static final Pattern SPAN = Pattern.compile("-?\\d{2,3}:\\d\\d:\\d\\d(\\.\\d{1,6})?");

  private final Kind kind;
  private final String names;

  TypeMapping(Kind kind, String names) {
    this.kind = kind;
    this.names = " " + names + " ";
  }

  private static TypeMapping named(String name) {
    return Stream.of(values())
        .filter(type -> type.names.contains(" " + name + " "))
        .findFirst()
        .orElse(OPAQUE);
  }

  static TypeMapping of(Type type) {
    return named(nameOf(type));
  }

  /** The type's {@code data_type} in the catalog. */
  static String nameOf(Type type) {
    return Strings.CS.removeEnd(StringUtils.substringAfter(type.stored(), PREFIX), GAPPY);
  }

  /** Whether the server reads some bytes of this charset as question marks. */
  static boolean hasGaps(String charset) {
    return !charset.matches("utf.*|ucs2|latin1|binary");
  }

  static boolean hasGaps(Type type) {
    return type.stored().endsWith(GAPPY);
  }

  /** The type, as a column of this collation has it. */
  static Type under(Type type, @Nullable String collation) {
    return collation != null
            && (of(type) == CHAR || of(type) == TEXT)
            && hasGaps(charsetOf(collation))
        ? Type.scalar(
            type.declared(), type.stored() + GAPPY, type.kind(), type.precision(), type.size())
        : type;
  }

  /**
   * The server turns bytes that are no character into question marks, which would make unlike
   * values equal. A text that gains one is therefore followed by its bytes.
   */
  private static String withInvalidBytes(String value) {
    String converted = "CONVERT(" + value + " USING utf8mb4)";
    UnaryOperator<String> questionMarks =
        text -> "LENGTH(%s) - LENGTH(REPLACE(CAST(%1$s AS BINARY), X'3f', ''))".formatted(text);
    return "IF(%s > %s, CONCAT(%s, _utf8mb4 X'%s', LOWER(HEX(%s))), %3$s)"
        .formatted(
            questionMarks.apply(converted),
            questionMarks.apply(value),
            converted,
            LiteralFormatter.hex(Kind.INVALID_TEXT),
            value);
  }

  /**
   * {@code digits} are those of the fraction, and {@code length} a string's or a number's whole.
   */
  static Type describe(String name, String declared, int digits, long length) {
    // The shapes are one format, whichever of them a column is limited to.
    String family = name.matches("(multi)?(point|linestring|polygon)|geom.*") ? "geometry" : name;
    TypeMapping mapping = named(family);
    int precision =
        switch (mapping) {
          case DECIMAL, TIME, DATETIME, TIMESTAMP -> digits;
          case FLOAT -> name.equals("float") ? Float.SIZE : Double.SIZE;
          default -> Type.UNLIMITED;
        };
    int size =
        switch (mapping) {
          case INTEGER -> Byte.SIZE * bytesOf(name) - (isUnsigned(declared) ? 0 : 1);
          case YEAR -> Short.SIZE - 1;
          case DECIMAL, BIT, CHAR, TEXT, BINARY -> (int) Math.min(Type.UNLIMITED, length);
          default -> Type.UNLIMITED;
        };

    return Type.scalar(declared, PREFIX + family, mapping.kind, precision, size);
  }

  static boolean isUnsigned(String declared) {
    return declared.contains("unsigned");
  }

  private static int bytesOf(String integer) {
    return integer.equals("bigint")
        ? Long.BYTES
        : List.of("tinyint", "smallint", "mediumint", "int").indexOf(integer) + 1;
  }

  /**
   * See {@link Column#order}. MySQL and MariaDB give some of the same names to other collations.
   */
  @Nullable String order(@Nullable String collation, boolean mariaDb) {
    return switch (this) {
      case TEXT, CHAR -> {
        boolean byCodePoints =
            "utf8mb4_0900_bin".equals(collation) || "utf8mb4_nopad_bin".equals(collation);
        yield this == TEXT && byCodePoints
            ? Column.BY_CODE_POINTS
            : (mariaDb ? "mariadb " : "mysql ") + this + " " + collation;
      }
      // A year of two digits is read as one of four, and MariaDB sorts a UUID by its last bytes.
      case YEAR, UUID -> null;
      default -> Column.naturalOrder(kind);
    };
  }

  /** A query prints a float with six digits, and one declared with a scale to that scale. */
  String selected(Type type, String value) {
    if (hasGaps(type)) {
      return withInvalidBytes(value);
    }
    return this == FLOAT
        ? value + " + 0e0"
        : this == YEAR || isZeroFilled(type) ? value + " + 0" : value;
  }

  private boolean isZeroFilled(Type type) {
    return (this == INTEGER || this == DECIMAL) && type.declared().contains("zerofill");
  }

  /** Makes the text in which a value travels from the bytes that a query gives. */
  Function<byte[], String> decoder(Type type) {
    return switch (this) {
      case FLOAT -> bytes -> FloatText.reprint(new String(bytes, ISO_8859_1), type.precision());
      case BIT ->
          bytes -> StringUtils.leftPad(new BigInteger(1, bytes).toString(2), type.size(), '0');
      case BINARY, OPAQUE -> bytes -> "\\x".concat(HexFormat.of().formatHex(bytes));
      case SHAPE -> TypeMapping::shape;
      case TIME, DATETIME -> bytes -> CanonicalText.trimmed(new String(bytes, ISO_8859_1));
      case TIMESTAMP -> bytes -> CanonicalText.trimmed(new String(bytes, ISO_8859_1)) + "+00";
      default -> bytes -> new String(bytes, UTF_8);
    };
  }

  /** A shape is stored as its SRID and its WKB, with the longitude first. */
  private static String shape(byte[] bytes) {
    return bytes.length < Integer.BYTES
        ? ""
        : "SRID="
            + new BinlogBuffer(bytes).little(Integer.BYTES)
            + ";\\x"
            + HexFormat.of().formatHex(bytes, Integer.BYTES, bytes.length);
  }

  /** The same text, made in SQL. */
  String text(Type type, String value) {
    String printed = "CAST(" + selected(type, value) + " AS CHAR)";
    String trimmed =
        type.precision() == 0
            ? printed
            : "TRIM(TRAILING '.' FROM TRIM(TRAILING '0' FROM " + printed + "))";
    return switch (this) {
      case BIT -> "LPAD(BIN(" + value + "), " + type.size() + ", '0')";
      case BINARY, OPAQUE -> "CONCAT('\\\\x', LOWER(HEX(" + value + ")))";
      case CHAR, TEXT, ENUM, SET, JSON ->
          "CONVERT(" + selected(type, value) + " USING utf8mb4) COLLATE utf8mb4_bin";
      case SHAPE ->
          "IF(LENGTH(%s) < 4, '', CONCAT('SRID=', ST_SRID(%1$s), ';\\\\x', LOWER(HEX(SUBSTRING(%1$s, 5)))))"
              .formatted(value);
      case TIME, DATETIME -> trimmed;
      case TIMESTAMP -> "CONCAT(" + trimmed + ", '+00')";
      default -> printed;
    };
  }

  /**
   * See {@link Dialect#literal}. A value that is not of the column's own type would lose the index.
   */
  Optional<Sql> literal(Column column, String value) {
    String bare = value.replace("+00", "");
    BigDecimal number = CanonicalText.decimal(value);
    return Optional.ofNullable(
        switch (this) {
          case INTEGER, YEAR, DECIMAL ->
              number != null && KeyValueCheck.holds(column.type(), value)
                  ? Sql.of(number.toPlainString())
                  : null;
          case FLOAT -> {
            double exact =
                number == null
                    ? Double.NaN
                    : column.type().precision() == Float.SIZE
                        ? number.floatValue()
                        : number.doubleValue();
            yield Double.isFinite(exact)
                ? Sql.of(Double.toString(exact).replaceFirst("^[^E]*$", "$0E0"))
                : null;
          }
          case BIT ->
              value.matches("[01]{1,64}") ? Sql.of(new BigInteger(value, 2).toString()) : null;
          case BINARY, OPAQUE ->
              value.matches("\\\\x(?:\\p{XDigit}{2})*+")
                  ? Sql.of("X'" + value.substring(2) + "'")
                  : null;
          case SHAPE -> null;
          case DATE, DATETIME ->
              DATE_TIME.matcher(bare).matches() ? Sql.of("CAST(? AS DATETIME(6))", bare) : null;
          case TIMESTAMP ->
              DATE_TIME.matcher(bare).matches()
                      && (bare.startsWith("0000-00-00")
                          || bare.compareTo("1970-01-01 00:00:01") >= 0)
                      && bare.compareTo("2107") < 0
                  ? Sql.of("CAST(? AS DATETIME(6))", bare)
                  : null;
          case TIME -> SPAN.matcher(value).matches() ? Sql.of("CAST(? AS TIME(6))", value) : null;
          case CHAR, TEXT, ENUM, SET, JSON, UUID, INET -> {
            String collation = column.collation();
            yield Sql.of(
                collation == null
                    ? "?"
                    : "CONVERT(? USING %s) COLLATE `%s`".formatted(charsetOf(collation), collation),
                value);
          }
        });
  }

  static String charsetOf(String collation) {
    return StringUtils.substringBefore(collation, '_');
  }
}

package dev.lockstep.connector.trino;

import dev.lockstep.compare.PortableFingerprint;
import dev.lockstep.jdbc.ArrayTextDialect;
import dev.lockstep.jdbc.DeclaredType;
import dev.lockstep.jdbc.Mapping;
import dev.lockstep.model.Column;
import dev.lockstep.model.Kind;
import dev.lockstep.model.Type;
import dev.lockstep.sql.Dialect;
import dev.lockstep.sql.write.LiteralFormatter;
import java.util.List;

/** The SQL and the types of Trino and Presto. */
final class TrinoDialect extends ArrayTextDialect {
  private static final String PRINTED = "CAST($v AS varchar)";
  private static final String CAST = "CAST($s AS $t)";
  private static final String IN_UTC =
      "concat("
          + trimmed("replace(CAST($v AT TIME ZONE 'UTC' AS varchar), ' UTC', '')")
          + ", '+00')";

  private static final List<Mapping> TYPES =
      List.of(
          Mapping.of("boolean", Kind.BOOLEAN)
              .readAs("substr(" + PRINTED + ", 1, 1)")
              .writtenAs("($n = 1)"),
          integer("tinyint", 7),
          integer("smallint", 15),
          integer("integer", 31),
          integer("bigint", 63),
          Mapping.of("decimal.*", Kind.DECIMAL).readAs(PRINTED).writtenAs(CAST),
          Mapping.of("real", Kind.FLOAT).ofBits(Float.SIZE).summedAs(PRINTED).writtenAs(CAST),
          Mapping.of("double", Kind.FLOAT).summedAs(PRINTED).writtenAs(CAST),
          Mapping.of("varchar.*", Kind.TEXT)
              .readAs(PRINTED)
              .writtenAs("CAST($s AS varchar)")
              .sortedBy(Column.BY_CODE_POINTS),
          Mapping.of("char.*", Kind.CHAR).readAs(PRINTED),
          Mapping.of("varbinary", Kind.BINARY)
              .readAs("concat('\\x', lower(to_hex($v)))")
              .writtenAs("X'$x'"),
          Mapping.of("uuid", Kind.UUID).readAs(PRINTED).writtenAs(CAST),
          Mapping.of("date", Kind.DATE).readAs(PRINTED).writtenAs(CAST),
          Mapping.of("time(\\(\\d+\\))?", Kind.TIME).readAs(trimmed(PRINTED)).writtenAs(CAST),
          Mapping.of("timestamp(\\(\\d+\\))?", Kind.TIMESTAMP)
              .readAs(trimmed(PRINTED))
              .writtenAs(CAST),
          Mapping.of("timestamp.* with time zone", Kind.TIMESTAMP_WITH_ZONE)
              .readAs(IN_UTC)
              .writtenAs("CAST(concat($s, ' UTC') AS $t)"),
          Mapping.of("json", Kind.JSON).readAs("json_format($v)"),
          Mapping.of("(map|row)\\(.*", Kind.JSON).readAs("json_format(CAST($v AS json))"),
          Mapping.of("ipaddress", Kind.OTHER).readAs(PRINTED),
          Mapping.of(".*", Kind.OPAQUE).readAs(PRINTED));

  TrinoDialect(String engine) {
    super(engine, TYPES);
  }

  private static Mapping integer(String name, int bits) {
    return Mapping.of(name, Kind.INTEGER).ofBits(bits).readAs(PRINTED).writtenAs(CAST);
  }

  private static String trimmed(String time) {
    return "regexp_replace(" + time + ", '\\.0+$|(\\.\\d*[1-9])0+$', '$1')";
  }

  /** Presto's times have no precision in their names, and keep milliseconds. */
  @Override
  public Type type(DeclaredType declared) {
    return super.type(
        declared.name().startsWith("time")
            ? new DeclaredType(declared.name(), declared.code(), declared.size(), 3)
            : declared);
  }

  @Override
  protected String escaped(String text) {
    return "from_utf8(X'" + LiteralFormatter.hex(text) + "')";
  }

  /** Versions differ on whether a padded text equals another. */
  @Override
  public boolean isAmbiguous(Column column, String value) {
    return column.kind() == Kind.CHAR || super.isAmbiguous(column, value);
  }

  @Override
  public String limit(String order, long skipped, long rows) {
    return Dialect.orderBy(order) + (skipped == 0 ? "" : " OFFSET " + skipped) + " LIMIT " + rows;
  }

  /** A condition is compiled into one method of the JVM, which must be small. */
  @Override
  public int maxConditions() {
    return 50;
  }

  @Override
  protected String listed(String array, String item, String text) {
    return "array_join(transform(%s, %s -> %s), ',')".formatted(array, item, text);
  }

  @Override
  protected String matches(String text, String pattern) {
    return "regexp_like(" + text + ", " + pattern + ")";
  }

  @Override
  public String truncated(String number) {
    return "truncate(" + number + ")";
  }

  @Override
  public String floatBits(String value) {
    return "lower(to_hex(to_ieee754_64(CAST(" + value + " AS double))))";
  }

  @Override
  public String digest(String value) {
    return "lower(to_hex(sha256(" + value + ")))";
  }

  /** A sum of integers would overflow. */
  @Override
  public String hash(String text) {
    return "CAST(from_base(substr(to_hex(sha256(to_utf8(%s))), 1, %d), 16) AS decimal(19, 0))"
        .formatted(text, PortableFingerprint.HEX_DIGITS);
  }
}

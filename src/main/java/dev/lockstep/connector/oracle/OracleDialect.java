package dev.lockstep.connector.oracle;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.mapping;

import dev.lockstep.compare.PortableFingerprint;
import dev.lockstep.jdbc.DeclaredType;
import dev.lockstep.jdbc.Mapping;
import dev.lockstep.jdbc.PlainDialect;
import dev.lockstep.model.Column;
import dev.lockstep.model.Kind;
import dev.lockstep.model.Type;
import dev.lockstep.sql.Dialect;
import dev.lockstep.sql.Sql;
import java.util.List;
import java.util.Optional;

/**
 * Oracle's SQL and types. Its {@code ||} takes NULL for an empty text, so a value that SQL cannot
 * spell is never summed.
 */
final class OracleDialect extends PlainDialect {
  private static final List<Mapping> TYPES =
      List.of(
          Mapping.of("BOOLEAN", Kind.BOOLEAN),
          number("NUMBER"),
          number("FLOAT").ofDigits(Type.UNLIMITED),
          Mapping.of("BINARY_FLOAT", Kind.FLOAT).ofBits(Float.SIZE),
          Mapping.of("BINARY_DOUBLE", Kind.FLOAT),
          // A column that is compared with a national text is converted, and its index then goes
          // unused.
          Mapping.of("VARCHAR2", Kind.TEXT).summedAs("$v").writtenAs("TO_CHAR($s)"),
          Mapping.of("NVARCHAR2", Kind.TEXT).summedAs("TO_CHAR($v)").writtenAs("TO_NCHAR($s)"),
          Mapping.of("N?CHAR", Kind.CHAR).summedAs("TO_CHAR($v)"),
          Mapping.of("N?CLOB|LONG", Kind.OTHER),
          Mapping.of("RAW", Kind.BINARY)
              .summedAs(unlessNull("'\\x' || lower(RAWTOHEX($v))"))
              .writtenAs("HEXTORAW('$x')"),
          Mapping.of("BLOB|LONG RAW", Kind.BINARY),
          // A DATE has a time of day.
          Mapping.of("DATE", Kind.TIMESTAMP)
              .ofDigits(0)
              .readAs(moment("CAST($v AS timestamp)", ""))
              .writtenAs("TO_DATE($s, 'YYYY-MM-DD HH24:MI:SS')"),
          Mapping.of("TIMESTAMP\\(\\d\\)", Kind.TIMESTAMP)
              .readAs(moment("$v", ""))
              .writtenAs("TIMESTAMP $s"),
          Mapping.of("TIMESTAMP.*ZONE", Kind.TIMESTAMP_WITH_ZONE)
              .readAs(moment("SYS_EXTRACT_UTC($v)", "+00"))
              .writtenAs("FROM_TZ(TIMESTAMP $s, '+00:00')"),
          Mapping.of("JSON", Kind.JSON));

  OracleDialect() {
    super("oracle", TYPES);
  }

  @Override
  public Optional<Sql> seesAllTables(String schema) {
    return Optional.of(
        string(schema)
            .within(
                "SELECT 1 FROM dual WHERE USER = ",
                " OR EXISTS (SELECT 1 FROM session_privs WHERE privilege IN ('SELECT ANY TABLE',"
                    + " 'READ ANY TABLE'))"));
  }

  /** One that is all fraction is printed without its first zero. */
  private static Mapping number(String name) {
    return Mapping.of(name, Kind.DECIMAL)
        .summedAs("replace(REGEXP_REPLACE(TO_CHAR($v, 'TM9'), '^\\.', '0.'), '-.', '-0.')");
  }

  private static String unlessNull(String text) {
    return "CASE WHEN $v IS NOT NULL THEN " + text + " END";
  }

  private static String moment(String value, String zone) {
    return unlessNull(
        "rtrim(rtrim(TO_CHAR(%s, 'YYYY-MM-DD HH24:MI:SS.FF9'), '0'), '.') || '%s' || CASE WHEN EXTRACT(YEAR FROM %1$s) < 0 THEN ' BC' END"
            .formatted(value, zone));
  }

  @Override
  public Type type(DeclaredType declared) {
    return integerIfWhole(super.type(declared));
  }

  @Override
  public boolean emptyIsNull(Type type) {
    return (type.kind().isString() || type.kind() == Kind.BINARY) && mapping(type).text() != null;
  }

  @Override
  public int longestText() {
    return 4000;
  }

  @Override
  public String fromNothing() {
    return " FROM dual";
  }

  @Override
  protected String escaped(String text) {
    return text.chars().mapToObj("\\%04x"::formatted).collect(joining("", "UNISTR('", "')"));
  }

  /** One query cannot mix plain and national texts. */
  @Override
  public Optional<Sql> literal(Column column, String value) {
    return super.literal(column, value)
        .map(
            literal ->
                column.kind() == Kind.CHAR && !isHarmless(value)
                    ? literal.within("TO_CHAR(", ")")
                    : literal);
  }

  /** Padding is ignored only against a plain literal. */
  @Override
  public boolean isAmbiguous(Column column, String value) {
    return (column.kind() == Kind.CHAR && !isHarmless(value)) || super.isAmbiguous(column, value);
  }

  @Override
  public String remainder(String number, int divisor) {
    return "mod(" + number + ", " + divisor + ")";
  }

  @Override
  public boolean padsDecimals() {
    return false;
  }

  @Override
  public String length(Type type, String value, String text) {
    return "TO_CHAR(nvl(LENGTH4(" + text + "), 0))";
  }

  @Override
  public String digest(String value) {
    return "lower(" + sha256(value) + ")";
  }

  @Override
  public String hash(String text) {
    return "TO_NUMBER(substr(%s, 1, %d), '%s')"
        .formatted(
            sha256(text),
            PortableFingerprint.HEX_DIGITS,
            "X".repeat(PortableFingerprint.HEX_DIGITS));
  }

  private static String sha256(String value) {
    return "RAWTOHEX(STANDARD_HASH(" + value + ", 'SHA256'))";
  }

  @Override
  public String limit(String order, long skipped, long rows) {
    return Dialect.fetchFirst(order, skipped, rows);
  }
}

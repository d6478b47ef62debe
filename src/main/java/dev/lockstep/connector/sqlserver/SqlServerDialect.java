package dev.lockstep.connector.sqlserver;

import dev.lockstep.compare.PortableFingerprint;
import dev.lockstep.jdbc.DeclaredType;
import dev.lockstep.jdbc.Mapping;
import dev.lockstep.jdbc.PlainDialect;
import dev.lockstep.model.Column;
import dev.lockstep.model.Kind;
import dev.lockstep.model.TableName;
import dev.lockstep.model.Type;
import dev.lockstep.sql.Sql;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;

/**
 * SQL Server's SQL and types. Every cast to text names a length, since one that does not is cut at
 * 30 characters.
 */
final class SqlServerDialect extends PlainDialect {
  private static final String NUMBER = "CAST($v AS varchar(50))";

  /**
   * Texts of two collations cannot be joined, and under this one a surrogate pair is one character.
   */
  private static final String UNICODE =
      "(CAST($v AS nvarchar(max)) COLLATE Latin1_General_100_CS_AS_SC)";

  private static final String BYTES = "CAST(%s AS varbinary(max))";

  /** Only a cast to the newer type reads an ISO date alike in every language. */
  private static final String OLD_MOMENT = "CAST(CAST($s AS datetime2(3)) AS $t)";

  private static final List<Mapping> TYPES =
      List.of(
          Mapping.of("bit", Kind.BOOLEAN)
              .summedAs("CASE $v WHEN 1 THEN 't' WHEN 0 THEN 'f' END")
              .writtenAs("CAST($n AS bit)"),
          integer("tinyint", 8),
          integer("smallint", 15),
          integer("int|integer", 31),
          integer("bigint", 63),
          Mapping.of("decimal|numeric", Kind.DECIMAL).summedAs(NUMBER).writtenAs("CAST($n AS $t)"),
          Mapping.of("(small)?money", Kind.DECIMAL)
              .ofDigits(4)
              .summedAs("CAST(CAST($v AS decimal(19, 4)) AS varchar(50))")
              .writtenAs("CAST($n AS decimal(19, 4))"),
          floating("real").ofBits(Float.SIZE),
          floating("float"),
          // A varchar sorts otherwise when it is compared with Unicode, so only these are cut into
          // ranges.
          Mapping.of("nvarchar", Kind.TEXT).summedAs(UNICODE).sortedBy(Mapping.OWN_ORDER),
          Mapping.of("nchar", Kind.CHAR).summedAs(UNICODE).sortedBy(Mapping.OWN_ORDER),
          Mapping.of("varchar", Kind.TEXT).summedAs(UNICODE),
          Mapping.of("char", Kind.CHAR).summedAs(UNICODE),
          Mapping.of("n?text|xml", Kind.OTHER).readAs(UNICODE),
          Mapping.of("json", Kind.JSON).readAs(UNICODE),
          Mapping.of("(var)?binary|timestamp", Kind.BINARY).summedAs(hex()).writtenAs("0x$x"),
          Mapping.of("image", Kind.BINARY).summedAs(hex()),
          // It sorts by its last six bytes first.
          Mapping.of("uniqueidentifier", Kind.UUID)
              .summedAs("lower(CAST($v AS char(36)))")
              .writtenAs("CAST($s AS uniqueidentifier)")
              .sortedBy("SQL Server's UUID"),
          Mapping.of("date", Kind.DATE)
              .summedAs("CONVERT(char(10), $v, 23)")
              .writtenAs("CAST($s AS date)"),
          Mapping.of("time", Kind.TIME)
              .summedAs(withFraction("CONVERT(char(16), CAST($v AS time(7)), 121)", 8))
              .writtenAs("CAST($s AS time(7))"),
          // A tick is a 300th of a second, which everyone knows by its nearest millisecond.
          Mapping.of("datetime", Kind.TIMESTAMP)
              .ofDigits(3)
              .summedAs(moment("CAST($v AS datetime2(3))"))
              .writtenAs(OLD_MOMENT),
          Mapping.of("smalldatetime", Kind.TIMESTAMP)
              .ofDigits(0)
              .summedAs(moment("$v"))
              .writtenAs(OLD_MOMENT),
          Mapping.of("datetime2", Kind.TIMESTAMP)
              .summedAs(moment("$v"))
              .writtenAs("CAST($s AS datetime2(7))"),
          Mapping.of("datetimeoffset", Kind.TIMESTAMP_WITH_ZONE)
              .summedAs("(" + moment("SWITCHOFFSET($v, '+00:00')") + " + '+00')")
              .writtenAs("CAST($s AS datetimeoffset(7))"));

  private static final Set<String> ALIASED =
      Set.of(
          "BIT",
          "SMALLINT",
          "INTEGER",
          "BIGINT",
          "DECIMAL",
          "NUMERIC",
          "VARCHAR",
          "NCHAR",
          "NVARCHAR");

  SqlServerDialect() {
    super("sqlserver", TYPES);
  }

  @Override
  public Optional<Sql> seesAllTables(String schema) {
    return Optional.of(
        string(schema)
            .within(
                "SELECT 1 FROM (SELECT QUOTENAME(",
                ") AS name) AS s WHERE SCHEMA_ID(PARSENAME(name, 1)) IS NULL OR 1 IN"
                    + " (HAS_PERMS_BY_NAME(name, 'SCHEMA', 'SELECT'), HAS_PERMS_BY_NAME(name,"
                    + " 'SCHEMA', 'VIEW DEFINITION'))"));
  }

  /** One that is disabled holds no row. */
  @Override
  public Optional<Sql> partialIndexes(TableName table) {
    return Optional.of(
        string(table(table))
            .within(
                "SELECT name FROM sys.indexes WHERE object_id = OBJECT_ID(",
                ") AND (has_filter = 1 OR is_disabled = 1)"));
  }

  private static Mapping integer(String names, int bits) {
    return Mapping.of(names, Kind.INTEGER).ofBits(bits).summedAs(NUMBER);
  }

  private static Mapping floating(String name) {
    return Mapping.of(name, Kind.FLOAT)
        .summedAs("CONVERT(varchar(50), $v, 3)")
        .writtenAs("CAST($s AS $t)");
  }

  private static String hex() {
    return "('\\x' + lower(CONVERT(varchar(max), " + BYTES.formatted("$v") + ", 2)))";
  }

  private static String moment(String value) {
    return withFraction("CONVERT(char(27), CAST(" + value + " AS datetime2(7)), 121)", 19);
  }

  /** A time that has seven digits after its point, without the zeros that end them. */
  private static String withFraction(String time, int whole) {
    return "(LEFT(%s, %d) + %s)"
        .formatted(time, whole, trimmed(trimmed("RIGHT(" + time + ", 8)", '0'), '.'));
  }

  /** Before 2022, only spaces can be trimmed. The text must have none of its own. */
  private static String trimmed(String text, char character) {
    return "replace(rtrim(replace(%s, '%s', ' ')), ' ', '%2$s')".formatted(text, character);
  }

  /**
   * The driver adds a word to an identity's type, and gives an alias in place of the type behind
   * it.
   */
  @Override
  public Type type(DeclaredType declared) {
    Type type = super.type(declared.named(declared.name().replaceFirst("(\\(\\))? identity$", "")));
    return type.kind() == Kind.OPAQUE && ALIASED.contains(declared.standardName())
        ? super.type(declared.named(declared.standardName().toLowerCase(Locale.ROOT)))
        : type;
  }

  @Override
  public String quote(String identifier) {
    return "[" + identifier.replace("]", "]]") + "]";
  }

  @Override
  protected String escaped(String text) {
    return "CAST(0x%s AS nvarchar(%s))"
        .formatted(
            HexFormat.of().formatHex(text.getBytes(java.nio.charset.StandardCharsets.UTF_16LE)),
            text.length() > 4000 ? "max" : "4000");
  }

  /**
   * The older times would round a value between their ticks, and refuse one outside their years.
   */
  @Override
  public Optional<Sql> literal(Column column, String value) {
    boolean held =
        switch (column.declared()) {
          case "datetime" ->
              value.compareTo("1753") >= 0 && !value.matches(".*\\.\\d\\d[1245689].*");
          case "smalldatetime" ->
              value.compareTo("1900") >= 0
                  && value.compareTo("2079-06-07") < 0
                  && value.matches("[\\d-]+( \\d\\d:\\d\\d:00)?(\\+00)?");
          default -> true;
        };
    return held ? super.literal(column, value) : Optional.empty();
  }

  @Override
  public String exact(String text) {
    return BYTES.formatted(text);
  }

  @Override
  public String timestamp(String time) {
    return "CAST('" + time + "' AS datetime2(3))";
  }

  @Override
  public String isTrue(String value) {
    return value + " = 1";
  }

  @Override
  public String limit(String order, long skipped, long rows) {
    return " ORDER BY %s OFFSET %d ROWS FETCH NEXT %d ROWS ONLY"
        .formatted(order.isEmpty() ? "(SELECT NULL)" : order, skipped, rows);
  }

  /** Unless one of them is unbounded, the whole is cut at 8,000 bytes. */
  @Override
  public String concat(List<String> texts) {
    return "(CAST('' AS nvarchar(max)) + " + String.join(" + ", texts) + ")";
  }

  @Override
  public String substring(String text, int from) {
    return "substring(%s, %d, %d)".formatted(text, from, Integer.MAX_VALUE);
  }

  /** Trailing spaces are not counted. */
  @Override
  public String length(Type type, String value, String text) {
    return asInteger("len(" + text + " + '.') - 1");
  }

  @Override
  public String trimEnd(String text, char character) {
    return character == ' ' ? "rtrim(" + text + ")" : trimmed(text, character);
  }

  @Override
  public String truncated(String number) {
    return "round(" + number + ", 0, 1)";
  }

  @Override
  public String floatBits(String value) {
    return "lower(CONVERT(char(16), CAST(CAST(" + value + " AS float) AS binary(8)), 2))";
  }

  @Override
  public String digest(String value) {
    return "lower(" + sha256(BYTES.formatted(value)) + ")";
  }

  /**
   * The text is in UTF-16 until it is cast under this collation, which came with SQL Server 2019.
   */
  @Override
  public String hash(String text) {
    String digits =
        sha256("CAST(" + text + " COLLATE Latin1_General_100_BIN2_UTF8 AS varchar(max))");
    return "CAST(CAST(CONVERT(binary(8), '0' + LEFT(%s, %d), 2) AS bigint) AS decimal(19, 0))"
        .formatted(digits, PortableFingerprint.HEX_DIGITS);
  }

  private static String sha256(String bytes) {
    return "CONVERT(char(64), HASHBYTES('SHA2_256', " + bytes + "), 2)";
  }
}

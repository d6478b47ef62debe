package dev.lockstep.connector.clickhouse;

import static java.util.stream.Collectors.joining;

import dev.lockstep.jdbc.ArrayTextDialect;
import dev.lockstep.jdbc.DeclaredType;
import dev.lockstep.jdbc.JdbcValueReaders;
import dev.lockstep.model.Column;
import dev.lockstep.model.Kind;
import dev.lockstep.model.TableName;
import dev.lockstep.model.Type;
import dev.lockstep.model.schema.SqlToken;
import dev.lockstep.sql.Sql;
import dev.lockstep.sql.write.LiteralFormatter;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** ClickHouse's SQL. */
final class ClickHouseDialect extends ArrayTextDialect {
  static final ClickHouseDialect INSTANCE = new ClickHouseDialect();

  private static final Pattern WRAPPED =
      Pattern.compile(
          "(?s)(?:Nullable\\(|LowCardinality\\(|SimpleAggregateFunction\\(\\w+(?:\\([^)]*\\))?,"
              + " )(.*)\\)");

  private ClickHouseDialect() {
    super("clickhouse", TypeMapping.ALL);
  }

  /** The server says whether a table exists only to an account that could see it. */
  @Override
  public Optional<Sql> seesAllTables(String schema) {
    return Optional.of(
        Sql.of("EXISTS TABLE " + table(new TableName(schema, "lockstep_no_such_table"))));
  }

  @Override
  public Type type(DeclaredType declared) {
    Matcher wrapped = WRAPPED.matcher(declared.name());
    return wrapped.matches() ? type(declared.named(wrapped.group(1))) : super.type(declared);
  }

  @Override
  public SqlToken.Quoting quoting() {
    return SqlToken.Quoting.MYSQL;
  }

  Type asBytes(Type string) {
    return type(new DeclaredType(string.declared()), TypeMapping.BYTES);
  }

  /** A time inside a tuple is printed in its own zone, where one hour of the year comes twice. */
  @Override
  public String text(Type type, String value) {
    String inUtc = type.declared().replaceAll("(DateTime(?:64)?\\((?:\\d, )?)'[^']*'", "$1'UTC'");
    boolean zoned =
        type.is(Kind.OPAQUE)
            && type.declared().matches("(?s)(Tuple|Map)\\(.*")
            && !inUtc.equals(type.declared());
    return super.text(type, zoned ? "CAST(" + value + " AS " + inUtc + ")" : value);
  }

  /** Escapes keep the driver from finding a quote or a placeholder in a name. */
  @Override
  public String quote(String identifier) {
    return identifier
        .chars()
        .mapToObj(
            each ->
                each < ' ' || "\\`'\"?{}".indexOf(each) >= 0
                    ? "\\x%02x".formatted(each)
                    : Character.toString((char) each))
        .collect(joining("", "`", "`"));
  }

  @Override
  protected String escaped(String text) {
    return "unhex('" + LiteralFormatter.hex(text) + "')";
  }

  @Override
  public Optional<Sql> literal(Column column, String value) {
    Optional<String> bytes =
        JdbcValueReaders.bytesOf(value).filter(digits -> column.kind() == Kind.TEXT);
    if (bytes.isPresent()) {
      return Optional.of(Sql.of("unhex('" + bytes.get() + "')"));
    }
    return column.declared().startsWith("UInt") && value.startsWith("-")
        ? Optional.empty()
        : super.literal(column, value);
  }

  /**
   * A time beyond its type's years is read as the nearest within them, and a text that the type
   * cannot hold is an error.
   */
  @Override
  public boolean isAmbiguous(Column column, String value) {
    String name = column.declared();
    if (column.kind().isMoment()) {
      boolean wide = name.matches("(?s)Date(32|Time64).*");
      return super.isAmbiguous(column, value)
          || (value.matches("(?s)\\d.*")
              && (value.compareTo(wide ? "1900" : "1970") < 0
                  || value.compareTo(wide ? "2262" : "2106") >= 0));
    }
    return column.kind() == Kind.TEXT && !name.equals("String");
  }

  @Override
  public String timestamp(String time) {
    return "toDateTime64('" + time + "', 3, 'UTC')";
  }

  @Override
  public boolean comparesTuples() {
    return true;
  }

  @Override
  protected String listed(String array, String item, String text) {
    return "arrayStringConcat(arrayMap(%s -> %s, %s), ',')".formatted(item, text, array);
  }

  @Override
  protected String matches(String text, String pattern) {
    return "match(" + text + ", " + pattern + ")";
  }

  @Override
  public boolean padsDecimals() {
    return false;
  }

  @Override
  public String length(Type type, String value, String text) {
    return "toString(lengthUTF8(" + text + "))";
  }

  @Override
  public String trimEnd(String text, char character) {
    // Older servers' trimRight takes only one argument.
    return "trim(TRAILING '" + character + "' FROM " + text + ")";
  }

  @Override
  public String asDouble(String number) {
    return "toFloat64(" + number + ")";
  }

  /** Every branch of a CASE may be worked out, and NaN is no integer. */
  @Override
  public String asInteger(String number) {
    return "toString(toInt64(ifNotFinite(" + number + ", 0.)))";
  }

  @Override
  public String floatBits(String value) {
    return "if(isNaN(%s), '7ff8000000000000', lower(leftPad(hex(reinterpretAsUInt64(toFloat64(%1$s))), 16, '0')))"
        .formatted(value);
  }

  @Override
  public String digest(String value) {
    return "lower(hex(SHA256(" + value + ")))";
  }

  /** Its sum wraps around at 64 bits, as a checksum does. */
  @Override
  public String hash(String text) {
    return "bitShiftRight(byteSwap(reinterpretAsUInt64(SHA256(" + text + "))), 4)";
  }
}

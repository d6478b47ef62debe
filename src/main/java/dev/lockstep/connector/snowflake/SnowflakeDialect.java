package dev.lockstep.connector.snowflake;

import dev.lockstep.compare.PortableFingerprint;
import dev.lockstep.jdbc.DeclaredType;
import dev.lockstep.jdbc.Mapping;
import dev.lockstep.jdbc.PlainDialect;
import dev.lockstep.model.Kind;
import dev.lockstep.model.Type;
import dev.lockstep.sql.write.LiteralFormatter;
import java.util.List;

/** Snowflake's SQL and types. */
final class SnowflakeDialect extends PlainDialect {
  private static final String FORMAT = "'YYYY-MM-DD HH24:MI:SS.FF9'";

  private static final List<Mapping> TYPES =
      List.of(
          Mapping.of("BOOLEAN", Kind.BOOLEAN)
              .summedAs("substr(TO_VARCHAR($v), 1, 1)")
              .writtenAs("($n = 1)"),
          Mapping.of("NUMBER|DECIMAL", Kind.DECIMAL).summedAs("TO_VARCHAR($v)"),
          Mapping.of("DOUBLE|FLOAT", Kind.FLOAT)
              .summedAs("TO_VARCHAR($v)")
              .writtenAs("CAST($s AS double)"),
          // A collation would bar some functions, and change what others find.
          Mapping.of("VARCHAR|TEXT", Kind.TEXT).summedAs("COLLATE($v, '')"),
          Mapping.of("BINARY", Kind.BINARY)
              .summedAs("('\\\\x' || HEX_ENCODE($v, 0))")
              .writtenAs("TO_BINARY('$x', 'HEX')"),
          Mapping.of("DATE", Kind.DATE)
              .readAs("TO_VARCHAR($v, 'YYYY-MM-DD')")
              .writtenAs("TO_DATE($s, 'YYYY-MM-DD')"),
          Mapping.of("TIME", Kind.TIME)
              .readAs(trimmed("$v", "'HH24:MI:SS.FF9'"))
              .writtenAs("CAST($s AS time(9))"),
          Mapping.of("TIMESTAMP_?NTZ", Kind.TIMESTAMP)
              .readAs(trimmed("$v", FORMAT))
              .writtenAs("CAST($s AS timestamp_ntz(9))"),
          // One is shown in the session's zone and one in its own, and both are instants.
          Mapping.of("TIMESTAMP_?L?TZ", Kind.TIMESTAMP_WITH_ZONE)
              .readAs("(" + trimmed("CONVERT_TIMEZONE('UTC', $v)", FORMAT) + " || '+00')")
              .writtenAs("CAST($s AS timestamp_ltz(9))"),
          Mapping.of("VARIANT|OBJECT|ARRAY", Kind.JSON).readAs("TO_JSON($v)"));

  SnowflakeDialect() {
    super("snowflake", TYPES);
  }

  private static String trimmed(String time, String format) {
    return "rtrim(rtrim(TO_VARCHAR(" + time + ", " + format + "), '0'), '.')";
  }

  @Override
  public Type type(DeclaredType declared) {
    return integerIfWhole(super.type(declared));
  }

  @Override
  protected String escaped(String text) {
    return "HEX_DECODE_STRING('" + LiteralFormatter.hex(text) + "')";
  }

  @Override
  public String digest(String value) {
    return "SHA2(" + value + ", 256)";
  }

  @Override
  public String hash(String text) {
    return "TO_NUMBER(substr(%s, 1, %d), '%s')"
        .formatted(
            digest(text),
            PortableFingerprint.HEX_DIGITS,
            "X".repeat(PortableFingerprint.HEX_DIGITS));
  }
}

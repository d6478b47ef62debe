package dev.lockstep.connector.vertica;

import dev.lockstep.compare.PortableFingerprint;
import dev.lockstep.jdbc.DeclaredType;
import dev.lockstep.jdbc.Mapping;
import dev.lockstep.jdbc.PlainDialect;
import dev.lockstep.model.Kind;
import dev.lockstep.model.Type;
import java.util.List;
import org.apache.commons.lang3.Strings;

/** Vertica's SQL and types. It prints times as PostgreSQL does. */
final class VerticaDialect extends PlainDialect {
  /** Without a length, a cast is cut at 80 bytes. */
  private static final String PRINTED = "CAST($v AS varchar(1100))";

  private static final String CAST = "CAST($s AS $t)";
  private static final String MOMENT = "CAST($v AS varchar(40))";

  private static final List<Mapping> TYPES =
      List.of(
          Mapping.of("boolean", Kind.BOOLEAN)
              .summedAs("CASE $v WHEN true THEN 't' WHEN false THEN 'f' END")
              .writtenAs("($n = 1)"),
          Mapping.of("int|integer", Kind.INTEGER).ofBits(63).summedAs("CAST($v AS varchar(20))"),
          Mapping.of("numeric.*", Kind.DECIMAL).summedAs(PRINTED).writtenAs(CAST),
          Mapping.of("float", Kind.FLOAT).summedAs(MOMENT).writtenAs(CAST),
          Mapping.of("(long )?varchar.*", Kind.TEXT).summedAs("$v"),
          Mapping.of("char.*", Kind.CHAR).summedAs("$v"),
          Mapping.of("(long )?(var)?binary.*", Kind.BINARY)
              .summedAs("(chr(92) || 'x' || TO_HEX($v))")
              .writtenAs("HEX_TO_BINARY('$x')"),
          Mapping.of("uuid", Kind.UUID).readAs("CAST($v AS varchar(36))").writtenAs(CAST),
          Mapping.of("date", Kind.DATE).readAs(MOMENT).writtenAs(CAST),
          Mapping.of("time(\\(\\d\\))?", Kind.TIME).readAs(MOMENT).writtenAs(CAST),
          Mapping.of("timestamp(\\(\\d\\))?", Kind.TIMESTAMP).readAs(MOMENT).writtenAs(CAST),
          Mapping.of("timestamptz.*", Kind.TIMESTAMP_WITH_ZONE).readAs(MOMENT).writtenAs(CAST));

  VerticaDialect() {
    super("vertica", TYPES);
  }

  /** A time that declares no precision keeps microseconds, whatever is reported. */
  @Override
  public Type type(DeclaredType declared) {
    boolean time = Strings.CI.startsWith(declared.name(), "time");
    return super.type(
        time ? new DeclaredType(declared.name(), declared.code(), declared.size(), 6) : declared);
  }

  @Override
  public int longestText() {
    return 65_000;
  }

  @Override
  public String digest(String value) {
    return "SHA256(" + value + ")";
  }

  /** A sum of integers would overflow. */
  @Override
  public String hash(String text) {
    return "CAST(HEX_TO_INTEGER(substr(%s, 1, %d)) AS numeric(37, 0))"
        .formatted(digest(text), PortableFingerprint.HEX_DIGITS);
  }
}

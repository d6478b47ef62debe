package dev.lockstep.connector.clickhouse;

import dev.lockstep.jdbc.JdbcValueReaders;
import dev.lockstep.jdbc.Mapping;
import dev.lockstep.model.Column;
import dev.lockstep.model.Kind;
import dev.lockstep.sql.write.LiteralFormatter;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** All that Lockstep knows of ClickHouse's types. */
final class TypeMapping {
  /** The name for a string that is read as bytes. */
  static final String BYTES = "Bytes";

  private static final String PRINTED = "toString($v)";
  private static final String CAST = "CAST($s AS $t)";
  private static final String IN_UTC = "toString($v, 'UTC')";

  static final List<Mapping> ALL =
      Stream.concat(
              IntStream.of(8, 16, 32, 64, 128, 256)
                  .boxed()
                  .flatMap(
                      bits ->
                          Stream.of(
                                  Mapping.of("Int" + bits, Kind.INTEGER).ofBits(bits - 1),
                                  Mapping.of("UInt" + bits, Kind.INTEGER).ofBits(bits))
                              // A bare number beyond 64 bits would be read as a float.
                              .map(
                                  integer ->
                                      integer
                                          .readAs(PRINTED)
                                          .writtenAs(bits > Long.SIZE ? CAST : "$n"))),
              Stream.of(
                  Mapping.of("Bool", Kind.BOOLEAN)
                      .readAs("substring(toString($v), 1, 1)")
                      .writtenAs("toBool($n)"),
                  Mapping.of("Decimal.*", Kind.DECIMAL).readAs(PRINTED).writtenAs(CAST),
                  floating("Float64", "$v"),
                  floating("Float32|BFloat16", "toFloat32($v)").ofBits(Float.SIZE),
                  Mapping.of("String", Kind.TEXT)
                      .readAs(asText("$v"))
                      .sortedBy(Column.BY_CODE_POINTS),
                  Mapping.of("FixedString.*", Kind.TEXT)
                      .readAs(asText("CAST($v AS Nullable(String))")),
                  Mapping.of("Enum.*", Kind.TEXT).readAs(asText(PRINTED)),
                  Mapping.of(BYTES, Kind.BINARY)
                      .readAs("concat('\\\\x', lower(hex($v)))")
                      .writtenAs("unhex('$x')"),
                  // It sorts by its second half.
                  Mapping.of("UUID", Kind.UUID)
                      .readAs(PRINTED)
                      .writtenAs("toUUID($s)")
                      .sortedBy("ClickHouse's UUID"),
                  Mapping.of("Date|Date32", Kind.DATE).readAs(PRINTED).writtenAs(CAST),
                  Mapping.of("DateTime(\\(.*)?", Kind.TIMESTAMP_WITH_ZONE)
                      .ofDigits(0)
                      .readAs("concat(" + IN_UTC + ", '+00')")
                      .writtenAs("toDateTime($s, 'UTC')"),
                  Mapping.of("DateTime64\\(0.*", Kind.TIMESTAMP_WITH_ZONE)
                      .readAs("concat(" + IN_UTC + ", '+00')")
                      .writtenAs("toDateTime64($s, 0, 'UTC')"),
                  Mapping.of("DateTime64\\([1-6].*", Kind.TIMESTAMP_WITH_ZONE)
                      .readAs("concat(" + trimmed(IN_UTC) + ", '+00')")
                      .writtenAs("toDateTime64($s, 6, 'UTC')"),
                  Mapping.of("DateTime64.*", Kind.TIMESTAMP_WITH_ZONE)
                      .readAs("concat(" + trimmed(IN_UTC) + ", '+00')")
                      .writtenAs("toDateTime64($s, 9, 'UTC')"),
                  Mapping.of("Time|Time64\\(0\\)", Kind.TIME).ofDigits(0).readAs(PRINTED),
                  Mapping.of("Time64.*", Kind.TIME).readAs(trimmed(PRINTED)),
                  Mapping.of("IPv[46]", Kind.OTHER).readAs(PRINTED),
                  Mapping.of("JSON.*", Kind.JSON).readAs(asText(PRINTED)),
                  Mapping.of("Variant.*", Kind.OPAQUE)
                      .readAs(ofItsType("toString(variantType($v))")),
                  Mapping.of("Dynamic.*", Kind.OPAQUE).readAs(ofItsType("dynamicType($v)")),
                  Mapping.of(".*", Kind.OPAQUE).readAs(asText(PRINTED))))
          .toList();

  private TypeMapping() {}

  private static Mapping floating(String names, String value) {
    return Mapping.of(names, Kind.FLOAT)
        .readAs(
            "replace(replace(replace(toString("
                + value
                + "), '-nan', 'nan'), 'nan', 'NaN'), 'inf', 'Infinity')")
        .writtenAs(CAST);
  }

  /** The driver would turn every byte that is no character into the same one. */
  private static String asText(String string) {
    return "if(isValidUTF8(%s), %1$s, concat(unhex('%s'), lower(hex(%1$s))))"
        .formatted(string, LiteralFormatter.hex(JdbcValueReaders.NOT_TEXT));
  }

  private static String trimmed(String time) {
    return "trim(TRAILING '.' FROM trim(TRAILING '0' FROM " + time + "))";
  }

  private static String ofItsType(String type) {
    return "if(isNull($v), NULL, concat(%s, ' ', %s))".formatted(type, asText(PRINTED));
  }
}

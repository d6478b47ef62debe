package dev.lockstep.connector.bigquery;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.io.NumberInput;
import dev.lockstep.compare.CanonicalText;
import dev.lockstep.compare.FloatText;
import dev.lockstep.model.Kind;
import dev.lockstep.model.Projection;
import dev.lockstep.model.Type;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.time.LocalDate;
import java.time.LocalTime;
import java.util.HexFormat;
import java.util.Optional;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.apache.avro.io.Encoder;

/** Writes one column's values in Avro, as the type that its table has, or refuses them. */
record AvroColumnWriter(Schema schema, Writer writer) {
  /** Throws {@link Unfit}, or what a parser throws, for a value that the column cannot hold. */
  @FunctionalInterface
  interface Writer {
    void write(String value, Encoder out) throws IOException;
  }

  /** Says why a value cannot be held. */
  static final class Unfit extends RuntimeException {
    private static final long serialVersionUID = 1L;

    Unfit(String why) {
      super(why);
    }
  }

  private static final long MICROS_A_DAY = 86_400_000_000L;

  /** Empty if nothing can be loaded into a column of this type. */
  static Optional<AvroColumnWriter> of(Projection.Field field) {
    Type source = field.column().type();
    Type target = field.counterpart().type();
    TypeMapping mapping = TypeMapping.of(target);
    if (field.comparedAs().isString() && mapping != TypeMapping.STRING) {
      // Parsing a text would change how it is spelt.
      return Optional.empty();
    }
    return Optional.ofNullable(
        switch (mapping) {
          case BOOL ->
              new AvroColumnWriter(
                  Schema.create(Schema.Type.BOOLEAN),
                  (value, out) -> out.writeBoolean(truth(value)));
          case INT64 ->
              new AvroColumnWriter(
                  Schema.create(Schema.Type.LONG),
                  (value, out) ->
                      out.writeLong(
                          source.kind() == Kind.INTEGER
                              ? Long.parseLong(value)
                              : number(value).longValueExact()));
          case FLOAT64 ->
              new AvroColumnWriter(
                  Schema.create(Schema.Type.DOUBLE),
                  (value, out) -> out.writeDouble(real(source, value)));
          case NUMERIC, BIGNUMERIC ->
              new AvroColumnWriter(
                  LogicalTypes.decimal(target.size(), target.precision())
                      .addToSchema(Schema.create(Schema.Type.BYTES)),
                  (value, out) -> out.writeBytes(unscaled(target, number(value))));
          case STRING ->
              new AvroColumnWriter(
                  Schema.create(Schema.Type.STRING),
                  (value, out) ->
                      out.writeString(
                          text(
                              target,
                              field.comparedAs() == Kind.BINARY ? utf8(bytes(value)) : value)));
          case BYTES ->
              new AvroColumnWriter(
                  Schema.create(Schema.Type.BYTES),
                  (value, out) -> {
                    byte[] bytes = bytes(value);
                    require(bytes.length <= target.size(), "it is too long");
                    out.writeBytes(bytes);
                  });
          case JSON -> {
            Schema json = Schema.create(Schema.Type.STRING);
            json.addProp("sqlType", "JSON");
            yield new AvroColumnWriter(
                json, (value, out) -> out.writeString(JsonLimits.checked(value)));
          }
          case DATE ->
              new AvroColumnWriter(
                  LogicalTypes.date().addToSchema(Schema.create(Schema.Type.INT)),
                  (value, out) -> {
                    long micros = moment(value);
                    require(micros % MICROS_A_DAY == 0, "it has a time of day");
                    out.writeInt((int) (micros / MICROS_A_DAY));
                  });
          case TIME ->
              new AvroColumnWriter(
                  LogicalTypes.timeMicros().addToSchema(Schema.create(Schema.Type.LONG)),
                  (value, out) -> out.writeLong(time(value, 0, value.length())));
          case DATETIME, TIMESTAMP ->
              new AvroColumnWriter(
                  (mapping == TypeMapping.DATETIME
                          ? LogicalTypes.localTimestampMicros()
                          : LogicalTypes.timestampMicros())
                      .addToSchema(Schema.create(Schema.Type.LONG)),
                  (value, out) -> out.writeLong(moment(value)));
          case INTERVAL, GEOGRAPHY, RANGE, STRUCT, ARRAY -> null;
        });
  }

  static void require(boolean fits, String why) {
    if (!fits) {
      throw new Unfit(why);
    }
  }

  private static boolean truth(String value) {
    String truth = CanonicalText.of(Kind.BOOLEAN, value);
    require(truth.equals("true") || truth.equals("false"), "it is neither true nor false");
    return truth.equals("true");
  }

  private static BigDecimal number(String value) {
    BigDecimal number = CanonicalText.decimal(value);
    return number == null ? new BigDecimal(CanonicalText.of(Kind.DECIMAL, value)) : number;
  }

  private static double real(Type source, String value) {
    if (source.kind() == Kind.FLOAT) {
      String spelt =
          value.charAt(value.length() - 1) <= '9' ? value : FloatText.canonical(value, Double.SIZE);
      return source.precision() > Float.SIZE
          ? NumberInput.parseDouble(spelt, true)
          : NumberInput.parseFloat(spelt, true);
    }
    BigDecimal number = number(value);
    require(JsonLimits.isDouble(number), "a float would round it");
    return number.doubleValue();
  }

  private static byte[] unscaled(Type column, BigDecimal number) {
    require(
        number.scale() <= column.precision()
            || number.stripTrailingZeros().scale() <= column.precision(),
        "it has too many digits after its point");
    require(
        number.signum() == 0
            || number.precision() - number.scale() <= column.size() - column.precision(),
        "it is too large");
    BigInteger unscaled =
        number.setScale(column.precision(), RoundingMode.UNNECESSARY).unscaledValue();
    require(unscaled.bitLength() < 256, "it is too large");
    return unscaled.toByteArray();
  }

  private static String text(Type column, String value) {
    require(
        value.length() <= column.size() || value.codePointCount(0, value.length()) <= column.size(),
        "it is too long");
    return value;
  }

  /** Of binary, or of a UUID. */
  private static byte[] bytes(String value) {
    return HexFormat.of()
        .parseHex(value.startsWith("\\x") ? value.substring(2) : value.replace("-", ""));
  }

  private static String utf8(byte[] bytes) {
    try {
      return UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
    } catch (CharacterCodingException notText) {
      throw new Unfit("it is not UTF-8");
    }
  }

  /**
   * Microseconds since 1970 of a date or a time as it travels. A formatter takes ten times as long.
   */
  private static long moment(String value) {
    int end = value.length() - (value.endsWith("+00") ? 3 : 0);
    require(
        end >= 10 && value.charAt(4) == '-' && !value.startsWith("0000") && !value.endsWith("BC"),
        "it is not in the years 1 to 9999");
    long day =
        LocalDate.of(
                Integer.parseInt(value, 0, 4, 10),
                Integer.parseInt(value, 5, 7, 10),
                Integer.parseInt(value, 8, 10, 10))
            .toEpochDay();
    return day * MICROS_A_DAY + (end == 10 ? 0 : time(value, 11, end));
  }

  private static long time(String value, int from, int to) {
    require(
        to - from >= 8 && value.charAt(from + 2) == ':' && value.charAt(from) != '-',
        "it is not a time of day");
    require(to - from <= 9 + TypeMapping.MICROSECONDS, "it is finer than a microsecond");
    int micros = 0;
    for (int at = from + 9; at < from + 9 + TypeMapping.MICROSECONDS; at++) {
      micros = micros * 10 + (at < to ? value.charAt(at) - '0' : 0);
    }
    return LocalTime.of(
                    Integer.parseInt(value, from, from + 2, 10),
                    Integer.parseInt(value, from + 3, from + 5, 10),
                    Integer.parseInt(value, from + 6, from + 8, 10))
                .toSecondOfDay()
            * 1_000_000L
        + micros;
  }
}

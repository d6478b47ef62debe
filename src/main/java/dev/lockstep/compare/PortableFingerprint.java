package dev.lockstep.compare;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.model.Kind;
import dev.lockstep.model.Projection;
import dev.lockstep.model.Row;
import dev.lockstep.model.Type;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.IntStream;
import org.apache.commons.lang3.StringUtils;

/**
 * The reference for the portable fingerprint, which every dialect's SQL must match byte for byte.
 *
 * <p>A row's text is the seed and then its fields, each after a comma. NULL is {@code N}. A form
 * that could hold a comma or be {@code N} has its length in code points and a comma before it. The
 * row's hash is the first 60 bits of the SHA-256 of that text in UTF-8.
 *
 * <p>Equal texts mean equal rows. The reverse need not hold: JSON that two engines print
 * differently costs a read of its range, and no more.
 */
public enum PortableFingerprint {
  /** Digits, without the zeros that end a fraction. A boolean is 0 or 1. */
  NUMBER(false),
  /**
   * From 2^-10 up to 2^52, and for zero: the whole part, a plus, and the fraction times 2^62.
   * Otherwise the bits of the value as a double, in 16 hex digits, with one NaN.
   */
  FLOAT(false),
  /** A date or a time as it travels. */
  MOMENT(false),
  /** The same without {@code +00} or midnight, for a date or a time beside another kind. */
  BARE_MOMENT(false),
  /** The SHA-256 of the bytes, in hex. */
  DIGEST(false),
  /** The bytes of a UUID, or of the binary value beside it, in hex. */
  HEX(false),
  /** Text without trailing spaces, and with A to F in lower case. */
  UUID(true),

  /** The same, and a UUID without its dashes, where the text has no room for them. */
  BARE_UUID(true),
  UNPADDED(true),
  /** The value as it travels. */
  TEXT(true);

  public static final String NULL = "N";
  public static final int HEX_DIGITS = 15;

  private final boolean counted;

  PortableFingerprint(boolean counted) {
    this.counted = counted;
  }

  /** Whether the length goes before it. */
  public boolean isCounted() {
    return counted;
  }

  /** The form that both sides of a field use, unless SQL cannot render them alike. */
  public static Optional<PortableFingerprint> of(Projection.Field field) {
    Type own = field.column().type();
    Type other = field.counterpart().type();
    if (own.kind() == Kind.NESTED || other.kind() == Kind.NESTED) {
      return own.kind() == other.kind() ? Optional.of(TEXT) : Optional.empty();
    }
    if (isNumber(own) && isNumber(other)) {
      return Optional.of(NUMBER);
    }
    if (own.is(Kind.FLOAT) || other.is(Kind.FLOAT)) {
      return own.is(Kind.FLOAT) && other.is(Kind.FLOAT) ? Optional.of(FLOAT) : Optional.empty();
    }
    if (!own.array()
        && !other.array()
        && own.kind() != Kind.UNTYPED
        && other.kind() != Kind.UNTYPED) {
      boolean bytes = own.kind() == Kind.BINARY || other.kind() == Kind.BINARY;
      boolean alike = own.kind() == other.kind();
      PortableFingerprint form =
          switch (field.comparedAs()) {
            case DATE, TIME, TIMESTAMP, TIMESTAMP_WITH_ZONE -> alike ? MOMENT : BARE_MOMENT;
            case BINARY -> alike ? DIGEST : null;
            case UUID ->
                bytes || alike
                    ? HEX
                    : own.holdsBareUuids() || other.holdsBareUuids() ? BARE_UUID : UUID;
            case CHAR -> UNPADDED;
            default -> null;
          };
      if (form != null) {
        return Optional.of(form);
      }
    }
    boolean asItTravels =
        ValueConversion.of(field) == ValueConversion.NONE
            && ValueConversion.of(field.reversed()) == ValueConversion.NONE
            && own.kind() != Kind.UNTYPED
            && other.kind() != Kind.UNTYPED;
    return asItTravels || sameShape(own, other) ? Optional.of(TEXT) : Optional.empty();
  }

  /** See {@link #BARE_MOMENT}. */
  public static String bare(String moment) {
    return moment.replace("+00", "").replace(" 00:00:00", "");
  }

  /** Whether every field has a form. */
  public static boolean serves(Projection projection) {
    return projection.fields().stream().allMatch(field -> of(field).isPresent());
  }

  private static boolean isNumber(Type type) {
    return type.is(Kind.BOOLEAN)
        || type.is(Kind.INTEGER)
        || type.is(Kind.DECIMAL)
        || (type.is(Kind.BITS) && type.size() == 1);
  }

  /** Whether the same text converts in the same way for both. */
  private static boolean sameShape(Type one, Type other) {
    return one.kind() == other.kind()
        && one.array() == other.array()
        && (one.kind() != Kind.FLOAT || one.precision() == other.precision())
        && one.members().stream()
            .map(Type.Member::name)
            .toList()
            .equals(other.members().stream().map(Type.Member::name).toList())
        && IntStream.range(0, one.members().size())
            .allMatch(i -> sameShape(one.members().get(i).type(), other.members().get(i).type()));
  }

  /** The hash of a row whose values are as the store gave them, before any conversion. */
  public static long hash(List<Projection.Field> fields, Row row, long seed) {
    StringBuilder text = new StringBuilder().append(seed);
    for (int i = 0; i < fields.size(); i++) {
      String value = row.get(i);
      Projection.Field field = fields.get(i);
      text.append(',')
          .append(
              value == null ? NULL : of(field).orElseThrow().framed(field.column().type(), value));
    }
    return Long.parseLong(Digests.sha256(text.toString().getBytes(UTF_8)), 0, HEX_DIGITS, 16);
  }

  private String framed(Type type, String value) {
    String text = encode(type, value);
    return counted ? text.codePointCount(0, text.length()) + "," + text : text;
  }

  private String encode(Type type, String value) {
    return switch (this) {
      case NUMBER -> CanonicalText.of(Kind.DECIMAL, value);
      case FLOAT -> {
        double number =
            type.precision() > Float.SIZE ? Double.parseDouble(value) : Float.parseFloat(value);
        yield number == 0 || (Math.abs(number) >= 0x1p-10 && Math.abs(number) < 0x1p52)
            ? (long) number + "+" + (long) (number % 1 * 0x1p62)
            : HexFormat.of().toHexDigits(Double.doubleToLongBits(number));
      }
      case BARE_MOMENT -> bare(value);
      case DIGEST -> Digests.sha256(HexFormat.of().parseHex(value, 2, value.length()));
      case HEX -> type.kind() == Kind.BINARY ? value.substring(2) : value.replace("-", "");
      case UUID -> StringUtils.replaceChars(CanonicalText.of(Kind.CHAR, value), "ABCDEF", "abcdef");
      case BARE_UUID -> (type.kind() == Kind.UUID ? HEX : UUID).encode(type, value);
      case UNPADDED -> CanonicalText.of(Kind.CHAR, value);
      case MOMENT, TEXT -> value;
    };
  }
}

package dev.lockstep.connector.bigquery;

import dev.lockstep.model.Column;
import dev.lockstep.model.Kind;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.Type;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Chooses the type that holds every value of one of the source's. */
final class ColumnTypeChooser {
  /** BigQuery takes other names, but Avro does not. */
  private static final Pattern NAME = Pattern.compile("[A-Za-z_]\\w{0,299}");

  private static final Pattern RESERVED =
      Pattern.compile(
          "(?i)_PARTITION|_TABLE_|_FILE_|_ROW_TIMESTAMP|__ROOT__|_COLIDENTIFIER|_CHANGE_(SEQUENCE_NUMBER|TYPE|TIMESTAMP)");

  /** JSON holds other numbers than integers as doubles, which keep this many digits. */
  private static final int DOUBLE_DIGITS = 15;

  private ColumnTypeChooser() {}

  static Column holding(Column source, String name) {
    if (!NAME.matcher(name).matches()) {
      throw new LockstepException(
          "a loaded column's name must be of ASCII letters, digits and _, and '%s' is not. Give it one under rename, or ignore it"
              .formatted(name));
    }
    Matcher reserved = RESERVED.matcher(name);
    if (reserved.lookingAt()) {
      throw new LockstepException(
          "BigQuery keeps the names that begin with %s for itself, and '%s' is one. Give it another under rename, or ignore it"
              .formatted(reserved.group(), name));
    }
    return TypeMapping.column(
        TypeMapping.field(new Column(name, typeFor(source.type()), true, null, null, null)));
  }

  private static Type typeFor(Type type) {
    // An ARRAY has no order, and cannot be NULL or hold one.
    if (type.array() || type.kind() == Kind.COMPOSITE) {
      return (fitsJson(type) ? TypeMapping.JSON : TypeMapping.STRING).plain();
    }
    if (type.kind() == Kind.DECIMAL) {
      return decimal(type);
    }
    boolean micros = type.precision() <= TypeMapping.MICROSECONDS;
    return (switch (type.kind()) {
          case BOOLEAN -> TypeMapping.BOOL;
          case INTEGER ->
              type.size() < Long.SIZE
                  ? TypeMapping.INT64
                  : type.size() == Long.SIZE
                      ? TypeMapping.NUMERIC
                      : type.size() <= 2 * Long.SIZE ? TypeMapping.BIGNUMERIC : TypeMapping.STRING;
          case MONEY -> TypeMapping.NUMERIC;
          case FLOAT -> TypeMapping.FLOAT64;
          case BINARY -> TypeMapping.BYTES;
          case JSON -> TypeMapping.JSON;
          case DATE -> TypeMapping.DATE;
          case TIME -> micros ? TypeMapping.TIME : TypeMapping.STRING;
          case TIMESTAMP -> micros ? TypeMapping.DATETIME : TypeMapping.STRING;
          case TIMESTAMP_WITH_ZONE -> micros ? TypeMapping.TIMESTAMP : TypeMapping.STRING;
          default -> TypeMapping.STRING;
        })
        .plain();
  }

  /** The copy keeps the source's scale, or a drift in a further digit would pass for rounding. */
  private static Type decimal(Type type) {
    if (type.size() == Type.UNLIMITED) {
      return TypeMapping.BIGNUMERIC.plain();
    }
    int scale = Math.max(0, type.precision());
    int whole = Math.max(0, type.size() - type.precision());
    return Stream.of(TypeMapping.NUMERIC, TypeMapping.BIGNUMERIC)
        .filter(mapping -> scale <= mapping.scale() && whole <= mapping.wholeDigits())
        .findFirst()
        .map(mapping -> mapping.decimal(whole + scale, scale))
        .orElse(TypeMapping.STRING.plain());
  }

  private static boolean fitsJson(Type type) {
    return switch (type.kind()) {
      case COMPOSITE -> type.members().stream().allMatch(member -> fitsJson(member.type()));
      case INTEGER -> type.size() <= Long.SIZE;
      case DECIMAL -> type.size() <= DOUBLE_DIGITS;
      case JSON, SHAPE, OPAQUE -> false;
      default -> true;
    };
  }
}

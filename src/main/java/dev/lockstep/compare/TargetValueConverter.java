package dev.lockstep.compare;

import static java.util.stream.Collectors.joining;

import dev.lockstep.model.Kind;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.Projection;
import dev.lockstep.model.Type;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.UUID;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/** Turns a value as it is compared into the text of the column that is to hold it. */
public final class TargetValueConverter {
  private static final Pattern FRACTION = Pattern.compile("(?<=:\\d\\d)\\.(\\d+)");

  private TargetValueConverter() {}

  /**
   * {@code field} is the side to write to, and {@code value} is from the other. Fails where a
   * server would guess at the value, or store another in its place.
   */
  public static String of(Projection.Field field, String value, boolean inKey) {
    Type type = field.column().type();
    ValueConversion conversion = ValueConversion.of(field);
    if (value.contains(Kind.INVALID_TEXT)) {
      throw new LockstepException(
          "column "
              + field.counterpart().name()
              + " holds bytes that are not valid in its charset");
    }
    if (conversion == ValueConversion.NESTED_TO_JSON) {
      return NestedValueBuilder.travelling(
          type, CanonicalJson.read(value), field.counterpart().type().is(Kind.JSON));
    }
    if (field.comparedAs() == Kind.SHAPE && KindResolver.isBarePoint(type)) {
      return SpatialValue.read(value).flatMap(SpatialValue::asBarePoint).orElse(value);
    } else if (field.comparedAs() == Kind.SHAPE
        && KindResolver.isBarePoint(field.counterpart().type())) {
      return SpatialValue.read(value).map(point -> "SRID=0;" + point.wkt()).orElse(value);
    }
    if (conversion == ValueConversion.ARRAY_TO_SET) {
      return Stream.of(value.split(",", -1))
          .filter(label -> !label.isEmpty())
          .map(NestedValueBuilder::quoted)
          .collect(joining(",", "{", "}"));
    }
    if (conversion == ValueConversion.NONE && type.equals(field.counterpart().type())) {
      return value;
    }
    UnaryOperator<String> each =
        text ->
            switch (conversion) {
              case BYTES_TO_UUID, TEXT_TO_BYTES ->
                  conversion.undo(CanonicalText.of(field.comparedAs(), text));
              case BITS_TO_NUMBER -> bits(type, CanonicalText.of(Kind.DECIMAL, text));
              default -> scalar(type, field.comparedAs(), requireFit(field, text, inKey));
            };
    return type.array() && field.comparedAs() != Kind.TEXT
        ? ArrayText.parse(value).render(each)
        : each.apply(value);
  }

  private static String requireFit(Projection.Field field, String text, boolean inKey) {
    Type type = field.column().type();
    boolean untyped = field.counterpart().kind() == Kind.UNTYPED;
    BigDecimal number = CanonicalText.decimal(CanonicalText.of(Kind.DECIMAL, text));
    boolean timed = GapMeasure.of(type.kind()) == GapMeasure.MICROSECONDS;
    boolean fits =
        switch (type.kind()) {
          case BOOLEAN -> !untyped || text.matches("[01]");
          case INTEGER -> number == null || number.scale() <= 0;
          case DECIMAL -> !inKey || number == null || number.scale() <= type.precision();
          case FLOAT ->
              number == null
                  || ValueConversion.of(field) != ValueConversion.FLOAT_TO_EXACT
                  || FloatText.exactIfWhole(number.toPlainString(), type.precision())
                      .equals(number.toPlainString());
          case DATE ->
              !CanonicalText.of(Kind.TIMESTAMP, text).replace(" 00:00:00", " ").matches(".*[:.].*");
          default -> !inKey || !timed || cut(type, text).equals(text);
        };
    if (untyped && (type.kind().isMoment() || type.kind() == Kind.TIME)) {
      fits &=
          text.matches("-?infinity")
              || TimeArithmetic.seconds(CanonicalText.of(Kind.TIMESTAMP, text)) != null;
    }
    if (untyped && GapMeasure.of(type.kind()) == GapMeasure.NUMBER && type.kind() != Kind.MONEY) {
      fits &= number != null || text.matches("(?i)nan|-?inf(inity)?");
    }
    if (!fits) {
      throw new LockstepException(
          "column %s is %s, which cannot hold %s as it is"
              .formatted(field.column().name(), type.declared(), StringUtils.abbreviate(text, 60)));
    }
    return text;
  }

  private static String scalar(Type type, Kind comparedAs, String text) {
    return switch (type.kind()) {
      case BOOLEAN -> CanonicalText.of(Kind.BOOLEAN, CanonicalText.of(comparedAs, text));
      case INTEGER, DECIMAL, MONEY -> CanonicalText.of(Kind.DECIMAL, text);
      case FLOAT ->
          comparedAs == Kind.FLOAT && !text.matches("[tf].*")
              ? text
              : CanonicalText.of(Kind.DECIMAL, text);
      case DATE -> CanonicalText.of(Kind.TIMESTAMP, text).replace(" 00:00:00", "");
      case TIMESTAMP -> cut(type, CanonicalText.of(Kind.TIMESTAMP, text));
      case TIMESTAMP_WITH_ZONE ->
          cut(type, CanonicalText.of(Kind.TIMESTAMP, text))
              .replaceFirst("(?<=\\d)(?= BC$|$)", "+00");
      case TIME, INTERVAL -> cut(type, CanonicalText.of(comparedAs, text));
      case TEXT, CHAR ->
          comparedAs == Kind.UUID && type.holdsBareUuids()
              ? CanonicalText.bareUuid(text)
              : comparedAs == Kind.CHAR || comparedAs == Kind.BOOLEAN
                  ? CanonicalText.of(comparedAs, text)
                  : text;
      case UUID -> CanonicalText.of(Kind.UUID, text);
      default -> text;
    };
  }

  /** Some engines refuse digits that they cannot keep, and rounding up might leave the day. */
  private static String cut(Type type, String time) {
    return FRACTION
        .matcher(time)
        .replaceFirst(
            found ->
                CanonicalText.trimmed("." + StringUtils.left(found.group(1), type.precision())));
  }

  private static String bits(Type type, String number) {
    return number.matches("\\d+")
        ? StringUtils.leftPad(
            new BigInteger(number).toString(2),
            type.size() == Type.UNLIMITED ? 0 : type.size(),
            '0')
        : number;
  }
}

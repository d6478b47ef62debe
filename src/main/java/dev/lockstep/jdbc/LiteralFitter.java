package dev.lockstep.jdbc;

import static java.util.Objects.requireNonNullElse;

import dev.lockstep.compare.CanonicalText;
import dev.lockstep.compare.KeyValueCheck;
import dev.lockstep.model.Kind;
import dev.lockstep.model.Type;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Fits a canonical value, which may have come from the other side, to a column's type. */
public final class LiteralFitter {
  private static final Pattern MOMENT =
      Pattern.compile("(\\d{4}-\\d\\d-\\d\\d)( [\\d:.]+)?(?:\\+00)?");
  private static final Pattern UUID_TEXT =
      Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");
  private static final Pattern HEX = Pattern.compile("\\\\x((?:\\p{XDigit}{2})*+)");
  private static final String MIDNIGHT = " 00:00:00";

  private LiteralFitter() {}

  /**
   * The value as a literal spells it: a boolean as 0 or 1, bytes as hex digits, and a time without
   * a zone. It is empty if the type has no such value.
   */
  public static Optional<String> literals(Type type, String value) {
    Optional<String> given = Optional.of(value);
    return switch (type.kind()) {
      case BOOLEAN ->
          Optional.of(CanonicalText.of(Kind.DECIMAL, value)).filter(digit -> digit.matches("[01]"));
      case INTEGER, DECIMAL ->
          Optional.of(CanonicalText.of(Kind.DECIMAL, value))
              .filter(number -> KeyValueCheck.holds(type, number));
      case DATE, TIMESTAMP, TIMESTAMP_WITH_ZONE -> moment(type, value);
      case TIME ->
          given.filter(time -> time.matches("\\d\\d:[\\d:.]+") && KeyValueCheck.holds(type, time));
      case UUID -> given.filter(UUID_TEXT.asMatchPredicate());
      case BINARY ->
          given.map(HEX::matcher).filter(Matcher::matches).map(digits -> digits.group(1));
      // Some engines take an empty text for NULL, and all ignore this padding.
      case CHAR -> Optional.of(value.isEmpty() ? " " : value);
      default -> given;
    };
  }

  private static Optional<String> moment(Type type, String value) {
    Matcher parts = MOMENT.matcher(value);
    if (!parts.matches() || !KeyValueCheck.holds(type, value)) {
      return Optional.empty();
    }
    String time = requireNonNullElse(parts.group(2), MIDNIGHT);
    return type.kind() == Kind.DATE
        ? Optional.of(parts.group(1)).filter(date -> time.equals(MIDNIGHT))
        : Optional.of(parts.group(1) + time);
  }
}

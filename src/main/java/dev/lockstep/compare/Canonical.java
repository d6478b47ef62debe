package dev.lockstep.compare;

import static java.util.Objects.requireNonNullElse;

import dev.lockstep.model.Kind;
import java.math.BigDecimal;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One spelling for each meaning. Text that does not fit its kind comes back unchanged, so it is
 * equal only to itself.
 */
final class Canonical {
  private static final Pattern UUID_TEXT =
      Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12} *");
  private static final Pattern DATE_TIME =
      Pattern.compile("(\\d{4,}-\\d\\d-\\d\\d)( [\\d:.]+)?(?:\\+00)?( BC)?");

  private Canonical() {}

  static String of(Kind kind, String text) {
    return switch (kind) {
      case BOOLEAN -> truth(text, "true", "false");
      case INTEGER -> truth(text, "1", "0");
      case DECIMAL, FLOAT -> number(truth(text, "1", "0"));
      case CHAR -> unpadded(text);
      case UUID ->
          UUID_TEXT.matcher(text).matches() ? unpadded(text).toLowerCase(Locale.ROOT) : text;
      case JSON -> CanonicalJson.of(text);
      case TIMESTAMP -> timestamp(text);
      case TEXT, BINARY, DATE, TIME, TIMESTAMP_WITH_ZONE, OTHER -> text;
    };
  }

  /** The number, or null for NaN, an infinity or anything else. */
  static @Nullable BigDecimal decimal(String text) {
    try {
      return new BigDecimal(text);
    } catch (NumberFormatException notFinite) {
      return null;
    }
  }

  private static String truth(String text, String yes, String no) {
    return switch (text) {
      case "t", "true" -> yes;
      case "f", "false" -> no;
      default -> text;
    };
  }

  private static String number(String text) {
    BigDecimal number = decimal(text);
    return number == null ? text : number.stripTrailingZeros().toPlainString();
  }

  private static String unpadded(String text) {
    int end = text.length();
    while (end > 0 && text.charAt(end - 1) == ' ') {
      end--;
    }
    return text.substring(0, end);
  }

  /** A date stands for its midnight, and a time in UTC for the same time without a zone. */
  private static String timestamp(String text) {
    Matcher parts = DATE_TIME.matcher(text);
    if (!parts.matches()) {
      return text;
    }
    return parts.group(1)
        + requireNonNullElse(parts.group(2), " 00:00:00")
        + requireNonNullElse(parts.group(3), "");
  }
}

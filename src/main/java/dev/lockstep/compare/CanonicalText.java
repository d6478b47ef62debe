package dev.lockstep.compare;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.lockstep.model.Kind;
import java.math.BigDecimal;
import java.util.Locale;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * One spelling for each meaning. Text that does not fit its kind comes back unchanged, so it is
 * equal only to itself.
 */
public final class CanonicalText {
  private static final Pattern UUID_TEXT =
      Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12} *");
  private static final Pattern BARE_UUID =
      Pattern.compile(
          "(\\p{XDigit}{8})(\\p{XDigit}{4})(\\p{XDigit}{4})(\\p{XDigit}{4})(\\p{XDigit}{12}) *");
  private static final Pattern DATE_TIME =
      Pattern.compile("(\\d{4,}-\\d\\d-\\d\\d)( [\\d:.]+)?(?:\\+00)?( BC)?");
  private static final Pattern SPAN =
      Pattern.compile(
          "(?=.)(?:([+-]?\\d{1,10}) years? ?)?(?:([+-]?\\d{1,10}) mon(?:th)?s?"
              + " ?)?(?:([+-]?\\d{1,10}) days? ?)?"
              + "(?:([+-]?)(\\d{1,11})(:\\d\\d:\\d\\d(?:\\.\\d+)?))?");

  /** More than any engine's decimal has. It keeps a short exponent from becoming a long number. */
  private static final int MAX_DIGITS = 150_000;

  private CanonicalText() {}

  public static String of(Kind kind, String text) {
    return switch (kind) {
      case BOOLEAN -> truth(text, "true", "false");
      case INTEGER -> text.isEmpty() || text.charAt(0) <= '9' ? text : truth(text, "1", "0");
      case DECIMAL, FLOAT -> number(truth(text, "1", "0"));
      case CHAR -> StringUtils.stripEnd(text, " ");
      case SET -> Stream.of(text.split(",", -1)).sorted().collect(joining(","));
      case UUID -> uuid(text);
      case JSON -> CanonicalJson.of(text, false);
      case NESTED -> CanonicalJson.of(text, true);
      case TIME -> trimmed(text);
      case TIMESTAMP -> timestamp(text);
      case INTERVAL -> interval(text);
      case SHAPE -> SpatialValue.read(text).map(SpatialValue::canonical).orElse(text);
      case MONEY,
          BITS,
          TEXT,
          BINARY,
          DATE,
          TIMESTAMP_WITH_ZONE,
          COMPOSITE,
          UNTYPED,
          OTHER,
          OPAQUE ->
          text;
    };
  }

  /** The number, or null for NaN, an infinity or anything else. */
  public static @Nullable BigDecimal decimal(String text) {
    try {
      BigDecimal number = text.length() > MAX_DIGITS ? null : new BigDecimal(text);
      return number == null || Math.abs((long) number.scale()) > MAX_DIGITS ? null : number;
    } catch (NumberFormatException notFinite) {
      return null;
    }
  }

  /** A number or a time without the zeros that end its fraction. */
  public static String trimmed(String text) {
    return text.indexOf('.') < 0
        ? text
        : StringUtils.stripEnd(StringUtils.stripEnd(text, "0"), ".");
  }

  private static String uuid(String text) {
    if (UUID_TEXT.matcher(text).matches()) {
      return text.strip().toLowerCase(Locale.ROOT);
    }
    Matcher bare = BARE_UUID.matcher(text);
    return bare.matches() ? bare.replaceFirst("$1-$2-$3-$4-$5").toLowerCase(Locale.ROOT) : text;
  }

  /** Whether it is a UUID in one of the spellings that compare as equal. */
  public static boolean isUuid(String text) {
    return UUID_TEXT.matcher(text).matches() || BARE_UUID.matcher(text).matches();
  }

  /** A UUID without its dashes. Any other text comes back as it is. */
  public static String bareUuid(String text) {
    return UUID_TEXT.matcher(text).matches() ? text.strip().replace("-", "") : text;
  }

  private static String truth(String text, String yes, String no) {
    return switch (text) {
      case "t", "true", "1" -> yes;
      case "f", "false", "0" -> no;
      default -> text;
    };
  }

  private static String number(String text) {
    BigDecimal number = decimal(text);
    return number == null ? text : trimmed(number.signum() == 0 ? "0" : number.toPlainString());
  }

  /** A date stands for its midnight, and a time in UTC for the same time without a zone. */
  private static String timestamp(String text) {
    if (text.indexOf(':') > 0
        && text.indexOf('+') < 0
        && text.indexOf('B') < 0
        && (text.indexOf('.') < 0 || !text.endsWith("0"))) {
      // Nearly every value is canonical as it comes.
      return text;
    }
    Matcher parts = DATE_TIME.matcher(text);
    if (!parts.matches()) {
      return text;
    }
    return parts.group(1)
        + trimmed(requireNonNullElse(parts.group(2), " 00:00:00"))
        + requireNonNullElse(parts.group(3), "");
  }

  private static String interval(String text) {
    Matcher parts = SPAN.matcher(text);
    if (!parts.matches()) {
      return text;
    }
    long months = 12 * count(parts.group(1)) + count(parts.group(2));
    long days = count(parts.group(3));
    String time =
        String.format(Locale.ROOT, "%02d", count(parts.group(5)))
            + trimmed(requireNonNullElse(parts.group(6), ":00:00"));
    boolean negative = "-".equals(parts.group(4)) && !time.equals("00:00:00");
    return (months == 0 && days == 0 ? "" : months + " mons " + days + " days ")
        + (negative ? "-" : "")
        + time;
  }

  private static long count(@Nullable String digits) {
    return digits == null ? 0 : Long.parseLong(digits);
  }
}

package dev.lockstep.compare;

import static java.util.Objects.requireNonNullElse;

import dev.lockstep.model.Kind;
import java.time.DateTimeException;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Reads a file's field as a value of some kind. Text that is no such value comes back unchanged.
 */
final class UntypedFieldParser {
  private static final Pattern MOMENT =
      Pattern.compile(
          "(\\d{4}-\\d\\d-\\d\\d)(?:[T ](\\d\\d:\\d\\d(?::\\d\\d(?:\\.\\d{1,9})?)?)"
              + " ?(Z|UTC|[+-]\\d\\d(?::?\\d\\d){0,2})?)?");
  private static final Pattern HEX = Pattern.compile("(?:\\\\|0)x(\\p{XDigit}*)");
  private static final DateTimeFormatter SECONDS =
      DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss.SSSSSSSSS");

  private UntypedFieldParser() {}

  static String read(Kind kind, String text) {
    return switch (kind) {
      case BOOLEAN, INTEGER ->
          CanonicalText.of(
              Kind.DECIMAL,
              text.matches("(?i)true|false|t|f") ? text.toLowerCase(Locale.ROOT) : text);
      case DATE, TIMESTAMP, TIMESTAMP_WITH_ZONE -> moment(kind, text);
      case BINARY -> {
        Matcher hex = HEX.matcher(text);
        yield hex.matches() ? "\\x" + hex.group(1).toLowerCase(Locale.ROOT) : text;
      }
      default -> text;
    };
  }

  /** A time without a zone is taken to be in UTC. */
  private static String moment(Kind kind, String text) {
    Matcher parts = MOMENT.matcher(text);
    if (!parts.matches()) {
      return text;
    }
    try {
      LocalDateTime utc =
          LocalDateTime.parse(parts.group(1) + "T" + requireNonNullElse(parts.group(2), "00:00"))
              .minusSeconds(
                  ZoneOffset.of(requireNonNullElse(parts.group(3), "Z").replace("UTC", "Z"))
                      .getTotalSeconds());
      String printed = CanonicalText.trimmed(SECONDS.format(utc));
      return kind == Kind.DATE
          ? printed.replaceFirst(" 00:00:00$", "")
          : kind == Kind.TIMESTAMP ? printed : printed + "+00";
    } catch (DateTimeException impossible) {
      return text;
    }
  }
}

package dev.lockstep.compare;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.lockstep.model.Kind;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.Month;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.Strings;
import org.jspecify.annotations.Nullable;

/**
 * Reads a field that has no type as a value of some kind, in any spelling that can mean only one
 * thing. Text that is no such value comes back unchanged.
 */
final class UntypedFieldParser {
  private static final String CLOCK =
      "(?<hour>-?\\d{1,3}):(?<minute>\\d\\d)(?::(?<second>\\d\\d)(?:[.,](?<fraction>\\d{1,9}))?)?(?:\\h?(?<half>[AP])M)?";
  private static final Pattern TIME = Pattern.compile("(?i)" + CLOCK);
  private static final Pattern MOMENT =
      Pattern.compile(
          "(?i)(?<year>\\d{4,7})[-/.](?<month>\\d\\d?)[-/.](?<day>\\d\\d?)(?<era>"
              + " \\(BC\\))?(?:(?:T|,? )"
              + CLOCK
              + " ?(?<zone>Z|UTC|GMT|[+-]\\d\\d(?::?\\d\\d){0,2})?)?(?<bc> BC)?");
  private static final List<Pattern> NAMED_MONTHS =
      List.of(
          Pattern.compile(
              "(?<day>\\d\\d?)[ -](?<month>[A-Za-z]{3,9})[ -](?<year>\\d{4})(?<rest>.*)"),
          Pattern.compile("(?<month>[A-Za-z]{3,9}) (?<day>\\d\\d?),? (?<year>\\d{4})(?<rest>.*)"));
  private static final Pattern HEX = Pattern.compile("(?:\\\\|0)x(\\p{XDigit}*)");
  private static final DateTimeFormatter AFTER_YEAR =
      DateTimeFormatter.ofPattern("-MM-dd HH:mm:ss.SSSSSSSSS");

  /** A spreadsheet writes them in its user's language. */
  private static final Set<String> YES =
      Set.of(
          "t",
          "true",
          "y",
          "yes",
          "on",
          "wahr",
          "vrai",
          "verdadero",
          "verdadeiro",
          "vero",
          "waar",
          "ja",
          "oui");

  private static final Set<String> NO =
      Set.of("f", "false", "n", "no", "off", "falsch", "faux", "falso", "onwaar", "nein", "non");

  private UntypedFieldParser() {}

  static String read(Kind kind, String text) {
    return switch (kind) {
      case BOOLEAN, INTEGER -> {
        String word = text.strip().toLowerCase(Locale.ROOT);
        yield YES.contains(word)
            ? "1"
            : NO.contains(word) ? "0" : CanonicalText.of(Kind.DECIMAL, text.strip());
      }
      case DECIMAL, FLOAT -> text.strip();
      case UUID -> StringUtils.strip(text, " {}");
      case TIME -> {
        Matcher parts = TIME.matcher(text.strip());
        yield parts.matches() ? time(parts) : text;
      }
      case DATE, TIMESTAMP, TIMESTAMP_WITH_ZONE -> moment(kind, text);
      case BINARY -> {
        Matcher hex = HEX.matcher(text);
        yield "\\x"
            + (hex.matches()
                ? hex.group(1).toLowerCase(Locale.ROOT)
                : HexFormat.of().formatHex(text.getBytes(UTF_8)));
      }
      default -> text;
    };
  }

  private static String time(Matcher parts) {
    String hour = parts.group("hour");
    String half = parts.group("half");
    if (half != null) {
      int onDial = Integer.parseInt(hour);
      hour =
          onDial < 1 || onDial > 12
              ? hour + half
              : Integer.toString(onDial % 12 + (half.equalsIgnoreCase("P") ? 12 : 0));
    }
    return CanonicalText.trimmed(
        StringUtils.leftPad(hour, 2, '0')
            + ":"
            + parts.group("minute")
            + ":"
            + requireNonNullElse(parts.group("second"), "00")
            + "."
            + requireNonNullElse(parts.group("fraction"), "0"));
  }

  /** A time without a zone is taken to be in UTC. */
  private static String moment(Kind kind, String text) {
    Matcher parts = MOMENT.matcher(text.strip());
    if (!parts.matches() && !parts.reset(withMonthNumbered(text.strip())).matches()) {
      return text;
    }
    int year = Integer.parseInt(parts.group("year"));
    try {
      LocalDateTime utc =
          LocalDate.of(
                  parts.group("era") == null && parts.group("bc") == null ? year : 1 - year,
                  Integer.parseInt(parts.group("month")),
                  Integer.parseInt(parts.group("day")))
              .atTime(
                  parts.group("hour") == null ? LocalTime.MIDNIGHT : LocalTime.parse(time(parts)))
              .minusSeconds(offsetSeconds(parts.group("zone")));
      String printed =
          StringUtils.leftPad(
                  Integer.toString(utc.getYear() > 0 ? utc.getYear() : 1 - utc.getYear()), 4, '0')
              + CanonicalText.trimmed(AFTER_YEAR.format(utc));
      // Only MySQL has a year 0, and it is not 1 BC.
      return year == 0
          ? text
          : (kind == Kind.DATE
                  ? Strings.CS.removeEnd(printed, " 00:00:00")
                  : kind == Kind.TIMESTAMP ? printed : printed + "+00")
              + (utc.getYear() > 0 ? "" : " BC");
    } catch (DateTimeException impossible) {
      return text;
    }
  }

  private static int offsetSeconds(@Nullable String zone) {
    return zone == null || Character.isLetter(zone.charAt(0))
        ? 0
        : ZoneOffset.of(zone).getTotalSeconds();
  }

  private static String withMonthNumbered(String text) {
    return NAMED_MONTHS.stream()
        .map(form -> form.matcher(text))
        .filter(Matcher::matches)
        .flatMap(
            parts ->
                Stream.of(Month.values())
                    .filter(month -> Strings.CI.startsWith(month.name(), parts.group("month")))
                    .map(
                        month ->
                            parts.group("year")
                                + "-"
                                + month.getValue()
                                + "-"
                                + parts.group("day")
                                + parts.group("rest")))
        .findFirst()
        .orElse(text);
  }
}

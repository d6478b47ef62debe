package dev.lockstep.compare;

import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.util.function.IntToLongFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Times as numbers. */
final class TimeArithmetic {
  private static final Pattern MOMENT =
      Pattern.compile(
          "(?:(\\d{4,6})-(\\d\\d)-(\\d\\d)"
              + " )?(-?)(\\d{2,11}):(\\d\\d):(\\d\\d(?:\\.\\d+)?)(?:\\+00)?( BC)?");

  /** It is near enough for a date's microseconds to fit a long, which keeps decimals quick. */
  private static final long FIRST_DAY = LocalDate.of(-200_000, 1, 1).toEpochDay();

  private static final long AFTER_EVERY_DAY = 1_000_000_000;

  private TimeArithmetic() {}

  /** Seconds since a day long ago, so that cutting goes back in time. */
  static @Nullable BigDecimal seconds(String text) {
    Matcher parts = MOMENT.matcher(text);
    if (!parts.matches()) {
      return null;
    }
    IntToLongFunction number =
        group -> Long.parseLong(text, parts.start(group), parts.end(group), 10);
    long days = 0;
    if (parts.start(1) >= 0) {
      int year = (int) number.applyAsLong(1);
      int month = (int) number.applyAsLong(2);
      int day = (int) number.applyAsLong(3);
      try {
        days =
            LocalDate.of(parts.start(8) < 0 ? year : 1 - year, month, day).toEpochDay() - FIRST_DAY;
      } catch (DateTimeException noSuchDay) {
        // MySQL allows days that the calendar lacks. Each gets a number that no real day has.
        days = AFTER_EVERY_DAY + 2 * (year * 10_000L + month * 100L + day);
      }
    }
    long minutes = (days * 24 + number.applyAsLong(5)) * 60 + number.applyAsLong(6);
    BigDecimal seconds = BigDecimal.valueOf(minutes * 60).add(new BigDecimal(parts.group(7)));
    return parts.group(4).isEmpty() ? seconds : seconds.negate();
  }
}

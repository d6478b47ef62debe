package dev.lockstep.config;

import dev.lockstep.model.LockstepException;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Lengths of time as people write them: {@code 500ms}, {@code 2s}, {@code 5 min}, {@code 1.5h}. */
public final class Durations {
  private static final Pattern FORM = Pattern.compile("(\\d{1,6}(?:\\.\\d{1,3})?)\\h*([a-z]+)");

  private Durations() {}

  public static Duration parse(String text) {
    Matcher parts = FORM.matcher(text.strip().toLowerCase(Locale.ROOT));
    ChronoUnit unit =
        !parts.matches()
            ? null
            : switch (parts.group(2)) {
              case "ms", "millisecond", "milliseconds" -> ChronoUnit.MILLIS;
              case "s", "sec", "secs", "second", "seconds" -> ChronoUnit.SECONDS;
              case "m", "min", "mins", "minute", "minutes" -> ChronoUnit.MINUTES;
              case "h", "hour", "hours" -> ChronoUnit.HOURS;
              case "d", "day", "days" -> ChronoUnit.DAYS;
              default -> null;
            };
    if (unit == null) {
      throw new LockstepException(
          "'"
              + text
              + "' is not a length of time. Write a number and a unit, as in 500ms, 2s, 10m or 6h");
    }
    return Duration.ofMillis(
        Math.round(Double.parseDouble(parts.group(1)) * unit.getDuration().toMillis()));
  }
}

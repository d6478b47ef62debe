package dev.lockstep.config;

import dev.lockstep.model.LockstepException;
import java.time.Duration;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Lengths of time as people write them: {@code 500ms}, {@code 5 min}, {@code 1.5h}, {@code 1d12h}.
 */
public final class Durations {
  private static final Pattern PART = Pattern.compile("(\\d{1,6}(?:\\.\\d{1,3})?)\\h*([a-z]+)\\h*");

  private Durations() {}

  public static Duration parse(String text) {
    Matcher parts = PART.matcher(text.strip().toLowerCase(Locale.ROOT));
    Duration sum = Duration.ZERO;
    do {
      Duration unit = parts.lookingAt() ? unit(parts.group(2)) : null;
      if (unit == null) {
        throw new LockstepException(
            "'"
                + text
                + "' is not a length of time. Write a number and a unit, as in 500ms, 2s, 10min, 6h"
                + " or 1d");
      }
      sum = sum.plusMillis(Math.round(Double.parseDouble(parts.group(1)) * unit.toMillis()));
      parts.region(parts.end(), parts.regionEnd());
    } while (parts.regionStart() < parts.regionEnd());
    return sum;
  }

  private static @Nullable Duration unit(String word) {
    return switch (word) {
      case "ms", "millisecond", "milliseconds" -> Duration.ofMillis(1);
      case "s", "sec", "secs", "second", "seconds" -> Duration.ofSeconds(1);
      case "m", "min", "mins", "minute", "minutes" -> Duration.ofMinutes(1);
      case "h", "hour", "hours" -> Duration.ofHours(1);
      case "d", "day", "days" -> Duration.ofDays(1);
      case "w", "week", "weeks" -> Duration.ofDays(7);
      case "mon", "month", "months" -> Duration.ofDays(30);
      case "y", "year", "years" -> Duration.ofDays(365);
      default -> null;
    };
  }
}

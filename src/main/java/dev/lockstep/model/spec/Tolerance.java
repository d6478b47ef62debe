package dev.lockstep.model.spec;

import dev.lockstep.model.LockstepException;
import java.io.Serializable;
import java.math.BigDecimal;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The gaps that a user allows, as written: a number, or for a time a number and a unit.
 *
 * @param floats for every float that is not named; null if none was given
 * @param named by the name of a column, or the dotted name of a field
 */
public record Tolerance(@Nullable String floats, Map<String, String> named)
    implements Serializable {
  public static final Tolerance NONE = new Tolerance(null, Map.of());

  private static final Pattern AMOUNT =
      Pattern.compile(
          "((?:\\d{1,40}\\.?\\d{0,40}|\\.\\d{1,40})(?:e[+-]?\\d{1,3})?)\\h*(us|ms|s|min|h|d)?");

  /** A number, and the microseconds in its unit if it has one. */
  public record Amount(BigDecimal number, @Nullable Long unitMicros) {}

  /** Reads {@code 1e-9}, {@code price:0.01,at:2s}, or both in one list. */
  public static Tolerance parse(String text) {
    Tolerance all = NONE;
    for (String item : text.split(",", -1)) {
      int colon = item.lastIndexOf(':');
      all =
          all.with(colon < 0 ? null : item.substring(0, colon).strip(), item.substring(colon + 1));
    }
    return all;
  }

  /** Adds the amount for a column, or given null for all floats. */
  public Tolerance with(@Nullable String column, String amount) {
    if (amount(amount).unitMicros() != null && column == null) {
      throw new LockstepException(
          "a tolerance with a unit of time needs its column, as in created_at:" + amount.strip());
    }
    Map<String, String> more = new TreeMap<>(named);
    if (column == null ? floats != null : more.put(column, amount.strip()) != null) {
      throw new LockstepException(
          "%s has two tolerances. Keep one, and write a fraction with a point, as in 0.5"
              .formatted(column == null ? "every float" : column));
    }
    return new Tolerance(column == null ? amount.strip() : floats, more);
  }

  /** This, with the other's amounts where it has none of its own. */
  public Tolerance over(Tolerance other) {
    Map<String, String> both = new TreeMap<>(other.named);
    both.putAll(named);
    return new Tolerance(floats == null ? other.floats : floats, both);
  }

  public static Amount amount(String text) {
    Matcher parts = AMOUNT.matcher(text.strip().toLowerCase(Locale.ROOT));
    if (!parts.matches()) {
      throw new LockstepException(
          "'%s' is not a tolerance. Write a number that is not negative, as in 1e-9 or price:0.01; a time may have one of the units us, ms, s, min, h and d"
              .formatted(text.strip()));
    }
    return new Amount(
        new BigDecimal(parts.group(1)), parts.group(2) == null ? null : micros(parts.group(2)));
  }

  private static long micros(String unit) {
    return switch (unit) {
      case "ms" -> 1_000L;
      case "s" -> 1_000_000L;
      case "min" -> 60_000_000L;
      case "h" -> 3_600_000_000L;
      case "d" -> 86_400_000_000L;
      default -> 1L;
    };
  }
}

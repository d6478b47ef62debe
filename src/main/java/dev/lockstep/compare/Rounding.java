package dev.lockstep.compare;

import dev.lockstep.model.Kind;
import dev.lockstep.model.Type;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.util.EnumSet;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The rule for two columns of different precision: the coarser value must be the finer one rounded
 * or cut. It is given canonical values.
 */
@FunctionalInterface
interface Rounding {
  Pattern MOMENT =
      Pattern.compile(
          "(?:(\\d{4,6})-(\\d\\d)-(\\d\\d)"
              + " )?(-?)(\\d{2,11}):(\\d\\d):(\\d\\d(?:\\.\\d+)?)(?:\\+00)?( BC)?");

  boolean allows(String source, String target);

  /** The rule for these columns, or null where they hold values equally finely. */
  static @Nullable Rounding between(Type source, Type target, Kind comparedAs) {
    if (comparedAs == Kind.FLOAT) {
      if (source.kind() == target.kind() && source.precision() == target.precision()) {
        return null;
      }
      Rounding intoSource = into(source, target);
      Rounding intoTarget = into(target, source);
      return (one, other) -> intoSource.allows(one, other) || intoTarget.allows(other, one);
    }
    if (source.precision() == target.precision() || !hasFraction(source) || !hasFraction(target)) {
      return null;
    }
    Function<String, @Nullable BigDecimal> parse =
        switch (comparedAs) {
          case DECIMAL -> Canonical::decimal;
          case TIME, INTERVAL, TIMESTAMP, TIMESTAMP_WITH_ZONE -> Rounding::seconds;
          default -> null;
        };
    if (parse == null) {
      return null;
    }
    return source.precision() < target.precision()
        ? (one, other) -> toDigits(source.precision(), parse.apply(one), parse.apply(other))
        : (one, other) -> toDigits(target.precision(), parse.apply(other), parse.apply(one));
  }

  private static boolean hasFraction(Type column) {
    return EnumSet.of(
            Kind.DECIMAL,
            Kind.MONEY,
            Kind.INTERVAL,
            Kind.TIME,
            Kind.TIMESTAMP,
            Kind.TIMESTAMP_WITH_ZONE)
        .contains(column.kind());
  }

  /** Whether the first value is what storing the second in {@code column} gives. One is a float. */
  private static Rounding into(Type column, Type from) {
    if (column.kind() == Kind.FLOAT
        && (from.kind() != Kind.FLOAT || from.precision() > column.precision())) {
      return (coarse, fine) ->
          toFloat(column.precision(), Canonical.decimal(coarse), Canonical.decimal(fine));
    }
    if (column.kind() == Kind.DECIMAL && column.precision() != Type.UNLIMITED) {
      return (coarse, fine) ->
          toDigits(column.precision(), Canonical.decimal(coarse), Canonical.decimal(fine));
    }
    return (coarse, fine) -> false;
  }

  private static boolean toFloat(int bits, @Nullable BigDecimal coarse, @Nullable BigDecimal fine) {
    if (coarse == null || fine == null) {
      return false;
    }
    if (bits > Float.SIZE) {
      return coarse.doubleValue() == fine.doubleValue();
    }
    float rounded = (float) fine.doubleValue();
    float cut =
        Math.abs(rounded) > Math.abs(fine.doubleValue()) ? Math.nextAfter(rounded, 0) : rounded;
    return Float.isFinite(rounded)
        && (coarse.floatValue() == rounded || coarse.floatValue() == cut);
  }

  private static boolean toDigits(
      int digits, @Nullable BigDecimal coarse, @Nullable BigDecimal fine) {
    // Engines break ties in different directions, so both count as rounded.
    return coarse != null
        && fine != null
        && Stream.of(RoundingMode.HALF_UP, RoundingMode.HALF_DOWN, RoundingMode.DOWN)
            .anyMatch(mode -> fine.setScale(digits, mode).compareTo(coarse) == 0);
  }

  /** Seconds since a day before every date, so that cutting always goes back in time. */
  private static @Nullable BigDecimal seconds(String text) {
    Matcher parts = MOMENT.matcher(text);
    if (!parts.matches()) {
      return null;
    }
    long days = 0;
    if (parts.group(1) != null) {

      int year = Integer.parseInt(parts.group(1));
      int month = Integer.parseInt(parts.group(2));
      int day = Integer.parseInt(parts.group(3));
      try {
        days =
            LocalDate.of(parts.group(8) == null ? year : 1 - year, month, day).toEpochDay()
                - LocalDate.MIN.toEpochDay();
      } catch (DateTimeException noSuchDay) {
        // MySQL allows days that the calendar lacks. Each gets a number that no real day has.
        days = 2 * (year * 10_000L + month * 100L + day);
      }
    }
    long minutes =
        (days * 24 + Long.parseLong(parts.group(5))) * 60 + Long.parseLong(parts.group(6));
    BigDecimal seconds = BigDecimal.valueOf(minutes * 60).add(new BigDecimal(parts.group(7)));
    return parts.group(4).isEmpty() ? seconds : seconds.negate();
  }
}

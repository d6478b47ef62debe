package dev.lockstep.compare;

import dev.lockstep.model.Kind;
import dev.lockstep.model.Type;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.EnumSet;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A rule under which two unlike values are equal, because their columns differ in precision. It is
 * given canonical values.
 */
@FunctionalInterface
interface RoundingRule {
  boolean allows(String source, String target);

  /**
   * Allows what storing the source's value in a coarser target gives: that value, rounded or cut.
   * Null unless the target is coarser. A whole number is never rounded.
   */
  static @Nullable RoundingRule intoCoarser(Type source, Type target, Kind comparedAs) {
    if (source.holdsWholeNumbers()) {
      return null;
    }
    if (comparedAs == Kind.FLOAT) {
      return besideFloat(source, target);
    }
    if (source.precision() <= target.precision() || !hasFraction(source) || !hasFraction(target)) {
      return null;
    }
    Function<String, @Nullable BigDecimal> parse =
        switch (comparedAs) {
          case DECIMAL -> CanonicalText::decimal;
          case TIME, INTERVAL, TIMESTAMP, TIMESTAMP_WITH_ZONE -> TimeArithmetic::seconds;
          default -> null;
        };
    return parse == null
        ? null
        : (fine, coarse) -> toDigits(target.precision(), parse.apply(coarse), parse.apply(fine));
  }

  /**
   * Allows a float to be written out with more of its binary value's digits, which loses nothing: a
   * {@code real} 0.1 becomes the double 0.10000000149011612. Null unless the target can do that.
   */
  static @Nullable RoundingRule intoWider(Type source, Type target) {
    boolean wider =
        target.kind() == Kind.DECIMAL
            || (target.kind() == Kind.FLOAT && target.precision() > source.precision());
    if (source.kind() != Kind.FLOAT || !wider) {
      return null;
    }
    return (original, copy) -> {
      BigDecimal exact = FloatText.binaryValue(source.precision(), CanonicalText.decimal(original));
      BigDecimal written = CanonicalText.decimal(copy);
      if (exact == null || written == null) {
        return false;
      }
      MathContext digits = new MathContext(written.stripTrailingZeros().precision());
      BigDecimal readBack = FloatText.binaryValue(source.precision(), written);
      return (target.kind() == Kind.FLOAT && written.doubleValue() == exact.doubleValue())
          || (exact.round(digits).compareTo(written) == 0
              && readBack != null
              && readBack.compareTo(exact) == 0);
    };
  }

  private static boolean isWhole(BigDecimal number) {
    return number.stripTrailingZeros().scale() <= 0;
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

  private static @Nullable RoundingRule besideFloat(Type source, Type target) {
    if (target.kind() == Kind.FLOAT
        && (source.kind() != Kind.FLOAT || source.precision() > target.precision())) {
      return (fine, coarse) -> {
        BigDecimal original = CanonicalText.decimal(fine);
        BigDecimal copy = CanonicalText.decimal(coarse);
        if (source.kind() != Kind.FLOAT && original != null && isWhole(original)) {
          BigDecimal exact = FloatText.binaryValue(target.precision(), copy);
          return exact != null && exact.compareTo(original) == 0;
        }
        return toFloat(target.precision(), copy, original);
      };
    }
    if (target.kind() == Kind.DECIMAL && target.precision() != Type.UNLIMITED) {
      return (fine, coarse) ->
          toDigits(target.precision(), CanonicalText.decimal(coarse), CanonicalText.decimal(fine));
    }
    return null;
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
        && !isWhole(fine)
        && Stream.of(RoundingMode.HALF_UP, RoundingMode.HALF_DOWN, RoundingMode.DOWN)
            .anyMatch(mode -> fine.setScale(digits, mode).compareTo(coarse) == 0);
  }
}

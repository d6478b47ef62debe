package dev.lockstep.compare;

import dev.lockstep.model.Kind;
import dev.lockstep.model.spec.Tolerance;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.OptionalDouble;
import org.jspecify.annotations.Nullable;

/** How the gap between two values is told. */
public enum GapMeasure {
  NUMBER,
  MICROSECONDS,
  DAYS,
  METRES;

  private static final BigDecimal SECONDS_A_DAY = BigDecimal.valueOf(86_400);

  /** The distance between two values. Their positions are null for shapes. */
  public record Gap(BigDecimal size, @Nullable BigDecimal source, @Nullable BigDecimal target) {
    /** The greater of two numbers' sizes. */
    BigDecimal magnitude() {
      return source == null || target == null ? BigDecimal.ZERO : source.abs().max(target.abs());
    }

    /** It has a meaning for numbers alone. */
    public double relative() {
      BigDecimal magnitude = magnitude();
      double quick = size.doubleValue() / magnitude.doubleValue();
      return magnitude.signum() == 0
          ? 0
          : Double.isFinite(quick) && quick > 0
              ? quick
              : size.divide(magnitude, MathContext.DECIMAL64).doubleValue();
    }
  }

  /** Null for a kind whose values have no distance. */
  public static @Nullable GapMeasure of(Kind kind) {
    return switch (kind) {
      case INTEGER, DECIMAL, FLOAT -> NUMBER;
      case TIME, TIMESTAMP, TIMESTAMP_WITH_ZONE, INTERVAL -> MICROSECONDS;
      case DATE -> DAYS;
      case SHAPE -> METRES;
      default -> null;
    };
  }

  /** Where a value lies on the scale. It is null for a shape, NaN, an infinity and the like. */
  public @Nullable BigDecimal position(String value) {
    if (this == NUMBER || this == METRES) {
      return this == NUMBER ? CanonicalText.decimal(value) : null;
    }
    BigDecimal seconds = TimeArithmetic.seconds(CanonicalText.of(Kind.TIMESTAMP, value));
    return seconds == null
        ? null
        : this == DAYS
            ? seconds.divide(SECONDS_A_DAY, 0, RoundingMode.FLOOR)
            : seconds.movePointRight(6);
  }

  /** Null where either value has no place on the scale. */
  @Nullable Gap between(String source, String target) {
    if (this == METRES) {
      OptionalDouble metres =
          SpatialValue.read(source)
              .flatMap(one -> SpatialValue.read(target).map(one::metresFrom))
              .orElse(OptionalDouble.empty());
      return metres.isEmpty()
          ? null
          : new Gap(BigDecimal.valueOf(metres.getAsDouble()), null, null);
    }
    BigDecimal one = position(source);
    BigDecimal other = position(target);
    return one == null || other == null ? null : new Gap(other.subtract(one).abs(), one, other);
  }

  /** An amount in this measure's unit. It is null if it is a time, and the measure is not. */
  @Nullable BigDecimal convert(Tolerance.Amount amount) {
    if (amount.unitMicros() == null) {
      return amount.number();
    }
    BigDecimal micros = amount.number().multiply(BigDecimal.valueOf(amount.unitMicros()));
    return this == MICROSECONDS
        ? micros
        : this == DAYS
            ? micros.divide(SECONDS_A_DAY.movePointRight(6), MathContext.DECIMAL64)
            : null;
  }
}

package dev.lockstep.compare;

import com.fasterxml.jackson.core.io.NumberOutput;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Floats as text. Engines agree on their bits, but not on the digits that they print. */
public final class FloatText {
  private FloatText() {}

  /** The fewest digits that give the value back. */
  public static String print(double value, int bits) {
    if (!Double.isFinite(value)) {
      return Double.toString(value);
    }
    BigDecimal digits = digits(value, bits);
    int exponent = digits.precision() - digits.scale();
    return exponent > -4 && exponent <= 15
        ? digits.toPlainString()
        : digits.toString().replace('E', 'e');
  }

  /**
   * {@link #print} of the double that a text spells in its fewest digits, which it mostly keeps.
   */
  public static String reprint(String text, int bits) {
    int point = text.indexOf('.');
    boolean plain =
        text.indexOf('e') < 0
            && (point < 0 ? text.length() : point) < 15
            && !text.startsWith("-0")
            && !text.startsWith("0.000");
    return bits > Float.SIZE && plain ? text : print(Double.parseDouble(text), bits);
  }

  /** The one spelling of a float of so many bits, whichever engine printed it. */
  public static String canonical(String text, int bits) {
    BigDecimal number = CanonicalText.decimal(text);
    double value =
        number == null
            ? Double.NaN
            : bits > Float.SIZE ? number.doubleValue() : number.floatValue();
    if (Double.isFinite(value)) {
      return digits(value, bits).toPlainString();
    }
    return switch (text.toLowerCase(Locale.ROOT)) {
      case "nan", "-nan" -> "NaN";
      case "inf", "infinity" -> "Infinity";
      case "-inf", "-infinity" -> "-Infinity";
      default -> text;
    };
  }

  /** Every digit of a float that is a whole number. Any other text comes back as it is. */
  static String exactIfWhole(String text, int bits) {
    BigDecimal exact = binaryValue(bits, CanonicalText.decimal(text));
    return exact != null && exact.scale() <= 0 ? exact.toPlainString() : text;
  }

  /** What a float of so many bits really holds for a number, or null if that is not finite. */
  static @Nullable BigDecimal binaryValue(int bits, @Nullable BigDecimal number) {
    double value =
        number == null
            ? Double.NaN
            : bits > Float.SIZE ? number.doubleValue() : number.floatValue();
    return Double.isFinite(value) ? new BigDecimal(value) : null;
  }

  /** Java 17's own printing sometimes gives a digit too many, and any Java's gives at least two. */
  private static BigDecimal digits(double value, int bits) {
    boolean single = bits <= Float.SIZE;
    BigDecimal digits =
        new BigDecimal(
            single
                ? NumberOutput.toString((float) value, true)
                : NumberOutput.toString(value, true));
    if (Math.abs(value) < (single ? Float.MIN_NORMAL : Double.MIN_NORMAL)) {
      BigDecimal one = digits.round(new MathContext(1));
      digits = (single ? one.floatValue() : one.doubleValue()) == value ? one : digits;
    }
    return digits.stripTrailingZeros();
  }
}

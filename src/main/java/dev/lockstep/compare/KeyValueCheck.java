package dev.lockstep.compare;

import dev.lockstep.model.Kind;
import dev.lockstep.model.Type;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** Whether a key's value from the other side means the same to a column's engine. */
public final class KeyValueCheck {
  private static final Pattern MOMENT =
      Pattern.compile(
          "(?:(?!0000)(\\d{4}-\\d\\d-\\d\\d))?"
              + " ?(?:(?:[01]\\d|2[0-3]):\\d\\d:\\d\\d(?:\\.(\\d+))?)?(?:\\+00)?");

  private KeyValueCheck() {}

  /** True only for a canonical value that every engine's column of this type can hold unrounded. */
  public static boolean holds(Type type, String value) {
    return switch (type.kind()) {
      case INTEGER, DECIMAL -> holdsNumber(type, CanonicalText.decimal(value));
      case DATE, TIME, TIMESTAMP, TIMESTAMP_WITH_ZONE -> holdsMoment(type, MOMENT.matcher(value));
      case TEXT, CHAR -> value.indexOf(0) < 0;
      default -> true;
    };
  }

  private static boolean holdsNumber(Type type, @Nullable BigDecimal number) {
    if (number == null || number.signum() == 0) {
      return number != null;
    }
    return type.kind() == Kind.INTEGER
        ? number.scale() <= 0 && number.toBigInteger().bitLength() <= type.size()
        : number.scale() <= type.precision()
            && (type.size() == Type.UNLIMITED
                || number.precision() - number.scale() <= type.size() - type.precision());
  }

  private static boolean holdsMoment(Type type, Matcher parts) {
    try {
      return parts.matches()
          && StringUtils.length(parts.group(2)) <= type.precision()
          && (parts.group(1) == null || LocalDate.parse(parts.group(1)).getYear() > 0);
    } catch (DateTimeException noSuchDay) {
      return false;
    }
  }
}

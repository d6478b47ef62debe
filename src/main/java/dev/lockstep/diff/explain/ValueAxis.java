package dev.lockstep.diff.explain;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.lockstep.compare.ColumnPart;
import dev.lockstep.compare.GapMeasure;
import dev.lockstep.model.Kind;
import dev.lockstep.model.result.Excerpts;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.function.Function;
import org.apache.commons.lang3.ObjectUtils;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** Lays a column's values out on a line: numbers and times by their size, and all else as text. */
final class ValueAxis implements Comparator<@Nullable String> {
  /**
   * Tells the step in which a value lies. One that has no place, as NULL or NaN, is in the last.
   */
  @FunctionalInterface
  interface Scale {
    int stepOf(@Nullable String value);
  }

  /** A text is placed by so many of its characters after those that all share. */
  private static final int TELLING = 6;

  private final Kind kind;
  private final @Nullable GapMeasure measure;

  /** The characters that the values have, which are the digits of a text's place. */
  private final BitSet alphabet = new BitSet();

  private @Nullable String least;
  private @Nullable String greatest;
  private @Nullable BigDecimal minPlace;
  private @Nullable BigDecimal greatestPlace;

  ValueAxis(ColumnPart part) {
    this.kind = part.kind();
    this.measure = part.measure();
  }

  void include(@Nullable String value) {
    BigDecimal place = value == null || measure == null ? null : measure.position(value);
    if (value == null || (measure != null && place == null)) {
      return;
    }
    if (least == null || (place == null ? value.compareTo(least) : place.compareTo(minPlace)) < 0) {
      least = value;
      minPlace = place;
    }
    if (greatest == null
        || (place == null ? value.compareTo(greatest) : place.compareTo(greatestPlace)) > 0) {
      greatest = value;
      greatestPlace = place;
    }
    if (measure == null) {
      value.chars().forEach(alphabet::set);
    }
  }

  @Override
  public int compare(@Nullable String one, @Nullable String other) {
    return measure == null
        ? ObjectUtils.compare(one, other, true)
        : ObjectUtils.compare(
            one == null ? null : measure.position(one),
            other == null ? null : measure.position(other),
            true);
  }

  String from() {
    return requireNonNullElse(Excerpts.start(least), "NULL");
  }

  String to() {
    return requireNonNullElse(Excerpts.start(greatest), "NULL");
  }

  /** So many, or fewer if there are fewer whole numbers or days. */
  int steps(int most) {
    return (kind == Kind.INTEGER || kind == Kind.DATE) && least != null
        ? (int) Math.min(most, span(placer()) + 1)
        : most;
  }

  Scale scale(int steps) {
    if (least == null) {
      return value -> steps - 1;
    }
    Function<String, @Nullable BigDecimal> placer = placer();
    BigDecimal start = requireNonNull(placer.apply(least));
    double span = span(placer) + (kind == Kind.INTEGER || kind == Kind.DATE ? 1 : 0);
    return value -> {
      BigDecimal place = value == null ? null : placer.apply(value);
      return place == null
          ? steps - 1
          : (int)
              Math.max(0, Math.min(steps - 1, place.subtract(start).doubleValue() * steps / span));
    };
  }

  private double span(Function<String, @Nullable BigDecimal> placer) {
    return requireNonNull(placer.apply(requireNonNull(greatest)))
        .subtract(placer.apply(requireNonNull(least)))
        .doubleValue();
  }

  private Function<String, @Nullable BigDecimal> placer() {
    if (measure != null) {
      return measure::position;
    }
    int shared = StringUtils.getCommonPrefix(least, greatest).length();
    // Hex digits should fill the line, whatever else a UUID or a binary value is spelt with.
    int[] digits =
        kind == Kind.UUID || kind == Kind.BINARY
            ? "0123456789abcdef".chars().toArray()
            : alphabet.stream().toArray();
    return value -> {
      double place = 0;
      for (int at = shared; at < shared + TELLING; at++) {
        place =
            place * digits.length
                + (at < value.length()
                    ? Math.max(0, Arrays.binarySearch(digits, value.charAt(at)))
                    : 0);
      }
      return BigDecimal.valueOf(place);
    };
  }
}

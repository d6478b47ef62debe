package dev.lockstep.diff.explain;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.compare.ColumnPart;
import dev.lockstep.compare.GapMeasure;
import dev.lockstep.model.Kind;
import dev.lockstep.model.result.TableReport.Cause.Pattern;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.OptionalInt;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** Tells which known mishaps would turn a source's value into a target's. */
final class CausePatterns {
  record Match(Pattern pattern, int amount) {}

  private static final long MICROS_AN_HOUR = 3_600_000_000L;

  /** The zones furthest apart are UTC-12 and UTC+14. */
  private static final int MAX_HOURS = 26;

  private static final int MAX_DIGITS = 18;
  private static final int MAX_ANY_FACTOR = 1024;
  private static final Set<Long> LARGE_FACTORS =
      Set.of(3600L, 10_000L, 86_400L, 100_000L, 1_000_000L, 1L << 20, 100_000_000L, 1_000_000_000L);
  private static final Charset WINDOWS = Charset.forName("windows-1252");
  private static final char REPLACEMENT = 0xfffd;

  private CausePatterns() {}

  static List<Match> of(
      ColumnPart part,
      @Nullable String source,
      @Nullable String target,
      List<GapMeasure.Gap> gaps) {
    if (source == null || target == null) {
      String other = source == null ? target : source;
      boolean empty =
          other != null
              && (other.isEmpty()
                  || (part.kind() == Kind.BINARY && other.equals("\\x"))
                  || (part.form() != ColumnPart.Form.SCALAR && other.equals("{}")));
      return empty
          ? only(source == null ? Pattern.NULL_TO_EMPTY : Pattern.EMPTY_TO_NULL, 0)
          : List.of();
    }
    if (part.form() != ColumnPart.Form.SCALAR || source.equals(target)) {
      return List.of();
    }
    if (part.kind().isString()) {
      return ofText(source, target);
    }
    if (part.kind() == Kind.BINARY) {
      return source.startsWith(target) && target.length() > 2
          ? only(Pattern.CUT, target.length() / 2 - 1)
          : List.of();
    }
    GapMeasure measure = part.measure();
    BigDecimal one = gaps.isEmpty() ? null : gaps.get(0).source();
    BigDecimal other = gaps.isEmpty() ? null : gaps.get(0).target();
    if (one == null || other == null || measure == GapMeasure.DAYS) {
      return List.of();
    }
    return measure == GapMeasure.NUMBER ? ofNumbers(one, other) : ofTimes(one, other);
  }

  private static List<Match> ofText(String source, String target) {
    if (source.strip().equals(target.strip())) {
      return only(Pattern.PADDING, 0);
    }
    if (source.equalsIgnoreCase(target) || source.toUpperCase(Locale.ROOT).equals(target)) {
      return only(Pattern.CASE, 0);
    }
    if (source.startsWith(target) && !target.isEmpty()) {
      return only(Pattern.CUT, target.codePointCount(0, target.length()));
    }
    if (StringUtils.isAsciiPrintable(source) && StringUtils.isAsciiPrintable(target)) {
      return List.of();
    }
    if (isMisread(source, target) || isMisread(target, source)) {
      return only(Pattern.WRONG_CHARSET, 0);
    }
    return lostCharacters(source, target) ? only(Pattern.CHARACTERS_LOST, 0) : List.of();
  }

  /** Whether a text's UTF-8 gives the other when each byte is read as Latin-1 or Windows-1252. */
  private static boolean isMisread(String text, String garbled) {
    byte[] bytes = text.getBytes(UTF_8);
    String windows = new String(bytes, WINDOWS);
    return bytes.length == garbled.length()
        && IntStream.range(0, bytes.length)
            .allMatch(
                i ->
                    garbled.charAt(i) == Byte.toUnsignedInt(bytes[i])
                        || garbled.charAt(i) == windows.charAt(i));
  }

  /** Whether the texts part only where the target has a stand-in for a character outside ASCII. */
  private static boolean lostCharacters(String source, String target) {
    int[] one = source.codePoints().toArray();
    int[] other = target.codePoints().toArray();
    return one.length == other.length
        && IntStream.range(0, one.length)
            .allMatch(
                i ->
                    one[i] == other[i]
                        || (one[i] > Byte.MAX_VALUE
                            && (other[i] == '?' || other[i] == REPLACEMENT)));
  }

  private static List<Match> ofNumbers(BigDecimal source, BigDecimal target) {
    List<Match> rounded = new ArrayList<>(roundings(source, target));
    factor(source, target).ifPresent(times -> rounded.add(new Match(Pattern.MULTIPLIED, times)));
    factor(target, source).ifPresent(times -> rounded.add(new Match(Pattern.DIVIDED, times)));
    // A float prints as its shortest digits, or as those of the double that holds it.
    float single = source.floatValue();
    double found = target.doubleValue();
    if (single == (float) found
        && Float.isFinite(single)
        && (found == single || found == Double.parseDouble(Float.toString(single)))) {
      return Stream.concat(Stream.of(new Match(Pattern.SINGLE_PRECISION, 0)), rounded.stream())
          .toList();
    }
    return rounded;
  }

  /** Each factor that is met is counted, so a large one counts only if it is a change of units. */
  private static OptionalInt factor(BigDecimal from, BigDecimal to) {
    long times = Math.round(to.doubleValue() / from.doubleValue());
    return times >= 2
            && (times <= MAX_ANY_FACTOR || LARGE_FACTORS.contains(times))
            && from.multiply(BigDecimal.valueOf(times)).compareTo(to) == 0
        ? OptionalInt.of((int) times)
        : OptionalInt.empty();
  }

  private static List<Match> ofTimes(BigDecimal source, BigDecimal target) {
    BigDecimal offset = target.subtract(source);
    double hours = offset.doubleValue() / MICROS_AN_HOUR;
    return Math.abs(hours) <= MAX_HOURS
            && offset.compareTo(BigDecimal.valueOf(((long) hours) * MICROS_AN_HOUR)) == 0
        ? only(Pattern.HOURS_OFF, (int) hours)
        : roundings(source.movePointLeft(6), target.movePointLeft(6));
  }

  /**
   * Each number of digits after the point at which rounding or cutting the source gives the target.
   */
  private static List<Match> roundings(BigDecimal source, BigDecimal target) {
    List<Match> matches = new ArrayList<>();
    int had = Math.min(MAX_DIGITS, source.stripTrailingZeros().scale());
    for (int digits = Math.max(0, target.stripTrailingZeros().scale());
        digits < had
            && source.subtract(target).abs().movePointRight(digits).compareTo(BigDecimal.ONE) < 0;
        digits++) {
      int kept = digits;
      if (Stream.of(RoundingMode.HALF_UP, RoundingMode.HALF_EVEN, RoundingMode.DOWN)
          .anyMatch(mode -> source.setScale(kept, mode).compareTo(target) == 0)) {
        matches.add(new Match(Pattern.DIGITS_LOST, digits));
      }
    }
    return matches;
  }

  private static List<Match> only(Pattern pattern, int amount) {
    return List.of(new Match(pattern, amount));
  }
}

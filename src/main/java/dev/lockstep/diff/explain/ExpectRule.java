package dev.lockstep.diff.explain;

import static java.util.Objects.requireNonNull;

import dev.lockstep.model.Side;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * An expression over one side's column that gives the other side's value.
 *
 * @param form SQL with a place for the column's name
 */
record ExpectRule(Side side, String form) {

  /** Those that turn one of these values into the other, the likeliest first. */
  static List<ExpectRule> fitting(
      List<CausePatterns.Match> matches, @Nullable String source, @Nullable String target) {
    return matches.stream()
        .flatMap(
            match ->
                switch (match.pattern()) {
                  case CASE, PADDING -> ofText(requireNonNull(source), requireNonNull(target));
                  case HOURS_OFF ->
                      onSource(
                          "%s "
                              + (match.amount() > 0 ? "+" : "-")
                              + " INTERVAL '"
                              + Math.abs(match.amount())
                              + "' HOUR");
                  case MULTIPLIED -> onSource("%s * " + match.amount());
                  case DIVIDED ->
                      Stream.of(
                          new ExpectRule(Side.SOURCE, "%s / " + match.amount() + ".0"),
                          new ExpectRule(Side.TARGET, "%s * " + match.amount()));
                  case NULL_TO_EMPTY ->
                      "".equals(target) ? onSource("coalesce(%s, '')") : Stream.<ExpectRule>empty();
                  case EMPTY_TO_NULL ->
                      "".equals(source) ? onSource("nullif(%s, '')") : Stream.<ExpectRule>empty();
                  default -> Stream.<ExpectRule>empty();
                })
        .toList();
  }

  private static Stream<ExpectRule> onSource(String form) {
    return Stream.of(new ExpectRule(Side.SOURCE, form));
  }

  private static Stream<ExpectRule> ofText(String source, String target) {
    return Stream.of(Side.values())
        .flatMap(
            side -> {
              String from = side == Side.SOURCE ? source : target;
              return Stream.of(
                      Map.entry("lower", from.toLowerCase(Locale.ROOT)),
                      Map.entry("upper", from.toUpperCase(Locale.ROOT)),
                      Map.entry("trim", StringUtils.strip(from, " ")),
                      Map.entry("rtrim", StringUtils.stripEnd(from, " ")),
                      Map.entry("ltrim", StringUtils.stripStart(from, " ")))
                  .filter(result -> result.getValue().equals(side == Side.SOURCE ? target : source))
                  .map(result -> new ExpectRule(side, result.getKey() + "(%s)"));
            });
  }
}

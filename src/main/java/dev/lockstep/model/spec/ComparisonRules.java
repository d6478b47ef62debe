package dev.lockstep.model.spec;

import dev.lockstep.model.Kind;
import java.io.Serializable;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * The ways in which the user lets values differ. Columns go by their source's names.
 *
 * @param unordered columns whose arrays are multisets
 * @param custom for some columns, a condition in SQL that decides whether they are equal
 * @param sketches columns of KLL sketches, and whether each is of {@link Kind#FLOAT} or {@link
 *     Kind#INTEGER}
 * @param exactPrecision whether a coarser target's rounding is a difference too
 */
public record ComparisonRules(
    Tolerance absolute,
    Tolerance relative,
    List<String> unordered,
    Map<String, String> custom,
    Map<String, Kind> sketches,
    boolean exactPrecision)
    implements Serializable {
  public static final ComparisonRules NONE = of(Tolerance.NONE, Tolerance.NONE, List.of());

  public static ComparisonRules of(Tolerance absolute, Tolerance relative, List<String> unordered) {
    return new ComparisonRules(absolute, relative, unordered, Map.of(), Map.of(), false);
  }

  public ComparisonRules withExactPrecision(boolean exact) {
    return new ComparisonRules(absolute, relative, unordered, custom, sketches, exact);
  }

  /** All that both allow. Where both give a tolerance, this one's counts. */
  public ComparisonRules over(ComparisonRules other) {
    return new ComparisonRules(
        absolute.over(other.absolute),
        relative.over(other.relative),
        Stream.concat(unordered.stream(), other.unordered.stream()).distinct().toList(),
        custom.isEmpty() ? other.custom : custom,
        sketches.isEmpty() ? other.sketches : sketches,
        exactPrecision || other.exactPrecision);
  }

  /** The columns and fields that tolerances or {@code unordered} name. */
  public Stream<String> names() {
    return Stream.of(absolute.named().keySet(), relative.named().keySet(), unordered)
        .flatMap(Collection::stream)
        .distinct();
  }
}

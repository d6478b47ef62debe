package dev.lockstep.compare;

import static java.util.Objects.requireNonNull;

import dev.lockstep.model.Kind;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.NameMatching;
import dev.lockstep.model.PairDefinition;
import dev.lockstep.model.Side;
import dev.lockstep.model.spec.ComparisonRules;
import dev.lockstep.model.spec.Tolerance;
import java.math.BigDecimal;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** Gives each column of a table its tolerances, and checks that its type can take them. */
final class ToleranceAssignment {
  private final PairDefinition definition;
  private final ComparisonRules leeway;
  private final Set<String> unused = new LinkedHashSet<>();

  ToleranceAssignment(PairDefinition definition) {
    this.definition = definition;
    this.leeway = definition.pair().scope().leeway();
  }

  /** The columns, as the rules have them compared. A key is matched exactly. */
  List<ColumnPair> apply(List<ColumnPair> columns, List<Integer> key) {
    leeway.names().forEach(unused::add);
    Set<String> unordered =
        named(leeway.unordered(), columns.stream().map(ColumnPair::name).toList()).keySet();
    Set<String> ruled =
        named(leeway.custom().keySet(), columns.stream().map(ColumnPair::name).toList()).keySet();
    List<ColumnPair> arranged =
        columns.stream()
            .map(column -> leeway.exactPrecision() ? column.withExactPrecision() : column)
            .map(
                column ->
                    ruled.contains(column.name())
                        ? column.ruled()
                        : unordered.contains(column.name()) ? unordered(column) : column)
            .toList();
    List<String> parts =
        arranged.stream().flatMap(column -> column.parts().stream()).map(ColumnPart::name).toList();
    Map<String, String> absolute = named(leeway.absolute().named().keySet(), parts);
    Map<String, String> relative = named(leeway.relative().named().keySet(), parts);
    if (!unused.isEmpty() && !definition.pair().byWildcard()) {
      throw new LockstepException(
          "%s is not among the compared columns, so it cannot have a tolerance or be unordered. Choose from: %s"
              .formatted(
                  unused.iterator().next(), StringUtils.abbreviate(String.join(", ", parts), 400)));
    }
    return IntStream.range(0, arranged.size())
        .mapToObj(
            i ->
                arranged
                    .get(i)
                    .tolerating(
                        part ->
                            new ColumnPart(
                                part.name(),
                                part.declared(),
                                part.kind(),
                                part.form(),
                                amount(
                                    arranged.get(i),
                                    part,
                                    false,
                                    absolute.get(part.name()),
                                    key.contains(i)),
                                amount(
                                    arranged.get(i),
                                    part,
                                    true,
                                    relative.get(part.name()),
                                    key.contains(i)))))
        .toList();
  }

  /** The names in the rules that this table lacks. Only a table of a whole schema may. */
  Set<String> unused() {
    return unused;
  }

  /** What the user wrote for each name that it picks. */
  private Map<String, String> named(Collection<String> written, List<String> names) {
    Map<String, String> found = new HashMap<>();
    for (String each : written) {
      List<String> matches = NameMatching.matching(each, names, name -> name);
      if (matches.size() == 1) {
        found.put(matches.get(0), each);
        unused.remove(each);
      }
    }
    return found;
  }

  private static ColumnPair unordered(ColumnPair column) {
    return column
        .unordered()
        .orElseThrow(
            () ->
                new LockstepException(
                    "column %s is %s, which holds no array, so it cannot be unordered"
                        .formatted(column.name(), column.on(Side.SOURCE).declared())));
  }

  private BigDecimal amount(
      ColumnPair column,
      ColumnPart part,
      boolean relative,
      @Nullable String written,
      boolean inKey) {
    Tolerance tolerance = relative ? leeway.relative() : leeway.absolute();
    GapMeasure measure = part.measure();
    if (written == null) {
      // A whole number that a float has rounded is not the noise that this tolerance is for.
      return tolerance.floats() == null
              || part.kind() != Kind.FLOAT
              || inKey
              || column.on(Side.SOURCE).type().holdsWholeNumbers()
          ? BigDecimal.ZERO
          : Tolerance.amount(tolerance.floats()).number();
    }
    BigDecimal amount =
        measure == null
            ? null
            : measure.convert(Tolerance.amount(requireNonNull(tolerance.named().get(written))));
    String problem =
        inKey
            ? "it is part of the key, which must match exactly. Choose a key without it"
            : measure == null
                ? "it is "
                    + part.declared()
                    + ". A tolerance is for numbers, dates, times and shapes"
                : amount == null
                    ? "it is " + part.declared() + ", so its tolerance has no unit of time"
                    : relative && measure != GapMeasure.NUMBER
                        ? "it is "
                            + part.declared()
                            + ", and a relative tolerance is for numbers. Give an absolute one"
                        : null;
    if (problem != null) {
      throw new LockstepException(
          "column " + part.name() + " cannot have that tolerance: " + problem);
    }
    return requireNonNull(amount);
  }
}

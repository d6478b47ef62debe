package dev.lockstep.compare;

import dev.lockstep.model.Column;
import dev.lockstep.model.Kind;
import dev.lockstep.model.Projection;
import dev.lockstep.model.Side;
import java.util.Collections;
import java.util.EnumSet;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A source column, the target's column of the same name, and what equal means between them. */
public final class ColumnPair {
  private static final Set<Kind> NUMBERS =
      EnumSet.of(Kind.BOOLEAN, Kind.INTEGER, Kind.DECIMAL, Kind.FLOAT);
  private static final Set<Kind> MOMENTS =
      EnumSet.of(Kind.DATE, Kind.TIMESTAMP, Kind.TIMESTAMP_WITH_ZONE);
  private static final Set<Kind> STRINGS = EnumSet.of(Kind.TEXT, Kind.CHAR);

  private final Column source;
  private final Column target;
  private final Kind comparedAs;
  private final @Nullable Rounding rounding;

  ColumnPair(Column source, Column target) {
    this.source = source;
    this.target = target;
    this.comparedAs =
        source.array() == target.array() ? shared(source.kind(), target.kind()) : Kind.TEXT;
    this.rounding = Rounding.between(source, target, comparedAs);
  }

  private static Kind shared(Kind one, Kind other) {
    Set<Kind> both = EnumSet.of(one, other);
    if (one == other) {
      return one;
    }
    if (NUMBERS.containsAll(both)) {
      return firstOf(both, Kind.FLOAT, Kind.DECIMAL, Kind.INTEGER);
    }
    if (MOMENTS.containsAll(both)) {
      return Kind.TIMESTAMP;
    }
    return Collections.disjoint(STRINGS, both)
        ? Kind.TEXT
        : firstOf(both, Kind.UUID, Kind.JSON, Kind.BOOLEAN, Kind.CHAR);
  }

  private static Kind firstOf(Set<Kind> kinds, Kind... preferred) {
    return Stream.of(preferred).filter(kinds::contains).findFirst().orElse(Kind.TEXT);
  }

  public String name() {
    return source.name();
  }

  public Column on(Side side) {
    return side == Side.SOURCE ? source : target;
  }

  Projection.Field field(Side side) {
    return new Projection.Field(on(side), side == Side.SOURCE ? target : source, comparedAs);
  }

  /**
   * Whether the columns differ in precision, so that unlike canonical values may still be equal.
   */
  public boolean rounds() {
    return rounding != null;
  }

  /** The one spelling of a value from either side. */
  public @Nullable String canonical(@Nullable String value) {
    if (value == null) {
      return null;
    }
    return arrays()
        ? ArrayText.parse(value).render(element -> Canonical.of(comparedAs, element))
        : Canonical.of(comparedAs, value);
  }

  public boolean equal(@Nullable String sourceValue, @Nullable String targetValue) {
    if (sourceValue == null || targetValue == null) {
      return sourceValue == null && targetValue == null;
    }
    if (sourceValue.equals(targetValue)) {
      return true;
    }
    if (!arrays()) {
      return equalScalars(sourceValue, targetValue);
    }
    ArrayText one = ArrayText.parse(sourceValue);
    ArrayText other = ArrayText.parse(targetValue);
    return one.shape().equals(other.shape())
        && one.elements().size() == other.elements().size()
        && IntStream.range(0, one.elements().size())
            .allMatch(i -> equalScalars(one.elements().get(i), other.elements().get(i)));
  }

  /** A value as findings show it. */
  @Nullable String shown(Side side, @Nullable String value) {
    boolean truth = on(side).kind() == Kind.BOOLEAN && !on(side).array();
    return truth && value != null ? Canonical.of(Kind.BOOLEAN, value) : value;
  }

  /** What a user should know of how the two types are compared. */
  Optional<String> note(boolean inKey) {
    String types =
        "column %s is %s on the source and %s on the target: "
            .formatted(name(), source.declared(), target.declared());
    if (rounds()) {
      return Optional.of(
          types
              + (inKey
                  ? "as part of the key it must match exactly"
                  : "the coarser value must be the finer one rounded or cut"));
    }
    if (source.kind() != target.kind() && comparedAs == Kind.TIMESTAMP) {
      return Optional.of(types + "they are compared as times in UTC");
    }
    boolean unlike = source.kind() != target.kind() || source.array() != target.array();
    return unlike && comparedAs == Kind.TEXT
        ? Optional.of(types + "they are compared as text")
        : Optional.empty();
  }

  private boolean arrays() {
    return source.array() && target.array();
  }

  private boolean equalScalars(String sourceValue, String targetValue) {
    String one = Canonical.of(comparedAs, sourceValue);
    String other = Canonical.of(comparedAs, targetValue);
    return one.equals(other) || (rounding != null && rounding.allows(one, other));
  }
}

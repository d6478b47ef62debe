package dev.lockstep.compare;

import static java.util.Objects.requireNonNull;

import dev.lockstep.model.Column;
import dev.lockstep.model.Kind;
import dev.lockstep.model.Projection;
import dev.lockstep.model.Side;
import dev.lockstep.model.Type;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A source column, the target's column for it, and what equal means between them. */
public final class ColumnPair {
  private final Column source;
  private final Column target;
  private final Type sourceType;
  private final Type targetType;
  private final Kind comparedAs;
  private final boolean arrays;
  private final boolean oneType;
  private final UnaryOperator<String> literals;
  private final boolean exactPrecision;
  private final @Nullable RoundingRule rounding;
  private final @Nullable RoundingRule widening;
  private final Rule rule;
  private final @Nullable NestedFieldFlattener fields;
  private final List<ColumnPart> parts;
  private final boolean tolerant;

  /** What the user has said of equality, beside tolerances. */
  private enum Rule {
    NONE,
    UNORDERED,
    /** See {@link CustomEqualityResult}. */
    RULED
  }

  private ColumnPair(
      Column source,
      Column target,
      Kind comparedAs,
      boolean exactPrecision,
      Rule rule,
      UnaryOperator<ColumnPart> tolerating) {
    this.source = source;
    this.target = target;
    this.sourceType = KindResolver.effective(source.type(), target.type());
    this.targetType = KindResolver.effective(target.type(), source.type());
    this.comparedAs = comparedAs;
    this.oneType = source.type().equals(target.type());
    this.arrays =
        sourceType.array()
            && targetType.array()
            && ValueConversion.of(field(Side.SOURCE)) != ValueConversion.NESTED_TO_JSON;
    int bits = Math.max(sourceType.precision(), targetType.precision());
    this.literals =
        sourceType.kind() == Kind.FLOAT && targetType.kind() == Kind.FLOAT
            ? text -> FloatText.canonical(text, bits)
            : text ->
                CanonicalText.of(
                    rule == Rule.UNORDERED && comparedAs == Kind.JSON ? Kind.NESTED : comparedAs,
                    text);
    this.exactPrecision = exactPrecision;
    this.rounding =
        exactPrecision ? null : RoundingRule.intoCoarser(sourceType, targetType, comparedAs);
    this.widening = RoundingRule.intoWider(sourceType, targetType);
    this.rule = rule;
    boolean multisets = rule == Rule.UNORDERED || comparedAs == Kind.NESTED;
    this.fields =
        Stream.of(sourceType, targetType)
            .filter(
                type ->
                    (comparedAs == Kind.JSON || comparedAs == Kind.NESTED)
                        && !arrays
                        && (type.isList() || type.isRecord()))
            .findFirst()
            .map(type -> new NestedFieldFlattener(name(), type, multisets))
            .orElse(null);
    ColumnPart.Form form =
        !arrays
            ? ColumnPart.Form.SCALAR
            : multisets ? ColumnPart.Form.MULTISET : ColumnPart.Form.ARRAY;
    this.parts =
        (fields == null
                ? List.of(new ColumnPart(name(), source.declared(), comparedAs, form))
                : fields.parts())
            .stream().map(tolerating).toList();
    this.tolerant = parts.stream().anyMatch(ColumnPart::isTolerant);
  }

  /** Empty if the two types cannot be compared. */
  public static Optional<ColumnPair> of(Column source, Column target) {
    return Optional.ofNullable(KindResolver.shared(source.type(), target.type()))
        .map(kind -> new ColumnPair(source, target, kind, false, Rule.NONE, part -> part));
  }

  /** This pair, with no rounding excused. */
  ColumnPair withExactPrecision() {
    return new ColumnPair(source, target, comparedAs, true, rule, part -> part);
  }

  /** Empty unless the values can hold arrays. */
  Optional<ColumnPair> unordered() {
    return arrays || comparedAs == Kind.JSON || comparedAs == Kind.NESTED
        ? Optional.of(
            new ColumnPair(
                source, target, comparedAs, exactPrecision, Rule.UNORDERED, part -> part))
        : Optional.empty();
  }

  ColumnPair ruled() {
    return new ColumnPair(source, target, comparedAs, exactPrecision, Rule.RULED, part -> part);
  }

  ColumnPair tolerating(UnaryOperator<ColumnPart> tolerances) {
    return new ColumnPair(source, target, comparedAs, exactPrecision, rule, tolerances);
  }

  public String name() {
    return source.name();
  }

  public Column on(Side side) {
    return side == Side.SOURCE ? source : target;
  }

  public Projection.Field field(Side side) {
    return new Projection.Field(on(side), on(side.other()), comparedAs);
  }

  /**
   * Whether the columns differ in precision, so that unlike canonical values may still be equal.
   */
  public boolean rounds() {
    return rounding != null || widening != null || losesEmpty();
  }

  private boolean losesEmpty() {
    return losesEmpty(Side.SOURCE) || losesEmpty(Side.TARGET);
  }

  /**
   * A database that cannot tell empty from NULL holds NULL, which a copy can hold too. A file may
   * stand for either.
   */
  private boolean losesEmpty(Side side) {
    return on(side).emptyIsNull()
        && !on(side.other()).emptyIsNull()
        && (side == Side.TARGET || source.kind() == Kind.UNTYPED);
  }

  private boolean isEmpty(Side side, @Nullable String value) {
    return value == null
        || (losesEmpty(side.other()) && value.equals(on(side).kind() == Kind.BINARY ? "\\x" : ""));
  }

  /** Whether unlike canonical values may be equal, for that or any other reason. */
  public boolean isLoose() {
    return rounds() || tolerant || rule == Rule.RULED || comparedAs == Kind.SHAPE;
  }

  /** Whether the values are compared as their types alone would have it. */
  public boolean isPlain() {
    return rule == Rule.NONE;
  }

  /** The column itself, or else its fields. */
  public List<ColumnPart> parts() {
    return parts;
  }

  /** A value for each of the {@link #parts}. */
  public List<@Nullable String> split(@Nullable String value) {
    if (fields != null) {
      return fields.split(value);
    }
    return Collections.singletonList(
        rule == Rule.RULED
            ? CustomEqualityResult.value(value)
            : value != null && parts.get(0).measure() == GapMeasure.NUMBER
                ? canonical(value)
                : value);
  }

  /** The one spelling of a value from either side. */
  public @Nullable String canonical(@Nullable String value) {
    if (value == null) {
      return null;
    }
    return arrays ? array(value).render(literals) : literals.apply(value);
  }

  private ArrayText array(String value) {
    ArrayText parsed = ArrayText.parse(value);
    return rule == Rule.UNORDERED ? parsed.sorted(literals) : parsed;
  }

  /**
   * A hash that only equal values share, and that they nearly always do. Two columns of one type
   * spell a copied value alike, which spares the work of making it canonical.
   */
  public long digest(String value) {
    return Digests.of(oneType ? value : requireNonNull(canonical(value)));
  }

  /** Whether the values are the same, or differ only within tolerance. */
  public boolean equal(@Nullable String sourceValue, @Nullable String targetValue) {
    if (same(sourceValue, targetValue)) {
      return true;
    }
    if (!tolerant) {
      return false;
    }
    List<@Nullable String> one = split(sourceValue);
    List<@Nullable String> other = split(targetValue);
    return IntStream.range(0, parts.size())
        .allMatch(
            i ->
                Objects.equals(one.get(i), other.get(i))
                    || parts.get(i).tolerates(parts.get(i).gaps(one.get(i), other.get(i))));
  }

  /** Whether the values are equal without any tolerance. */
  public boolean same(@Nullable String sourceValue, @Nullable String targetValue) {
    if (rule == Rule.RULED) {
      return CustomEqualityResult.holds(sourceValue) && CustomEqualityResult.holds(targetValue);
    }
    if (sourceValue == null || targetValue == null) {
      return isEmpty(Side.SOURCE, sourceValue) && isEmpty(Side.TARGET, targetValue);
    }
    if (sourceValue.equals(targetValue)) {
      return true;
    }
    if (!arrays) {
      return equalScalars(sourceValue, targetValue);
    }
    ArrayText one = array(sourceValue);
    ArrayText other = array(targetValue);
    return one.shape().equals(other.shape())
        && one.elements().size() == other.elements().size()
        && IntStream.range(0, one.elements().size())
            .allMatch(i -> equalScalars(one.elements().get(i), other.elements().get(i)));
  }

  /** A value as findings show it. */
  public @Nullable String shown(Side side, @Nullable String value) {
    if (rule == Rule.RULED) {
      return CustomEqualityResult.value(value);
    }
    if (value != null && sourceType.is(Kind.SHAPE)) {
      return SpatialValue.read(value).map(SpatialValue::shown).orElse(value);
    }
    boolean truth = (side == Side.SOURCE ? sourceType : targetType).is(Kind.BOOLEAN);
    return truth && value != null ? CanonicalText.of(Kind.BOOLEAN, value) : value;
  }

  /** What a user should know of how the two types are compared. */
  Optional<String> note(boolean inKey) {
    boolean unlike =
        sourceType.kind() != targetType.kind() || sourceType.array() != targetType.array();
    String how = null;
    if (inKey && (rounding != null || widening != null)) {
      how = "as part of the key it must match exactly";
    } else if (rounding != null) {
      how = "the target's value must be the source's rounded or cut";
    } else if (losesEmpty(Side.TARGET) && target.kind() != Kind.UNTYPED && !inKey) {
      how = "the target cannot hold an empty value, so its NULL stands for one too";
    } else if (unlike && comparedAs == Kind.TIMESTAMP) {
      how = "they are compared as times in UTC";

    } else if (unlike && comparedAs == Kind.TEXT) {
      how = "they are compared as text";
    } else if (unlike && comparedAs == Kind.BINARY) {
      how = "the text is compared as its bytes in UTF-8";
    }
    return Optional.ofNullable(how);
  }

  static String types(Column source, Column target) {
    return "column %s is %s on the source and %s on the target"
        .formatted(source.name(), source.declared(), target.declared());
  }

  private boolean equalScalars(String sourceValue, String targetValue) {
    if (comparedAs == Kind.SHAPE && !sourceValue.equals(targetValue)) {
      return SpatialValue.read(sourceValue)
          .flatMap(one -> SpatialValue.read(targetValue).map(one::isSameAs))
          .orElse(false);
    }
    String one = literals.apply(sourceValue);
    String other = literals.apply(targetValue);
    return one.equals(other)
        || (rounding != null && rounding.allows(one, other))
        || (widening != null && widening.allows(one, other));
  }
}

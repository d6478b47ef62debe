package dev.lockstep.compare;

import dev.lockstep.model.Kind;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a tolerance applies to, and a summary has figures for: a column, or one field of a nested
 * one.
 *
 * @param name dotted, for a field
 * @param kind of the value, or of the elements of an array
 * @param absolute zero for none, as is {@code relative}
 */
public record ColumnPart(
    String name, String declared, Kind kind, Form form, BigDecimal absolute, BigDecimal relative) {
  public enum Form {
    SCALAR,
    ARRAY,
    MULTISET,
    /**
     * What a record has apart from its fields' values: whether it is NULL, and which fields it has.
     */
    RECORD
  }

  ColumnPart(String name, String declared, Kind kind, Form form) {
    this(name, declared, kind, form, BigDecimal.ZERO, BigDecimal.ZERO);
  }

  public @Nullable GapMeasure measure() {
    return form == Form.RECORD ? null : GapMeasure.of(kind);
  }

  public boolean isTolerant() {
    return absolute.signum() > 0 || relative.signum() > 0;
  }

  /** A gap for a scalar, or for each element of an array. It is empty if one cannot be told. */
  public List<GapMeasure.Gap> gaps(@Nullable String source, @Nullable String target) {
    GapMeasure measure = measure();
    if (measure == null || source == null || target == null) {
      return List.of();
    }
    if (form == Form.SCALAR) {
      GapMeasure.Gap gap = measure.between(source, target);
      return gap == null ? List.of() : List.of(gap);
    }
    ArrayText one = elements(source);
    ArrayText other = elements(target);
    if (!one.shape().equals(other.shape()) || one.elements().size() != other.elements().size()) {
      return List.of();
    }
    List<GapMeasure.Gap> gaps = new ArrayList<>();
    for (int i = 0; i < one.elements().size(); i++) {
      if (!one.elements().get(i).equals(other.elements().get(i))) {
        GapMeasure.Gap gap = measure.between(one.elements().get(i), other.elements().get(i));
        if (gap == null) {
          return List.of();
        }
        gaps.add(gap);
      }
    }
    return gaps;
  }

  private ArrayText elements(String array) {
    ArrayText parsed = ArrayText.parse(array);
    return form == Form.MULTISET ? parsed.sorted(text -> text) : parsed;
  }

  /** Whether there are gaps, and each is within the absolute tolerance or the relative one. */
  public boolean tolerates(List<GapMeasure.Gap> gaps) {
    return isTolerant()
        && !gaps.isEmpty()
        && gaps.stream()
            .allMatch(
                gap ->
                    gap.size().compareTo(absolute) <= 0
                        || gap.size().compareTo(relative.multiply(gap.magnitude())) <= 0);
  }
}

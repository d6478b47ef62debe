package dev.lockstep.load;

import dev.lockstep.compare.CanonicalText;
import dev.lockstep.model.Column;
import dev.lockstep.model.Key;
import dev.lockstep.model.KeyRange;
import dev.lockstep.model.Kind;
import dev.lockstep.model.Projection;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The source's order of keys, where it can be told without asking the source. */
final class KeyOrder {
  /** Holds all keys equal. */
  static final Comparator<Key> NONE = Comparator.comparingInt(key -> 0);

  private KeyOrder() {}

  /**
   * It takes keys as either side spells them. Empty for an order that is the source's own, as a
   * language's collation is.
   */
  static Optional<Comparator<Key>> of(Projection source) {
    Comparator<Key> order = NONE;
    for (int i = 0; i < source.key().size(); i++) {
      int part = i;
      Comparator<String> values = of(source.keyFields().get(i).column());
      if (values == null) {
        return Optional.empty();
      }
      order = order.thenComparing(key -> key.parts().get(part), Comparator.nullsFirst(values));
    }
    return Optional.of(order);
  }

  private static @Nullable Comparator<String> of(Column column) {
    return switch (column.kind()) {
      case INTEGER, DECIMAL ->
          Comparator.comparing(
              CanonicalText::decimal, Comparator.nullsLast(Comparator.naturalOrder()));
      case DATE, TIMESTAMP, TIMESTAMP_WITH_ZONE ->
          Comparator.comparing(text -> CanonicalText.of(Kind.TIMESTAMP, text));
      case BINARY, UUID -> column.sortsNaturally() ? Comparator.naturalOrder() : null;
      default ->
          Column.BY_CODE_POINTS.equals(column.order())
              ? Comparator.comparing(text -> text.codePoints().toArray(), Arrays::compare)
              : null;
    };
  }

  /**
   * Whether a range of keys picks the same rows in the copy, given that {@link #of} knows the
   * order.
   */
  static boolean isShared(Projection source) {
    return source.keyFields().stream()
        .allMatch(
            field -> {
              Column own = field.column();
              Column copy = field.counterpart();
              return Objects.equals(own.order(), copy.order())
                  || (own.kind().isMoment() && copy.kind().isMoment())
                  || (own.kind() == Kind.UUID && Column.BY_CODE_POINTS.equals(copy.order()));
            });
  }

  /** The place among rising ranges of the first that reaches the key, or else of the last. */
  static int placeOf(Key key, List<LoadRange> ranges, Comparator<Key> order) {
    int found =
        Collections.binarySearch(
            ranges,
            LoadRange.of(0, new KeyRange(null, key), 0),
            Comparator.comparing(LoadRange::upper, order));
    return Math.min(ranges.size() - 1, found < 0 ? -1 - found : found);
  }
}

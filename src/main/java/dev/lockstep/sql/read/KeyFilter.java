package dev.lockstep.sql.read;

import static java.util.Objects.requireNonNull;

import dev.lockstep.compare.CanonicalText;
import dev.lockstep.compare.ValueConversion;
import dev.lockstep.model.Key;
import dev.lockstep.model.Kind;
import dev.lockstep.model.Projection;
import dev.lockstep.sql.Sql;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Makes a condition that every row with one of some keys meets. Keys are canonical and may have
 * come from the other side, so a column is tested only in a way that cannot miss or fail, and else
 * not at all.
 */
@FunctionalInterface
public interface KeyFilter {
  /** {@code keys} are not empty, and hold values of these fields, none of which is converted. */
  Sql of(List<Projection.Field> fields, List<Key> keys);

  /**
   * Turns keys back into what is stored, and leaves out the columns for which that cannot be done.
   */
  default Sql having(Projection projection, Collection<Key> keys) {
    List<Projection.Field> key = projection.keyFields();
    List<ValueConversion> conversions = key.stream().map(ValueConversion::of).toList();
    List<String> serving = projection.lookUpNames();
    List<Integer> tested =
        IntStream.range(0, key.size())
            .filter(
                i ->
                    serving.contains(key.get(i).column().name())
                        && conversions.get(i).isReversible()
                        && key.get(i).column().kind() != Kind.UNTYPED
                        && !key.get(i).column().type().array())
            .boxed()
            .toList();
    if (keys.isEmpty() || tested.isEmpty()) {
      return keys.isEmpty() ? Sql.FALSE : Sql.TRUE;
    }
    return of(
        tested.stream()
            .map(
                i ->
                    conversions.get(i) == ValueConversion.NONE
                        ? key.get(i)
                        : Projection.Field.asStored(key.get(i).column()))
            .toList(),
        keys.stream()
            .flatMap(each -> spellings(key, each))
            .map(
                each ->
                    new Key(
                        tested.stream()
                            .<@Nullable String>map(
                                i ->
                                    each.parts().get(i) == null
                                        ? null
                                        : conversions
                                            .get(i)
                                            .undo(requireNonNull(each.parts().get(i))))
                            .toList()))
            .toList());
  }

  /** A text may hold a UUID with or without its dashes. */
  private static Stream<Key> spellings(List<Projection.Field> fields, Key key) {
    List<Key> all = new ArrayList<>(List.of(key));
    for (int i = 0; i < fields.size(); i++) {
      String value = key.parts().get(i);
      if (value != null
          && fields.get(i).comparedAs() == Kind.UUID
          && fields.get(i).column().kind().isString()) {
        for (Key spelt : List.copyOf(all)) {
          List<@Nullable String> parts = new ArrayList<>(spelt.parts());
          parts.set(i, CanonicalText.bareUuid(value));
          all.add(new Key(parts));
        }
      }
    }
    return all.stream();
  }
}

package dev.lockstep.watch.converge;

import static java.util.stream.Collectors.toSet;

import dev.lockstep.compare.ColumnPair;
import dev.lockstep.compare.Comparison;
import dev.lockstep.compare.ValueConversion;
import dev.lockstep.model.Key;
import dev.lockstep.model.Row;
import dev.lockstep.model.Side;
import dev.lockstep.model.StreamEvent;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the changes of one side's stream, in one layout, as versions of keys. */
public final class ChangeDecoder {
  /** Names, numbers, casts and operators, but no function call: those depend on the server. */
  private static final Pattern ARITHMETIC = Pattern.compile("(?!.*[\\w\"`]\\()[\\w\"` ().:+*/%-]+");

  private final Comparison comparison;

  /** For each compared column, its place in the stream's rows, or -1. */
  private final int[] places;

  private final UnaryOperator<Row> conversion;

  private final Set<Integer> unstreamed = new HashSet<>();

  public ChangeDecoder(Comparison comparison, Side side, List<String> layout) {
    this.comparison = comparison;
    this.conversion = ValueConversion.ofRows(comparison.projection(side).fields());
    this.places =
        comparison.columns().stream()
            .mapToInt(pair -> layout.indexOf(pair.on(side).name()))
            .toArray();
    Set<Integer> derived = derivedColumns(comparison);
    for (int i = 0; i < places.length; i++) {
      if (derived.contains(i)) {
        places[i] = -1;
      } else if (places[i] < 0) {
        unstreamed.add(i);
      }
    }
  }

  /**
   * Columns that both sides generate by the same arithmetic from compared columns. Streams leave
   * them out, and they are equal wherever the other columns are.
   */
  static Set<Integer> derivedColumns(Comparison comparison) {
    List<ColumnPair> columns = comparison.columns();
    boolean allCompared =
        columns.size() == comparison.definition().source().columns().size()
            && columns.stream()
                .allMatch(
                    pair ->
                        pair.on(Side.SOURCE).declared().equals(pair.on(Side.TARGET).declared()));
    return IntStream.range(0, columns.size())
        .filter(
            i -> {
              String expression = columns.get(i).on(Side.SOURCE).generatedAs();
              return allCompared
                  && expression != null
                  && ARITHMETIC.matcher(expression).matches()
                  && expression.equals(columns.get(i).on(Side.TARGET).generatedAs());
            })
        .boxed()
        .collect(toSet());
  }

  /** The key of each version that {@link #read} gives. */
  public List<Key> keys(StreamEvent.Change change) {
    return read(change).stream().map(RowVersion::key).toList();
  }

  /** One version, or two where the key changed. None if the change does not show its key. */
  List<RowVersion> read(StreamEvent.Change change) {
    Row before = change.before() == null ? null : project(change.before());
    Row after = change.after() == null ? null : project(change.after());
    Set<Integer> omitted = compared(change.omitted());
    Set<Integer> unknown =
        change.unknown().isEmpty() ? unstreamed : union(unstreamed, compared(change.unknown()));
    if (!showsKey(before) || !showsKey(after)) {
      return List.of();
    }
    Key oldKey = before == null ? null : comparison.keyOf(before);
    if (after == null) {
      return oldKey == null ? List.of() : List.of(deleted(oldKey));
    }
    Key key = comparison.keyOf(after);
    if (oldKey == null || oldKey.equals(key)) {
      return List.of(new RowVersion(key, !change.insert(), after, omitted, unknown));
    }
    // What was left out came from the old key's row, which may have differed between the sides.
    return List.of(
        deleted(oldKey), new RowVersion(key, false, after, Set.of(), union(unknown, omitted)));
  }

  /** The compared columns that are at these places in the stream's rows. */
  private Set<Integer> compared(Set<Integer> streamed) {
    return streamed.isEmpty()
        ? Set.of()
        : IntStream.range(0, places.length)
            .filter(i -> streamed.contains(places[i]))
            .boxed()
            .collect(toSet());
  }

  private static Set<Integer> union(Set<Integer> one, Set<Integer> other) {
    return Stream.concat(one.stream(), other.stream()).collect(toSet());
  }

  /** A streamed table's key is never null, so a null there is a column that was not sent. */
  private boolean showsKey(@Nullable Row row) {
    for (int column : comparison.key()) {
      if (row != null && row.get(column) == null) {
        return false;
      }
    }
    return true;
  }

  private static RowVersion deleted(Key key) {
    return new RowVersion(key, true, null, Set.of(), Set.of());
  }

  private Row project(Row streamed) {
    @Nullable String[] values = new String[places.length];
    for (int i = 0; i < values.length; i++) {
      values[i] = places[i] < 0 ? null : streamed.get(places[i]);
    }
    return conversion.apply(Row.of(values));
  }
}

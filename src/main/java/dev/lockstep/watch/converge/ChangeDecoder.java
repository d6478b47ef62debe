package dev.lockstep.watch.converge;

import static java.util.stream.Collectors.toSet;

import dev.lockstep.compare.ColumnPair;
import dev.lockstep.compare.Comparison;
import dev.lockstep.compare.ValueConversion;
import dev.lockstep.model.Derivation;
import dev.lockstep.model.Key;
import dev.lockstep.model.Row;
import dev.lockstep.model.Side;
import dev.lockstep.model.StreamEvent;
import dev.lockstep.model.TableName;
import dev.lockstep.model.TableSchema;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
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

  /** For each compared column that is a constant, its value. */
  private final @Nullable String[] constants;

  private final @Nullable String shard;

  /** {@code server} is the place among the side's URLs of the one that holds the table. */
  public ChangeDecoder(
      Comparison comparison, Side side, int server, TableName table, List<String> layout) {
    TableSchema whole = comparison.definition().on(side);
    List<Derivation.ShardTable> shards = whole.madeBy().shards();
    Optional<Derivation.ShardTable> own =
        shards.stream()
            .filter(each -> each.shard().server() == server && each.shard().table().equals(table))
            .findFirst();
    // A shard that is not known yet shows no key.
    List<String> shown = shards.isEmpty() || own.isPresent() ? layout : List.of();
    this.comparison = comparison;
    this.shard = own.map(each -> each.shard().label()).orElse(null);
    this.conversion = ValueConversion.ofRows(comparison.projection(side).fields());
    this.places = new int[comparison.columns().size()];
    this.constants = new String[places.length];
    Set<Integer> derived = derivedColumns(comparison);
    for (int i = 0; i < places.length; i++) {
      String name = comparison.columns().get(i).on(side).name();
      Derivation.Expression expression =
          own.map(Derivation.ShardTable::table).orElse(whole).expression(name).orElse(null);
      constants[i] = expression == null || shown.isEmpty() ? null : expression.value();
      places[i] =
          derived.contains(i)
              ? -1
              : expression == null
                  ? shown.indexOf(name)
                  : switch (expression.form()) {
                    case ALIAS -> shown.indexOf(expression.inputs().get(0));
                    case CONSTANT -> -1;
                    case COMPUTED ->
                        comparison.key().contains(i)
                            ? shown.indexOf(Derivation.Expression.streamedAs(expression.written()))
                            : -1;
                  };
      if (places[i] < 0 && constants[i] == null && !derived.contains(i)) {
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
        !comparison.definition().pair().scope().transforms().hasSql()
            && columns.size() == comparison.definition().source().columns().size()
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

  DigestedChange digest(StreamEvent.Change change) {
    List<DigestedChange.Version> keys = new ArrayList<>(1);
    for (RowVersion version : read(change)) {
      keys.add(new DigestedChange.Version(version.key(), version.image(comparison.columns())));
    }
    return new DigestedChange(change.begun(), change.place(), keys);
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
      return List.of(new RowVersion(key, !change.insert(), after, omitted, unknown, shard));
    }
    // What was left out came from the old key's row, which may have differed between the sides.
    return List.of(
        deleted(oldKey),
        new RowVersion(key, false, after, Set.of(), union(unknown, omitted), shard));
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

  private RowVersion deleted(Key key) {
    return new RowVersion(key, true, null, Set.of(), Set.of(), shard);
  }

  private Row project(Row streamed) {
    @Nullable String[] values = new String[places.length];
    for (int i = 0; i < values.length; i++) {
      values[i] = places[i] < 0 ? constants[i] : streamed.get(places[i]);
    }
    Row row = conversion.apply(Row.of(values));
    return shard == null ? row : new Row(row.values(), shard);
  }
}

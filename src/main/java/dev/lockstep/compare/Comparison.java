package dev.lockstep.compare;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import dev.lockstep.model.Column;
import dev.lockstep.model.Definition;
import dev.lockstep.model.Key;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.Projection;
import dev.lockstep.model.Row;
import dev.lockstep.model.Side;
import dev.lockstep.model.TableSchema;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** How one pair of tables is compared: which columns, by which key. It is immutable. */
public final class Comparison {
  private final Definition definition;
  private final List<ColumnPair> columns = new ArrayList<>();
  private final List<Column> lacking = new ArrayList<>();
  private final List<Column> surplus = new ArrayList<>();
  private final List<Integer> key;
  private final boolean wholeRowKey;

  /** Fails if the tables share no column, or lack a column of the key that the user chose. */
  public Comparison(Definition definition) {
    this.definition = definition;
    pairColumns();
    if (columns.isEmpty()) {
      throw new LockstepException(
          table()
              + " and "
              + definition.target().name()
              + " have no column in common to compare. Check the table names and the ignored"
              + " columns");
    }
    Optional<List<Integer>> found = chooseKey();
    this.wholeRowKey = found.isEmpty();
    this.key = found.orElseGet(() -> IntStream.range(0, columns.size()).boxed().toList());
  }

  private void pairColumns() {
    List<Column> sources = kept(definition.source());
    surplus.addAll(kept(definition.target()));
    Set<String> sourceNames = sources.stream().map(Column::name).collect(toSet());
    for (Column source : sources) {
      // A target column that another source column names exactly is not up for a loose match.
      Optional<Column> target =
          definition
              .target()
              .column(source.name())
              .filter(
                  match ->
                      match.name().equals(source.name()) || !sourceNames.contains(match.name()));
      if (target.isPresent() && surplus.remove(target.get())) {
        columns.add(new ColumnPair(source, target.get()));
      } else {
        lacking.add(source);
      }
    }
  }

  private List<Column> kept(TableSchema table) {
    List<Column> kept = new ArrayList<>(table.columns());
    definition.pair().ignore().forEach(name -> table.column(name).ifPresent(kept::remove));
    return kept;
  }

  private Optional<List<Integer>> chooseKey() {
    List<String> chosen = definition.pair().key();
    if (!chosen.isEmpty()) {
      return Optional.of(
          indexesOf(Side.SOURCE, chosen)
              .orElseThrow(
                  () ->
                      new LockstepException(
                          "%s: the key (%s) is not among the compared columns. Choose from: %s"
                              .formatted(
                                  table(),
                                  String.join(", ", chosen),
                                  columns.stream().map(ColumnPair::name).collect(joining(", "))))));
    }
    return Stream.of(Side.values())
        .flatMap(
            side ->
                definition.on(side).uniqueKeys().stream()
                    .flatMap(names -> indexesOf(side, names).stream()))
        .findFirst();
  }

  private Optional<List<Integer>> indexesOf(Side side, List<String> names) {
    List<Column> compared = columns.stream().map(pair -> pair.on(side)).toList();
    List<Integer> indexes =
        names.stream()
            .map(name -> definition.on(side).column(name).map(compared::indexOf).orElse(-1))
            .distinct()
            .toList();
    return indexes.contains(-1) ? Optional.empty() : Optional.of(indexes);
  }

  public Definition definition() {
    return definition;
  }

  public String table() {
    return definition.pair().id();
  }

  public List<ColumnPair> columns() {
    return Collections.unmodifiableList(columns);
  }

  /** The source's columns that the target lacks and the user did not ignore. */
  public List<Column> lacking() {
    return Collections.unmodifiableList(lacking);
  }

  /** The key's columns, as indexes into {@link #columns}. */
  public List<Integer> key() {
    return key;
  }

  public List<String> keyNames() {
    return key.stream().map(index -> columns.get(index).name()).toList();
  }

  /** Whether the table has no key, so that all its columns stand in for one. */
  public boolean wholeRowKey() {
    return wholeRowKey;
  }

  public Projection projection(Side side) {
    return new Projection(
        definition.on(side), columns.stream().map(pair -> pair.field(side)).toList(), key);
  }

  /** Whether a range of keys picks the same rows on both sides, and an index finds them. */
  public boolean sortsAlike() {
    Projection source = projection(Side.SOURCE);
    return source.keyIsIndexed()
        && projection(Side.TARGET).keyIsIndexed()
        && source.keyFields().stream()
            .allMatch(
                field ->
                    field.column().order() != null
                        && field.column().order().equals(field.counterpart().order())
                        && !field.column().nullable()
                        && !field.counterpart().nullable());
  }

  /** Equal for two comparisons only if they read the same columns and make the same keys. */
  public String signature() {
    Stream<String> types =
        columns.stream()
            .map(
                pair ->
                    pair.name()
                        + " "
                        + pair.on(Side.SOURCE).declared()
                        + " "
                        + pair.on(Side.TARGET).declared());
    return Digests.sha256(
        Stream.concat(Stream.of(definition.target().name().toString(), key.toString()), types)
            .toList());
  }

  public Key keyOf(Row row) {
    @Nullable String[] parts = new String[key.size()];
    for (int i = 0; i < parts.length; i++) {
      int column = key.get(i);
      parts[i] = columns.get(column).canonical(row.get(column));
    }
    return Key.of(parts);
  }

  /** The key of a row that holds the key's columns alone. */
  public Key keyOfParts(Row keyColumns) {
    return new Key(
        IntStream.range(0, key.size())
            .mapToObj(i -> columns.get(key.get(i)).canonical(keyColumns.get(i)))
            .toList());
  }

  public boolean equal(Row source, Row target) {
    for (int i = 0; i < columns.size(); i++) {
      if (!columns.get(i).equal(source.get(i), target.get(i))) {
        return false;
      }
    }
    return true;
  }

  public List<Integer> differingColumns(Row source, Row target) {
    return IntStream.range(0, columns.size())
        .filter(i -> !columns.get(i).equal(source.get(i), target.get(i)))
        .boxed()
        .toList();
  }

  /** What a user should know of this comparison. */
  public List<String> notes() {
    List<String> notes = new ArrayList<>();
    if (wholeRowKey) {
      notes.add(
          "it has no key, so the whole row is the key and a changed row shows as one missing and"
              + " one extra");
    }
    for (int i = 0; i < columns.size(); i++) {
      columns.get(i).note(key.contains(i)).ifPresent(notes::add);
    }
    definition.pair().ignore().stream()
        .filter(
            name ->
                definition.source().column(name).isEmpty()
                    && definition.target().column(name).isEmpty())
        .forEach(name -> notes.add("there is no column " + name + " to ignore"));
    surplus.forEach(
        column ->
            notes.add("column " + column.name() + " is only in the target, and is not compared"));
    return notes;
  }
}

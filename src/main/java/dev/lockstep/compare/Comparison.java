package dev.lockstep.compare;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.lockstep.model.Column;
import dev.lockstep.model.Derivation;
import dev.lockstep.model.Key;
import dev.lockstep.model.Kind;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.PairDefinition;
import dev.lockstep.model.Projection;
import dev.lockstep.model.Row;
import dev.lockstep.model.Side;
import dev.lockstep.model.StoredText;
import dev.lockstep.model.TableSchema;
import dev.lockstep.model.spec.AgeLimits;
import dev.lockstep.model.spec.ComparisonRules;
import dev.lockstep.model.spec.Filter;
import dev.lockstep.model.spec.Scope;
import dev.lockstep.model.spec.TablePair;
import dev.lockstep.model.spec.Transforms;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** How one pair of tables is compared: which columns, by which key. It is immutable. */
public final class Comparison {
  private final PairDefinition definition;
  private final ColumnMatching matching;
  private final List<ColumnPair> columns = new ArrayList<>();
  private final List<Column> lacking = new ArrayList<>();
  private final List<String> notCompared = new ArrayList<>();
  private final List<Integer> key;
  private final boolean wholeRowKey;
  private final Map<Side, Projection> projections = new EnumMap<>(Side.class);

  private final ToleranceAssignment tolerances;
  private final boolean measuring;

  /**
   * Whether SQL may give several of the source's rows one key, which the target can hold only once.
   */
  private final boolean keysMayCollide;

  /** Fails if the tables share no column, or lack one that the user named. */
  public Comparison(PairDefinition definition) {
    this(definition, false);
  }

  /**
   * One that is {@code measuring} has the diff hand over the rows that are within tolerance too.
   */
  public Comparison(PairDefinition definition, boolean measuring) {
    this.definition = definition;
    this.measuring = measuring;
    this.tolerances = new ToleranceAssignment(definition);
    this.matching = new ColumnMatching(definition);
    Map<Column, ColumnPair> comparable = new LinkedHashMap<>();
    for (ColumnMatching.Match match : matching.matches()) {
      if (match.target() != null) {
        ColumnPair.of(match.source(), match.target())
            .ifPresent(pair -> comparable.put(match.source(), pair));
      }
    }
    Optional<List<ColumnPair>> found =
        new KeyChooser(definition, matching, comparable.values()).choose();
    Set<Column> picked = matching.picked();
    found.ifPresent(pairs -> pairs.forEach(pair -> picked.add(pair.on(Side.SOURCE))));
    matching.matches().stream()
        .filter(match -> picked.contains(match.source()))
        .forEach(match -> place(match, comparable.get(match.source())));
    if (columns.isEmpty()) {
      throw new LockstepException(
          "%s and %s have no column in common to compare: one has %s, and the other has %s. Check the names and the ignored columns"
              .formatted(
                  table(),
                  definition.target().name(),
                  someNames(definition.source()),
                  someNames(definition.target())));
    }
    ReadingChecks.requireDecided(definition, columns);
    this.wholeRowKey = found.isEmpty();
    this.key = found.orElse(columns).stream().map(columns::indexOf).toList();
    Collections.copy(columns, tolerances.apply(columns, key));
    for (Side side : Side.values()) {
      projections.put(
          side,
          TransformChecks.latestOf(
              new Projection(
                  definition.on(side),
                  columns.stream().map(pair -> pair.field(side)).toList(),
                  key,
                  filter(side)),
              matching.latestBy(side),
              wholeRowKey));
    }
    this.keysMayCollide =
        definition.source().derivation() != null
            && !projection(Side.SOURCE).keyIsUnique()
            && projection(Side.TARGET).keyIsUnique();
  }

  private static String someNames(TableSchema table) {
    return StringUtils.abbreviate(
        table.columns().stream().map(column -> '"' + column.name() + '"').collect(joining(", ")),
        60);
  }

  private void place(ColumnMatching.Match match, @Nullable ColumnPair pair) {
    if (pair != null) {
      columns.add(pair);
      return;
    }
    TransformChecks.requirePartner(definition, match);
    if (match.target() == null) {
      lacking.add(match.source());
    } else {
      notCompared.add(
          ColumnPair.types(match.source(), match.target())
              + ", which cannot be compared. Ignore it, or compare views that give it one type");
    }
  }

  /** The side's filter, with its columns under that side's exact names. */
  private Filter filter(Side side) {
    Filter filter =
        definition
            .pair()
            .scope()
            .filter(side)
            .deletedBy(matching.softDelete(side).map(Column::name).orElse(null));
    AgeLimits ages = definition.pair().scope().transforms().ages();
    Filter.Window window =
        filter.window() == null && ages != null
            ? new Filter.Window(ages.column(), null, null)
            : filter.window();
    if (window == null) {
      return filter;
    }
    Column source = matching.require(Side.SOURCE, window.column());
    Column own =
        columns.stream()
            .filter(pair -> pair.on(Side.SOURCE).equals(source))
            .map(pair -> pair.on(side))
            .findFirst()
            .orElseGet(() -> matching.require(side, window.column()));
    if (own.type().array() || !(own.kind().isMoment() || own.kind() == Kind.UNTYPED)) {
      throw new LockstepException(
          "%s: column %s is %s on the %s, so it cannot tell a row's age. Name a date or a timestamp"
              .formatted(table(), own.name(), own.declared(), side));
    }
    return filter.within(
        new Filter.Window(own.name(), window.from(), window.before(), window.horizon()));
  }

  /** This, with its limits of age counted from now. The clock is asked only if it has any. */
  public Comparison agedAt(Supplier<Instant> now) {
    Scope scope = definition.pair().scope();
    AgeLimits ages = scope.transforms().ages();
    return ages == null || scope.sourceFilter().window() != null
        ? this
        : new Comparison(definition.with(scope.within(ages.at(now.get()))), measuring);
  }

  /** The comparison of the rows that are too young for this one, if any can be. */
  public Optional<Comparison> tooYoung() {
    Scope scope = definition.pair().scope();
    return Optional.ofNullable(scope.sourceFilter().window())
        .filter(window -> window.before() != null)
        .map(
            window ->
                new Comparison(
                    definition.with(
                        scope.within(
                            new Filter.Window(
                                window.column(), window.before(), window.horizon())))));
  }

  /**
   * Whether several rows with one key are a duplicate on this side, and not rows to be paired one
   * by one.
   */
  public boolean forbidsRepeats(Side side) {
    Derivation made = projection(side).table().derivation();
    if (made == null || wholeRowKey) {
      return false;
    }
    return made.latest() != null
        || made.shards().size() > 1
        || (side == Side.SOURCE && keysMayCollide);
  }

  public boolean forbidsRepeats() {
    return forbidsRepeats(Side.SOURCE) || forbidsRepeats(Side.TARGET);
  }

  public PairDefinition definition() {
    return definition;
  }

  public String table() {
    return definition.pair().id();
  }

  public List<ColumnPair> columns() {
    return Collections.unmodifiableList(columns);
  }

  /** The source's columns that the target lacks and the user did not leave out. */
  public List<Column> lacking() {
    return Collections.unmodifiableList(lacking);
  }

  /** A sentence for each column whose two types have no meaning in common. */
  public List<String> notCompared() {
    return Collections.unmodifiableList(notCompared);
  }

  /** The key's columns, as indexes into {@link #columns}. */
  public List<Integer> key() {
    return key;
  }

  /** Every column's index, the key's first. */
  public List<Integer> keyFirst() {
    return Stream.concat(key.stream(), IntStream.range(0, columns.size()).boxed())
        .distinct()
        .toList();
  }

  public List<String> keyNames() {
    return key.stream().map(index -> columns.get(index).name()).toList();
  }

  /** Whether the table has no key, so that all its columns stand in for one. */
  public boolean wholeRowKey() {
    return wholeRowKey;
  }

  public Projection projection(Side side) {
    return requireNonNull(projections.get(side));
  }

  /** Whether a range of keys picks the same rows on both sides, and an index finds them. */
  public boolean sortsAlike() {
    Projection source = projection(Side.SOURCE);
    return (source.keyIsStored() || projection(Side.TARGET).keyIsStored())
        && source.keyIsIndexed()
        && projection(Side.TARGET).keyIsIndexed()
        && source.keyFields().stream()
            .allMatch(
                field ->
                    field.column().order() != null
                        && field.column().order().equals(field.counterpart().order())
                        && !field.column().nullable()
                        && !field.counterpart().nullable());
  }

  /**
   * Equal for two comparisons only if they read the same rows and columns, and make the same keys.
   */
  public String signature() {
    Stream<String> types =
        columns.stream()
            .flatMap(
                pair ->
                    Stream.of(Side.values())
                        .map(side -> pair.on(side).name() + " " + pair.on(side).declared()));
    TablePair tables = definition.pair();
    Transforms transforms = tables.scope().transforms();
    // Limits of age stay the same while their window moves with the clock.
    Stream<String> filters =
        projections.values().stream()
            .map(Projection::filter)
            .map(filter -> StoredText.of(transforms.ages() == null ? filter : filter.within(null)));
    return Digests.sha256(
        Stream.of(
                Stream.of(definition.target().name().toString(), key.toString()),
                types,
                filters,
                lacking.stream().map(Column::name),
                notCompared.stream(),
                ReadingChecks.signature(definition),
                Stream.of(definition.pair().scope().leeway())
                    .filter(leeway -> !leeway.equals(ComparisonRules.NONE))
                    .map(StoredText::of),
                Stream.of(transforms)
                    .filter(given -> !given.equals(Transforms.NONE))
                    .map(StoredText::of),
                Stream.of(tables.sharding().source(), tables.sharding().target())
                    .filter(shards -> !shards.isEmpty())
                    .map(StoredText::ofShards))
            .flatMap(part -> part)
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

  /** Whether the diff lets two rows go without handing them over. */
  public boolean cancels(Row source, Row target) {
    if (!measuring) {
      return equal(source, target);
    }
    for (int i = 0; i < columns.size(); i++) {
      if (!columns.get(i).same(source.get(i), target.get(i))) {
        return false;
      }
    }
    return true;
  }

  /** Whether a pair of rows that the diff has handed over differs only within tolerance. */
  public boolean tolerates(Difference difference) {
    return measuring
        && difference.duplicate() == null
        && difference.source() != null
        && difference.target() != null
        && equal(difference.source(), difference.target());
  }

  /** Whether this pair of tables has the column that an option names. */
  public boolean has(NamedOption option) {
    String name = option.name();
    return switch (option.purpose()) {
      case COMPARE -> !matching.pickedBy(name).isEmpty();
      case RANK -> Stream.of(Side.values()).anyMatch(side -> !matching.latestBy(side).isEmpty());
      case EXPECT ->
          Stream.of(Side.values()).anyMatch(side -> matching.find(side, name).isPresent());
      case IGNORE ->
          Stream.of(Side.values())
                  .flatMap(side -> definition.on(side).madeBy().shards().stream())
                  .anyMatch(shard -> shard.table().column(name).isPresent())
              || Stream.of(Side.values()).anyMatch(side -> matching.find(side, name).isPresent());
      case RENAME -> matching.find(Side.SOURCE, name).isPresent();
      case SOFT_DELETE ->
          Stream.of(Side.values()).anyMatch(side -> matching.softDelete(side).isPresent());
      case TOLERATE -> !tolerances.unused().contains(name);
    };
  }

  /**
   * Whether rows are told apart by only some of their columns, which no key makes unique. Two rows
   * could then trade their values unnoticed.
   */
  public boolean losesRowIdentity() {
    Set<Column> picked = matching.picked();
    return wholeRowKey
        && matching.matches().stream().anyMatch(match -> !picked.contains(match.source()));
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
    notes.addAll(ReadingChecks.notes(definition, columns));
    notes.addAll(
        ColumnNotes.of(
            columns,
            key,
            definition.pair().scope().columns().isEmpty() ? matching.surplus() : List.of()));
    projections.forEach((side, rows) -> TransformChecks.keyCost(side, rows).ifPresent(notes::add));
    return notes;
  }
}

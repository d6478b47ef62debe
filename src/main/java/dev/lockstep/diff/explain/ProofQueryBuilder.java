package dev.lockstep.diff.explain;

import static java.util.stream.Collectors.joining;

import dev.lockstep.compare.ColumnPair;
import dev.lockstep.compare.Comparison;
import dev.lockstep.compare.PortableFingerprint;
import dev.lockstep.model.Column;
import dev.lockstep.model.Key;
import dev.lockstep.model.Kind;
import dev.lockstep.model.Projection;
import dev.lockstep.model.Side;
import dev.lockstep.model.result.TableReport;
import dev.lockstep.spi.Stores;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.stream.Stream;

/** Writes SQL by which the user can check, without Lockstep, the columns that it found equal. */
record ProofQueryBuilder(Stores stores, Comparison comparison, boolean oneDatabase) {
  private static final int MAX_KEYS = 1_000;

  /** Any number serves, as long as both sides have it. */
  private static final long SEED = 1;

  /** The kinds whose equal values always travel as the same text. */
  private static final Set<Kind> ONE_SPELLING =
      Set.of(
          Kind.TEXT,
          Kind.INTEGER,
          Kind.BINARY,
          Kind.BITS,
          Kind.MONEY,
          Kind.DATE,
          Kind.OTHER,
          Kind.OPAQUE);

  /** {@code identical} tells for each column whether no pair of rows differs in it. */
  TableReport.Proof prove(List<Boolean> identical, boolean keysRepeat, DifferingKeys keys) {
    if (Stream.of(Side.values())
        .anyMatch(side -> !comparison.definition().on(side).madeBy().shards().isEmpty())) {
      return none("no one query can read all the shards");
    }
    boolean joins =
        oneDatabase
            && !keysRepeat
            && !comparison.wholeRowKey()
            && comparison.key().stream()
                .allMatch(
                    i -> isJoinable(i) && comparison.columns().get(i).on(Side.SOURCE).isScalar())
            && joining(comparison.key()).isPresent();
    IntPredicate provable = joins ? this::isJoinable : this::isSummable;
    List<Integer> equal = comparison.keyFirst().stream().filter(identical::get).toList();
    List<Integer> covered = equal.stream().filter(provable::test).toList();
    if (!covered.containsAll(comparison.key())) {
      return none("SQL cannot spell the key alike on both sides");
    }
    List<String> caveats = new ArrayList<>();
    if (covered.size() < equal.size()) {
      caveats.add(
          "SQL cannot compare these equal columns as Lockstep does, so they are left out: "
              + String.join(
                  ", ", names(equal.stream().filter(i -> !covered.contains(i)).toList())));
    }
    if (joins) {
      if (comparison.projection(Side.SOURCE).keyFields().stream()
          .anyMatch(field -> field.column().nullable() && field.counterpart().nullable())) {
        caveats.add("a row with NULL in its key, if there is one, is not paired");
      }
      return new TableReport.Proof(
          names(covered), List.of(joining(covered).orElseThrow()), caveats);
    }
    Optional<List<Key>> oneSided = keys.oneSided(comparison.wholeRowKey() ? 0 : MAX_KEYS);
    if (oneSided.isEmpty()) {
      return none(
          comparison.wholeRowKey()
              ? "the table has no key, so the rows that differ cannot be left out"
              : "more than 1,000 rows are on one side only, which is too many to leave out by"
                  + " name");
    }
    if (!oneSided.get().isEmpty()) {
      if (!comparison.projection(Side.SOURCE).keyFields().stream()
          .allMatch(field -> field.column().isScalar() && field.counterpart().isScalar())) {
        return none("SQL cannot name the keys of the rows that are on one side only");
      }
      caveats.add("the keys of missing and extra rows are left out");
    }
    List<String> queries =
        Stream.of(Side.values())
            .flatMap(
                side ->
                    stores
                        .profiler(side)
                        .summingProof(narrowed(side, covered), oneSided.get(), SEED)
                        .stream())
            .toList();
    return queries.size() < Side.values().length
        ? none("one side cannot sum these rows in SQL")
        : new TableReport.Proof(names(covered), queries, caveats);
  }

  private Optional<String> joining(List<Integer> columns) {
    return stores
        .profiler(Side.SOURCE)
        .joiningProof(narrowed(Side.SOURCE, columns), narrowed(Side.TARGET, columns));
  }

  private static TableReport.Proof none(String why) {
    return new TableReport.Proof(List.of(), List.of(), List.of(why));
  }

  /** Whether equal values are spelt alike, or are of kinds that the engine can equate. */
  private boolean isJoinable(int index) {
    ColumnPair column = comparison.columns().get(index);
    Column source = column.on(Side.SOURCE);
    Column target = column.on(Side.TARGET);
    boolean spelt =
        source.type().stored().equals(target.type().stored())
            && source.type().array() == target.type().array()
            && !Set.of(Kind.JSON, Kind.COMPOSITE, Kind.SHAPE, Kind.INTERVAL, Kind.SET)
                .contains(source.kind())
            && !(source.type().array()
                && (source.kind() == Kind.DECIMAL || source.kind() == Kind.FLOAT));
    return isAsStored(column)
        && (spelt
            || (source.isScalar()
                && target.isScalar()
                && (source.kind() == target.kind()
                    || (source.kind().isString() && target.kind().isString()))));
  }

  private boolean isSummable(int index) {
    ColumnPair column = comparison.columns().get(index);
    boolean oneSpelling = ONE_SPELLING.contains(column.field(Side.SOURCE).comparedAs());
    return isAsStored(column)
        && Stream.of(Side.values())
            .allMatch(
                side ->
                    PortableFingerprint.of(column.field(side))
                        .filter(form -> form != PortableFingerprint.TEXT || oneSpelling)
                        .isPresent());
  }

  private static boolean isAsStored(ColumnPair column) {
    return column.isPlain() && !column.rounds() && column.on(Side.SOURCE).readAs() == null;
  }

  private Projection narrowed(Side side, List<Integer> columns) {
    Projection whole = comparison.projection(side);
    return new Projection(
        whole.table(),
        columns.stream().map(whole.fields()::get).toList(),
        whole.key().stream().map(columns::indexOf).filter(place -> place >= 0).toList(),
        whole.filter());
  }

  private List<String> names(List<Integer> columns) {
    return columns.stream().map(i -> comparison.columns().get(i).name()).toList();
  }
}

package dev.lockstep.diff.repair;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.lockstep.compare.Comparison;
import dev.lockstep.compare.Difference;
import dev.lockstep.compare.ReadingChecks;
import dev.lockstep.compare.RowDiff;
import dev.lockstep.compare.TargetValueConverter;
import dev.lockstep.compare.ValueConversion;
import dev.lockstep.model.Column;
import dev.lockstep.model.Key;
import dev.lockstep.model.Kind;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.Projection;
import dev.lockstep.model.Row;
import dev.lockstep.model.Side;
import dev.lockstep.model.TableName;
import dev.lockstep.model.TableSchema;
import dev.lockstep.model.result.Finding;
import dev.lockstep.model.spec.Filter;
import dev.lockstep.model.spec.Scope;
import dev.lockstep.model.spec.TablePair;
import dev.lockstep.model.spec.Transforms;
import dev.lockstep.spi.Stores;
import dev.lockstep.spi.write.RepairStatementBuilder;
import dev.lockstep.spi.write.TriggerCatalog;
import dev.lockstep.spi.write.WriteOperations;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads some keys of one table again, and writes the statements that would make them match. */
final class TableRepairer {
  /** A statement inserts at most so many copies of a row. */
  private static final int MAX_COPIES = 100;

  private final Stores stores;
  private final Comparison comparison;
  private final Map<Key, RepairCandidates.Suspect> suspects;
  private final Projection asStored;
  private final RepairStatementBuilder editor;
  private final List<WriteOperations.ForeignKey> referring;
  private final boolean readsPastFilter;

  private final WriteChecks checks;
  private final UniqueValueSwaps swaps;
  private final UuidSpeller uuids;

  /**
   * Null unless the target marks its deleted rows. The mark is then the last field of {@link
   * #asStored}.
   */
  private final @Nullable SoftDeleteMark mark;

  /** An editor that sees the marked rows too. */
  private final RepairStatementBuilder pastMark;

  /** By key, the digest of the source's rows before the wait for replication. */
  private final Map<Key, Long> pinned = new HashMap<>();

  TableRepairer(
      Stores stores,
      WriteOperations writes,
      RepairCandidates.Table table,
      List<WriteOperations.ForeignKey> foreignKeys) {
    this.stores = stores;
    this.comparison = widened(table.comparison());
    this.suspects = table.keys();
    Projection target = comparison.projection(Side.TARGET);
    Optional<Column> marker =
        Optional.ofNullable(target.filter().softDelete()).flatMap(target.table()::column);
    this.asStored =
        new Projection(
            target.table(),
            Stream.concat(target.fields().stream().map(Projection.Field::column), marker.stream())
                .map(Projection.Field::asStored)
                .toList(),
            target.key(),
            target.filter());
    this.mark = marker.map(column -> new SoftDeleteMark(stores, asStored, column)).orElse(null);
    this.pastMark = writes.statementBuilder(withMarked(), List.of());
    this.referring =
        foreignKeys.stream().filter(key -> key.parent().equals(target.table().name())).toList();
    this.editor = writes.statementBuilder(asStored, referring);
    this.readsPastFilter =
        !target.filter().equals(table.comparison().projection(Side.TARGET).filter());
    this.checks = new WriteChecks(writes, asStored, table.comparison(), foreignKeys);
    this.uuids = new UuidSpeller(stores, comparison);
    this.swaps =
        new UniqueValueSwaps(
            this,
            Stream.concat(
                    target.table().uniqueKeys().stream(), writes.uniqueIndexes(target()).stream())
                .toList());
  }

  UniqueValueSwaps swaps() {
    return swaps;
  }

  private Projection withMarked() {
    return new Projection(
        asStored.table(), asStored.fields(), asStored.key(), asStored.filter().deletedBy(null));
  }

  WriteChecks checks() {
    return checks;
  }

  /**
   * A row that a filter hides on one side only is not missing or extra, but changed. So it is read
   * by its key, whatever the filter says.
   */
  private static Comparison widened(Comparison comparison) {
    Scope scope = comparison.definition().pair().scope();
    if (comparison.wholeRowKey()) {
      return comparison;
    }
    boolean oneCondition =
        Objects.equals(scope.sourceFilter().where(), scope.targetFilter().where());
    Function<Side, Filter> rest =
        side ->
            new Filter(
                oneCondition ? null : scope.filter(side).where(),
                null,
                scope.filter(side).softDelete());
    Transforms transforms = scope.transforms();
    return new Comparison(
        comparison
            .definition()
            .with(
                scope
                    .filtered(rest.apply(Side.SOURCE), rest.apply(Side.TARGET))
                    .transformed(
                        new Transforms(
                            transforms.source(),
                            transforms.target(),
                            transforms.latestBy(),
                            null))));
  }

  Comparison comparison() {
    return comparison;
  }

  TableName target() {
    return asStored.table().name();
  }

  TablePair pair() {
    return comparison.definition().pair();
  }

  /** The writes that repairing it takes. Rows that share a key are deleted and inserted. */
  Set<TriggerCatalog.Event> events() {
    return suspects.values().stream()
        .map(RepairCandidates.Suspect::kind)
        .distinct()
        .flatMap(
            kind ->
                switch (kind) {
                  case MISSING ->
                      mark == null
                          ? Stream.of(TriggerCatalog.Event.INSERT)
                          : Stream.of(TriggerCatalog.Event.INSERT, TriggerCatalog.Event.UPDATE);
                  case EXTRA ->
                      Stream.of(
                          mark == null ? TriggerCatalog.Event.DELETE : TriggerCatalog.Event.UPDATE);
                  case CHANGED, SCHEMA, DUPLICATE ->
                      asStored.keyIsUnique()
                          ? Stream.of(TriggerCatalog.Event.UPDATE)
                          : Stream.of(TriggerCatalog.Event.values());
                })
        .collect(toSet());
  }

  /** From now on, one of these keys is inserted or deleted only while the source has it as now. */
  void pinSource(List<Key> keys) {
    read(Side.SOURCE, keys)
        .forEach((key, rows) -> pinned.put(key, RepairCandidates.digest(comparison, rows)));
  }

  /** The foreign keys whose parent it is. */
  List<WriteOperations.ForeignKey> referring() {
    return referring;
  }

  boolean isExtra(Key key) {
    return requireNonNull(suspects.get(key)).kind() == Finding.Type.EXTRA;
  }

  List<Key> keys(Finding.Type kind) {
    return suspects.entrySet().stream()
        .filter(each -> each.getValue().kind() == kind)
        .map(Map.Entry::getKey)
        .toList();
  }

  /** One side's rows with these keys, as they are compared. */
  Map<Key, List<Row>> read(Side side, List<Key> keys) {
    return read(side, comparison.projection(side), keys);
  }

  private Map<Key, List<Row>> read(Side side, Projection projection, List<Key> keys) {
    Map<Key, List<Row>> found = new HashMap<>();
    keys.forEach(key -> found.put(key, new ArrayList<>()));
    stores
        .reader(side, projection)
        .fetch(
            keys,
            row ->
                Stream.ofNullable(found.get(comparison.keyOf(row))).forEach(rows -> rows.add(row)));
    return found;
  }

  /**
   * The target is read first, so that no statement carries a value older than the one it replaces.
   */
  List<KeyRepair> planRepairs(List<Key> keys) {
    Projection compared = comparison.projection(Side.TARGET);
    int width = compared.fields().size();
    boolean converts =
        mark != null
            || compared.fields().stream()
                .anyMatch(field -> ValueConversion.of(field) != ValueConversion.NONE);
    Map<Key, List<Row>> targets =
        read(Side.TARGET, converts ? comparedAndStored(compared.filter()) : compared, keys);
    // Where a marked row still holds its key, it is brought back, and no other is inserted.
    Map<Key, List<Row>> marked =
        mark != null && asStored.keyIsEnforced() ? readMarked(keys) : Map.of();
    Map<Key, List<Row>> sources = read(Side.SOURCE, keys);
    List<KeyRepair> repairs = new ArrayList<>();
    for (Key key : keys) {
      List<Row> seen = new ArrayList<>();
      Map<Row, Deque<Row>> stored = new HashMap<>();
      for (Row both : requireNonNull(targets.get(key))) {
        Row row = new Row(both.values().subList(0, width));
        seen.add(row);
        stored
            .computeIfAbsent(row, unused -> new ArrayDeque<>())
            .add(converts ? storedPart(both) : row);
      }
      List<Difference> differences = new ArrayList<>();
      RowDiff.compare(comparison, key, requireNonNull(sources.get(key)), seen, differences::add);
      if (differences.stream().anyMatch(each -> each.duplicate() != null)) {
        repairs.add(
            new KeyRepair.Left(
                key,
                "it is a duplicate in the source, so no one row is the right one. Mend that"
                    + " first"));
      } else if (!differences.isEmpty()) {
        Long before = pinned.get(key);
        if (before != null
            && before != RepairCandidates.digest(comparison, requireNonNull(sources.get(key)))
            && differences.stream().anyMatch(each -> each.kind() != Finding.Type.CHANGED)) {
          repairs.add(
              new KeyRepair.Left(
                  key, "the source has just been written, and replication may yet deliver that"));
          continue;
        }
        boolean repeats = seen.size() > 1 || requireNonNull(sources.get(key)).size() > 1;
        repairs.add(
            repeats && readsPastFilter
                ? new KeyRepair.Left(
                    key,
                    "several rows have it, and the filter may hide some. Repair it without the"
                        + " filter")
                : planRepairs(key, differences, seen, stored, marked.getOrDefault(key, List.of())));
      }
    }
    return repairs;
  }

  /** The target's rows as they are stored, whether or not they are marked. */
  private Map<Key, List<Row>> readMarked(List<Key> keys) {
    Map<Key, List<Row>> found = read(Side.TARGET, comparedAndStored(withMarked().filter()), keys);
    found.values().forEach(rows -> rows.replaceAll(this::storedPart));
    return found;
  }

  /** The target's fields as they are compared, and after them as they are stored. */
  private Projection comparedAndStored(Filter filter) {
    Projection compared = comparison.projection(Side.TARGET);
    return new Projection(
        compared.table(),
        Stream.concat(compared.fields().stream(), asStored.fields().stream()).toList(),
        compared.key(),
        filter);
  }

  private Row storedPart(Row both) {
    int compared = comparison.projection(Side.TARGET).fields().size();
    return new Row(both.values().subList(compared, both.values().size()));
  }

  private KeyRepair planRepairs(
      Key key,
      List<Difference> differences,
      List<Row> seen,
      Map<Row, Deque<Row>> stored,
      List<Row> marked) {
    Long before = requireNonNull(suspects.get(key)).seen();
    if (before != null && before != RepairCandidates.digest(comparison, seen)) {
      return new KeyRepair.Left(key, "the target has been written since it was compared");
    }
    try {
      List<String> first = new ArrayList<>();
      List<String> statements =
          seen.isEmpty() && marked.size() == 1 && differences.size() == 1
              ? revival(requireNonNull(differences.get(0).source()), marked.get(0))
              : statements(differences, stored, first);
      return statements.isEmpty()
          ? new KeyRepair.Left(key, "it differs only in generated columns")
          : new KeyRepair.Statements(key, first, statements);
    } catch (LockstepException unfit) {
      return new KeyRepair.Left(key, unfit.getMessage());
    }
  }

  private List<String> revival(Row source, Row marked) {
    Map<Integer, @Nullable String> values = new LinkedHashMap<>();
    IntStream.range(0, comparison.columns().size())
        .filter(
            i ->
                !comparison.key().contains(i)
                    && asStored.fields().get(i).column().generatedAs() == null)
        .forEach(i -> values.put(i, written(source, i)));
    values.put(comparison.columns().size(), requireNonNull(mark).value(false));
    return Stream.concat(
            Stream.of(pastMark.update(marked, values)),
            checks.afterUpdate(marked, values.keySet(), 1).stream())
        .toList();
  }

  /** The row that is inserted for one of the source's. */
  private Row inserted(Row source) {
    TableSchema table = asStored.table();
    List<String> names = asStored.fields().stream().map(field -> field.column().name()).toList();
    List<@Nullable String> values = new ArrayList<>();
    for (int i = 0; i < comparison.columns().size(); i++) {
      boolean follows =
          table.inputsOf(names.get(i)).stream()
              .allMatch(input -> names.contains(input) && table.expression(input).isEmpty());
      values.add(follows ? storable(source, i) : written(source, i));
    }
    if (mark != null) {
      values.add(mark.value(false));
    }
    return new Row(values);
  }

  /**
   * Fails for a column that the target's own expression makes, since it cannot be run backwards.
   */
  private @Nullable String written(Row source, int column) {
    String name = asStored.fields().get(column).column().name();
    if (asStored.table().expression(name).isPresent()) {
      throw new LockstepException(
          "target-expect says what "
              + name
              + " comes to, and not what to store. Say that with expect");
    }
    return storable(source, column);
  }

  /**
   * No statement can update one of several identical rows, so such a row is deleted and inserted.
   */
  private List<String> statements(
      List<Difference> differences, Map<Row, Deque<Row>> stored, List<String> first) {
    Map<Row, Integer> copies = new LinkedHashMap<>();
    stored.values().stream()
        .flatMap(Collection::stream)
        .forEach(row -> copies.merge(row, 1, Integer::sum));
    Map<Row, Integer> deleted = new LinkedHashMap<>();
    Map<Row, Integer> inserted = new LinkedHashMap<>();
    List<String> updates = new ArrayList<>();
    Map<Row, Set<Integer>> updated = new LinkedHashMap<>();
    for (Difference difference : differences) {
      Row source = difference.source();
      Row target = difference.target();
      Row held = target == null ? null : requireNonNull(stored.get(target)).removeFirst();
      if (source != null && target != null && Objects.equals(copies.get(held), 1)) {
        ReadingChecks.requireCertain(comparison, difference);
        Map<Integer, @Nullable String> values = new LinkedHashMap<>();
        comparison.differingColumns(source, target).stream()
            .filter(i -> asStored.fields().get(i).column().generatedAs() == null)
            .forEach(i -> values.put(i, written(source, i)));
        if (!values.isEmpty()) {
          updates.add(update(difference.key(), requireNonNull(held), values, first));
          updated.put(held, values.keySet());
        }
      } else if (mark != null && held != null) {
        if (!Objects.equals(copies.put(held, 0), 1)) {
          throw new LockstepException(
              "identical rows share it, and no statement can mark only some of them");
        }
        Map<Integer, @Nullable String> values =
            Collections.singletonMap(comparison.columns().size(), mark.value(true));
        updates.add(editor.update(held, values));
      } else {
        Stream.ofNullable(held).forEach(row -> deleted.merge(row, 1, Integer::sum));
        Stream.ofNullable(source).forEach(row -> inserted.merge(inserted(row), 1, Integer::sum));
      }
    }
    if (!inserted.isEmpty() && !comparison.notCompared().isEmpty()) {
      throw new LockstepException(
          "a new row would lack a value: " + comparison.notCompared().get(0));
    }
    List<String> statements = new ArrayList<>();
    deleted.forEach(
        (row, gone) -> {
          int had = requireNonNull(copies.get(row));
          statements.add(editor.delete(row, had, had - gone));
          copies.put(row, had - gone);
        });
    statements.addAll(updates);
    Optional<Row> keyed =
        copies.keySet().stream().filter(row -> requireNonNull(copies.get(row)) > 0).findFirst();
    int rows = copies.values().stream().mapToInt(Integer::intValue).sum();
    for (Map.Entry<Row, Integer> each : inserted.entrySet()) {
      for (int left = each.getValue(); left > 0; left -= MAX_COPIES) {
        statements.add(
            editor.insert(
                each.getKey(), Math.min(left, MAX_COPIES), keyed.orElse(each.getKey()), rows));
        rows += Math.min(left, MAX_COPIES);
      }
    }
    for (Map.Entry<Row, Set<Integer>> each : updated.entrySet()) {
      statements.addAll(checks.afterUpdate(each.getKey(), each.getValue(), rows));
    }
    if (!inserted.isEmpty()) {
      statements.addAll(
          checks.afterInsert(keyed.orElse(inserted.keySet().iterator().next()), rows));
    }
    return statements;
  }

  /**
   * Adds to {@code first} the statement that gives up any values which the row swaps with others.
   */
  private String update(
      Key key, Row held, Map<Integer, @Nullable String> values, List<String> first) {
    Map<Integer, @Nullable String> meanwhile = new LinkedHashMap<>();
    values.keySet().stream()
        .filter(swaps.yielded(key)::contains)
        .forEach(
            i -> meanwhile.put(i, UniqueValueSwaps.placeholder(asStored.fields().get(i).column())));
    if (meanwhile.isEmpty()) {
      return editor.update(held, values);
    }
    first.add(editor.update(held, meanwhile));
    return editor.updateAgain(held, meanwhile, values);
  }

  private @Nullable String storable(Row source, int column) {
    String value = source.get(column);
    Column own = comparison.columns().get(column).on(Side.SOURCE);
    if (value == null
        && own.kind() == Kind.UNTYPED
        && own.emptyIsNull()
        && asStored.fields().get(column).column().kind().isString()) {
      throw new LockstepException(
          "the file does not say whether "
              + own.name()
              + " is NULL or an empty text. Give dialect=csv if it is NULL");
    }
    return value == null
        ? null
        : uuids.respelled(
            column,
            TargetValueConverter.of(
                comparison.columns().get(column).field(Side.TARGET),
                value,
                comparison.key().contains(column)));
  }
}

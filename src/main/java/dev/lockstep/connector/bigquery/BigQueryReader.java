package dev.lockstep.connector.bigquery;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.google.cloud.bigquery.TableId;
import dev.lockstep.compare.ColumnPair;
import dev.lockstep.compare.KeyValueCheck;
import dev.lockstep.compare.ValueConversion;
import dev.lockstep.model.Fingerprint;
import dev.lockstep.model.Key;
import dev.lockstep.model.KeyRange;
import dev.lockstep.model.Kind;
import dev.lockstep.model.Projection;
import dev.lockstep.model.Row;
import dev.lockstep.spi.Checksum;
import dev.lockstep.spi.RowSelection;
import dev.lockstep.spi.TableReader;
import dev.lockstep.sql.FilteredTable;
import dev.lockstep.sql.Sql;
import dev.lockstep.sql.read.KeyRangeConditions;
import dev.lockstep.sql.read.LiteralKeyFilter;
import dev.lockstep.sql.read.PortableHashSql;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Reads a table. Every query bills whole columns, so a table is never cut into ranges to go through
 * one by one: it has no index, and each call is one query.
 */
final class BigQueryReader implements TableReader {
  /** A query's text may have a million characters. */
  private static final int MAX_KEY_CHARS = 800_000;

  private final BigQueryStore store;
  private final Projection projection;
  private @Nullable Long asOf;

  BigQueryReader(BigQueryStore store, Projection projection) {
    this.store = store;
    this.projection = projection;
  }

  BigQueryStore store() {
    return store;
  }

  Projection projection() {
    return projection;
  }

  String dataset() {
    return store.datasetOf(projection.table());
  }

  /** The moment that this reader's checksums and scans all see. */
  synchronized long asOf() {
    if (asOf == null) {
      asOf = store.frozenAt().orElseGet(() -> store.queries().now(dataset()));
    }
    return asOf;
  }

  boolean hasHistory() {
    return projection.table().madeBy().base().stored();
  }

  /** Whether a column is a custom equality's ruling, for which the source reads the target too. */
  boolean hasRuling() {
    return projection.fields().stream()
        .map(Projection.Field::column)
        .anyMatch(column -> column.readAs() != null && column.kind() == Kind.TEXT);
  }

  /** The stored tables that its rows come from. */
  List<TableId> tablesRead() {
    if (hasHistory() && !hasRuling()) {
      return List.of(store.service().id(projection.table().name()));
    }
    FilteredTable relation = relation(asOf());
    return store
        .queries()
        .plan(dataset(), relation.select(relation.selected(projection.fields())).text())
        .tables();
  }

  /** The table at a moment. A view, or a table whose rows are elsewhere, has only the present. */
  FilteredTable relation(@Nullable Long moment) {
    return new FilteredTable(
        new BigQueryDialect(store.service(), hasHistory() ? moment : null),
        projection,
        store.requiredBy(projection.table()));
  }

  @Override
  public String checksumScheme() {
    return new PortableHashSql(
            new FilteredTable(new BigQueryDialect(store.service(), null), projection))
        .scheme();
  }

  @Override
  public boolean hashesCheaply() {
    return false;
  }

  @Override
  public boolean isScattered() {
    return false;
  }

  @Override
  public boolean sendsCheaply() {
    return false;
  }

  @Override
  public boolean hashesInWorker() {
    return false;
  }

  @Override
  public Optional<List<Row>> sample(@Nullable Key lower, int step) {
    return Optional.empty();
  }

  @Override
  public List<Row> cut(KeyRange range, int step, int limit) {
    throw unindexed();
  }

  @Override
  public void hashes(
      RowSelection.Ranges leaves, Fingerprint fingerprint, long seed, RowHashes out) {
    throw unindexed();
  }

  private static UnsupportedOperationException unindexed() {
    return new UnsupportedOperationException("only a table with an index is gone through in order");
  }

  @Override
  public Optional<Row> last() {
    FilteredTable relation = relation(asOf());
    List<Row> rows = new ArrayList<>();
    read(relation.last(), projection.keyFields(), rows::add);
    return rows.stream().findFirst();
  }

  @Override
  public boolean hasRows() {
    FilteredTable relation = relation(asOf());
    List<Row> found = new ArrayList<>();
    read(relation.dialect().anyRow(relation.from()), List.of(), found::add);
    return !found.isEmpty();
  }

  @Override
  public boolean admits(Key bound) {
    List<Projection.Field> key = projection.keyFields();
    return IntStream.range(0, key.size())
        .allMatch(
            i ->
                key.get(i).column().kind() == Kind.TEXT
                    || KeyValueCheck.holds(
                        key.get(i).column().type(), requireNonNull(bound.parts().get(i))));
  }

  @Override
  public List<Checksum> checksum(RowSelection selection, Fingerprint fingerprint, long seed) {
    FilteredTable relation = relation(asOf());
    String leaf = "0";
    List<Integer> leaves = List.of(0);
    if (selection instanceof RowSelection.Ranges ranges) {
      leaf =
          "IF(%s, 0, %s)"
              .formatted(
                  belowAll(relation, ranges),
                  new KeyRangeConditions(relation).leafOf(ranges).text());
      leaves = IntStream.range(0, ranges.leaves().size()).boxed().toList();
    } else if (selection instanceof RowSelection.Buckets buckets) {
      leaf = bucket(relation, buckets);
      leaves = buckets.leaves();
    }
    String sums =
        "COUNT(*), SUM(CAST(%s AS BIGNUMERIC)), %s"
            .formatted(new PortableHashSql(relation).ofRow(seed), leaf);
    Map<Integer, Checksum> found = new HashMap<>();
    store
        .queries()
        .run(dataset(), relation.select(sums, within(relation, selection)).text() + " GROUP BY 3")
        .forEach(
            row ->
                found.put(
                    Integer.valueOf(requireNonNull(row.get(2))),
                    new Checksum(
                        Long.parseLong(requireNonNull(row.get(0))),
                        new BigDecimal(requireNonNull(row.get(1)))
                            .toBigIntegerExact()
                            .longValue())));
    return leaves.stream().map(each -> found.getOrDefault(each, Checksum.EMPTY)).toList();
  }

  @Override
  public void scan(RowSelection selection, Consumer<Row> rows) {
    FilteredTable relation = relation(asOf());
    read(
        relation.select(relation.selected(projection.fields()), within(relation, selection)),
        projection.fields(),
        rows);
  }

  private static Sql within(FilteredTable relation, RowSelection selection) {
    if (selection instanceof RowSelection.Buckets buckets
        && buckets.leaves().size() < buckets.count()) {
      return Sql.of(bucket(relation, buckets) + " IN UNNEST(" + buckets.leaves() + ")");
    }
    return selection instanceof RowSelection.Ranges ranges
        ? new KeyRangeConditions(relation)
            .within(ranges)
            .within("(", " OR " + belowAll(relation, ranges) + ")")
        : Sql.of("TRUE");
  }

  /** No key is enforced, and one with a NULL belongs to the range that has no lower bound. */
  private static String belowAll(FilteredTable relation, RowSelection.Ranges ranges) {
    return relation.key().stream()
        .filter(column -> column.nullable() && ranges.leaves().get(0).lower() == null)
        .map(column -> " OR " + relation.value(column) + " IS NULL")
        .collect(joining("", "(FALSE", ")"));
  }

  private static String bucket(FilteredTable relation, RowSelection.Buckets buckets) {
    return "MOD(" + new PortableHashSql(relation).ofKey() + ", " + buckets.count() + ")";
  }

  @Override
  public void fetch(Collection<Key> keys, Consumer<Row> rows) {
    FilteredTable relation = relation(store.frozenAt().orElse(null));
    Sql having = new LiteralKeyFilter(relation).having(projection, keys);
    if (having.text().length() > MAX_KEY_CHARS && keys.size() > 1) {
      // A query may find more than it is asked for, so each half keeps only its own.
      List<Key> all = List.copyOf(keys);
      for (List<Key> half :
          List.of(all.subList(0, all.size() / 2), all.subList(all.size() / 2, all.size()))) {
        Set<Key> own = new HashSet<>(half);
        fetch(
            half,
            row -> {
              if (own.contains(keyOf(row))) {
                rows.accept(row);
              }
            });
      }
      return;
    }
    // NaN is in no list.
    String orNaN =
        relation.key().stream()
            .filter(column -> column.kind() == Kind.FLOAT)
            .map(column -> " OR IS_NAN(" + relation.value(column) + ")")
            .collect(joining());
    Sql query =
        relation.select(relation.selected(projection.fields()), having.within("(", ")" + orNaN));
    if (keys.isEmpty()) {
      store.queries().plan(dataset(), query.text());
    } else {
      read(query, projection.fields(), rows);
    }
  }

  private Key keyOf(Row row) {
    return new Key(
        projection.key().stream()
            .<@Nullable String>map(
                index -> {
                  Projection.Field field = projection.fields().get(index);
                  return ColumnPair.of(field.column(), field.counterpart())
                      .orElseThrow()
                      .canonical(row.get(index));
                })
            .toList());
  }

  @Override
  public void lookUp(Collection<Key> keys, VersionedRows rows) {
    fetch(keys, row -> rows.accept(row, 0));
  }

  @Override
  public Optional<Join> joinTo(TableReader other) {
    return other instanceof BigQueryReader twin ? BigQueryJoin.of(this, twin) : Optional.empty();
  }

  private void read(Sql query, List<Projection.Field> fields, Consumer<Row> rows) {
    Function<List<@Nullable String>, Row> decoder = decoder(fields);
    store
        .queries()
        .run(dataset(), query.text())
        .forEach(values -> rows.accept(decoder.apply(values)));
  }

  /** Makes rows of a result's first columns. */
  static Function<List<@Nullable String>, Row> decoder(List<Projection.Field> fields) {
    List<UnaryOperator<String>> decoders =
        fields.stream().map(field -> TypeMapping.decoder(field.column().type())).toList();
    UnaryOperator<Row> conversion = ValueConversion.ofRows(fields);
    return selected -> {
      @Nullable String[] values = new String[decoders.size()];
      for (int i = 0; i < values.length; i++) {
        String text = selected.get(i);
        values[i] = text == null ? null : decoders.get(i).apply(text);
      }
      return conversion.apply(Row.of(values));
    };
  }
}

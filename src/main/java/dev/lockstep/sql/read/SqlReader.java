package dev.lockstep.sql.read;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.lockstep.compare.KeyValueCheck;
import dev.lockstep.model.Column;
import dev.lockstep.model.Fingerprint;
import dev.lockstep.model.Key;
import dev.lockstep.model.KeyRange;
import dev.lockstep.model.Projection;
import dev.lockstep.model.Row;
import dev.lockstep.spi.Checksum;
import dev.lockstep.spi.NativeHashInJava;
import dev.lockstep.spi.RowSelection;
import dev.lockstep.spi.TableReader;
import dev.lockstep.sql.Dialect;
import dev.lockstep.sql.FilteredTable;
import dev.lockstep.sql.Sql;
import dev.lockstep.sql.connection.Database;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.LongFunction;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;
import org.apache.commons.lang3.mutable.MutableLong;
import org.jspecify.annotations.Nullable;

/** Reads a table of any store that speaks SQL. */
public record SqlReader(
    Database database,
    FilteredTable relation,
    RangeQueries ranges,
    KeyFilter keyFilter,
    RowHashSql nativeHash)
    implements TableReader {

  /** A reader that needs nothing of an engine but its dialect. */
  public static SqlReader plain(Database database, Dialect dialect, Projection projection) {
    FilteredTable relation = new FilteredTable(dialect, projection);
    return plain(database, relation, new PortableHashSql(relation));
  }

  public static SqlReader plain(Database database, FilteredTable relation, RowHashSql hash) {
    return new SqlReader(
        database,
        relation,
        new StandardRangeQueries(database, relation),
        new LiteralKeyFilter(relation),
        hash);
  }

  @Override
  public String checksumScheme() {
    return nativeHash.scheme();
  }

  @Override
  public boolean hashesCheaply() {
    return nativeHash.isCheap();
  }

  @Override
  public Optional<String> cannotSum() {
    return nativeHash.flaw();
  }

  @Override
  public boolean isScattered() {
    return ranges.isScattered();
  }

  @Override
  public boolean sendsCheaply() {
    return database.hasFastLink();
  }

  @Override
  public Optional<List<Row>> sample(@Nullable Key lower, int step) {
    return sample(lower, step, relation.projection().keyFields());
  }

  Optional<List<Row>> sample(@Nullable Key lower, int step, List<Projection.Field> key) {
    return ranges
        .sample(lower, step)
        .map(
            sample ->
                sample instanceof RangeQueries.Sample.Query query
                    ? list(query.settings(), query.keys(), key)
                    : ((RangeQueries.Sample.Known) sample).keys());
  }

  @Override
  public List<Row> cut(KeyRange range, int step, int limit) {
    return cut(range, step, limit, relation.projection().keyFields());
  }

  List<Row> cut(KeyRange range, int step, int limit, List<Projection.Field> key) {
    return list(ranges.settings(), ranges.cut(range, step, limit), key);
  }

  private List<Row> list(List<Sql> settings, Sql query, List<Projection.Field> selected) {
    List<Row> rows = new ArrayList<>();
    read(settings, query, selected, rows::add);
    return rows;
  }

  @Override
  public Optional<Row> last() {
    return list(ranges.settings(), relation.last(), relation.projection().keyFields()).stream()
        .findFirst();
  }

  @Override
  public boolean hasRows() {
    AtomicBoolean found = new AtomicBoolean();
    database.stream(
        List.of(),
        relation.dialect().anyRow(relation.from()),
        row -> {
          found.compareAndSet(false, row.getLong(1) > 0);
          return Long.BYTES;
        });
    return found.get();
  }

  @Override
  public boolean admits(Key bound) {
    List<Projection.Field> key = relation.projection().keyFields();
    return IntStream.range(0, key.size())
        .allMatch(
            i -> {
              Column own = key.get(i).column();
              String value = requireNonNull(bound.parts().get(i));
              return !relation.dialect().isAmbiguous(own, value)
                  && (own.type().equals(key.get(i).counterpart().type())
                      || (KeyValueCheck.holds(own.type(), value)
                          && relation.dialect().literal(own, value).isPresent()));
            });
  }

  @Override
  public List<Checksum> checksum(RowSelection selection, Fingerprint fingerprint, long seed) {
    if (cannotSum().isPresent()) {
      return new ClientSideChecksums(this, seed).of(selection);
    }
    String hash = hash(fingerprint).ofRow(seed);
    Map<Integer, Checksum> found = new HashMap<>();
    Database.RowTaker add =
        row -> {
          found.merge(
              Integer.parseInt(row.getString(3)),
              new Checksum(row.getLong(1), new BigInteger(row.getString(2)).longValue()),
              Checksum::plus);
          return Long.BYTES;
        };
    List<Integer> leaves;
    if (selection instanceof RowSelection.Ranges some) {
      throttled(
          "sums",
          () -> {
            database.stream(ranges.bulkSettings(), ranges.sums(hash, some), add);
            return isScattered() ? 0 : found.values().stream().mapToLong(Checksum::rows).sum();
          });
      leaves = IntStream.range(0, some.leaves().size()).boxed().toList();
    } else {
      String leaf = selection instanceof RowSelection.Buckets buckets ? bucket(buckets) : "0";
      throughTable(
          hash + " AS lockstep_hash, " + leaf + " AS lockstep_leaf",
          (settings, rows) -> database.stream(settings, RangeQueries.byLeaf(rows), add));
      leaves = selection instanceof RowSelection.Buckets buckets ? buckets.leaves() : List.of(0);
    }
    return leaves.stream().map(leaf -> found.getOrDefault(leaf, Checksum.EMPTY)).toList();
  }

  @Override
  public Optional<LongFunction<NativeHashInJava>> nativeHashBySeed() {
    return nativeHash.inJava();
  }

  @Override
  public Optional<ForeignSum> foreignSum() {
    return database
        .wire()
        .filter(wire -> ForeignHashSum.serves(relation.projection()) && database.hasWire())
        .map(wire -> new ForeignHashSum(this, wire));
  }

  @Override
  public boolean hashesInWorker() {
    return ClientSideRowHasher.serves(relation.projection()) && database.hasWire();
  }

  @Override
  public void hashes(
      RowSelection.Ranges leaves, Fingerprint fingerprint, long seed, RowHashes out) {
    throttled(
        "hashes",
        () -> {
          MutableLong rows = new MutableLong();
          readHashes(
              leaves,
              fingerprint,
              seed,
              (hash, key) -> {
                rows.increment();
                out.accept(hash, key);
              });
          return rows.longValue();
        });
  }

  private void throttled(String work, LongSupplier query) {
    database.throttled(work + " of " + relation.projection().table().name(), query);
  }

  private void throttled(Runnable query) {
    database.throttled(
        "",
        () -> {
          query.run();
          return 0;
        });
  }

  private void readHashes(
      RowSelection.Ranges leaves, Fingerprint fingerprint, long seed, RowHashes out) {
    if (fingerprint == Fingerprint.STREAMED) {
      ClientSideRowHasher worker =
          new ClientSideRowHasher(relation, database.wire().orElseThrow(), seed);
      database.streamBinary(
          ranges.settings(), ranges.rows(worker.selected(), leaves), row -> worker.take(row, out));
      return;
    }
    List<Projection.Field> key = relation.projection().keyFields();
    RowDecoder decoder = new RowDecoder(relation, key);
    database.stream(
        ranges.settings(),
        ranges.rows(relation.selected(key) + ", " + hash(fingerprint).ofRow(seed), leaves),
        result -> {
          Row parts = decoder.read(result);
          out.accept(result.getLong(key.size() + 1), parts);
          return parts.weight();
        });
  }

  @Override
  public void scan(RowSelection selection, Consumer<Row> rows) {
    String all = relation.selected(fields());
    if (selection instanceof RowSelection.Ranges some) {
      throttled(() -> read(ranges.settings(), ranges.rows(all, some), fields(), rows));
    } else if (selection instanceof RowSelection.Buckets buckets
        && buckets.leaves().size() < buckets.count()) {
      // SQL Server wants a name for each column of a derived table.
      String named =
          IntStream.range(0, fields().size())
              .mapToObj(i -> relation.selected(List.of(fields().get(i))) + " AS lockstep_" + i)
              .collect(joining(", "));
      String wanted =
          LiteralKeyFilter.inLists(
                  "lockstep_leaf",
                  buckets.leaves().stream().map(leaf -> Sql.of(leaf.toString())).toList(),
                  LiteralKeyFilter.MAX_LIST)
              .text();
      throughTable(
          named + ", " + bucket(buckets) + " AS lockstep_leaf",
          (settings, query) ->
              read(
                  settings,
                  query.within("SELECT * FROM (", ") t WHERE " + wanted),
                  fields(),
                  rows));
    } else {
      throughTable(all, (settings, query) -> read(settings, query, fields(), rows));
    }
  }

  /** Hands over the settings and the text of queries that between them select from every row. */
  private void throughTable(String what, BiConsumer<List<Sql>, Sql> run) {
    if (SlicedTableScan.serve(this)) {
      SlicedTableScan.forEach(
          this,
          slice ->
              throttled(
                  () ->
                      run.accept(
                          ranges.bulkSettings(),
                          ranges.rows(what, RowSelection.Ranges.of(slice)))));
    } else {
      run.accept(List.of(), relation.select(what));
    }
  }

  @Override
  public void fetch(Collection<Key> keys, Consumer<Row> rows) {
    read(
        List.of(),
        relation.select(relation.selected(fields()), keyFilter.having(relation.projection(), keys)),
        fields(),
        rows);
  }

  @Override
  public void lookUp(Collection<Key> keys, VersionedRows rows) {
    Optional<String> version = relation.dialect().versionColumn(relation.projection().table());
    RowDecoder decoder = new RowDecoder(relation, fields());
    database.stream(
        List.of(),
        keyFilter
            .having(relation.projection(), keys)
            .within(
                "SELECT %s, %s FROM %s WHERE "
                    .formatted(
                        relation.selected(fields()),
                        version.map(name -> "t." + name).orElse("0"),
                        relation.from(version)),
                ""),
        result -> {
          Row row = decoder.read(result);
          rows.accept(row, Long.parseLong(result.getString(fields().size() + 1)));
          return row.weight();
        });
  }

  @Override
  public Optional<Join> joinTo(TableReader other) {
    return other instanceof SqlReader twin
            && relation.dialect().joins()
            && database.isSameAs(twin.database)
        ? SqlJoin.of(this, twin)
        : Optional.empty();
  }

  void read(List<Sql> settings, Sql query, List<Projection.Field> selected, Consumer<Row> rows) {
    RowDecoder decoder = new RowDecoder(relation, selected);
    database.stream(
        settings,
        query,
        result -> {
          Row row = decoder.read(result);
          rows.accept(row);
          return row.weight();
        });
  }

  private List<Projection.Field> fields() {
    return relation.projection().fields();
  }

  private RowHashSql hash(Fingerprint fingerprint) {
    return fingerprint == Fingerprint.NATIVE ? nativeHash : new PortableHashSql(relation);
  }

  private String bucket(RowSelection.Buckets buckets) {
    return relation.dialect().remainder(hash(buckets.fingerprint()).ofKey(), buckets.count());
  }
}

package dev.lockstep.sql;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.lockstep.compare.Conversion;
import dev.lockstep.compare.Fit;
import dev.lockstep.model.Column;
import dev.lockstep.model.Fingerprint;
import dev.lockstep.model.Key;
import dev.lockstep.model.KeyRange;
import dev.lockstep.model.Kind;
import dev.lockstep.model.Projection;
import dev.lockstep.model.Row;
import dev.lockstep.spi.Checksum;
import dev.lockstep.spi.Selection;
import dev.lockstep.spi.TableReader;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Reads a table of any store that speaks SQL. */
public record SqlReader(
    Database database, Relation relation, Ranges ranges, KeyFilter keyFilter, RowHash nativeHash)
    implements TableReader {

  /** A reader that needs nothing of an engine but its dialect. */
  public static SqlReader plain(Database database, Dialect dialect, Projection projection) {
    Relation relation = new Relation(dialect, projection);
    return new SqlReader(
        database,
        relation,
        new PlainRanges(relation),
        new PlainKeyFilter(relation),
        new PortableHash(relation));
  }

  @Override
  public String checksumScheme() {
    return nativeHash.scheme();
  }

  @Override
  public List<Row> cut(KeyRange range, int step, int limit) {
    List<Row> cuts = new ArrayList<>();
    read(
        ranges.settings(),
        ranges.cut(range, step, limit),
        relation.projection().keyFields(),
        cuts::add);
    return cuts;
  }

  @Override
  public boolean admits(Key bound) {
    List<Projection.Field> key = relation.projection().keyFields();
    return IntStream.range(0, key.size())
        .allMatch(
            i -> {
              Column own = key.get(i).column();
              String value = requireNonNull(bound.parts().get(i));
              return own.type().equals(key.get(i).counterpart().type())
                  || (Fit.holds(own.type(), value)
                      && relation.dialect().literal(own, value).isPresent());
            });
  }

  @Override
  public List<Checksum> checksum(Selection selection, Fingerprint fingerprint, long seed) {
    String sums = "count(*), coalesce(sum(" + hash(fingerprint).ofRow(seed) + "), 0)";
    Map<Integer, Checksum> found = new HashMap<>();
    Database.RowTaker add =
        row -> {
          found.merge(
              row.getInt(3),
              new Checksum(row.getLong(1), new BigInteger(row.getString(2)).longValue()),
              Checksum::plus);
          return Long.BYTES;
        };
    List<Integer> leaves = List.of(0);
    if (selection instanceof Selection.Ranges some) {
      database.stream(ranges.settings(), ranges.aggregate(sums, some.leaves()), add);
      leaves = IntStream.range(0, some.leaves().size()).boxed().toList();
    } else if (selection instanceof Selection.Buckets buckets) {
      database.stream(
          List.of(), relation.select(sums + ", " + bucket(buckets)).within("", " GROUP BY 3"), add);
      leaves = buckets.leaves();
    } else {
      database.stream(List.of(), relation.select(sums + ", 0"), add);
    }
    return leaves.stream().map(leaf -> found.getOrDefault(leaf, Checksum.EMPTY)).toList();
  }

  @Override
  public void scan(Selection selection, Consumer<Row> rows) {
    String all = relation.selected(fields());
    if (selection instanceof Selection.Ranges some) {
      read(ranges.settings(), ranges.rows(all, some.leaves()), fields(), rows);
    } else if (selection instanceof Selection.Buckets buckets
        && buckets.leaves().size() < buckets.count()) {
      String listed = buckets.leaves().stream().map(Object::toString).collect(joining(", "));
      read(
          List.of(),
          relation.select(all, Sql.of(bucket(buckets) + " IN (" + listed + ")")),
          fields(),
          rows);
    } else {
      read(List.of(), relation.select(all), fields(), rows);
    }
  }

  @Override
  public void lookUp(Collection<Key> keys, VersionedRows rows) {
    String version =
        relation
            .dialect()
            .versionColumn(relation.projection().table())
            .map(name -> "t." + name)
            .orElse("0");
    RowDecoder decoder = new RowDecoder(relation, fields());
    database.stream(
        List.of(),
        relation.select(relation.selected(fields()) + ", " + version, having(keys)),
        result -> {
          Row row = decoder.read(result);
          rows.accept(row, Long.parseLong(result.getString(fields().size() + 1)));
          return row.weight();
        });
  }

  /**
   * Turns keys back into what is stored, and leaves out the columns for which that cannot be done.
   */
  private Sql having(Collection<Key> keys) {
    List<Projection.Field> key = relation.projection().keyFields();
    List<Conversion> conversions = key.stream().map(Conversion::of).toList();
    List<Integer> tested =
        IntStream.range(0, key.size())
            .filter(
                i ->
                    conversions.get(i).isReversible()
                        && key.get(i).column().kind() != Kind.UNTYPED
                        && !key.get(i).column().type().array())
            .boxed()
            .toList();
    if (keys.isEmpty() || tested.isEmpty()) {
      return Sql.of(Boolean.toString(!keys.isEmpty()));
    }
    return keyFilter.of(
        tested.stream()
            .map(
                i ->
                    conversions.get(i) == Conversion.NONE
                        ? key.get(i)
                        : new Projection.Field(
                            key.get(i).column(), key.get(i).column(), key.get(i).column().kind()))
            .toList(),
        keys.stream()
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

  @Override
  public Optional<Join> joinTo(TableReader other) {
    return other instanceof SqlReader twin && database.isSameAs(twin.database)
        ? SqlJoin.of(this, twin.relation)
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

  private RowHash hash(Fingerprint fingerprint) {
    return fingerprint == Fingerprint.NATIVE ? nativeHash : new PortableHash(relation);
  }

  private String bucket(Selection.Buckets buckets) {
    return hash(buckets.fingerprint()).ofKey() + " % " + buckets.count();
  }
}

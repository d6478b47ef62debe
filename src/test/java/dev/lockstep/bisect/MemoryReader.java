package dev.lockstep.bisect;

import dev.lockstep.compare.Comparison;
import dev.lockstep.compare.Digests;
import dev.lockstep.model.Fingerprint;
import dev.lockstep.model.Key;
import dev.lockstep.model.KeyRange;
import dev.lockstep.model.Row;
import dev.lockstep.spi.Checksum;
import dev.lockstep.spi.Selection;
import dev.lockstep.spi.TableReader;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A table in a list, whose keys sort as text, column by column. */
record MemoryReader(Comparison comparison, List<Row> rows, AtomicLong rowsRead)
    implements TableReader {
  private static final Comparator<Key> ORDER =
      (one, other) ->
          Arrays.compare(one.parts().toArray(String[]::new), other.parts().toArray(String[]::new));

  @Override
  public String checksumScheme() {
    return "memory";
  }

  @Override
  public List<Row> cut(KeyRange range, int step, int limit) {
    List<Key> keys =
        rows.stream()
            .map(comparison::keyOf)
            .filter(key -> holds(range, key) && !key.equals(range.lower()))
            .distinct()
            .sorted(ORDER)
            .toList();
    return IntStream.iterate(step - 1, i -> i < keys.size(), i -> i + step)
        .limit(limit)
        .mapToObj(i -> new Row(keys.get(i).parts()))
        .toList();
  }

  @Override
  public boolean admits(Key bound) {
    return !bound.parts().get(0).equals("3");
  }

  @Override
  public List<Checksum> checksum(Selection selection, Fingerprint fingerprint, long seed) {
    return leaves(selection)
        .map(
            leaf ->
                rows.stream()
                    .filter(leaf)
                    .map(row -> new Checksum(1, Digests.of(new Key(row.values()), (int) seed)))
                    .reduce(Checksum.EMPTY, Checksum::plus))
        .toList();
  }

  @Override
  public void scan(Selection selection, Consumer<Row> out) {
    leaves(selection)
        .flatMap(leaf -> rows.stream().filter(leaf))
        .forEach(out.andThen(row -> rowsRead.incrementAndGet()));
  }

  @Override
  public void lookUp(Collection<Key> keys, VersionedRows out) {
    rows.forEach(row -> out.accept(row, 0));
  }

  private Stream<Predicate<Row>> leaves(Selection selection) {
    if (selection instanceof Selection.Ranges ranges) {
      return ranges.leaves().stream().map(range -> row -> holds(range, comparison.keyOf(row)));
    }
    if (selection instanceof Selection.Buckets buckets) {
      return buckets.leaves().stream()
          .map(
              bucket ->
                  row ->
                      Math.floorMod(comparison.keyOf(row).hashCode(), buckets.count()) == bucket);
    }
    return Stream.of(row -> true);
  }

  private static boolean holds(KeyRange range, Key key) {
    return (range.lower() == null || ORDER.compare(key, range.lower()) >= 0)
        && (range.upper() == null || ORDER.compare(key, range.upper()) < 0);
  }
}

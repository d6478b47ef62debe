package dev.lockstep.diff.bisect;

import dev.lockstep.compare.Comparison;
import dev.lockstep.compare.Digests;
import dev.lockstep.model.Fingerprint;
import dev.lockstep.model.Key;
import dev.lockstep.model.KeyRange;
import dev.lockstep.model.Row;
import dev.lockstep.spi.Checksum;
import dev.lockstep.spi.RowSelection;
import dev.lockstep.spi.TableReader;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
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
  public boolean hashesCheaply() {
    return true;
  }

  @Override
  public boolean isScattered() {
    return rows.size() % 3 == 1;
  }

  @Override
  public boolean sendsCheaply() {
    return true;
  }

  /** Only a table with an even number of rows can be sampled. */
  @Override
  public Optional<List<Row>> sample(Key lower, int step) {
    return Optional.of(cut(new KeyRange(lower, null), step, Integer.MAX_VALUE))
        .filter(unused -> rows.size() % 2 == 0);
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
  public Optional<Row> last() {
    throw new UnsupportedOperationException("a diff needs no last key");
  }

  @Override
  public boolean hasRows() {
    return last().isPresent();
  }

  @Override
  public boolean admits(Key bound) {
    return !bound.parts().get(0).equals("3");
  }

  @Override
  public List<Checksum> checksum(RowSelection selection, Fingerprint fingerprint, long seed) {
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
  public boolean hashesInWorker() {
    return rows.size() % 5 != 0;
  }

  @Override
  public void hashes(
      RowSelection.Ranges ranges, Fingerprint fingerprint, long seed, RowHashes out) {
    leaves(ranges)
        .flatMap(leaf -> rows.stream().filter(leaf))
        .forEach(
            row ->
                out.accept(
                    Digests.of(new Key(row.values()), (int) seed),
                    new Row(comparison.keyOf(row).parts())));
  }

  @Override
  public void scan(RowSelection selection, Consumer<Row> out) {
    leaves(selection)
        .flatMap(leaf -> rows.stream().filter(leaf))
        .forEach(out.andThen(row -> rowsRead.incrementAndGet()));
  }

  @Override
  public void fetch(Collection<Key> keys, Consumer<Row> out) {
    rows.forEach(out);
  }

  @Override
  public void lookUp(Collection<Key> keys, VersionedRows out) {
    rows.forEach(row -> out.accept(row, 0));
  }

  private Stream<Predicate<Row>> leaves(RowSelection selection) {
    if (selection instanceof RowSelection.Ranges ranges) {
      return ranges.leaves().stream().map(range -> row -> holds(range, comparison.keyOf(row)));
    }
    if (selection instanceof RowSelection.Buckets buckets) {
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

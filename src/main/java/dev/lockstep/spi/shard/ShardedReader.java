package dev.lockstep.spi.shard;

import static java.util.stream.Collectors.joining;

import dev.lockstep.model.Fingerprint;
import dev.lockstep.model.Key;
import dev.lockstep.model.KeyRange;
import dev.lockstep.model.Row;
import dev.lockstep.spi.Checksum;
import dev.lockstep.spi.RowSelection;
import dev.lockstep.spi.TableReader;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Reads the shards of a table as one. Their checksums add, and each row bears its shard's label.
 */
public record ShardedReader(List<TableReader> shards, List<String> labels) implements TableReader {

  @Override
  public String checksumScheme() {
    return shards.stream().map(TableReader::checksumScheme).distinct().collect(joining(" and "));
  }

  @Override
  public boolean hashesCheaply() {
    return shards.stream().allMatch(TableReader::hashesCheaply);
  }

  @Override
  public Optional<String> cannotSum() {
    return shards.stream().flatMap(shard -> shard.cannotSum().stream()).findFirst();
  }

  @Override
  public boolean isScattered() {
    return shards.stream().anyMatch(TableReader::isScattered);
  }

  @Override
  public boolean sendsCheaply() {
    return shards.stream().allMatch(TableReader::sendsCheaply);
  }

  @Override
  public Optional<List<Row>> sample(@Nullable Key lower, int step) {
    return only().sample(lower, step);
  }

  @Override
  public List<Row> cut(KeyRange range, int step, int limit) {
    return only().cut(range, step, limit);
  }

  @Override
  public Optional<Row> last() {
    return only().last();
  }

  /**
   * Only a server knows how keys sort, so those of several cannot be merged, and the other side
   * says where to cut.
   */
  private TableReader only() {
    if (shards.size() > 1) {
      throw new UnsupportedOperationException("several shards have no order");
    }
    return shards.get(0);
  }

  @Override
  public boolean hasRows() {
    return shards.stream().anyMatch(TableReader::hasRows);
  }

  @Override
  public boolean admits(Key bound) {
    return shards.stream().allMatch(shard -> shard.admits(bound));
  }

  @Override
  public List<Checksum> checksum(RowSelection selection, Fingerprint fingerprint, long seed) {
    return shards.stream()
        .map(shard -> shard.checksum(selection, fingerprint, seed))
        .reduce(
            (one, other) ->
                IntStream.range(0, one.size())
                    .mapToObj(leaf -> one.get(leaf).plus(other.get(leaf)))
                    .toList())
        .orElseThrow();
  }

  @Override
  public boolean hashesInWorker() {
    return shards.stream().allMatch(TableReader::hashesInWorker);
  }

  @Override
  public void hashes(
      RowSelection.Ranges leaves, Fingerprint fingerprint, long seed, RowHashes out) {
    shards.forEach(shard -> shard.hashes(leaves, fingerprint, seed, out));
  }

  @Override
  public void scan(RowSelection selection, Consumer<Row> rows) {
    forEach(
        (shard, label) -> shard.scan(selection, row -> rows.accept(new Row(row.values(), label))));
  }

  @Override
  public void fetch(Collection<Key> keys, Consumer<Row> rows) {
    forEach((shard, label) -> shard.fetch(keys, row -> rows.accept(new Row(row.values(), label))));
  }

  @Override
  public void lookUp(Collection<Key> keys, VersionedRows rows) {
    forEach(
        (shard, label) ->
            shard.lookUp(
                keys, (row, version) -> rows.accept(new Row(row.values(), label), version)));
  }

  private void forEach(BiConsumer<TableReader, String> action) {
    for (int i = 0; i < shards.size(); i++) {
      action.accept(shards.get(i), labels.get(i));
    }
  }
}

package dev.lockstep.diff.lag;

import static java.util.Objects.requireNonNull;

import dev.lockstep.compare.Comparison;
import dev.lockstep.compare.Difference;
import dev.lockstep.diff.bisect.RowSpillFile;
import dev.lockstep.model.Key;
import dev.lockstep.model.Row;
import dev.lockstep.model.result.Finding;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.commons.lang3.mutable.MutableLong;
import org.jspecify.annotations.Nullable;

/** Differences that wait on disk to be read again. Those of one key must come together. */
final class HeldDifferences implements AutoCloseable {
  /** The most that is read again at once. */
  private static final int BATCH_KEYS = 4000;

  private static final long BATCH_BYTES = 8 << 20;

  private final Comparison comparison;
  private final RowSpillFile file = new RowSpillFile();
  private long count;
  private long bytes;

  HeldDifferences(Comparison comparison) {
    this.comparison = comparison;
  }

  long count() {
    return count;
  }

  boolean fitOneBatch() {
    return count <= BATCH_KEYS && bytes <= BATCH_BYTES;
  }

  /** It is kept as one row: its kind, its key, and the values of the sides that have any. */
  void add(Difference difference) {
    List<@Nullable String> values = new ArrayList<>(List.of(difference.kind().name()));
    values.addAll(difference.key().parts());
    Stream.of(difference.source(), difference.target())
        .filter(Objects::nonNull)
        .forEach(row -> values.addAll(row.values()));
    file.add(new Row(values));
    count++;
    bytes += difference.weight();
  }

  void forEach(Consumer<Difference> action) {
    int keyEnd = 1 + comparison.key().size();
    int width = comparison.columns().size();
    file.forEach(
        stored -> {
          List<@Nullable String> values = stored.values();
          Finding.Type kind = Finding.Type.valueOf(requireNonNull(values.get(0)));
          action.accept(
              new Difference(
                  new Key(new ArrayList<>(values.subList(1, keyEnd))),
                  kind == Finding.Type.EXTRA ? null : row(values, keyEnd, width),
                  kind == Finding.Type.MISSING ? null : row(values, values.size() - width, width)));
        });
  }

  private static Row row(List<@Nullable String> values, int from, int width) {
    return new Row(new ArrayList<>(values.subList(from, from + width)));
  }

  /** Hands over a few thousand keys at a time, each with all its differences. */
  void forEachBatch(Consumer<Map<Key, List<Difference>>> action) {
    Map<Key, List<Difference>> batch = new LinkedHashMap<>();
    MutableLong weight = new MutableLong();
    forEach(
        difference -> {
          if (!batch.containsKey(difference.key())
              && (batch.size() == BATCH_KEYS || weight.longValue() > BATCH_BYTES)) {
            action.accept(batch);
            batch.clear();
            weight.setValue(0);
          }
          batch.computeIfAbsent(difference.key(), unused -> new ArrayList<>(1)).add(difference);
          weight.add(difference.weight());
        });
    if (!batch.isEmpty()) {
      action.accept(batch);
    }
  }

  @Override
  public void close() {
    file.close();
  }
}

package dev.lockstep.diff.lag;

import static java.util.Objects.requireNonNull;

import dev.lockstep.compare.Comparison;
import dev.lockstep.compare.Difference;
import dev.lockstep.compare.RowDiff;
import dev.lockstep.diff.bisect.RowSpillFile;
import dev.lockstep.model.Key;
import dev.lockstep.model.Row;
import dev.lockstep.model.Side;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.commons.lang3.mutable.MutableLong;
import org.jspecify.annotations.Nullable;

/** Differences that wait on disk to be read again. Those of one key must come together. */
final class HeldDifferences implements AutoCloseable {
  /** The most that is read again at once. */
  private static final int BATCH_KEYS = 4000;

  private static final long BATCH_BYTES = 8 << 20;

  /** No shard has this label. */
  private static final String END = "\0";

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

  /**
   * It is kept as its rows, followed by one that holds its key and how many of them are the
   * source's.
   */
  void add(Difference difference) {
    List<@Nullable String> end = new ArrayList<>(difference.key().parts());
    end.add(Integer.toString(difference.rows(Side.SOURCE).size()));
    Stream.of(Side.values()).flatMap(side -> difference.rows(side).stream()).forEach(file::add);
    file.add(new Row(end, END));
    count++;
    bytes += difference.weight();
  }

  void forEach(Consumer<Difference> action) {
    int width = comparison.key().size();
    List<Row> rows = new ArrayList<>();
    file.forEach(
        stored -> {
          if (!END.equals(stored.shard())) {
            rows.add(stored);
            return;
          }
          int sources = Integer.parseInt(requireNonNull(stored.get(width)));
          RowDiff.compare(
              comparison,
              new Key(new ArrayList<>(stored.values().subList(0, width))),
              rows.subList(0, sources),
              rows.subList(sources, rows.size()),
              action);
          rows.clear();
        });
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

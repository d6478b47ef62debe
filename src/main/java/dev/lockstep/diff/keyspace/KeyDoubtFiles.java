package dev.lockstep.diff.keyspace;

import static java.util.Objects.requireNonNull;

import dev.lockstep.compare.Digests;
import dev.lockstep.diff.bisect.RowSpillFile;
import dev.lockstep.model.Row;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.commons.lang3.mutable.MutableLong;
import org.jspecify.annotations.Nullable;

/**
 * One table's doubts, on disk. A key that was added twice comes back once: keys are sorted into
 * files by their hashes, so that only one file's are held to tell.
 */
final class KeyDoubtFiles implements AutoCloseable {
  private static final int FILES = 64;

  /** So few that every table can keep as many in memory. */
  private static final int HELD_BYTES = 1 << 20;

  private final List<Row> held = new ArrayList<>();
  private final List<RowSpillFile> files = Stream.generate(RowSpillFile::new).limit(FILES).toList();
  private long heldBytes;
  private long size;

  synchronized void add(KeyDoubt doubt) {
    Row row = doubt.toRow();
    size++;
    held.add(row);
    heldBytes += row.weight();
    if (heldBytes > HELD_BYTES) {
      held.forEach(each -> files.get(fileOf(each)).add(each));
      held.clear();
      heldBytes = 0;
    }
  }

  /** It counts a key as often as it was added. */
  synchronized long size() {
    return size;
  }

  /**
   * Hands over lists of at most so many, and of fewer if they are large. None may be added
   * meanwhile.
   */
  void inBatches(int most, Consumer<List<KeyDoubt>> action) {
    List<KeyDoubt> batch = new ArrayList<>();
    MutableLong bytes = new MutableLong();
    for (int i = 0; i < FILES; i++) {
      int file = i;
      Set<@Nullable String> seen = new HashSet<>();
      Consumer<Row> take =
          row -> {
            if (seen.add(row.get(0))) {
              batch.add(KeyDoubt.fromRow(row));
              if (bytes.addAndGet(row.weight()) > HELD_BYTES || batch.size() == most) {
                action.accept(List.copyOf(batch));
                batch.clear();
                bytes.setValue(0);
              }
            }
          };
      files.get(file).forEach(take);
      held.stream().filter(row -> fileOf(row) == file).forEach(take);
    }
    if (!batch.isEmpty()) {
      action.accept(batch);
    }
  }

  void forEach(Consumer<KeyDoubt> action) {
    inBatches(1, one -> one.forEach(action));
  }

  private static int fileOf(Row row) {
    return Math.floorMod(Digests.of(requireNonNull(row.get(0))), FILES);
  }

  @Override
  public void close() {
    files.forEach(RowSpillFile::close);
  }
}

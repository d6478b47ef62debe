package dev.lockstep.load;

import dev.lockstep.model.Column;
import dev.lockstep.model.Fingerprint;
import dev.lockstep.model.Key;
import dev.lockstep.model.KeyRange;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.Projection;
import dev.lockstep.spi.Checksum;
import dev.lockstep.spi.RowSelection;
import dev.lockstep.spi.Store;
import dev.lockstep.spi.TableReader;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The source's keys, as they are stored and in the order of its index. */
final class SourceKeys {
  /** The rows of one query, so that none holds a snapshot for long. */
  private static final int SLICE_ROWS = 1_000_000;

  /** Checksums are stored, so their seed is fixed. */
  private static final long SEED = 1;

  private final Projection projection;
  private final TableReader reader;

  SourceKeys(Store source, Projection compared) {
    List<Projection.Field> fields =
        compared.keyFields().stream()
            .map(Projection.Field::column)
            .map(Projection.Field::asStored)
            .toList();
    this.projection =
        new Projection(
            compared.table(),
            fields,
            IntStream.range(0, fields.size()).boxed().toList(),
            compared.filter());
    this.reader = source.reader(projection);
  }

  /** The key so many rows above the range's lower bound, if that is below its upper. */
  Optional<Key> after(KeyRange range, long rows) {
    return reader.cut(range, (int) Math.min(Integer.MAX_VALUE, rows), 1).stream()
        .findFirst()
        .map(row -> new Key(row.values()));
  }

  /** A key above the mark that is the greatest, or was a moment ago. Empty if there is none. */
  Optional<Key> lastAbove(@Nullable Key mark) {
    requireNoNull();
    // The greatest key may be deleted at any time, and the next may be below the mark.
    return after(new KeyRange(mark, null), 1)
        .map(
            first ->
                reader
                    .last()
                    .map(row -> new Key(row.values()))
                    .filter(last -> after(new KeyRange(mark, last), 1).isPresent())
                    .orElse(first));
  }

  /** Fails if the source has a row that no range would hold. */
  void requireNoNull() {
    Column key = projection.fields().get(0).column();
    if (key.nullable()) {
      reader.fetch(
          List.of(Key.of((String) null)),
          row -> {
            if (row.get(0) == null) {
              throw new LockstepException(
                  "%s has a row whose key, %s, is NULL, and no range holds that. Give it a value, or leave it out with where"
                      .formatted(projection.table().name(), key.name()));
            }
          });
    }
  }

  /** Hands over the range in pieces that each suit one query. */
  void inSlices(LoadRange range, Consumer<RowSelection> query) {
    Key lower = range.keys().lower();
    for (long left = range.rows(); left > 2L * SLICE_ROWS; left -= SLICE_ROWS) {
      Optional<Key> cut = after(new KeyRange(lower, range.upper()), SLICE_ROWS);
      if (cut.isEmpty()) {
        break;
      }
      query.accept(new RowSelection.Ranges(List.of(new KeyRange(lower, cut.get())), true));
      lower = cut.get();
    }
    query.accept(new RowSelection.Ranges(List.of(new KeyRange(lower, range.upper())), true));
  }

  /** Changes when a key enters the range or leaves it. */
  Checksum checksum(LoadRange range) {
    return checksum(range, reader, Fingerprint.NATIVE, SEED);
  }

  Checksum checksum(LoadRange range, TableReader of, Fingerprint fingerprint, long seed) {
    List<Checksum> sums = new ArrayList<>();
    inSlices(range, slice -> sums.addAll(of.checksum(slice, fingerprint, seed)));
    return sums.stream().reduce(Checksum.EMPTY, Checksum::plus);
  }
}

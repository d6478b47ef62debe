package dev.lockstep.watch.sweep;

import dev.lockstep.compare.Comparison;
import dev.lockstep.diff.ChunkComparer;
import dev.lockstep.diff.RowRateLimiter;
import dev.lockstep.diff.bisect.Chunk;
import dev.lockstep.model.Key;
import dev.lockstep.model.KeyRange;
import dev.lockstep.model.Side;
import dev.lockstep.spi.Keyspace;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One table's sweep, a chunk at a time. */
public sealed interface TableSweep {
  Comparison comparison();

  /** The chunk that begins where another ended, or given null the first. */
  Chunk chunkFrom(@Nullable Key from);

  /**
   * Hands over the keys that seem to differ, and returns how many of the source's the chunk had.
   */
  long compare(Chunk chunk, Consumer<Key> suspects);

  record OfRows(ChunkComparer table) implements TableSweep {
    @Override
    public Comparison comparison() {
      return table.comparison();
    }

    @Override
    public Chunk chunkFrom(@Nullable Key from) {
      return table.chunkFrom(from);
    }

    @Override
    public long compare(Chunk chunk, Consumer<Key> suspects) {
      return table.compare(chunk, difference -> suspects.accept(difference.key())).sourceRows();
    }
  }

  /**
   * A keyspace has no ranges, so a chunk lists its keys: each page is three cuts, which hold its
   * side, its plain keys and its others. A scan cannot be taken up from a checkpoint, and so begins
   * again.
   */
  final class OfKeys implements TableSweep {
    private static final int PAGES = 16;

    private final Comparison comparison;
    private final Keyspace keyspace;
    private final Keyspace.Scan scan;
    private final RowRateLimiter rateLimiter;
    private final List<Key> cuts = new ArrayList<>();

    OfKeys(Comparison comparison, Keyspace keyspace, RowRateLimiter rateLimiter) {
      this.comparison = comparison;
      this.keyspace = keyspace;
      this.scan = keyspace.scan();
      this.rateLimiter = rateLimiter;
    }

    @Override
    public Comparison comparison() {
      return comparison;
    }

    /** The pages that were read before a failure wait for the next call. */
    @Override
    public Chunk chunkFrom(@Nullable Key from) {
      boolean more = true;
      while (more && cuts.size() < 3 * PAGES) {
        Optional<Keyspace.Page> next = scan.next();
        more = next.isPresent();
        next.ifPresent(
            page ->
                Collections.addAll(
                    cuts,
                    Key.of(page.side().name(), Boolean.toString(page.repeated())),
                    new Key(List.copyOf(page.plain())),
                    new Key(List.copyOf(page.others()))));
      }
      Chunk chunk = new Chunk(new KeyRange(from, more ? Key.of("more") : null), List.copyOf(cuts));
      cuts.clear();
      return chunk;
    }

    @Override
    public long compare(Chunk chunk, Consumer<Key> suspects) {
      long keys = 0;
      for (Iterator<Key> each = chunk.cuts().iterator(); each.hasNext(); ) {
        List<String> head = texts(each.next());
        Keyspace.Page page =
            new Keyspace.Page(
                Side.valueOf(head.get(0)),
                texts(each.next()),
                texts(each.next()),
                Boolean.parseBoolean(head.get(1)));
        rateLimiter.acquire(Side.SOURCE, page.size());
        keyspace.compare(page, mismatch -> suspects.accept(Key.of(mismatch.key())));
        keys += page.side() == Side.SOURCE && !page.repeated() ? page.size() : 0;
      }
      return keys;
    }

    private static List<String> texts(Key key) {
      return key.parts().stream().map(Objects::requireNonNull).toList();
    }
  }
}

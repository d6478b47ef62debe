package dev.lockstep.diff;

import dev.lockstep.compare.Comparison;
import dev.lockstep.compare.Difference;
import dev.lockstep.diff.bisect.BisectOptions;
import dev.lockstep.diff.bisect.Bisector;
import dev.lockstep.diff.bisect.Chunk;
import dev.lockstep.diff.bisect.RowCounts;
import dev.lockstep.model.Fingerprint;
import dev.lockstep.model.Key;
import dev.lockstep.spi.Stores;
import java.util.Iterator;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Compares one pair of tables a chunk at a time, under a cap on the rows that are read. A diff's
 * threads, a cluster's tasks and a watch's sweeps all work through it, and differ only in who calls
 * it when. Safe for use by several threads.
 */
public final class ChunkComparer {
  private final Bisector bisector;
  private final RowAgeFilter window;

  public ChunkComparer(
      Stores stores, Comparison comparison, BisectOptions method, RowRateLimiter rateLimiter) {
    this.bisector = rateLimiter.bisector(stores, comparison, method);
    this.window = new RowAgeFilter(stores, comparison, method.attempts());
  }

  public Comparison comparison() {
    return bisector.comparison();
  }

  /** The one in use, which is another than the one asked for where that cannot serve. */
  public Fingerprint fingerprint() {
    return bisector.fingerprint();
  }

  /** Why the rows are streamed, where checksums were wanted or would have been cheaper. */
  public Optional<String> note() {
    return bisector.note();
  }

  /** Cuts the chunk that begins where another ended, or given null the first. */
  public Chunk chunkFrom(@Nullable Key lower) {
    return bisector.chunkFrom(lower);
  }

  /** All the chunks in order. Each is cut only when it is asked for. */
  public Iterator<Chunk> chunks() {
    return new Iterator<>() {
      private @Nullable Chunk last;

      @Override
      public boolean hasNext() {
        return last == null || !last.isLast();
      }

      @Override
      public Chunk next() {
        last = chunkFrom(last == null ? null : last.range().upper());
        return last;
      }
    };
  }

  /** Hands over every difference in the chunk. Those of one key come one after another. */
  public RowCounts compare(Chunk chunk, Consumer<Difference> out) {
    return window.compare(bisector, chunk, out);
  }
}

package dev.lockstep.diff;

import dev.lockstep.compare.Comparison;
import dev.lockstep.compare.Difference;
import dev.lockstep.compare.ReadingChecks;
import dev.lockstep.diff.bisect.BisectOptions;
import dev.lockstep.diff.bisect.Bisector;
import dev.lockstep.diff.bisect.Chunk;
import dev.lockstep.diff.bisect.RowCounts;
import dev.lockstep.diff.resume.UnreadRange;
import dev.lockstep.model.Fingerprint;
import dev.lockstep.model.Key;
import dev.lockstep.model.KeyRange;
import dev.lockstep.spi.Stores;
import java.io.Serializable;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Compares one pair of tables a chunk at a time, under a cap on the rows that are read. A diff's
 * threads, a cluster's tasks and a watch's sweeps all work through it, and differ only in who calls
 * it when. Safe for use by several threads.
 */
public final class ChunkComparer {
  /** A chunk, and its place in the order of the table's keys. */
  public record Numbered(long number, Chunk chunk) implements Serializable {}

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

  /** The chunks of these ranges, in order. Each is cut only when it is asked for. */
  public Iterator<Numbered> chunks(List<UnreadRange> ranges) {
    Deque<UnreadRange> left = new ArrayDeque<>(ranges);
    return new Iterator<>() {
      @Override
      public boolean hasNext() {
        return !left.isEmpty();
      }

      @Override
      public Numbered next() {
        UnreadRange unread = left.removeFirst();
        if (unread.range().upper() != null) {
          return new Numbered(unread.number(), bisector.chunkOf(unread.range()));
        }
        Chunk chunk = chunkFrom(unread.range().lower());
        if (!chunk.isLast()) {
          left.add(new UnreadRange(unread.number() + 1, new KeyRange(chunk.range().upper(), null)));
        }
        return new Numbered(unread.number(), chunk);
      }
    };
  }

  /** Hands over every difference in the chunk. Those of one key come one after another. */
  public RowCounts compare(Chunk chunk, Consumer<Difference> out) {
    return window.compare(bisector, chunk, ReadingChecks.guarding(comparison(), out));
  }
}

package dev.lockstep.bisect;

import static java.util.Objects.requireNonNullElse;

import dev.lockstep.compare.ColumnPair;
import dev.lockstep.compare.Comparison;
import dev.lockstep.compare.Difference;
import dev.lockstep.model.Fingerprint;
import dev.lockstep.model.Key;
import dev.lockstep.model.KeyRange;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.Side;
import dev.lockstep.spi.Checksum;
import dev.lockstep.spi.Selection;
import dev.lockstep.spi.Stores;
import dev.lockstep.spi.TableReader;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Compares one pair of tables, chunk by chunk. Checksums only say where to look; what differs is
 * decided on the rows themselves. Safe for use by several threads.
 */
public final class Bisector {
  private static final int MOST_BUCKETS = 1 << 16;

  private final Comparison comparison;
  private final TableReader source;
  private final TableReader target;
  private final Fingerprint fingerprint;
  private final Tuning tuning;
  private final long seed;
  private final boolean ordered;

  /**
   * Fails if the fingerprint asked for cannot serve these tables.
   *
   * @param wanted null to choose the cheapest
   * @param seed of the row hashes; a new one for each run keeps a collision from recurring
   */
  public Bisector(
      Comparison comparison,
      TableReader source,
      TableReader target,
      @Nullable Fingerprint wanted,
      Tuning tuning,
      long seed) {
    this.comparison = comparison;
    this.source = source;
    this.target = target;
    this.tuning = tuning;
    this.seed = seed;
    this.ordered = comparison.sortsAlike();
    boolean hashAlike = source.checksumScheme().equals(target.checksumScheme());
    if (wanted == Fingerprint.NATIVE && !hashAlike) {
      throw new LockstepException(
          comparison.table()
              + ": the native fingerprint needs the same column types and encoding on both sides."
              + " Use --fingerprint streamed");
    }
    boolean checksumsSettle =
        hashAlike && comparison.columns().stream().noneMatch(ColumnPair::rounds);
    this.fingerprint =
        requireNonNullElse(wanted, checksumsSettle ? Fingerprint.NATIVE : Fingerprint.STREAMED);
  }

  /** A bisector for live tables, with the usual sizes. */
  public static Bisector of(
      Stores stores, Comparison comparison, @Nullable Fingerprint wanted, long seed) {
    return new Bisector(
        comparison,
        stores.source().reader(comparison.projection(Side.SOURCE)),
        stores.target().reader(comparison.projection(Side.TARGET)),
        wanted,
        Tuning.DEFAULT,
        seed);
  }

  public Comparison comparison() {
    return comparison;
  }

  public Fingerprint fingerprint() {
    return fingerprint;
  }

  /** Cuts the chunk that begins where the one before it ended, or at the start given null. */
  public Chunk chunkFrom(@Nullable Key lower) {
    if (!ordered) {
      return new Chunk(KeyRange.ALL, List.of());
    }
    List<Key> cuts =
        cut(source, new KeyRange(lower, null), tuning.leafRows(), tuning.leavesPerChunk());
    return cuts.size() < tuning.leavesPerChunk()
        ? new Chunk(new KeyRange(lower, null), cuts)
        : new Chunk(
            new KeyRange(lower, cuts.get(cuts.size() - 1)),
            List.copyOf(cuts.subList(0, cuts.size() - 1)));
  }

  /** Hands over every difference in the chunk. */
  public Tally compare(Chunk chunk, Consumer<Difference> out) {
    if (!ordered && !chunk.range().equals(KeyRange.ALL)) {
      throw new LockstepException(
          comparison.table() + " lost the index on its key while it was compared. Try again");
    }
    if (!ordered) {
      return fingerprint == Fingerprint.NATIVE
          ? compareBuckets(out)
          : read(new Selection.Everything(), out);
    }
    List<KeyRange> leaves = chunk.range().splitAt(chunk.cuts());
    return fingerprint == Fingerprint.NATIVE ? bisect(leaves, out) : read(leaves, out);
  }

  private Tally bisect(List<KeyRange> ranges, Consumer<Difference> out) {
    List<Leaf<KeyRange>> leaves = checksum(new Selection.Ranges(ranges), ranges);
    List<Leaf<KeyRange>> differing = leaves.stream().filter(Leaf::differs).toList();
    // Where most leaves differ, so will most of their pieces, and more checksums would save
    // nothing.
    boolean dense = differing.size() > 1 && differing.size() * 2 > leaves.size();

    Tally tally = settled(leaves);
    List<KeyRange> toRead = new ArrayList<>();
    for (Leaf<KeyRange> leaf : differing) {
      List<Key> cuts = dense ? List.of() : split(leaf);
      if (cuts.isEmpty()) {
        toRead.add(leaf.part());
      } else {
        tally = tally.plus(bisect(leaf.part().splitAt(cuts), out));
      }
    }
    return tally.plus(read(toRead, out));
  }

  /** Where to cut a differing leaf; nowhere if it is better read. */
  private List<Key> split(Leaf<KeyRange> leaf) {
    long fewer = Math.min(leaf.source().rows(), leaf.target().rows());
    if (fewer <= tuning.readRows()) {
      return List.of();
    }
    int step =
        (int) Math.min(Integer.MAX_VALUE, Math.max(1, leaf.source().rows() / tuning.factor()));
    return cut(source, leaf.part(), step, tuning.factor() - 1);
  }

  /** Without a shared order, one scan sums every bucket and a second reads those that differ. */
  private Tally compareBuckets(Consumer<Difference> out) {
    long rows = comparison.definition().source().estimatedRows();
    int count =
        (int) Math.min(MOST_BUCKETS, Math.max(tuning.leavesPerChunk(), rows / tuning.readRows()));
    List<Integer> all = IntStream.range(0, count).boxed().toList();
    List<Leaf<Integer>> leaves = checksum(new Selection.Buckets(count, all), all);
    List<Integer> differing = leaves.stream().filter(Leaf::differs).map(Leaf::part).toList();
    if (differing.isEmpty()) {
      return settled(leaves);
    }
    return settled(leaves).plus(read(new Selection.Buckets(count, differing), out));
  }

  private Tally read(List<KeyRange> leaves, Consumer<Difference> out) {
    int perBatch = Math.max(1, tuning.batchRows() / tuning.leafRows());
    Tally tally = Tally.NONE;
    for (int from = 0; from < leaves.size(); from += perBatch) {
      tally =
          tally.plus(
              read(
                  new Selection.Ranges(
                      leaves.subList(from, Math.min(leaves.size(), from + perBatch))),
                  out));
    }
    return tally;
  }

  private Tally read(Selection selection, Consumer<Difference> out) {
    return RowJoin.compare(
        comparison,
        tuning.memoryBytes(),
        rows -> source.scan(selection, rows),
        rows -> target.scan(selection, rows),
        out);
  }

  private List<Key> cut(TableReader reader, KeyRange range, int step, int limit) {
    return reader.cut(range, step, limit).stream().map(comparison::keyOfParts).toList();
  }

  private <T> List<Leaf<T>> checksum(Selection selection, List<T> parts) {
    List<Checksum> sources = source.checksum(selection, seed);
    List<Checksum> targets = target.checksum(selection, seed);
    return IntStream.range(0, parts.size())
        .mapToObj(i -> new Leaf<>(parts.get(i), sources.get(i), targets.get(i)))
        .toList();
  }

  private static <T> Tally settled(List<Leaf<T>> leaves) {
    long rows =
        leaves.stream()
            .filter(leaf -> !leaf.differs())
            .mapToLong(leaf -> leaf.source().rows())
            .sum();
    return new Tally(rows, rows);
  }

  private record Leaf<T>(T part, Checksum source, Checksum target) {
    boolean differs() {
      return !source.equals(target);
    }
  }
}

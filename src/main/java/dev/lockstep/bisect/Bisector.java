package dev.lockstep.bisect;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.lockstep.compare.ColumnPair;
import dev.lockstep.compare.Comparison;
import dev.lockstep.compare.Difference;
import dev.lockstep.compare.Portable;
import dev.lockstep.model.Fingerprint;
import dev.lockstep.model.Key;
import dev.lockstep.model.KeyRange;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.Side;
import dev.lockstep.spi.Checksum;
import dev.lockstep.spi.Selection;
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
  private final Method method;
  private final Tuning tuning;
  private final Fingerprint fingerprint;
  private final boolean ordered;

  /** Fails if the native fingerprint is asked for and cannot serve these tables. */
  public Bisector(Comparison comparison, TableReader source, TableReader target, Method method) {
    this.comparison = comparison;
    this.source = source;
    this.target = target;
    this.method = method;
    this.tuning = method.tuning();
    this.ordered = comparison.sortsAlike();
    this.fingerprint = method.attempts().run(this::choose);
  }

  private Fingerprint choose() {
    Fingerprint wanted = method.fingerprint();
    if (wanted == Fingerprint.PORTABLE) {
      return Portable.serves(comparison.projection(Side.SOURCE)) ? wanted : Fingerprint.STREAMED;
    }
    boolean rounds = comparison.columns().stream().anyMatch(ColumnPair::rounds);
    if (wanted == Fingerprint.STREAMED
        || (wanted == Fingerprint.JOIN && source.joinTo(target).isPresent())) {
      return wanted;
    }
    boolean hashAlike = source.checksumScheme().equals(target.checksumScheme());
    if (wanted == Fingerprint.NATIVE && !hashAlike) {
      throw new LockstepException(
          comparison.table()
              + ": the native fingerprint needs the same engine, column types and encoding on both"
              + " sides. Use --fingerprint portable or streamed");
    }
    return wanted == Fingerprint.NATIVE || (hashAlike && !rounds)
        ? Fingerprint.NATIVE
        : Fingerprint.STREAMED;
  }

  public Comparison comparison() {
    return comparison;
  }

  /** The fingerprint in use, which is another than the one asked for where that cannot serve. */
  public Fingerprint fingerprint() {
    return fingerprint;
  }

  /** Cuts the chunk that begins where the one before it ended, or at the start given null. */
  public Chunk chunkFrom(@Nullable Key lower) {
    if (!ordered) {
      return new Chunk(KeyRange.ALL, List.of());
    }
    List<Key> found = cut(new KeyRange(lower, null), tuning.leafRows(), tuning.leavesPerChunk());
    List<Key> cuts = found.stream().filter(target::admits).toList();
    return found.size() < tuning.leavesPerChunk() || cuts.isEmpty()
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
    List<KeyRange> leaves = chunk.range().splitAt(chunk.cuts());
    return switch (fingerprint) {
      case NATIVE, PORTABLE -> ordered ? bisect(leaves, out) : compareBuckets(out);
      case STREAMED -> ordered ? read(leaves, out) : read(new Selection.Everything(), out);
      case JOIN -> join(chunk.range(), out);
    };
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
    return cut(leaf.part(), step, tuning.factor() - 1).stream().filter(target::admits).toList();
  }

  /** Without a shared order, one scan sums every bucket and a second reads those that differ. */
  private Tally compareBuckets(Consumer<Difference> out) {
    long rows = comparison.definition().source().estimatedRows();
    int count =
        (int) Math.min(MOST_BUCKETS, Math.max(tuning.leavesPerChunk(), rows / tuning.readRows()));
    List<Integer> all = IntStream.range(0, count).boxed().toList();
    List<Leaf<Integer>> leaves = checksum(new Selection.Buckets(fingerprint, count, all), all);
    List<Integer> differing = leaves.stream().filter(Leaf::differs).map(Leaf::part).toList();
    if (differing.isEmpty()) {
      return settled(leaves);
    }
    return settled(leaves).plus(read(new Selection.Buckets(fingerprint, count, differing), out));
  }

  private Tally join(KeyRange range, Consumer<Difference> out) {
    TableReader.Join sources = source.joinTo(target).orElseThrow();
    TableReader.Join targets = target.joinTo(source).orElseThrow();
    Tally tally =
        method.attempts().run(() -> new Tally(sources.count(range), targets.count(range)));
    match(rows -> sources.unmatched(range, rows), rows -> targets.unmatched(range, rows), out);
    return tally;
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
    return match(rows -> source.scan(selection, rows), rows -> target.scan(selection, rows), out);
  }

  /**
   * Nothing is handed over until both sides are read, so a second attempt repeats no difference.
   */
  @CanIgnoreReturnValue
  private Tally match(RowJoin.Rows sources, RowJoin.Rows targets, Consumer<Difference> out) {
    return method
        .attempts()
        .run(() -> RowJoin.of(comparison, tuning.memoryBytes(), sources, targets))
        .report(out);
  }

  private List<Key> cut(KeyRange range, int step, int limit) {
    return method.attempts().run(() -> source.cut(range, step, limit)).stream()
        .map(comparison::keyOfParts)
        .toList();
  }

  private <T> List<Leaf<T>> checksum(Selection selection, List<T> parts) {
    List<Checksum> sources =
        method.attempts().run(() -> source.checksum(selection, fingerprint, method.seed()));
    List<Checksum> targets =
        method.attempts().run(() -> target.checksum(selection, fingerprint, method.seed()));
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

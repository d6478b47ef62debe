package dev.lockstep.diff.bisect;

import static java.util.stream.Collectors.toCollection;

import dev.lockstep.compare.Comparison;
import dev.lockstep.compare.Difference;
import dev.lockstep.model.Fingerprint;
import dev.lockstep.model.Key;
import dev.lockstep.model.KeyRange;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.PairDefinition;
import dev.lockstep.model.Row;
import dev.lockstep.spi.AdaptiveBatchSize;
import dev.lockstep.spi.Checksum;
import dev.lockstep.spi.RowSelection;
import dev.lockstep.spi.TableReader;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Compares one pair of tables, chunk by chunk. Hashes only say where to look; what differs is
 * decided on the rows themselves. Safe for use by several threads.
 *
 * <p>It looks in one of three ways, by how dense the last differences were, so that no row is
 * scanned much more than twice: at a checksum for each leaf, at a hash for each row, or at the
 * rows.
 */
public final class Bisector {
  private static final int MAX_BUCKETS = 4096;
  private static final int MIN_BUCKET_ROWS = 16;

  /** Splitting a leaf scans it twice more, which pays while one leaf in so many differs. */
  private static final int FEW_LEAVES = 4;

  /** Summing a batch before its rows' hashes are matched pays while nearly all are equal. */
  private static final int EQUAL_BEFORE_SUMS = 4;

  /** Looking rows up pays while one row in so many differs. */
  private static final int FEW_ROWS = 12;

  private enum Strategy {
    AT_LEAVES,
    AT_HASHES,
    AT_ROWS,
    /** Equal rows hash differently, as where one side rounds, or there are no hashes. */
    ONLY_AT_ROWS
  }

  private record Leaf<T>(T part, Checksum source, Checksum target) {
    boolean differs() {
      return !source.equals(target);
    }
  }

  private final Comparison comparison;
  private final TableReader source;
  private final TableReader target;
  private final BisectOptions method;
  private final BisectSizes tuning;
  private final Fingerprint fingerprint;
  private final Optional<String> note;
  private final boolean ordered;
  private final ChunkSplitter splitter;
  private final RowByRowComparer rows;
  private final AdaptiveBatchSize checksumBatchSize;
  private final AdaptiveBatchSize hashBatchSize;

  /**
   * Rows that differ are held until their batch ends, and each garbage collection meanwhile copies
   * them.
   */
  private final AdaptiveBatchSize denseBatchSize;

  private final @Nullable OneSidedSums sums;

  /** How many batches in a row have had no difference. It needs no lock, as it only steers. */
  private volatile int equalBatches;

  private volatile Strategy strategy;

  /** Fails if the native fingerprint is asked for and cannot serve these tables. */
  public Bisector(
      Comparison comparison, TableReader source, TableReader target, BisectOptions method) {
    this.comparison = comparison;
    this.source = source;
    this.target = target;
    this.method = method;
    this.tuning = method.tuning();
    this.ordered = comparison.sortsAlike();
    FingerprintChoice choice =
        method
            .attempts()
            .run(() -> FingerprintChoice.among(comparison, source, target, method.fingerprint()));
    this.fingerprint = choice.fingerprint();
    this.note = choice.note();
    boolean summed = fingerprint == Fingerprint.NATIVE || fingerprint == Fingerprint.PORTABLE;
    boolean scattered =
        ordered
            && summed
            && method.attempts().run(() -> source.isScattered() || target.isScattered());
    this.splitter =
        new ChunkSplitter(
            comparison,
            source,
            target,
            method.with(fingerprint, scattered ? tuning.scattered() : tuning));
    this.rows = new RowByRowComparer(comparison, source, target, method, splitter);
    this.checksumBatchSize = AdaptiveBatchSize.inBulk(tuning.leafRows(), scattered);
    this.hashBatchSize =
        new AdaptiveBatchSize(
            tuning.leafRows(), Math.max(tuning.leafRows(), 4L * tuning.batchRows()));
    this.denseBatchSize =
        new AdaptiveBatchSize(
            tuning.leafRows(), Math.max(tuning.leafRows(), tuning.batchRows() / 4));
    boolean sifts =
        ordered
            && fingerprint == Fingerprint.STREAMED
            && method.attempts().run(() -> source.hashesInWorker() && target.hashesInWorker());
    this.sums =
        sifts && method.fingerprint() == null
            ? method.attempts().run(() -> OneSidedSums.between(source, target)).orElse(null)
            : null;
    this.equalBatches = EQUAL_BEFORE_SUMS;
    this.strategy =
        summed ? Strategy.AT_LEAVES : sifts ? Strategy.AT_HASHES : Strategy.ONLY_AT_ROWS;
  }

  public Comparison comparison() {
    return comparison;
  }

  /** The fingerprint in use, which is another than the one asked for where that cannot serve. */
  public Fingerprint fingerprint() {
    return fingerprint;
  }

  /** Why the rows are streamed, where checksums were wanted or would have been cheaper. */
  public Optional<String> note() {
    return note;
  }

  /** Cuts the chunk that begins where the one before it ended, or at the start given null. */
  public Chunk chunkFrom(@Nullable Key lower) {
    return ordered ? splitter.chunkFrom(lower) : new Chunk(KeyRange.ALL, List.of());
  }

  /** One chunk for the keys between two that were cut earlier. */
  public Chunk chunkOf(KeyRange range) {
    return splitter.chunkOf(range);
  }

  /** Hands over every difference in the chunk. */
  public RowCounts compare(Chunk chunk, Consumer<Difference> out) {
    if (ordered) {
      return splitter.inBatches(
          new LeafRanges(chunk.range().splitAt(chunk.cuts()), tuning.leafRows()),
          () -> nextPass(out));
    }
    if (!chunk.range().equals(KeyRange.ALL)) {
      throw new LockstepException(
          comparison.table() + " lost the index on its key while it was compared. Try again");
    }
    return switch (fingerprint) {
      case NATIVE, PORTABLE -> compareBuckets(out);
      case STREAMED -> rows.read(new RowSelection.Everything(), out);
      case JOIN -> rows.join(new LeafRanges(List.of(KeyRange.ALL), 0), checksumBatchSize, out);
    };
  }

  private ChunkSplitter.Pass nextPass(Consumer<Difference> out) {
    if (fingerprint == Fingerprint.JOIN) {
      return new ChunkSplitter.Pass(
          checksumBatchSize, leaves -> rows.join(leaves, checksumBatchSize, out));
    }
    return switch (strategy) {
      case AT_LEAVES -> new ChunkSplitter.Pass(checksumBatchSize, leaves -> sum(leaves, out));
      case AT_HASHES ->
          new ChunkSplitter.Pass(
              hashBatchSize, leaves -> sumFirst(leaves).orElseGet(() -> matchHashes(leaves, out)));
      case AT_ROWS -> new ChunkSplitter.Pass(denseBatchSize, leaves -> read(leaves, 0, out));
      case ONLY_AT_ROWS ->
          new ChunkSplitter.Pass(rows.batchSize(), leaves -> rows.read(leaves, out));
    };
  }

  private RowCounts sum(LeafRanges leaves, Consumer<Difference> out) {
    List<Leaf<KeyRange>> sums = checksum(leaves.selection(), leaves.ranges(), leaves.rows());
    if (sums.size() >= FEW_LEAVES
        && sums.stream().filter(Leaf::differs).count() * 2 > sums.size()) {
      strategy = Strategy.AT_HASHES;
    }
    return bisect(sums, leaves.rowsEach(), out);
  }

  /** Splits the differing leaves while they are few and large, and otherwise reads them. */
  private RowCounts bisect(List<Leaf<KeyRange>> leaves, long rowsEach, Consumer<Difference> out) {
    List<Leaf<KeyRange>> differing = leaves.stream().filter(Leaf::differs).toList();
    boolean few = differing.size() * Math.min(FEW_LEAVES, tuning.factor()) <= leaves.size();
    RowCounts tally = settled(leaves);
    List<KeyRange> toRead = new ArrayList<>();
    for (Leaf<KeyRange> leaf : differing) {
      long fewer = Math.min(leaf.source().rows(), leaf.target().rows());
      long step = Math.max(1, fewer / tuning.factor());
      List<KeyRange> pieces =
          few && fewer > tuning.readRows()
              ? splitter.pieces(leaf.part(), step, tuning.factor())
              : List.of();
      if (pieces.size() > 1) {
        tally = tally.plus(bisect(checksum(new RowSelection.Ranges(pieces), pieces, 0), step, out));
      } else {
        toRead.add(leaf.part());
      }
    }
    return tally.plus(rows.read(new LeafRanges(toRead, rowsEach), out));
  }

  /** Empty unless the leaves are found equal, at less cost than by matching their rows' hashes. */
  private Optional<RowCounts> sumFirst(LeafRanges leaves) {
    OneSidedSums cheaply = sums;
    if (cheaply == null || equalBatches < EQUAL_BEFORE_SUMS) {
      return Optional.empty();
    }
    Optional<RowCounts> equal =
        method.timed(
            hashBatchSize,
            leaves.rows(),
            () -> method.attempts().run(() -> cheaply.ifEqual(leaves, method.seed())));
    equalBatches = equal.isPresent() ? EQUAL_BEFORE_SUMS : 0;
    return equal;
  }

  /** Takes every row's hash, and fetches only the rows whose hashes the other side lacks. */
  private RowCounts matchHashes(LeafRanges leaves, Consumer<Difference> out) {
    Supplier<RowHashMatcher> fill =
        () -> {
          RowHashMatcher filled = new RowHashMatcher(comparison.key().size(), tuning.memoryBytes());
          source.hashes(leaves.selection(), fingerprint, method.seed(), filled::addSource);
          target.hashes(leaves.selection(), fingerprint, method.seed(), filled::addTarget);
          return filled;
        };
    RowHashMatcher matcher =
        method.timed(hashBatchSize, leaves.rows(), () -> method.attempts().run(fill));
    Optional<List<Row>> rest = matcher.rest();
    if (rest.isEmpty()) {
      return read(leaves, 0, out);
    }
    Set<Key> suspects =
        rest.get().stream().map(comparison::keyOfParts).collect(toCollection(LinkedHashSet::new));
    int before = equalBatches;
    equalBatches = suspects.isEmpty() ? Math.min(EQUAL_BEFORE_SUMS, before + 1) : 0;
    if (suspects.size() * 2 < leaves.ranges().size() && fingerprint != Fingerprint.STREAMED) {
      strategy = Strategy.AT_LEAVES;
    }
    boolean few = (long) suspects.size() * FEW_ROWS <= matcher.tally().sourceRows();
    return suspects.isEmpty() || (few && rows.lookUp(suspects, out))
        ? matcher.tally()
        : read(leaves, few ? 0 : suspects.size(), out);
  }

  /** {@code suspected} is how many differences the rows' hashes foretold. */
  private RowCounts read(LeafRanges leaves, int suspected, Consumer<Difference> out) {
    long[] found = {0};
    RowCounts tally = rows.read(leaves, out.andThen(difference -> found[0]++));
    if (found[0] * 4 < suspected) {
      strategy = Strategy.ONLY_AT_ROWS;
    } else {
      strategy = found[0] * FEW_ROWS > tally.sourceRows() ? Strategy.AT_ROWS : Strategy.AT_HASHES;
    }
    return tally;
  }

  /** Without a shared order, one scan sums every bucket and a second reads those that differ. */
  private RowCounts compareBuckets(Consumer<Difference> out) {
    PairDefinition tables = comparison.definition();
    long leaves =
        Math.max(tables.source().estimatedRows(), tables.target().estimatedRows())
            / MIN_BUCKET_ROWS;
    int count = (int) Math.min(MAX_BUCKETS, Math.max(tuning.leavesPerChunk(), leaves));
    List<Integer> all = IntStream.range(0, count).boxed().toList();
    List<Leaf<Integer>> sums = checksum(new RowSelection.Buckets(fingerprint, count, all), all, 0);
    List<Integer> differing = sums.stream().filter(Leaf::differs).map(Leaf::part).toList();
    return differing.isEmpty()
        ? settled(sums)
        : settled(sums)
            .plus(rows.read(new RowSelection.Buckets(fingerprint, count, differing), out));
  }

  /** The slower side sets the batch size, unless {@code covered} is 0. */
  private <T> List<Leaf<T>> checksum(RowSelection selection, List<T> parts, long covered) {
    long began = method.clock().getAsLong();
    List<Checksum> sources =
        method.attempts().run(() -> source.checksum(selection, fingerprint, method.seed()));
    long between = method.clock().getAsLong();
    List<Checksum> targets =
        method.attempts().run(() -> target.checksum(selection, fingerprint, method.seed()));
    if (covered > 0) {
      checksumBatchSize.record(
          covered, Math.max(between - began, method.clock().getAsLong() - between));
    }
    return IntStream.range(0, parts.size())
        .mapToObj(i -> new Leaf<>(parts.get(i), sources.get(i), targets.get(i)))
        .toList();
  }

  private static <T> RowCounts settled(List<Leaf<T>> leaves) {
    long count =
        leaves.stream()
            .filter(leaf -> !leaf.differs())
            .mapToLong(leaf -> leaf.source().rows())
            .sum();
    return new RowCounts(count, count);
  }
}

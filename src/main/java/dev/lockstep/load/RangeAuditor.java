package dev.lockstep.load;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.lockstep.compare.Comparison;
import dev.lockstep.compare.Difference;
import dev.lockstep.compare.PortableFingerprint;
import dev.lockstep.diff.bisect.BisectSizes;
import dev.lockstep.diff.bisect.RowJoin;
import dev.lockstep.model.Fingerprint;
import dev.lockstep.model.Key;
import dev.lockstep.model.KeyRange;
import dev.lockstep.model.Projection;
import dev.lockstep.model.Row;
import dev.lockstep.model.Side;
import dev.lockstep.model.result.Finding;
import dev.lockstep.spi.Checksum;
import dev.lockstep.spi.RowSelection;
import dev.lockstep.spi.TableReader;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Compares loaded ranges with the source, in at most two queries of the copy: one for the checksums
 * of all the ranges, and one for the rows of those that differ.
 */
final class RangeAuditor {
  /** One range, or all of them together where the copy cannot tell them apart. */
  static final class Part {
    final List<LoadRange> ranges;
    long sourceRows;
    long missing;
    long extra;
    long changed;

    private Part(List<LoadRange> ranges) {
      this.ranges = ranges;
    }

    boolean differs() {
      return missing + extra + changed > 0;
    }

    long targetRows() {
      return sourceRows - missing + extra;
    }

    private void count(Finding.Type kind) {
      missing += kind == Finding.Type.MISSING ? 1 : 0;
      extra += kind == Finding.Type.EXTRA ? 1 : 0;
      changed += kind == Finding.Type.CHANGED ? 1 : 0;
    }
  }

  private final LoadedTable table;
  private final Comparison comparison;
  private final TableReader source;
  private final TableReader copy;
  private final int lastNumber;
  private final @Nullable Comparator<Key> order;
  private final List<Part> parts;

  /** Where the copy has the rows of ranges that it cannot tell apart. */
  private RowSelection somewhere = new RowSelection.Everything();

  /** The copy's rows above the table's last range, numbered so, count as that range's. */
  RangeAuditor(LoadedTable table, Comparison comparison, List<LoadRange> ranges, int lastNumber) {
    this.table = table;
    this.comparison = comparison;
    this.lastNumber = lastNumber;
    this.source = table.reader(Side.SOURCE, comparison.projection(Side.SOURCE));
    this.copy = table.reader(Side.TARGET, comparison.projection(Side.TARGET));
    boolean admitted =
        ranges.stream()
            .flatMap(range -> Stream.of(range.keys().lower(), range.upper()))
            .allMatch(bound -> bound == null || copy.admits(bound));
    this.order = admitted ? table.sharedOrder().orElse(null) : null;
    this.parts =
        order == null
            ? List.of(new Part(ranges))
            : ranges.stream().map(range -> new Part(List.of(range))).toList();
  }

  /**
   * Hands over every difference. If the ranges are one part, the copy's other rows are all extra.
   */
  @CanIgnoreReturnValue
  List<Part> run(long seed, Consumer<Difference> out) {
    List<Part> suspects =
        PortableFingerprint.serves(comparison.projection(Side.SOURCE))
            ? withUnlikeChecksums(seed)
            : parts;
    if (!suspects.isEmpty()) {
      List<LoadRange> leaders = suspects.stream().map(part -> part.ranges.get(0)).toList();
      RowJoin.of(
              comparison,
              BisectSizes.DEFAULT.memoryBytes(),
              rows -> suspects.forEach(part -> scan(part, rows)),
              rows -> copy.scan(inCopy(suspects), rows))
          .report(
              difference -> {
                suspects
                    .get(order == null ? 0 : KeyOrder.placeOf(difference.key(), leaders, order))
                    .count(difference.kind());
                out.accept(difference);
              });
    }
    return parts;
  }

  boolean tellsRangesApart() {
    return order != null;
  }

  /** Hands over the rows that the copy lacks, and reads less of it than {@link #run} would. */
  void findMissing(long seed, Consumer<Difference> out) {
    Projection theirs = comparison.projection(Side.TARGET);
    boolean storedAsCompared =
        theirs.keyFields().stream()
            .allMatch(field -> field.column().kind() == field.counterpart().kind());
    Optional<Comparator<Key>> copysOrder =
        KeyOrder.of(theirs).filter(known -> order == null && storedAsCompared);
    Optional<Key> lowest = copysOrder.flatMap(this::lowest).filter(copy::admits);
    lowest.ifPresent(key -> somewhere = RowSelection.Ranges.of(new KeyRange(key, null)));
    run(
        seed,
        difference -> {
          // A key that has come since, below those that were asked for, is left to the next review.
          boolean asked =
              lowest.isEmpty()
                  || copysOrder.orElseThrow().compare(difference.key(), lowest.get()) >= 0;
          if (asked && difference.target() == null) {
            out.accept(difference);
          }
        });
  }

  /** The least of the source's keys in these ranges, by the copy's order. */
  private Optional<Key> lowest(Comparator<Key> copysOrder) {
    Key[] least = new Key[1];
    scan(
        parts.get(0),
        row -> {
          Key key = comparison.keyOf(row);
          least[0] = least[0] == null || copysOrder.compare(key, least[0]) < 0 ? key : least[0];
        });
    return Optional.ofNullable(least[0]);
  }

  private List<Part> withUnlikeChecksums(long seed) {
    List<Checksum> copies = copy.checksum(inCopy(parts), Fingerprint.PORTABLE, seed);
    List<Part> unlike = new ArrayList<>();
    for (int i = 0; i < parts.size(); i++) {
      Part part = parts.get(i);
      Checksum own =
          part.ranges.stream()
              .map(range -> table.keys().checksum(range, source, Fingerprint.PORTABLE, seed))
              .reduce(Checksum.EMPTY, Checksum::plus);
      part.sourceRows = own.rows();
      if (!own.equals(copies.get(i))) {
        unlike.add(part);
      }
    }
    return unlike;
  }

  private void scan(Part part, Consumer<Row> rows) {
    part.sourceRows = 0;
    part.ranges.forEach(
        range ->
            table
                .keys()
                .inSlices(
                    range, slice -> source.scan(slice, rows.andThen(row -> part.sourceRows++))));
  }

  private RowSelection inCopy(List<Part> some) {
    return order == null
        ? somewhere
        : new RowSelection.Ranges(
            some.stream()
                .map(part -> part.ranges.get(0))
                .map(
                    range ->
                        range.number() == lastNumber
                            ? new KeyRange(range.keys().lower(), null)
                            : range.keys())
                .toList(),
            true);
  }
}

package dev.lockstep.diff.lag;

import static java.util.Objects.requireNonNull;

import dev.lockstep.compare.Comparison;
import dev.lockstep.compare.Difference;
import dev.lockstep.compare.RowDiff;
import dev.lockstep.model.Key;
import dev.lockstep.model.Row;
import dev.lockstep.model.Side;
import dev.lockstep.model.result.Finding;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * What repeated reads have shown of one key that differed. It passes once the target shows a
 * version that the source has had. A column is wrong if the sides have never shared a value in it,
 * although one of them stood still.
 */
final class RowHistory {
  private final Comparison comparison;
  private final Key key;
  private final List<Difference> first;
  private final List<List<Row>> sourceVersions = new ArrayList<>();
  private final Map<Side, BitSet> moved =
      Map.of(Side.SOURCE, new BitSet(), Side.TARGET, new BitSet());
  private List<Difference> latest;
  private BitSet neverShared;
  private long versionBytes;
  private boolean everMoved;

  /** Whether both sides have been seen to hold the key at once, with different values. */
  private boolean seenChanged;

  private OptionalLong absentSince = OptionalLong.empty();

  RowHistory(Comparison comparison, List<Difference> first) {
    this.comparison = comparison;
    this.key = first.get(0).key();
    this.first = first;
    this.latest = first;
    this.seenChanged = first.get(0).kind() == Finding.Type.CHANGED;
    this.neverShared = gaps(rows(first, Side.SOURCE), rows(first, Side.TARGET));
    sourceVersions.add(rows(first, Side.SOURCE));
  }

  /** The differences that the diff found. */
  List<Difference> first() {
    return first;
  }

  /** Whether any read has differed from the one before it. */
  boolean hasMoved() {
    return everMoved;
  }

  /**
   * Takes another read, and says whether the key has passed. The oldest versions are the ones to
   * keep within {@code maxBytes}, as a target that lags shows them next. A row that differed and is
   * gone from both sides may be back as wrong as before, so it must stay away for {@code
   * minAbsenceNanos}.
   */
  boolean passes(List<Row> sourceRows, List<Row> targetRows, long maxBytes, long minAbsenceNanos) {
    List<Difference> now = differences(sourceRows, targetRows);
    if (seenChanged && sourceRows.isEmpty() && targetRows.isEmpty()) {
      absentSince = OptionalLong.of(absentSince.orElseGet(System::nanoTime));
      moved.values().forEach(columns -> columns.set(0, comparison.columns().size()));
      everMoved = true;
      return System.nanoTime() - absentSince.getAsLong() >= minAbsenceNanos;
    }
    absentSince = OptionalLong.empty();
    if (now.isEmpty()) {
      return true;
    }
    seenChanged |= now.get(0).kind() == Finding.Type.CHANGED;
    List<Row> source = rows(now, Side.SOURCE);
    List<Row> target = rows(now, Side.TARGET);
    boolean sourceMoved = noteMoves(Side.SOURCE, source);
    boolean targetMoved = noteMoves(Side.TARGET, target);
    latest = now;
    neverShared.and(gaps(source, target));
    if (sourceMoved && versionBytes < maxBytes) {
      sourceVersions.add(source);
      versionBytes += source.stream().mapToLong(Row::weight).sum() + Long.BYTES;
    }
    // The target was read after the source, and so may have been the one that was ahead.
    return (sourceMoved && agree(source, rows(first, Side.TARGET)))
        || (targetMoved && sourceVersions.stream().anyMatch(version -> agree(version, target)));
  }

  private boolean agree(List<Row> source, List<Row> target) {
    if (seenChanged && source.isEmpty()) {
      return false;
    }
    BitSet gaps = gaps(source, target);
    neverShared.and(gaps);
    return gaps.isEmpty();
  }

  private boolean noteMoves(Side side, List<Row> now) {
    List<Row> before = rows(latest, side);
    if (before.equals(now)) {
      return false;
    }
    BitSet columns = requireNonNull(moved.get(side));
    boolean single = before.size() == 1 && now.size() == 1;
    IntStream.range(0, comparison.columns().size())
        .filter(i -> !single || !Objects.equals(before.get(0).get(i), now.get(0).get(i)))
        .forEach(columns::set);
    everMoved = true;
    return true;
  }

  /** Judges from the latest read on, as a row may have come to rest since the first. */
  void restart() {
    moved.values().forEach(BitSet::clear);
    neverShared = gaps(rows(latest, Side.SOURCE), rows(latest, Side.TARGET));
  }

  /**
   * The differences as last read. Of a row that keeps changing, they name only the wrong columns.
   */
  List<Difference> wrong() {
    BitSet restless = (BitSet) requireNonNull(moved.get(Side.SOURCE)).clone();
    restless.and(requireNonNull(moved.get(Side.TARGET)));
    BitSet wrong = (BitSet) neverShared.clone();
    wrong.andNot(restless);
    Row source = latest.get(0).source();
    Row target = latest.get(0).target();
    if (wrong.isEmpty()
        || !everMoved
        || latest.size() > 1
        || latest.get(0).duplicate() != null
        || source == null
        || target == null) {
      return wrong.isEmpty() ? List.of() : latest;
    }
    List<@Nullable String> values = new ArrayList<>(source.values());
    comparison.differingColumns(source, target).stream()
        .filter(column -> !wrong.get(column))
        .forEach(column -> values.set(column, target.get(column)));
    return List.of(new Difference(key, new Row(values, source.shard()), target));
  }

  /** The differences as last read, whatever they may be due to. */
  List<Difference> latest() {
    return latest;
  }

  /** The columns in which two versions differ. That is all of them, unless each is one row. */
  private BitSet gaps(List<Row> source, List<Row> target) {
    BitSet gaps = new BitSet();
    if (source.size() == 1 && target.size() == 1) {
      comparison.differingColumns(source.get(0), target.get(0)).forEach(gaps::set);
    } else if (!differences(source, target).isEmpty()) {
      gaps.set(0, comparison.columns().size());
    }
    return gaps;
  }

  private List<Difference> differences(List<Row> source, List<Row> target) {
    List<Difference> found = new ArrayList<>();
    RowDiff.compare(comparison, key, source, target, found::add);
    found.removeIf(comparison::tolerates);
    return found;
  }

  /** Where rows share a key, those that have an equal twin are left out. */
  private static List<Row> rows(List<Difference> differences, Side side) {
    return differences.stream().flatMap(each -> each.rows(side).stream()).toList();
  }
}

package dev.lockstep.diff.bisect;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.lockstep.compare.ColumnPair;
import dev.lockstep.compare.Comparison;
import dev.lockstep.compare.Difference;
import dev.lockstep.compare.Digests;
import dev.lockstep.compare.RowDiff;
import dev.lockstep.model.Key;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.Row;
import dev.lockstep.model.Side;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * Matches two sets of rows by key. The source's rows wait in a queue while the target's stream
 * past, and rows that come in the same order cancel with no look-up. The others meet in a map. If
 * they do not fit, both sides are dealt into files by a hash of the key, and each pair of files is
 * matched in the same way.
 */
public final class RowJoin implements AutoCloseable {
  /** Rows that can be gone through once. */
  @FunctionalInterface
  public interface Rows {
    void forEach(Consumer<Row> action);
  }

  private static final int PARTITIONS = 64;
  private static final int GROUP_BYTES = 200;

  /** Dealing cannot part rows that share a key, so one key may exceed the memory by this factor. */
  private static final int LEEWAY = 4;

  /** How many waiting rows a target row may pass over before it counts as out of order. */
  private static final int LOOKAHEAD = 8;

  private final Comparison comparison;

  /**
   * Where values are rounded or tolerated, equal rows may still differ in key, or have a better
   * match.
   */
  private final boolean cancelsInOrder;

  /**
   * A duplicate is told by all the rows of its key, so none may cancel before the others have come.
   */
  private final boolean keepsAll;

  private final Deque<Row> waiting = new ArrayDeque<>();
  private final long memoryBytes;
  private final int depth;

  private final Map<Key, Group> groups = new LinkedHashMap<>();
  private final List<RowSpillFile> sourceFiles = new ArrayList<>();
  private final List<RowSpillFile> targetFiles = new ArrayList<>();
  private long heldBytes;
  private long sourceRows;
  private long targetRows;

  private record Group(List<Row> source, List<Row> target) {}

  private RowJoin(Comparison comparison, long memoryBytes, int depth) {
    this.comparison = comparison;
    this.memoryBytes = memoryBytes;
    this.depth = depth;
    this.keepsAll = comparison.forbidsRepeats();
    this.cancelsInOrder =
        comparison.columns().stream().noneMatch(ColumnPair::isLoose)
            || (comparison.projection(Side.SOURCE).keyIsUnique()
                && comparison.projection(Side.TARGET).keyIsUnique()
                && comparison.key().stream().noneMatch(i -> comparison.columns().get(i).isLoose()));
  }

  /** Reads both sides to their ends. {@link #report} must follow. */
  public static RowJoin of(Comparison comparison, long memoryBytes, Rows source, Rows target) {
    return new RowJoin(comparison, memoryBytes, 0).read(source, target);
  }

  private RowJoin read(Rows source, Rows target) {
    try {
      source.forEach(this::addSource);
      target.forEach(this::addTarget);
      groupAll();
      return this;
    } catch (RuntimeException failure) {
      close();
      throw failure;
    }
  }

  /** Hands over the differences, and lets go of the rows. */
  @CanIgnoreReturnValue
  public RowCounts report(Consumer<Difference> out) {
    try (this) {
      groups.forEach(
          (key, group) -> RowDiff.compare(comparison, key, group.source(), group.target(), out));
      for (int i = 0; i < sourceFiles.size(); i++) {
        new RowJoin(comparison, memoryBytes, depth + 1)
            .read(sourceFiles.get(i), targetFiles.get(i))
            .report(out);
      }
      return new RowCounts(sourceRows, targetRows);
    }
  }

  private void addSource(Row row) {
    sourceRows++;
    waiting.addLast(row);
    heldBytes += row.weight();
    if (heldBytes > memoryBytes || spilled() || !cancelsInOrder || keepsAll) {
      groupAll();
    }
  }

  private void groupAll() {
    while (!waiting.isEmpty()) {
      groupNext();
    }
  }

  private void groupNext() {
    Row row = waiting.removeFirst();
    heldBytes -= row.weight();
    Key key = comparison.keyOf(row);
    if (spilled()) {
      sourceFiles.get(partition(key)).add(row);
      return;
    }
    Group group =
        groups.computeIfAbsent(key, unused -> new Group(new ArrayList<>(1), new ArrayList<>(0)));
    hold(group.source(), row);
  }

  private void addTarget(Row row) {
    targetRows++;
    for (int passed = 0; passed < LOOKAHEAD && !waiting.isEmpty(); passed++) {
      if (comparison.cancels(waiting.getFirst(), row)) {
        heldBytes -= waiting.removeFirst().weight();
        return;
      }
      if (groups.containsKey(comparison.keyOf(row))) {
        break;
      }
      groupNext();
    }
    Key key = comparison.keyOf(row);
    if (spilled()) {
      targetFiles.get(partition(key)).add(row);
      return;
    }
    Group group =
        groups.computeIfAbsent(key, unused -> new Group(new ArrayList<>(0), new ArrayList<>(1)));
    if (!keepsAll
        && group.source().size() == 1
        && group.target().isEmpty()
        && comparison.cancels(group.source().get(0), row)) {
      groups.remove(key);
      heldBytes -= group.source().get(0).weight() + GROUP_BYTES;
    } else {
      hold(group.target(), row);
    }
  }

  private void hold(List<Row> rows, Row row) {
    Row last = rows.isEmpty() ? null : rows.get(rows.size() - 1);
    boolean copy = row.equals(last);
    rows.add(copy ? last : row);
    heldBytes += copy ? Integer.BYTES : row.weight() + GROUP_BYTES;
    if (heldBytes > memoryBytes && groups.size() > 1) {
      spill();
    } else if (rows.size() > 1
        && heldBytes > Math.max(memoryBytes, BisectSizes.DEFAULT.memoryBytes()) * LEEWAY) {
      throw new LockstepException(
          "%s: more than %d MiB of rows share one value of the key (%s). Choose a key that tells rows apart"
              .formatted(
                  comparison.table(), heldBytes >> 20, String.join(", ", comparison.keyNames())));
    }
  }

  private void spill() {
    for (int i = 0; i < PARTITIONS; i++) {
      sourceFiles.add(new RowSpillFile());
      targetFiles.add(new RowSpillFile());
    }
    groups.forEach(
        (key, group) -> {
          group.source().forEach(sourceFiles.get(partition(key))::add);
          group.target().forEach(targetFiles.get(partition(key))::add);
        });
    groups.clear();
  }

  private boolean spilled() {
    return !sourceFiles.isEmpty();
  }

  private int partition(Key key) {
    return Math.floorMod(Digests.of(key, depth), PARTITIONS);
  }

  @Override
  public void close() {
    sourceFiles.forEach(RowSpillFile::close);
    targetFiles.forEach(RowSpillFile::close);
  }
}

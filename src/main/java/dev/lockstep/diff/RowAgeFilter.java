package dev.lockstep.diff;

import static java.util.Objects.requireNonNull;

import dev.lockstep.compare.Comparison;
import dev.lockstep.compare.Difference;
import dev.lockstep.diff.bisect.BisectOptions;
import dev.lockstep.diff.bisect.Bisector;
import dev.lockstep.diff.bisect.Chunk;
import dev.lockstep.diff.bisect.RowCounts;
import dev.lockstep.model.Key;
import dev.lockstep.model.Side;
import dev.lockstep.model.result.Finding;
import dev.lockstep.spi.Stores;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Leaves out rows that are too young on either side. A row that was just updated is outside the
 * window on the source while its old version is still inside on the target, and is not extra.
 */
final class RowAgeFilter {
  private static final int BATCH = 500;

  private final Stores stores;
  private final BisectOptions.Attempts attempts;

  /** The comparison of the rows that are too young, if any can be. */
  private final @Nullable Comparison young;

  RowAgeFilter(Stores stores, Comparison comparison, BisectOptions.Attempts attempts) {
    this.stores = stores;
    this.attempts = attempts;
    this.young = comparison.tooYoung().orElse(null);
  }

  RowCounts compare(Bisector bisector, Chunk chunk, Consumer<Difference> out) {
    if (young == null) {
      return bisector.compare(chunk, out);
    }
    List<Difference> held = new ArrayList<>();
    List<RowCounts> corrections = new ArrayList<>();
    RowCounts tally =
        bisector.compare(
            chunk,
            difference -> {
              held.add(difference);
              if (held.size() == BATCH) {
                corrections.add(release(held, out));
              }
            });
    corrections.add(release(held, out));
    return corrections.stream().reduce(tally, RowCounts::plus);
  }

  /** Passes on the differences that stand, and returns what the others take off the counts. */
  private RowCounts release(List<Difference> held, Consumer<Difference> out) {
    Set<Key> youngInTarget = youngKeys(Side.TARGET, Finding.Type.MISSING, held);
    Set<Key> youngInSource = youngKeys(Side.SOURCE, Finding.Type.EXTRA, held);
    RowCounts correction = RowCounts.NONE;
    for (Difference difference : held) {
      if (difference.target() == null && youngInTarget.contains(difference.key())) {
        correction = correction.plus(new RowCounts(-1, 0));
      } else if (difference.source() == null && youngInSource.contains(difference.key())) {
        correction = correction.plus(new RowCounts(0, -1));
      } else {
        out.accept(difference);
      }
    }
    held.clear();
    return correction;
  }

  private Set<Key> youngKeys(Side side, Finding.Type kind, List<Difference> differences) {
    Comparison comparison = requireNonNull(young);
    List<Key> keys =
        differences.stream()
            .filter(difference -> difference.kind() == kind)
            .map(Difference::key)
            .toList();
    return keys.isEmpty()
        ? Set.of()
        : attempts.run(
            () -> {
              Set<Key> found = new HashSet<>();
              stores
                  .reader(side, comparison.projection(side))
                  .fetch(keys, row -> found.add(comparison.keyOf(row)));
              return found;
            });
  }
}

package dev.lockstep.watch.converge;

import dev.lockstep.model.Side;
import org.jspecify.annotations.Nullable;

/**
 * A key whose two sides are not known to be equal.
 *
 * @param ordinal its place among the table's doubts; a later one is greater
 * @param suspect whether only a round can clear it, because the sides may have differed beforehand
 * @param misses rounds in a row that it has failed
 */
public record Doubt(
    long ordinal,
    long since,
    boolean suspect,
    int misses,
    @Nullable RowDigests source,
    @Nullable RowDigests target) {
  Doubt seeing(Side side, RowDigests image) {
    return side == Side.SOURCE
        ? new Doubt(ordinal, since, suspect, misses, image.after(source), target)
        : new Doubt(ordinal, since, suspect, misses, source, image.after(target));
  }

  Doubt suspected() {
    return new Doubt(ordinal, since, true, misses, source, target);
  }

  Doubt missed() {
    return new Doubt(ordinal, since, true, misses + 1, source, target);
  }

  /** What is left in doubt of a key that was written while its round settled it. */
  Doubt redated(long newOrdinal, long newSince, boolean stillSuspect) {
    return new Doubt(
        newOrdinal,
        newSince,
        stillSuspect,
        0,
        source == null ? null : source.rebased(),
        target == null ? null : target.rebased());
  }

  boolean cleared() {
    return !suspect && source != null && target != null && source.agrees(target);
  }
}

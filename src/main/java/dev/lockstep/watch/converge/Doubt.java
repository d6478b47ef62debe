package dev.lockstep.watch.converge;

import dev.lockstep.model.Side;
import org.jspecify.annotations.Nullable;

/**
 * A key whose two sides are not known to be equal.
 *
 * @param ordinal its place among the table's doubts; a later one is greater
 * @param suspect whether only a round can clear it, because the sides may have differed beforehand
 * @param awaited whether the target is known to lack a change of the source
 * @param misses rounds in a row that it has failed
 */
public record Doubt(
    long ordinal,
    long since,
    boolean suspect,
    boolean awaited,
    int misses,
    @Nullable RowDigests source,
    @Nullable RowDigests target) {
  static Doubt raised(long ordinal, long since, boolean suspect) {
    return new Doubt(ordinal, since, suspect, false, 0, null, null);
  }

  Doubt seeing(Side side, RowDigests image) {
    return side == Side.SOURCE
        ? new Doubt(ordinal, since, suspect, awaited, misses, image.after(source), target)
        : new Doubt(ordinal, since, suspect, awaited, misses, source, image.after(target));
  }

  Doubt awaited(boolean newAwaited) {
    return newAwaited == awaited
        ? this
        : new Doubt(ordinal, since, suspect, newAwaited, misses, source, target);
  }

  Doubt suspected() {
    return new Doubt(ordinal, since, true, awaited, misses, source, target);
  }

  Doubt missed() {
    return new Doubt(ordinal, since, true, awaited, misses + 1, source, target);
  }

  /** What is left in doubt of a key that was written while its round settled it. */
  Doubt redated(long newOrdinal, long newSince, boolean stillSuspect) {
    return new Doubt(
        newOrdinal,
        newSince,
        stillSuspect,
        awaited,
        0,
        source == null ? null : source.rebased(),
        target == null ? null : target.rebased());
  }

  boolean cleared() {
    return !suspect && source != null && target != null && source.agrees(target);
  }
}

package dev.lockstep.load;

import static java.util.Objects.requireNonNull;

import dev.lockstep.model.Key;
import dev.lockstep.model.KeyRange;
import dev.lockstep.spi.Checksum;
import org.jspecify.annotations.Nullable;

/**
 * The keys above one bound and up to another, as the ledger has them. A table's ranges adjoin, and
 * the first has no lower bound.
 *
 * @param number rises with the keys, and is never used again
 * @param rows as last counted on the source, or an estimate until then
 * @param seen the checksum of the source's keys at a time when the copy had them all, or will have
 *     once the pending job has landed; null if there was no such time
 * @param attempt the number of the newest job
 * @param pending what is ordered and not known to have landed
 * @param jobId of the last job that landed
 */
public record LoadRange(
    int number,
    KeyRange keys,
    long rows,
    @Nullable Checksum seen,
    long checkedAt,
    int attempt,
    @Nullable Order pending,
    @Nullable String jobId,
    @Nullable String error) {
  /** As likely to be the sum of some keys' hashes as any other number. */
  private static final long UNSURE = 0x5DEECE66DL;

  /** What a job does. */
  public enum Step {
    /** Adds every row of a range of which the copy has none. */
    APPEND,
    /** Adds the rows whose keys the copy lacks. */
    FILL,
    /** Makes the copy's rows the source's. */
    REPLACE
  }

  /** A job, which several ranges may share. */
  public record Order(Step step, String jobId) {}

  static LoadRange of(int number, KeyRange keys, long rows) {
    return new LoadRange(number, keys, rows, null, 0, 0, null, null, null);
  }

  Key upper() {
    return requireNonNull(keys.upper());
  }

  LoadRange seeing(Checksum keysNow, long at) {
    return new LoadRange(number, keys, keysNow.rows(), keysNow, at, attempt, pending, jobId, error);
  }

  /**
   * The copy may end up with other keys than were seen, so no checksum of the source's should
   * match.
   */
  LoadRange unsure(long rowsNow) {
    return new LoadRange(
        number,
        keys,
        rowsNow,
        new Checksum(rowsNow, UNSURE),
        checkedAt,
        attempt,
        pending,
        jobId,
        error);
  }

  LoadRange ordered(Order order, int newAttempt) {
    return new LoadRange(number, keys, rows, seen, checkedAt, newAttempt, order, jobId, error);
  }

  LoadRange withError(@Nullable String why) {
    return new LoadRange(number, keys, rows, seen, checkedAt, attempt, pending, jobId, why);
  }

  /** If an append took other rows than were seen, the next review finds out which. */
  LoadRange landed(long appended) {
    Order order = requireNonNull(pending);
    boolean asSeen = order.step() != Step.APPEND || appended == rows;
    return new LoadRange(
        number,
        keys,
        asSeen ? rows : appended,
        asSeen ? seen : null,
        checkedAt,
        attempt,
        null,
        order.jobId(),
        null);
  }

  /** The pending job had nothing to carry. */
  LoadRange needless() {
    return new LoadRange(number, keys, rows, seen, checkedAt, attempt, null, jobId, null);
  }

  /** This range and the next, both loaded and seen, as one. */
  LoadRange joinedTo(LoadRange next) {
    return new LoadRange(
        next.number,
        new KeyRange(keys.lower(), next.keys.upper()),
        rows + next.rows,
        requireNonNull(seen).plus(requireNonNull(next.seen)),
        Math.min(checkedAt, next.checkedAt),
        Math.max(attempt, next.attempt),
        null,
        next.jobId,
        null);
  }
}

package dev.lockstep.watch.inference;

import org.jspecify.annotations.Nullable;

/**
 * Notices a pipeline that applies changes with other values. Its writes match no version, but then
 * neither do those of a pipeline that is working off changes older than the history. One write
 * cannot tell the two apart, so the latest ones vote, on two signs that old changes rarely show:
 *
 * <ul>
 *   <li>The write <i>follows</i> a pending change: it has a value that was new to that key's
 *       column.
 *   <li>It <i>echoes</i> one: it came right after it, to a key that had long been at rest.
 * </ul>
 */
final class AlterationDetector {
  /**
   * Of the last 64 votes. An old change follows by chance half of the time at most, and echoes a
   * tenth.
   */
  private static final int MIN_FOLLOWING = 60;

  private static final int MIN_ECHOING = 32;
  private static final int STILL_ECHOING = 20;
  private static final int REST_PER_DELAY = 10;
  private static final long MIN_REST_MILLIS = 2000;

  /** The rows of one statement would all vote alike, so votes are spaced. */
  private static final long VOTE_MILLIS = 100;

  private static final long VOTES_LAPSE_MILLIS = 30_000;
  private static final int MAX_PENDING_TRIED = 1024;
  private static final int MAX_EARLIER_VERSIONS = 16;

  private final long maxLagMillis;
  private long following;
  private long echoing;
  private long votedAt;
  private long echoingSince = Long.MAX_VALUE;

  AlterationDetector(long maxLagMillis) {
    this.maxLagMillis = maxLagMillis;
  }

  /**
   * A job that goes round the same keys can echo by chance, so that sign must outlast an ordinary
   * lag.
   */
  boolean altersValues() {
    return Long.bitCount(following) >= MIN_FOLLOWING || echoingSince <= votedAt - maxLagMillis;
  }

  void onUnexplained(KeyHistory.UnmatchedWrite write) {
    KeyHistory key = write.key;
    SourceChange followed = followed(write);
    SourceChange echoed = echoed(write);
    vote(followed != null, echoed != null, write.at);
    SourceChange altered = followed != null ? followed : echoed;
    if (altered != null) {
      key.alteredThrough = altered.sequence;
      if (altersValues()) {
        key.passThrough(altered.sequence);
      }
    }
  }

  private void vote(boolean follows, boolean echoes, long at) {
    if (at - votedAt < VOTE_MILLIS) {
      return;
    }
    boolean lapsed = at - votedAt > VOTES_LAPSE_MILLIS;
    following = (lapsed ? 0 : following << 1) | (follows ? 1 : 0);
    echoing = (lapsed ? 0 : echoing << 1) | (echoes ? 1 : 0);
    votedAt = at;
    if (Long.bitCount(echoing) >= MIN_ECHOING) {
      echoingSince = Math.min(echoingSince, at);
    } else if (Long.bitCount(echoing) < STILL_ECHOING) {
      echoingSince = Long.MAX_VALUE;
    }
  }

  /** Each change is followed once at most, and in its order. */
  private static @Nullable SourceChange followed(KeyHistory.UnmatchedWrite write) {
    KeyHistory key = write.key;
    SourceChange match = null;
    SourceChange change = key.latest;
    for (int left = MAX_PENDING_TRIED;
        left > 0 && change != null && change.isPending() && change.sequence > key.alteredThrough;
        left--) {
      match = sharesNewValue(change, write.write.columns()) ? change : match;
      change = change.previousOfKey;
    }
    return match;
  }

  private static boolean sharesNewValue(SourceChange change, int[] written) {
    int[] own = change.write.columns();
    for (int column = 0; column < Math.min(own.length, written.length); column++) {
      if (own[column] == written[column] && isNew(change, column)) {
        return true;
      }
    }
    return false;
  }

  private static boolean isNew(SourceChange change, int column) {
    boolean changed = false;
    SourceChange earlier = change.previousOfKey;
    for (int left = MAX_EARLIER_VERSIONS;
        left > 0 && earlier != null;
        left--, earlier = earlier.previousOfKey) {
      int[] values = earlier.write.columns();
      if (values.length > 0 && values[column] == change.write.columns()[column]) {
        return false;
      }
      changed |= values.length > 0;
    }
    return changed;
  }

  private static @Nullable SourceChange echoed(KeyHistory.UnmatchedWrite write) {
    SourceChange change = write.key.latest;
    return change != null
            && change.isPending()
            && change.sequence > write.key.alteredThrough
            && change.restedMillis
                > Math.max(MIN_REST_MILLIS, REST_PER_DELAY * Math.abs(write.at - change.at))
        ? change
        : null;
  }
}

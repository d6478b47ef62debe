package dev.lockstep.watch.inference;

import dev.lockstep.model.Key;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A table's recent changes on the source, and which of them the target has shown.
 *
 * <p>A write of the target is one of three things. It is an <i>arrival</i> if it has the version of
 * a pending change, and then the key's earlier changes were applied or merged into it. It is a
 * <i>replay</i> if it has a version that the target had already passed. Otherwise it is
 * <i>unexplained</i>: a stray write, an altered one, or a change that is older than this history.
 * Either stream can be ahead, so a write is only called unexplained once the source's has caught
 * up.
 */
final class ChangeHistory {
  private static final int BYTES_EACH = 480;

  /** An altered key's writes never match, so only the oldest few are tried. */
  private static final int MAX_TRIED = 64;

  private record VersionId(KeyHistory key, long version) {}

  /** The changes that have one version of one key. */
  private static final class Occurrences {
    SourceChange oldest;
    SourceChange newest;

    Occurrences(SourceChange first) {
      oldest = first;
      newest = first;
    }
  }

  private final HistoryBudget budget;
  private final AlterationDetector alterations;
  private final Set<Key> newlyUnexplained = new HashSet<>();
  private final Map<Key, KeyHistory> keys = new HashMap<>();
  private final Map<VersionId, Occurrences> versions = new HashMap<>();
  private final Deque<KeyHistory.UnmatchedWrite> unmatched = new ArrayDeque<>();
  private final Map<Operation, SourceChange> newestArrivals = new EnumMap<>(Operation.class);
  private @Nullable SourceChange oldest;
  private @Nullable SourceChange newest;
  private long sequence;
  private long arrivals;

  /** The newest change that the target's stream showed before the source's did. */
  private long newestEarlyArrival;

  /** No key that is missing here has been written since this change. */
  private long forgottenThrough;

  /**
   * Until the table has had a verdict, an unexplained write may well be a change from before this
   * history.
   */
  boolean judged;

  private boolean updatesByDeleting;
  private long completeSince;
  private long disturbedAt = Long.MIN_VALUE;

  ChangeHistory(HistoryBudget budget, AlterationDetector alterations, long now) {
    this.budget = budget;
    this.alterations = alterations;

    this.completeSince = now;
  }

  @Nullable KeyHistory of(Key key) {
    return keys.get(key);
  }

  @Nullable SourceChange oldest() {
    return oldest;
  }

  @Nullable SourceChange newest() {
    return newest;
  }

  boolean isEmpty() {
    return keys.isEmpty();
  }

  long sequence() {
    return sequence;
  }

  /** Whether the pipeline has been seen to apply an update as a delete and an insert. */
  boolean updatesByDeleting() {
    return updatesByDeleting;
  }

  long arrivals() {
    return arrivals;
  }

  @Nullable SourceChange newestArrival(Operation operation) {
    return newestArrivals.get(operation);
  }

  long forgottenThrough() {
    return forgottenThrough;
  }

  /** Every change after this time is remembered. */
  long completeSince() {
    return completeSince;
  }

  /** When the target last had a replay or an unexplained write. */
  long disturbedAt() {
    return disturbedAt;
  }

  void onSource(ObservedWrite write, long now) {
    KeyHistory key = historyOf(write.key());
    VersionId id = new VersionId(key, write.version());
    Occurrences same = versions.get(id);
    boolean novel = same == null && !(write.operation() == Operation.DELETE && key.wasInserted);
    SourceChange change = new SourceChange(++sequence, now, write, key, novel);
    if (same == null) {
      versions.put(id, new Occurrences(change));
    } else {
      same.newest.nextOfVersion = change;
      same.newest = change;
    }
    if (newest == null) {
      oldest = change;
    } else {
      newest.next = change;
    }
    newest = change;
    key.append(change);
    matchEarlyWrite(change);
    remember(key, write, () -> forget(change));
  }

  private void matchEarlyWrite(SourceChange change) {
    KeyHistory key = change.key;
    if (key.unmatched.isEmpty()) {
      return;
    }
    key.unmatched.stream()
        .limit(MAX_TRIED)
        .filter(early -> early.write.version() == change.write.version())
        .findFirst()
        .ifPresent(
            early -> {
              classifyBefore(key, early);
              key.unmatched.removeFirst().classified = true;
              newestEarlyArrival = sequence;
              arrive(change, early.at);
            });
  }

  /** Returns the change that has arrived, if one has. */
  @Nullable SourceChange onTarget(ObservedWrite write, long now) {
    KeyHistory key = historyOf(write.key());
    Occurrences same = versions.get(new VersionId(key, write.version()));
    SourceChange pending = same == null ? null : oldestAwaited(same);
    boolean repeated = Objects.equals(key.targetVersion, write.version());
    key.targetVersion = write.version();
    updatesByDeleting |=
        key.deletedOnTarget
            && write.operation() == Operation.INSERT
            && (same == null
                ? key.latest != null && key.latest.write.operation() == Operation.UPDATE
                : same.newest.write.operation() == Operation.UPDATE);
    key.deletedOnTarget = write.operation() == Operation.DELETE;
    if (pending != null) {
      classifyBefore(key, null);
      arrive(pending, now);
    } else if (same != null && !repeated) {
      classifyBefore(key, null);
      key.behind = !same.newest.isLatest() || key.oldestPending != null;
      key.replayedAt = now;
      key.touch(sequence, now);
      disturbedAt = now;
    } else if (!repeated) {
      KeyHistory.UnmatchedWrite waiting = new KeyHistory.UnmatchedWrite(write, key, now, sequence);
      key.unmatched.addLast(waiting);
      unmatched.addLast(waiting);
      remember(key, write, () -> classifyUpTo(waiting.at));
    }
    return pending;
  }

  /** A round may have settled the latest change before the target's stream has shown it. */
  private static @Nullable SourceChange oldestAwaited(Occurrences same) {
    while (!same.oldest.isPending() && same.oldest.nextOfVersion != null) {
      same.oldest = same.oldest.nextOfVersion;
    }
    SourceChange change = same.oldest;
    return change.isPending() || (change.isLatest() && change.novel && !change.hasArrived())
        ? change
        : null;
  }

  private void arrive(SourceChange change, long at) {
    KeyHistory key = change.key;
    key.passThrough(change.sequence);
    key.behind = key.oldestPending != null;
    key.touch(sequence, at);
    if (change.novel && change.sequence > key.ambiguousThrough) {
      key.arrivedThrough = Math.max(key.arrivedThrough, change.sequence);
    }
    newestArrivals.merge(
        change.write.operation(),
        change,
        (one, other) -> one.sequence > other.sequence ? one : other);
    arrivals++;
  }

  /**
   * Some pipelines apply an update as a delete and an insert, so a delete before a known version
   * means nothing.
   */
  private void classifyBefore(KeyHistory key, KeyHistory.@Nullable UnmatchedWrite known) {
    while (!key.unmatched.isEmpty() && !key.unmatched.getFirst().equals(known)) {
      KeyHistory.UnmatchedWrite earlier = key.unmatched.removeFirst();
      earlier.classified = true;
      if (earlier.write.operation() != Operation.DELETE) {
        noteUnexplained(earlier);
      }
    }
  }

  /** Calls unexplained the writes that came by this time and have no match. */
  void classifyUpTo(long time) {
    while (!unmatched.isEmpty()
        && (unmatched.getFirst().classified || unmatched.getFirst().at <= time)) {
      KeyHistory.UnmatchedWrite write = unmatched.removeFirst();
      if (!write.classified) {
        write.key.unmatched.removeFirst().classified = true;
        noteUnexplained(write);
        write.key.behind &= !judged && write.key.isPendingAndUnaltered();
        newlyUnexplained.add(write.key.key);
      }
    }
  }

  List<Key> takeUnexplained() {
    List<Key> taken = List.copyOf(newlyUnexplained);
    newlyUnexplained.clear();
    return taken;
  }

  private void noteUnexplained(KeyHistory.UnmatchedWrite write) {
    KeyHistory key = write.key;
    if (key.oldestPending != null && key.latest != null) {
      key.ambiguousThrough = key.latest.sequence;
    }
    alterations.onUnexplained(write);
    key.touch(Math.max(write.sequence, newestEarlyArrival), write.at);
    disturbedAt = Math.max(disturbedAt, write.at);
  }

  private KeyHistory historyOf(Key key) {
    return keys.computeIfAbsent(
        key, unused -> new KeyHistory(key, forgottenThrough, completeSince));
  }

  private void remember(KeyHistory key, ObservedWrite write, Runnable forget) {
    key.entries++;
    budget.add(
        new HistoryBudget.Entry() {
          @Override
          public int bytes() {
            return BYTES_EACH + Integer.BYTES * write.columns().length;
          }

          @Override
          public void evict() {
            forget.run();
            if (--key.entries == 0) {
              keys.remove(key.key);
              forgottenThrough = Math.max(forgottenThrough, key.restingSince);
            }
          }
        });
  }

  private void forget(SourceChange change) {
    oldest = change.next;
    newest = oldest == null ? null : newest;
    completeSince = change.at;
    change.key.passThrough(change.sequence);
    if (change.nextOfKey != null) {
      change.nextOfKey.previousOfKey = null;
    } else {
      change.key.latest = null;
    }
    versions.computeIfPresent(
        new VersionId(change.key, change.write.version()),
        (id, same) -> {
          if (change.nextOfVersion != null && same.oldest.equals(change)) {
            same.oldest = change.nextOfVersion;
          }
          return change.nextOfVersion == null ? null : same;
        });
    // Whoever still holds this change must not hold all those after it.
    change.next = null;
    change.nextOfVersion = null;
    change.nextOfKey = null;
  }

  /** The change after this one, or the oldest if this one is null or forgotten. */
  @Nullable SourceChange after(@Nullable SourceChange change) {
    return change == null || oldest == null || change.sequence < oldest.sequence
        ? oldest
        : change.next;
  }
}

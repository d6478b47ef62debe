package dev.lockstep.watch.inference;

import static java.util.Objects.requireNonNullElse;

import java.util.EnumMap;
import java.util.EnumSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Notices a pipeline that drops every change of one kind, such as all deletes. Lanes go by key, so
 * a stalled one holds back changes of all kinds. However many lanes there are, it is next to
 * impossible that two dozen keys of one kind all lie in stalled lanes while two dozen later ones of
 * another kind all avoid them.
 */
final class DroppedOperationDetector {
  private static final int KEYS = 24;

  private final ChangeHistory history;
  private final Operation operation;
  private final Watermark watermark;

  DroppedOperationDetector(ChangeHistory history, Operation operation) {
    this.history = history;
    this.operation = operation;
    this.watermark =
        new Watermark(
            history,
            KEYS,
            change -> change.write.operation() != operation && change.isLatest(),
            this::failureFrom);
  }

  /** It holds until one such change arrives. */
  boolean isDropped() {
    SourceChange arrival = history.newestArrival(operation);
    return watermark.covers(arrival == null ? 0 : arrival.sequence);
  }

  Watermark watermark() {
    watermark.skipThrough(history.newestArrival(operation));
    return watermark;
  }

  private @Nullable SourceChange failureFrom(SourceChange start) {
    int missing = 0;
    Map<Operation, Integer> arrived = new EnumMap<>(Operation.class);
    Set<Operation> flowing = EnumSet.complementOf(EnumSet.of(operation));
    for (SourceChange change = start; change != null; change = change.next) {
      Operation own = change.write.operation();
      if (own == operation) {
        missing += isMissing(change) ? 1 : 0;
      } else if (missing > 0
          && change.novel
          && change.previousSequence < start.sequence
          && flowing.contains(own)) {
        if (!change.hasArrived()) {
          flowing.remove(own);
        } else if (missing >= KEYS && arrived.merge(own, 1, Integer::sum) == KEYS) {
          return null;
        }
      }
      if (flowing.isEmpty()) {
        return requireNonNullElse(change.next, start);
      }
    }
    return start;
  }

  /** An insert and a delete may be merged into nothing, but not once the insert has arrived. */
  private static boolean isMissing(SourceChange change) {
    return change.isLatest()
        && change.isPending()
        && change.key.behind
        && (change.novel
            || (change.write.operation() == Operation.DELETE
                && change.previousOfKey != null
                && change.previousOfKey.hasArrived()));
  }
}

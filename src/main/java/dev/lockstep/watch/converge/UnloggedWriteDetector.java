package dev.lockstep.watch.converge;

import dev.lockstep.model.Position;
import dev.lockstep.model.WriteCount;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/**
 * Notices the writes to one side of a table that bypassed its log. The server counts every row that
 * is written, and the stream shows those that are logged. The surplus of the one over the other
 * only grows: by such writes, by rollbacks, and for a moment by open transactions. While it is what
 * it was before the last sweep, no write has bypassed the log since.
 */
final class UnloggedWriteDetector {
  /** Among so many counts of a busy table, one is likely to have met no open transaction. */
  private static final int WINDOW = 6;

  private static final int MAX_TRANSACTIONS = 65_536;
  private static final int MAX_WAITING = 64;

  /** A moment, with the newest {@code cutover} request that had been made by then. */
  record Moment(long at, long request) {
    static final Moment NEVER = new Moment(0, 0);
  }

  private record Transaction(long begun, long rowsBefore) {}

  private record Sample(WriteCount count, Moment moment) {}

  private record Surplus(Sample sample, ConvergerState.Surplus value) {}

  /** The latest transactions, for a count that arrives after the stream has passed its position. */
  private final Deque<Transaction> transactions = new ArrayDeque<>();

  private final Deque<Sample> waiting = new ArrayDeque<>();
  private final Deque<Surplus> recent = new ArrayDeque<>();
  private long streamedRows;
  private Transaction last;
  private boolean mayReplay = true;

  /** The rows before this position, or an earlier one, can no longer be told. */
  private long horizon;

  private boolean counted;
  private long accesses;
  private ConvergerState.@Nullable Surplus beforeRunningSweep;
  private ConvergerState.@Nullable Surplus beforeCompleteSweep;
  private Moment balanced = Moment.NEVER;
  private long unbalanced;

  UnloggedWriteDetector(ConvergerState.Audit saved) {
    this.streamedRows = saved.streamedRows();
    this.last = new Transaction(saved.lastBegun(), saved.rowsBeforeLast());
    this.horizon = saved.lastBegun();
    this.accesses = saved.accesses();
    this.beforeRunningSweep = saved.beforeRunningSweep();
    this.beforeCompleteSweep = saved.beforeCompleteSweep();
  }

  ConvergerState.Audit save() {
    return new ConvergerState.Audit(
        streamedRows,
        last.begun(),
        last.rowsBefore(),
        accesses,
        beforeRunningSweep,
        beforeCompleteSweep);
  }

  void onChange(Position begun) {
    if (begun.offset() != last.begun()) {
      last = new Transaction(begun.offset(), streamedRows);
      transactions.addLast(last);
      dropBefore(
          !counted
              ? Long.MAX_VALUE
              : waiting.isEmpty() ? 0 : waiting.getFirst().count().position().offset());
    } else if (mayReplay) {
      streamedRows = last.rowsBefore();
    }
    mayReplay = false;
    streamedRows++;
  }

  /** The transaction that was being delivered comes again from its start. */
  void onInterruption() {
    mayReplay = true;
  }

  /** The positions that follow may be lower than those before. */
  void onGap() {
    transactions.clear();
    waiting.clear();
    last = new Transaction(0, streamedRows);
    horizon = 0;
  }

  /** {@code count} is null if the server has none to give. */
  void onCount(@Nullable WriteCount count, Moment moment) {
    counted = count != null;
    if (count == null) {
      waiting.clear();
      recent.clear();
      return;
    }
    // Counts that were reset may show the very surplus that they had before.
    if (count.accesses() < accesses) {
      waiting.clear();
      recent.clear();
      beforeRunningSweep = null;
      beforeCompleteSweep = null;
    }
    accesses = count.accesses();
    if (waiting.size() == MAX_WAITING) {
      waiting.removeLast();
    }
    waiting.addLast(new Sample(count, moment));
  }

  /** Weighs the counts whose positions the stream has reached. */
  void advance(Position reached) {
    while (!waiting.isEmpty() && reached.covers(waiting.getFirst().count().position())) {
      Sample sample = waiting.removeFirst();
      long position = sample.count().position().offset();
      if (position > horizon) {
        dropBefore(position);
        long logged = transactions.isEmpty() ? streamedRows : transactions.getFirst().rowsBefore();
        compareWithBaseline(
            new Surplus(
                sample,
                new ConvergerState.Surplus(
                    sample.count().epoch(), sample.count().rows() - logged)));
      }
    }
  }

  private void dropBefore(long position) {
    while (!transactions.isEmpty()
        && (transactions.getFirst().begun() < position || transactions.size() > MAX_TRANSACTIONS)) {
      horizon = transactions.removeFirst().begun();
    }
  }

  private void compareWithBaseline(Surplus surplus) {
    ConvergerState.Surplus now = surplus.value();
    recent.removeIf(each -> !each.value().epoch().equals(now.epoch()));
    recent.addLast(surplus);
    if (recent.size() > WINDOW) {
      recent.removeFirst();
    }
    // A surplus that falls had an open transaction in it, behind which a write may have hidden.
    if (beforeRunningSweep != null && now.rows() < beforeRunningSweep.rows()) {
      beforeRunningSweep = null;
    }
    if (beforeCompleteSweep != null && now.rows() < beforeCompleteSweep.rows()) {
      beforeCompleteSweep = null;
      balanced = Moment.NEVER;
    }
    if (now.equals(beforeCompleteSweep)) {
      balanced = surplus.sample().moment();
      unbalanced = 0;
    } else {
      unbalanced++;
    }
  }

  /** Whether a sweep that was ordered now would have the best start that waiting can give it. */
  boolean isReadyForSweep() {
    return !counted
        || recent.size() == WINDOW
        || (!recent.isEmpty() && recent.getLast().sample().count().exact());
  }

  /**
   * A count will do only once the transactions that it took in have ended, so that the sweep sees
   * them.
   */
  void sweepOrdered() {
    Surplus newest = recent.peekLast();
    beforeRunningSweep =
        newest == null
            ? null
            : newest.sample().count().exact()
                ? newest.value()
                : recent.stream()
                    .filter(
                        each ->
                            Collections.disjoint(
                                each.sample().count().openWriters(),
                                newest.sample().count().openWriters()))
                    .map(Surplus::value)
                    .min(Comparator.comparingLong(ConvergerState.Surplus::rows))
                    .orElse(null);
  }

  void sweepCompleted() {
    beforeCompleteSweep = beforeRunningSweep;
    unbalanced = 0;
  }

  /** No sweep vouches for the table any longer. */
  void forget() {
    recent.clear();
    beforeRunningSweep = null;
    beforeCompleteSweep = null;
    balanced = Moment.NEVER;
  }

  /** The latest moment up to which the sweep and the stream together have seen every write. */
  Moment vouched(ConvergerState.SweepProgress sweep) {
    return new Moment(
        Math.max(sweep.orderedAt(), balanced.at()), Math.max(sweep.request(), balanced.request()));
  }

  /** Whether the counts show, and not by chance, rows that the stream has not. */
  boolean hasUnexplainedWrites() {
    return counted
        && unbalanced > 0
        && !recent.isEmpty()
        && recent.getLast().sample().count().exact();
  }

  /** Whether the counts have not come out even for a while, as those of a busy table may not. */
  boolean isUnbalanced() {
    return counted && unbalanced >= WINDOW;
  }

  /** Whether only a fresh sweep can answer this request. */
  boolean needsSweepFor(long request, ConvergerState.SweepProgress sweep) {
    return request > vouched(sweep).request()
        && (!counted
            || beforeCompleteSweep == null
            || (!recent.isEmpty()
                && recent.getLast().sample().moment().request() >= request
                && (hasUnexplainedWrites() || isUnbalanced())));
  }
}

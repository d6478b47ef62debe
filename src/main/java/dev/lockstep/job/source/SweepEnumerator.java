package dev.lockstep.job.source;

import static java.util.stream.Collectors.toSet;

import dev.lockstep.diff.bisect.Chunk;
import dev.lockstep.model.Key;
import dev.lockstep.model.KeyRange;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.PairDefinition;
import dev.lockstep.model.SweepOrder;
import dev.lockstep.model.UnavailableException;
import dev.lockstep.model.spec.TablePair;
import dev.lockstep.watch.WalGuard;
import dev.lockstep.watch.WatchSpec;
import dev.lockstep.watch.converge.ConvergerInput;
import dev.lockstep.watch.ledger.Ledger;
import dev.lockstep.watch.sweep.Sweeper;
import dev.lockstep.watch.sweep.TableSweep;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.jspecify.annotations.Nullable;

/**
 * Starts the sweeps that the ledger orders, and cuts them into chunks just ahead of the readers.
 * The fields belong to the coordinator's thread, but the ledger and the sweeper to its worker.
 */
public final class SweepEnumerator implements SplitEnumerator<SweepSplit, SweepEnumerator.State> {
  /** A stored format: each table's latest sweep, and the chunks that no reader has yet. */
  public record State(List<Run> runs, List<SweepSplit> pending) {
    static final State EMPTY = new State(List.of(), List.of());
  }

  /**
   * How far a sweep has been cut.
   *
   * @param sweep with an empty signature until the first cut
   * @param from where chunk number {@code next} begins
   */
  public record Run(
      TablePair pair,
      ConvergerInput.SweepAttempt sweep,
      boolean routine,
      long next,
      @Nullable Key from,
      boolean finished) {}

  private static final long POLL_MILLIS = 250;
  private static final long RETRY_MILLIS = 5000;
  private static final int DESCRIBED_AT_ONCE = 250;

  /** The definitions of the tables of some sweeps, which were read after those were ordered. */
  private record Described(
      Set<Run> runs, Function<TablePair, PairDefinition> definitions, long at) {}

  /**
   * For so long after a restore, an order that the ledger lacks may yet come back with its table's
   * state.
   */
  private static final long SETTLING_MILLIS = 20_000;

  private final SplitEnumeratorContext<SweepSplit> context;
  private final WatchSpec spec;
  private final Ledger ledger;
  private final Sweeper sweeper;

  /** It lives here because the coordinator outlasts the tasks, and runs even if none can start. */
  private final WalGuard walGuard;

  private final Map<String, Run> runs = new LinkedHashMap<>();
  private final Deque<SweepSplit> pending = new ArrayDeque<>();
  private final Set<Integer> idleReaders = new LinkedHashSet<>();

  /** When the tables whose last cut failed may be cut again. */
  private final Map<String, Long> retryAt = new HashMap<>();

  private final long startedAt = System.currentTimeMillis();
  private boolean cutting;

  /** It belongs to the worker. */
  private @Nullable Described described;

  /** The worker keeps it current. */
  private volatile WatchSpec.Tables watched;

  SweepEnumerator(SplitEnumeratorContext<SweepSplit> context, WatchSpec spec, State state) {
    this.context = context;
    this.spec = spec;
    this.walGuard = new WalGuard(spec);
    try {
      this.ledger = spec.openLedger();
    } catch (LockstepException away) {
      // The job restarts for as long as its ledger is away, and meanwhile nothing reads the slots.
      try (walGuard) {
        walGuard.check();
      }
      throw away;
    }
    this.sweeper = new Sweeper(spec, context.currentParallelism(), Integer.MAX_VALUE);
    this.watched = spec.tables(ledger, null);
    // The sweep of a slice is small, and starts anew.
    state.runs().stream()
        .filter(run -> watched.contain(run.pair()))
        .forEach(run -> runs.put(run.pair().id(), run));
    pending.addAll(state.pending());
  }

  @Override
  public void start() {
    walGuard.start();
    context.callAsync(
        () -> {
          List<SweepOrder> orders = ledger.sweepOrders();
          watched = spec.tables(ledger, watched);
          return orders;
        },
        (orders, failure) -> {
          rethrow(failure);
          orders.forEach(this::startSweep);
          forgetAllBut(orders);
          proceed();
        },
        0,
        POLL_MILLIS);
  }

  /** Every checkpoint would otherwise hold a finished sweep for each table. */
  private void forgetAllBut(List<SweepOrder> orders) {
    if (System.currentTimeMillis() - startedAt > SETTLING_MILLIS) {
      runs.keySet().retainAll(orders.stream().map(SweepOrder::table).collect(toSet()));
    }
  }

  /**
   * A token that differs starts a sweep even if it is older, as it is once the state rolls back.
   */
  private void startSweep(SweepOrder order) {
    Run last = runs.get(order.table());
    if (order.token() == 0 || (last != null && last.sweep().token() == order.token())) {
      return;
    }
    long attempt =
        Math.max(System.currentTimeMillis(), last == null ? 0 : last.sweep().attempt() + 1);
    Stream.ofNullable(watched.byId().get(order.table()))
        .map(pair -> order.slice() == null ? pair : order.slice().of(pair))
        .forEach(
            pair ->
                runs.put(
                    order.table(),
                    new Run(
                        pair,
                        new ConvergerInput.SweepAttempt(order.token(), attempt, ""),
                        order.routine(),
                        0,
                        null,
                        false)));
  }

  private void proceed() {
    pending.removeIf(split -> !isCurrent(split));
    idleReaders.retainAll(context.registeredReaders().keySet());
    for (Iterator<Integer> readers = idleReaders.iterator();
        readers.hasNext() && !pending.isEmpty();
        readers.remove()) {
      context.assignSplit(pending.removeFirst(), readers.next());
    }
    if (!cutting && pending.isEmpty()) {
      // Sweeps that a verdict waits for go first, and tables take turns.
      long now = System.currentTimeMillis();
      boolean inWindow = spec.config().sweep().window().contains(now);
      retryAt.values().removeIf(due -> due <= now);
      runs.values().stream()
          .filter(
              run ->
                  !run.finished()
                      && (inWindow || !run.routine())
                      && !retryAt.containsKey(run.pair().id()))
          .min(Comparator.comparing(Run::routine).thenComparing(Run::next))
          .ifPresent(this::cutNext);
    }
  }

  private void cutNext(Run run) {
    cutting = true;
    List<Run> unstarted =
        run.next() > 0
            ? List.of()
            : runs.values().stream()
                .filter(other -> other.next() == 0 && other.routine() == run.routine())
                .limit(DESCRIBED_AT_ONCE)
                .toList();
    context.callAsync(
        () -> cut(run, unstarted),
        (cut, failure) -> {
          cutting = false;
          rethrow(failure);
          cut.filter(this::isCurrent)
              .ifPresent(
                  split -> {
                    pending.addLast(split);
                    if (split.failure() != null && run.next() > 0) {
                      retryAt.put(run.pair().id(), System.currentTimeMillis() + RETRY_MILLIS);
                    } else {
                      runs.put(
                          run.pair().id(),
                          new Run(
                              run.pair(),
                              split.sweep(),
                              run.routine(),
                              run.next() + 1,
                              split.chunk().range().upper(),
                              split.chunk().isLast()));
                    }
                    proceed();
                  });
        });
  }

  /** Empty while a database is away; the next poll tries again. */
  private Optional<SweepSplit> cut(Run run, List<Run> unstarted) {
    ConvergerInput.SweepAttempt sweep = run.sweep();
    try {
      TableSweep table = sweeper.sweep(run.pair(), sweep.attempt(), definitionsFor(run, unstarted));
      if (run.next() == 0
          && watched.contain(run.pair())
          && !spec.config().safeguards().allowEmptyTables()) {
        sweeper.requireLiveRows(table);
      }
      Chunk chunk = table.chunkFrom(run.from());
      if (chunk.isLast()) {
        sweeper.finish(run.pair());
      }
      ConvergerInput.SweepAttempt signed =
          run.next() > 0
              ? sweep
              : new ConvergerInput.SweepAttempt(
                  sweep.token(), sweep.attempt(), table.comparison().signature());
      return Optional.of(
          new SweepSplit(
              run.pair(),
              signed,
              run.routine(),
              run.next(),
              chunk,
              null,
              chunk.range().equals(KeyRange.ALL)
                      && table.comparison().definition().pair().equals(run.pair())
                  ? table.comparison().definition()
                  : null));
    } catch (UnavailableException away) {
      return Optional.empty();
    } catch (LockstepException failure) {
      sweeper.finish(run.pair());
      return Optional.of(
          new SweepSplit(
              run.pair(),
              sweep,
              run.routine(),
              run.next(),
              new Chunk(KeyRange.ALL, List.of()),
              failure.getMessage(),
              null));
    }
  }

  private Function<TablePair, PairDefinition> definitionsFor(Run run, List<Run> unstarted) {
    long now = System.currentTimeMillis();
    if (described == null
        || !described.runs().contains(run)
        || now - described.at() > RETRY_MILLIS) {
      described =
          new Described(
              new HashSet<>(unstarted),
              sweeper.describeAll(unstarted.stream().map(Run::pair).toList()),
              now);
    }
    return described.definitions();
  }

  private boolean isCurrent(SweepSplit split) {
    Run run = runs.get(split.pair().id());
    return run != null && run.sweep().attempt() == split.sweep().attempt();
  }

  private static void rethrow(@Nullable Throwable failure) {
    if (failure != null) {
      throw new IllegalStateException("the sweep's planner failed", failure);
    }
  }

  @Override
  public void handleSplitRequest(int reader, @Nullable String host) {
    idleReaders.add(reader);
    proceed();
  }

  @Override
  public void addSplitsBack(List<SweepSplit> splits, int reader) {
    idleReaders.remove(reader);
    pending.addAll(splits);
  }

  @Override
  public void addReader(int reader) {}

  @Override
  public State snapshotState(long checkpoint) {
    return new State(List.copyOf(runs.values()), List.copyOf(pending));
  }

  @Override
  public void close() {
    try (ledger;
        walGuard) {
      sweeper.close();
    }
  }
}

package dev.lockstep.job.source;

import dev.failsafe.Failsafe;
import dev.failsafe.RetryPolicy;
import dev.lockstep.model.Key;
import dev.lockstep.model.KeyRange;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.PairDefinition;
import dev.lockstep.model.UnavailableException;
import dev.lockstep.watch.WatchSpec;
import dev.lockstep.watch.converge.ConvergerInput;
import dev.lockstep.watch.converge.TableInput;
import dev.lockstep.watch.ledger.Ledger;
import dev.lockstep.watch.sweep.Sweeper;
import dev.lockstep.watch.sweep.TableSweep;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.connector.base.source.reader.synchronization.FutureCompletingBlockingQueue;
import org.apache.flink.core.io.InputStatus;
import org.apache.flink.util.concurrent.ExecutorThreadFactory;
import org.jspecify.annotations.Nullable;

/**
 * Compares chunks on a worker thread, and emits their suspects from the task's. A chunk stays in
 * the checkpointed state until its last word is out, so a restore reads again only the chunks in
 * hand. One that fails stays there too, and is tried again beside the others for as long as its
 * sweep is wanted.
 */
final class SweepReader implements SourceReader<TableInput, SweepSplit> {
  private static final int SUSPECTS_AT_ONCE = 1000;

  /**
   * Another reader may get a table's last chunk, so this one cannot always tell that it is done.
   */
  private static final int TABLES_KEPT = 16;

  private static final long MAX_REST_NANOS = TimeUnit.SECONDS.toNanos(5);
  private static final RetryPolicy<ConvergerInput> WHILE_AWAY =
      RetryPolicy.<ConvergerInput>builder()
          .handle(UnavailableException.class)
          .withDelay(Duration.ofSeconds(1))
          .withMaxRetries(-1)
          .build();

  private static final long RETRY_NANOS = TimeUnit.SECONDS.toNanos(5);

  private final WatchSpec spec;
  private final SourceReaderContext context;
  private final Sweeper sweeper;
  private final ScheduledExecutorService worker =
      Executors.newSingleThreadScheduledExecutor(new ExecutorThreadFactory("lockstep-sweep"));
  private final FutureCompletingBlockingQueue<Consumer<ReaderOutput<TableInput>>> outbox =
      new FutureCompletingBlockingQueue<>(4);
  private final List<SweepSplit> inHand = new ArrayList<>();

  /** Those of them that have failed. */
  private final Set<SweepSplit> retrying = new HashSet<>();

  private volatile @Nullable Throwable crash;

  SweepReader(SourceReaderContext context, WatchSpec spec) {
    this.spec = spec;
    this.context = context;
    this.sweeper = new Sweeper(spec, context.currentParallelism(), TABLES_KEPT);
  }

  @Override
  public void start() {
    askIfIdle();
  }

  @Override
  public void addSplits(List<SweepSplit> splits) {
    inHand.addAll(splits);
    splits.forEach(split -> schedule(() -> sweep(split), 0));
  }

  private void schedule(Runnable work, long delayNanos) {
    var unused =
        CompletableFuture.runAsync(
                work,
                task -> {
                  var unusedToo = worker.schedule(task, delayNanos, TimeUnit.NANOSECONDS);
                })
            .exceptionally(
                failure -> {
                  crash = failure;
                  outbox.notifyAvailable();
                  return null;
                });
  }

  private void sweep(SweepSplit split) {
    if (split.failure() != null) {
      finish(
          split,
          split.index() == 0
              ? new ConvergerInput.SweepFailed(split.sweep(), split.failure())
              : new ConvergerInput.ChunkFailed(split.sweep(), split.index(), split.failure()));
      return;
    }
    long began = System.nanoTime();
    try {
      finish(split, Failsafe.with(WHILE_AWAY).get(() -> compare(split)));
      if (split.routine()) {
        LockSupport.parkNanos(Math.min(System.nanoTime() - began, MAX_REST_NANOS));
      }
    } catch (LockstepException failure) {
      // A fresh look at the catalog tells whether the table was altered.
      sweeper.finish(split.pair());
      if (split.chunk().range().equals(KeyRange.ALL)) {
        finish(split, new ConvergerInput.SweepFailed(split.sweep(), failure.getMessage()));
      } else {
        retry(split, failure, RETRY_NANOS + System.nanoTime() - began);
      }
    } finally {
      if (split.chunk().isLast()) {
        sweeper.finish(split.pair());
      }
    }
  }

  private void retry(SweepSplit split, LockstepException failure, long delayNanos) {
    ConvergerInput failed =
        new ConvergerInput.ChunkFailed(split.sweep(), split.index(), failure.getMessage());
    post(
        output -> {
          output.collect(new TableInput(split.pair().id(), failed));
          retrying.add(split);
          askIfIdle();
        });
    schedule(
        () -> {
          if (isWanted(split)) {
            sweep(split);
          } else {
            finish(split, failed);
          }
        },
        delayNanos);
  }

  private boolean isWanted(SweepSplit split) {
    try (Ledger ledger = spec.openLedger()) {
      // After a restore the order is withdrawn for a moment, so only one that is replaced counts as
      // gone.
      return ledger.sweepOrders().stream()
              .noneMatch(
                  order ->
                      order.table().equals(split.pair().id())
                          && order.token() != split.sweep().token())
          && spec.tables(ledger, null).byId().containsKey(split.pair().id());
    }
  }

  /** Emits the chunk's suspects, and returns its last word. */
  private ConvergerInput compare(SweepSplit split) {
    PairDefinition definition = split.definition();
    TableSweep sweep =
        definition == null
            ? sweeper.sweep(split.pair(), split.sweep().attempt())
            : sweeper.sweep(split.pair(), split.sweep().attempt(), pair -> definition);
    if (!sweep.comparison().signature().equals(split.sweep().signature())) {
      return new ConvergerInput.SweepFailed(split.sweep(), "its catalog entry changed");
    }
    Set<Key> suspects = new LinkedHashSet<>();
    long rows =
        sweep.compare(
            split.chunk(),
            key -> {
              if (suspects.add(key) && suspects.size() == SUSPECTS_AT_ONCE) {
                emitSuspects(split, suspects);
              }
            });
    if (!suspects.isEmpty()) {
      emitSuspects(split, suspects);
    }
    return new ConvergerInput.ChunkSwept(
        split.sweep(),
        split.index(),
        split.chunk().isLast(),
        rows,
        sweeper.slowedBy().orElse(null));
  }

  private void emitSuspects(SweepSplit split, Set<Key> suspects) {
    TableInput batch =
        new TableInput(
            split.pair().id(), new ConvergerInput.Suspects(split.sweep(), List.copyOf(suspects)));
    suspects.clear();
    post(output -> output.collect(batch));
  }

  private void finish(SweepSplit split, ConvergerInput lastWord) {
    post(
        output -> {
          output.collect(new TableInput(split.pair().id(), lastWord));
          inHand.remove(split);
          retrying.remove(split);
          askIfIdle();
        });
  }

  private void askIfIdle() {
    if (inHand.size() == retrying.size()) {
      context.sendSplitRequest();
    }
  }

  private void post(Consumer<ReaderOutput<TableInput>> action) {
    try {
      outbox.put(0, action);
    } catch (InterruptedException closed) {
      throw new CancellationException();
    }
  }

  @Override
  public InputStatus pollNext(ReaderOutput<TableInput> output) {
    Consumer<ReaderOutput<TableInput>> action = outbox.poll();
    if (crash != null) {
      throw new IllegalStateException("a sweep failed", crash);
    }
    if (action == null) {
      return InputStatus.NOTHING_AVAILABLE;
    }
    action.accept(output);
    return InputStatus.MORE_AVAILABLE;
  }

  @Override
  public CompletableFuture<Void> isAvailable() {
    return outbox.getAvailabilityFuture();
  }

  @Override
  public List<SweepSplit> snapshotState(long checkpoint) {
    return List.copyOf(inHand);
  }

  @Override
  public void notifyNoMoreSplits() {}

  @Override
  public void close() {
    worker.shutdownNow();
    sweeper.close();
  }
}

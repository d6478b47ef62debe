package dev.lockstep.job.source;

import dev.failsafe.Failsafe;
import dev.failsafe.RetryPolicy;
import dev.lockstep.model.Key;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.UnavailableException;
import dev.lockstep.watch.WatchSpec;
import dev.lockstep.watch.converge.ConvergerInput;
import dev.lockstep.watch.converge.TableInput;
import dev.lockstep.watch.sweep.Sweeper;
import dev.lockstep.watch.sweep.TableSweep;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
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
 * hand.
 */
final class SweepReader implements SourceReader<TableInput, SweepSplit> {
  private static final int SUSPECTS_AT_ONCE = 1000;

  /**
   * Another reader may get a table's last chunk, so this one cannot always tell that it is done.
   */
  private static final int TABLES_KEPT = 16;

  private static final long MAX_REST_NANOS = TimeUnit.SECONDS.toNanos(5);
  private static final RetryPolicy<Long> WHILE_AWAY =
      RetryPolicy.<Long>builder()
          .handle(UnavailableException.class)
          .withDelay(Duration.ofSeconds(1))
          .withMaxRetries(-1)
          .build();

  private final SourceReaderContext context;
  private final Sweeper sweeper;
  private final ExecutorService worker =
      Executors.newSingleThreadExecutor(new ExecutorThreadFactory("lockstep-sweep"));
  private final FutureCompletingBlockingQueue<Consumer<ReaderOutput<TableInput>>> outbox =
      new FutureCompletingBlockingQueue<>(4);
  private final List<SweepSplit> inHand = new ArrayList<>();
  private volatile @Nullable Throwable crash;

  SweepReader(SourceReaderContext context, WatchSpec spec) {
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
    for (SweepSplit split : splits) {
      var unused =
          CompletableFuture.runAsync(() -> finish(split, sweep(split)), worker)
              .exceptionally(
                  failure -> {
                    crash = failure;
                    outbox.notifyAvailable();
                    return null;
                  });
    }
  }

  /** Emits the chunk's suspects, and returns its last word. */
  private ConvergerInput sweep(SweepSplit split) {
    if (split.failure() != null) {
      return new ConvergerInput.SweepFailed(split.sweep(), split.failure());
    }
    try {
      long began = System.nanoTime();
      long rows = Failsafe.with(WHILE_AWAY).get(() -> compare(split));
      if (split.routine()) {
        LockSupport.parkNanos(Math.min(System.nanoTime() - began, MAX_REST_NANOS));
      }
      return new ConvergerInput.ChunkSwept(
          split.sweep(), split.index(), split.chunk().isLast(), rows);
    } catch (LockstepException failure) {
      return new ConvergerInput.SweepFailed(split.sweep(), failure.getMessage());
    } finally {
      if (split.chunk().isLast()) {
        sweeper.finish(split.pair());
      }
    }
  }

  private long compare(SweepSplit split) {
    TableSweep sweep = sweeper.sweep(split.pair(), split.sweep().attempt());
    if (!sweep.comparison().signature().equals(split.sweep().signature())) {
      throw new LockstepException("its catalog entry changed");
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
    emitSuspects(split, suspects);
    return rows;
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
          askIfIdle();
        });
  }

  private void askIfIdle() {
    if (inHand.isEmpty()) {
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

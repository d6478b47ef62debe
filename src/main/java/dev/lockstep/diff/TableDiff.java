package dev.lockstep.diff;

import static java.util.Objects.requireNonNullElseGet;

import dev.lockstep.compare.Comparison;
import dev.lockstep.compare.Difference;
import dev.lockstep.diff.bisect.RowCounts;
import dev.lockstep.diff.lag.LagFilter;
import dev.lockstep.diff.lag.ReplicationWait;
import dev.lockstep.diff.resume.TableJournal;
import dev.lockstep.model.KeyRange;
import dev.lockstep.model.result.DiffSummary;
import dev.lockstep.model.result.Finding;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Compares one table: first its chunks, on a pool of threads, and later the keys that its {@link
 * LagFilter} has held back. The listener's lock guards the counts.
 *
 * <p>The thread of its {@link DiffRun} scans it, settles it and closes it, in that order.
 */
final class TableDiff implements AutoCloseable {
  /** Ends a chunk's reading from inside. */
  static final class Stopped extends RuntimeException {
    private static final long serialVersionUID = 1L;
  }

  /** Each batch costs a look at both servers' activity. */
  private static final int BATCH_DIFFERENCES = 2000;

  private static final long BATCH_BYTES = 4 << 20;

  private final ChunkComparer table;
  private final TableJournal journal;
  private final DiffListener listener;
  private final ReplicationWait replication;
  private final LagFilter lag;
  private final AtomicLong allowed;
  private final Map<Finding.Type, Long> counts = new EnumMap<>(Finding.Type.class);
  private final WholesaleDifferences wholesale;
  private RowCounts tally = RowCounts.NONE;
  private boolean stopped;

  /** {@code allowed} counts down the differences that the whole run may still report. */
  TableDiff(
      ChunkComparer table, TableJournal journal, LagFilter.Context context, AtomicLong allowed) {
    this.journal = journal;
    this.table = table;
    this.listener = context.listener();
    this.replication = context.replication();
    this.allowed = allowed;
    this.wholesale = new WholesaleDifferences(table.comparison());
    this.lag = new LagFilter(context, table.comparison(), this::report);
  }

  Comparison comparison() {
    return table.comparison();
  }

  /** Returns what cut it short, if anything did. No difference is reported afterwards. */
  @Nullable Throwable scan(int threads) {
    ExecutorService pool = Executors.newFixedThreadPool(threads);
    try {
      return scan(() -> compareChunks(new ExecutorCompletionService<>(pool), threads));
    } finally {
      pool.shutdownNow();
    }
  }

  /** The same, with the chunks compared elsewhere. */
  @Nullable Throwable scan(RemoteChunkWorkers workers, RemoteChunkWorkers.Assignment assignment) {
    return scan(
        () -> {
          if (!assignment.ranges().isEmpty()) {
            workers.compare(assignment, new RemoteResults());
          }
        });
  }

  private final class RemoteResults implements RemoteChunkWorkers.Results {
    private final Map<Long, Batch> batches = new HashMap<>();

    @Override
    public void found(long chunk, List<Difference> differences) {
      differences.forEach(batches.computeIfAbsent(chunk, Batch::new));
    }

    @Override
    public void finished(long chunk, KeyRange range, RowCounts rows) {
      requireNonNullElseGet(batches.remove(chunk), () -> new Batch(chunk)).finish(range, rows);
      count(rows);
    }
  }

  private @Nullable Throwable scan(Step step) {
    try {
      return attempt(
          () -> {
            journal.replay(this::replay);
            count(journal.finishedRows());
            step.run();
          });
    } finally {
      synchronized (listener) {
        listener.end();
      }
    }
  }

  private void replay(TableJournal.Batch batch) {
    if (!batch.settled()) {
      lag.offerStale(batch.differences());
      return;
    }
    for (Difference difference : batch.differences()) {
      if (comparison().tolerates(difference)) {
        tolerate(difference);
      } else {
        report(difference);
      }
    }
  }

  /** Reads again the keys that were held back. Returns what cut it short, if anything did. */
  @Nullable Throwable settle(Supplier<ReplicationWait.Goal> goal) {
    return attempt(() -> lag.settle(goal));
  }

  @FunctionalInterface
  private interface Step {
    void run() throws InterruptedException, ExecutionException;
  }

  private @Nullable Throwable attempt(Step step) {
    Throwable failure;
    try {
      step.run();
      return null;
    } catch (ExecutionException inChunk) {
      failure = inChunk.getCause();
    } catch (RuntimeException onThisThread) {
      failure = onThisThread;
    } catch (InterruptedException cancelled) {
      Thread.currentThread().interrupt();
      failure = cancelled;
    }
    synchronized (listener) {
      stopped = true;
    }
    return failure;
  }

  private void count(RowCounts chunk) {
    tally = tally.plus(chunk);
    synchronized (listener) {
      listener.progress(tally.sourceRows());
    }
  }

  /** Cuts chunks on this thread, one ahead of the pool. */
  private void compareChunks(ExecutorCompletionService<RowCounts> pool, int threads)
      throws InterruptedException, ExecutionException {
    Iterator<ChunkComparer.Numbered> chunks = table.chunks(journal.unread());
    int running = 0;
    while (chunks.hasNext() || running > 0) {
      if (chunks.hasNext() && running <= threads) {
        ChunkComparer.Numbered chunk = chunks.next();
        var unused = pool.submit(() -> compare(chunk));
        running++;
      } else {
        count(pool.take().get());
        running--;
      }
    }
  }

  private RowCounts compare(ChunkComparer.Numbered next) {
    Batch batch = new Batch(next.number());
    RowCounts rows = table.compare(next.chunk(), batch);
    batch.finish(next.chunk().range(), rows);
    return rows;
  }

  /** Gathers one chunk's differences, and never parts those of one key. */
  private final class Batch implements Consumer<Difference> {
    private final long chunk;
    private final List<Difference> differences = new ArrayList<>();
    private final List<Difference> tolerated = new ArrayList<>();
    private long bytes;

    Batch(long chunk) {
      this.chunk = chunk;
    }

    @Override
    public void accept(Difference difference) {
      boolean full =
          differences.size() >= Math.min(BATCH_DIFFERENCES, allowed.get()) || bytes >= BATCH_BYTES;
      if (full
          && (differences.isEmpty()
              || !differences.get(differences.size() - 1).key().equals(difference.key()))) {
        flush();
      }
      if (comparison().tolerates(difference)) {
        tolerate(difference);
        tolerated.add(difference);
      } else {
        differences.add(difference);
      }
      bytes += difference.weight();
    }

    void finish(KeyRange range, RowCounts rows) {
      flush();
      journal.finish(chunk, range, rows);
    }

    private void flush() {
      bytes = 0;
      if (!tolerated.isEmpty()) {
        journal.add(chunk, new TableJournal.Batch(tolerated, true));
        tolerated.clear();
      }
      if (differences.isEmpty()) {
        return;
      }
      synchronized (listener) {
        requireRunning();
      }
      journal.add(chunk, new TableJournal.Batch(differences, lag.offer(differences)));
      differences.clear();
      // These may be enough for --limit, in which case the rest of the table need not be read.
      if (lag.held() > allowed.get()) {
        lag.settle(replication::goal);
      }
    }
  }

  private void requireRunning() {
    if (stopped) {
      throw new Stopped();
    }
  }

  private void tolerate(Difference difference) {
    synchronized (listener) {
      requireRunning();
      listener.tolerated(difference);
    }
  }

  private void report(Difference difference) {
    synchronized (listener) {
      stopped |= allowed.get() == 0;
      requireRunning();
      stopped = !listener.difference(comparison(), difference);
      counts.merge(difference.kind(), 1L, Long::sum);
      allowed.decrementAndGet();
      wholesale.add(difference);
    }
  }

  /** Says which keys could not be judged, if any. */
  Optional<String> notCompared() {
    return lag.notCompared();
  }

  Optional<String> wholesaleNote() {
    return wholesale.note(counts());
  }

  /** A chunk that was cut short has not been counted, but for the rows that it has reported. */
  DiffSummary.Table counts() {
    RowCounts rows = tally.plus(lag.correction());
    long missing = counts.getOrDefault(Finding.Type.MISSING, 0L);
    long extra = counts.getOrDefault(Finding.Type.EXTRA, 0L);
    long changed = counts.getOrDefault(Finding.Type.CHANGED, 0L);
    return new DiffSummary.Table(
        comparison().table(),
        table.fingerprint(),
        Math.max(missing + changed, rows.sourceRows()),
        Math.max(extra + changed, rows.targetRows()),
        missing,
        extra,
        changed,
        counts.getOrDefault(Finding.Type.DUPLICATE, 0L),
        comparison().lacking().size());
  }

  @Override
  public void close() {
    lag.close();
  }
}

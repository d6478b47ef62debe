package dev.lockstep.stream;

import dev.lockstep.model.LockstepException;
import dev.lockstep.model.Position;
import dev.lockstep.model.StreamEvent;
import dev.lockstep.model.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Gathers a reader's events into batches, each with the cursor that follows it. */
public final class ChangeEventBatcher {
  /** Takes batches. */
  @FunctionalInterface
  public interface Sink {
    /** False if it has no room. */
    boolean offer(List<StreamEvent> events, ChangeLog.Cursor cursor) throws InterruptedException;
  }

  private static final Logger LOG = LoggerFactory.getLogger(ChangeEventBatcher.class);
  private static final int BATCH_EVENTS = 512;
  private static final int BATCH_BYTES = 1 << 20;
  private static final long PROGRESS_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

  /** Every table hears of each position. */
  private static final long PROGRESS_NANOS_PER_TABLE = 100_000;

  private static final long QUIET_NANOS = TimeUnit.SECONDS.toNanos(1);
  private static final long QUIET_PAUSE_MILLIS = 80;
  private static final long RETRY_MILLIS = 1000;

  private final ChangeLog.Reader reader;
  private final Sink sink;
  private final StreamPlan plan;

  /** Written by any thread; all the other fields belong to the reading thread. */
  private volatile boolean closed;

  private List<StreamEvent> batch = new ArrayList<>();
  private long batchBytes;
  private ChangeLog.Cursor cursor;
  private long announced;
  private long changedAt = System.nanoTime();
  private long progressNanos = PROGRESS_NANOS;
  private long announcedAt = System.nanoTime() - PROGRESS_NANOS;

  public ChangeEventBatcher(
      ChangeLog.Reader reader, ChangeLog.Cursor cursor, StreamPlan plan, Sink sink) {
    this.plan = plan;
    this.reader = reader;
    this.cursor = cursor;
    this.sink = sink;
  }

  /** Keeps the reader reading until this is closed. It outlasts the server's absence. */
  public void run() throws InterruptedException {
    while (!closed) {
      try {
        reader.read(this);
      } catch (LockstepException failure) {
        if (!closed) {
          LOG.warn("A stream is interrupted: {}", failure.getMessage());
          add(new StreamEvent.Interrupted(failure.getMessage()));
          announced = 0;
          handOver(() -> {});
          Thread.sleep(RETRY_MILLIS);
        }
      }
    }
  }

  public void close() {
    closed = true;
    reader.close();
    plan.close();
  }

  public boolean isClosed() {
    return closed;
  }

  /** Every transaction up to here is in the batch or has been handed over. */
  public ChangeLog.Cursor cursor() {
    return cursor;
  }

  /** Must be called only between transactions. */
  public void moveTo(ChangeLog.Cursor next) {
    cursor = next;
  }

  /** Starts afresh at a cursor that does not follow on from the present one. */
  public void skipTo(ChangeLog.Cursor next) {
    add(new StreamEvent.Gap());
    cursor = next;
    announced = 0;
  }

  /** Must be called only between transactions. The reader must carry these tables from then on. */
  public Optional<Set<TableName>> takeNewTables() {
    Optional<StreamPlan.Tables> tables = plan.newTables();
    if (tables.isPresent()) {
      add(tables.get().announcement());
      progressNanos =
          Math.max(PROGRESS_NANOS, PROGRESS_NANOS_PER_TABLE * tables.get().names().size());
      announced = 0;
    }
    return tables.map(StreamPlan.Tables::names);
  }

  public void add(StreamEvent event) {
    batch.add(event);
  }

  /**
   * Waits before the reader looks for more: so long, or longer if no table has been written for a
   * while.
   */
  public void pause(long millis) throws InterruptedException {
    Thread.sleep(System.nanoTime() - changedAt < QUIET_NANOS ? millis : QUIET_PAUSE_MILLIS);
  }

  /** Counts the bytes that were read for the batch, and says whether it should be flushed. */
  public boolean isFullAfter(long bytes) {
    batchBytes += bytes;
    return batch.size() >= BATCH_EVENTS || batchBytes >= BATCH_BYTES;
  }

  /**
   * Hands the batch over.
   *
   * @param notBefore the cursor is announced as reached only if its offset is at least this
   * @param waiting runs again and again while there is no room
   */
  public void flush(long notBefore, Runnable waiting) throws InterruptedException {
    if (cursor.offset() > announced
        && cursor.offset() >= notBefore
        && System.nanoTime() - announcedAt >= progressNanos) {
      add(new StreamEvent.Reached(new Position(cursor.offset())));
      announced = cursor.offset();
      announcedAt = System.nanoTime();
    }
    handOver(waiting);
  }

  private void handOver(Runnable waiting) throws InterruptedException {
    if (batch.stream().anyMatch(StreamEvent.OfTable.class::isInstance)) {
      changedAt = System.nanoTime();
    }
    List<StreamEvent> whole = closed || batch.isEmpty() ? List.of() : plan.complete(batch);
    while (!closed && !whole.isEmpty() && !sink.offer(whole, cursor)) {
      Thread.sleep(1);
      waiting.run();
    }
    batch = new ArrayList<>();
    batchBytes = 0;
  }
}

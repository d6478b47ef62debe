package dev.lockstep.connector.postgres;

import static java.util.Objects.requireNonNull;

import dev.lockstep.model.LockstepException;
import dev.lockstep.model.Position;
import dev.lockstep.model.StreamEvent;
import dev.lockstep.sql.Database;
import dev.lockstep.sql.Sql;
import java.nio.ByteBuffer;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.replication.LogSequenceNumber;
import org.postgresql.replication.PGReplicationStream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads a replication slot until it is stopped, through any number of connections.
 *
 * <ul>
 *   <li>It resumes only between transactions, because the rows of a {@code COPY} share a position.
 *   <li>It confirms only what has been checkpointed. That includes the positions of keep-alives, so
 *       no WAL piles up behind idle tables.
 *   <li>It holds a transaction back until queries can see it. The log has it earlier, as while the
 *       commit waits for a synchronous standby.
 *   <li>It leaves as soon as the server starts to shut down, since the server would wait for it.
 * </ul>
 */
final class SlotReader {
  /** Where the events go. */
  interface Outlet {
    /**
     * Takes events, after which reading may resume at {@code resumeAt}; false if it has no room.
     */
    boolean offer(List<StreamEvent> events, long resumeAt) throws InterruptedException;
  }

  private static final Logger LOG = LoggerFactory.getLogger(SlotReader.class);
  private static final int BATCH_EVENTS = 512;
  private static final int BATCH_BYTES = 1 << 20;
  private static final long PAUSE_MILLIS = 20;
  private static final long PROGRESS_NANOS = TimeUnit.MILLISECONDS.toNanos(100);
  private static final long UPKEEP_NANOS = TimeUnit.MILLISECONDS.toNanos(500);
  private static final long RETRY_MILLIS = 1000;

  private final Server server;
  private final String watch;

  private final Database database;

  /** Written by the task's thread; all the other fields belong to the reading thread. */
  private volatile long checkpointed;

  private volatile boolean stopped;

  private Outlet outlet = (events, position) -> false;
  private List<StreamEvent> batch = new ArrayList<>();
  private long batchBytes;

  /** Every transaction that ends here or earlier is in the batch or has been handed over. */
  private long resumeAt;

  /** {@code resumeAt} is 0 for a first start. */
  SlotReader(Server server, String watch, long resumeAt) {
    this.server = server;
    this.watch = watch;
    this.resumeAt = resumeAt;

    this.database = server.pool(1);
  }

  void confirm(long lsn) {
    checkpointed = lsn;
  }

  void stop() {
    stopped = true;
    database.close();
  }

  boolean isStopped() {
    return stopped;
  }

  void run(Outlet to) throws InterruptedException {
    outlet = to;
    PostgresCapture capture = new PostgresCapture(server, database, watch);
    boolean stuck = false;
    while (!stopped) {
      try {
        if (stuck) {
          capture.dropSlot();
          stuck = false;
        }
        new Session(capture).read();
      } catch (SQLException failure) {
        // The server cannot get past a value that is invalid in its own encoding. A new slot can.
        stuck = Server.isBadValue(failure);
        interrupted(server.explain(failure));
      } catch (LockstepException failure) {
        interrupted(failure);
      }
    }
  }

  private void interrupted(LockstepException failure) throws InterruptedException {
    if (stopped) {
      return;
    }
    LOG.warn("The {}'s stream is interrupted: {}", server.side(), failure.getMessage());
    batch.add(new StreamEvent.Interrupted(failure.getMessage()));
    while (!stopped && !handOver()) {
      Thread.sleep(PAUSE_MILLIS);
    }
    Thread.sleep(RETRY_MILLIS);
  }

  private boolean handOver() throws InterruptedException {
    if (!batch.isEmpty() && !outlet.offer(batch, resumeAt)) {
      return false;
    }
    batch = new ArrayList<>();
    batchBytes = 0;
    return true;
  }

  /** One connection's worth of reading. */
  private final class Session implements PgOutput.Listener {
    private final PostgresCapture capture;
    private @Nullable PGReplicationStream stream;
    private Snapshot snapshot;
    private boolean inTransaction;
    private long confirmed;
    private long announced;
    private long announcedAt = System.nanoTime() - PROGRESS_NANOS;
    private long keptUpAt = System.nanoTime();

    Session(PostgresCapture capture) {
      this.capture = capture;
      this.snapshot = look();
    }

    void read() throws SQLException, InterruptedException {
      // Closing the connection and not the stream spares a wait for all that the server has to
      // send.
      try (Connection connection = server.connectForReplication()) {
        capture.start();
        stream =
            connection
                .unwrap(PGConnection.class)
                .getReplicationAPI()
                .replicationStream()
                .logical()
                .withSlotName(capture.name())
                .withSlotOption("proto_version", 1)
                .withSlotOption("publication_names", capture.name())
                .withStartPosition(LogSequenceNumber.valueOf(startingPoint()))
                .withAutomaticFlush(false)
                .start();
        // Now that the slot is held, nobody can move it. Given a start that it has passed, the
        // server would skip ahead without a word.
        if (slot().confirmed() > resumeAt) {
          throw new LockstepException(
              "the slot "
                  + capture.name()
                  + " was moved by another reader. Give each watch a name of its own");
        }
        follow(stream);
      }
    }

    private long startingPoint() {
      PostgresCapture.Slot slot = slot();
      confirmed = slot.confirmed();
      if (resumeAt < slot.confirmed() || resumeAt > slot.written()) {
        batch.add(new StreamEvent.Gap());
        resumeAt = slot.confirmed();
      }
      return resumeAt;
    }

    private PostgresCapture.Slot slot() {
      return capture
          .slot()
          .orElseThrow(
              () ->
                  new LockstepException(
                      "the slot " + capture.name() + " was dropped, and will be made anew"));
    }

    private void follow(PGReplicationStream messages) throws SQLException, InterruptedException {
      PgOutput decoder = new PgOutput(this);
      while (!stopped) {
        ByteBuffer message = messages.readPending();
        if (message == null) {
          if (!inTransaction) {
            resumeAt = Math.max(resumeAt, messages.getLastReceiveLSN().asLong());
          }
          flush();
          Thread.sleep(PAUSE_MILLIS);
        } else {
          batchBytes += message.remaining();
          decoder.decode(message);
          if (batch.size() >= BATCH_EVENTS || batchBytes >= BATCH_BYTES) {
            flush();
          }
        }
        keepUp();
      }
    }

    @Override
    public void begin(int transaction) throws SQLException, InterruptedException {
      inTransaction = true;
      while (!snapshot.sees(transaction) && !stopped) {
        flush();
        Thread.sleep(PAUSE_MILLIS);
        snapshot = look();
        keepUp();
      }
    }

    @Override
    public void event(StreamEvent event) {
      batch.add(event);
    }

    @Override
    public void commit(long endLsn) {
      inTransaction = false;
      resumeAt = Math.max(resumeAt, endLsn);
    }

    private void flush() throws SQLException, InterruptedException {
      if (resumeAt > announced && System.nanoTime() - announcedAt >= PROGRESS_NANOS) {
        batch.add(new StreamEvent.Reached(new Position(resumeAt)));
        announced = resumeAt;
        announcedAt = System.nanoTime();
      }
      while (!stopped && !handOver()) {
        Thread.sleep(1);
        keepUp();
      }
    }

    /** Answers the server, and fails if it is shutting down or has become unsafe to read from. */
    private void keepUp() throws SQLException {
      if (System.nanoTime() - keptUpAt < UPKEEP_NANOS) {
        return;
      }
      keptUpAt = System.nanoTime();
      snapshot = look();
      if (!capture.isPublished()) {
        throw new LockstepException(
            "the publication " + capture.name() + " was dropped, and will be made anew");
      }
      long safe = checkpointed;
      confirmed = safe <= resumeAt ? Math.max(confirmed, safe) : confirmed;
      PGReplicationStream messages = requireNonNull(stream);
      messages.setFlushedLSN(LogSequenceNumber.valueOf(confirmed));
      messages.setAppliedLSN(LogSequenceNumber.valueOf(confirmed));
      messages.forceUpdateStatus();
    }

    private Snapshot look() {
      return database.one(
          Sql.of(
              "SELECT pg_current_snapshot()::text, current_setting('synchronous_standby_names')"),
          row -> {
            SynchronousStandbys.requireLeftOut(server.side(), row.getString(2));
            return Snapshot.parse(row.getString(1));
          });
    }
  }
}

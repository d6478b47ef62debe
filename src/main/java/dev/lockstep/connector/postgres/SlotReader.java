package dev.lockstep.connector.postgres;

import static java.util.Objects.requireNonNull;

import dev.lockstep.model.LockstepException;
import dev.lockstep.model.LogPlace;
import dev.lockstep.model.Position;
import dev.lockstep.model.StreamEvent;
import dev.lockstep.model.TableName;
import dev.lockstep.sql.Sql;
import dev.lockstep.sql.connection.Database;
import dev.lockstep.stream.ChangeEventBatcher;
import dev.lockstep.stream.ChangeLog;
import java.nio.ByteBuffer;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.replication.LogSequenceNumber;
import org.postgresql.replication.PGReplicationStream;

/**
 * Reads a replication slot.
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
final class SlotReader implements ChangeLog.Reader {
  private static final String UNDEFINED_OBJECT = "42704";
  private static final long PAUSE_MILLIS = 20;
  private static final long UPKEEP_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

  private final PostgresDriver server;
  private final Database database;
  private final PostgresCapture capture;
  private Set<TableName> tables;

  /** Written by the task's thread; all the other fields belong to the reading thread. */
  private volatile long checkpointed;

  /**
   * The server cannot get past a value that is invalid in its own encoding. Nor can it get past a
   * time at which the publication did not exist.
   */
  private boolean stuck;

  SlotReader(PostgresDriver server, String watch, Set<TableName> tables) {
    this.tables = tables;
    this.server = server;
    this.database = new Database(server, 1);
    this.capture = new PostgresCapture(server, database, watch);
  }

  @Override
  public void confirm(ChangeLog.Cursor cursor) {
    checkpointed = cursor.offset();
  }

  @Override
  public void close() {
    database.close();
  }

  @Override
  public void read(ChangeEventBatcher batcher) throws InterruptedException {
    tables = batcher.takeNewTables().orElse(tables);
    if (stuck) {
      capture.skipBacklog();
      stuck = false;
    }
    try {
      new Session(batcher).read();
    } catch (SQLException failure) {
      stuck =
          PostgresDriver.isBadValue(failure)
              || (UNDEFINED_OBJECT.equals(failure.getSQLState()) && capture.exists());
      throw server.explain(failure);
    }
  }

  /** One connection's worth of reading. */
  private final class Session implements PgOutputDecoder.Listener {
    private final ChangeEventBatcher batcher;
    private @Nullable PGReplicationStream stream;
    private TransactionSnapshot snapshot;
    private boolean inTransaction;
    private LogPlace place = LogPlace.NONE;
    private @Nullable TableName described;
    private long confirmed;
    private long keptUpAt = System.nanoTime();

    Session(ChangeEventBatcher batcher) {
      this.batcher = batcher;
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
                .withSlotOption(
                    "publication_names", Sql.quote(capture.publicationName()).replace("'", "''"))
                .withStartPosition(LogSequenceNumber.valueOf(startingPoint()))
                .withAutomaticFlush(false)
                .start();
        // Now that the slot is held, nobody can move it. Given a start that it has passed, the
        // server would skip ahead without a word.
        if (slot().confirmed() > resumeAt()) {
          throw new LockstepException(
              "the slot "
                  + capture.name()
                  + " was moved by another reader. Give each watch a name of its own");
        }
        follow(stream);
      }
    }

    private long resumeAt() {
      return batcher.cursor().offset();
    }

    private void advanceTo(long lsn) {
      batcher.moveTo(new ChangeLog.Cursor(Math.max(resumeAt(), lsn), 0));
    }

    private long startingPoint() {
      PostgresCapture.Slot slot = slot();
      confirmed = slot.confirmed();
      if (resumeAt() < slot.confirmed() || resumeAt() > slot.written()) {
        batcher.skipTo(new ChangeLog.Cursor(slot.confirmed(), 0));
      }
      return resumeAt();
    }

    private PostgresCapture.Slot slot() {
      return capture
          .slot()
          .orElseThrow(
              () ->
                  new LockstepException(
                      "the slot " + capture.name() + " was dropped, and must be made anew"));
    }

    private void follow(PGReplicationStream messages) throws SQLException, InterruptedException {
      PgOutputDecoder decoder = new PgOutputDecoder(this);
      while (!batcher.isClosed()) {
        ByteBuffer message = messages.readPending();
        if (message == null) {
          if (!inTransaction) {
            advanceTo(messages.getLastReceiveLSN().asLong());
            tables = batcher.takeNewTables().orElse(tables);
          }
          flush();
          batcher.pause(PAUSE_MILLIS);
        } else {
          int bytes = message.remaining();
          decoder.decode(message);
          if (batcher.isFullAfter(bytes)) {
            flush();
          }
        }
        keepUp();
      }
    }

    @Override
    public void begin(int transaction, long commitLsn) throws InterruptedException {
      inTransaction = true;
      place = new LogPlace(new Position(commitLsn + 1), Integer.toUnsignedLong(transaction), 0);
      while (!snapshot.sees(transaction) && !batcher.isClosed()) {
        flush();
        Thread.sleep(PAUSE_MILLIS);
        snapshot = look();
        keepUp();
      }
    }

    @Override
    public void event(StreamEvent event) {
      // Only watched tables are published, so this one was written while its schema had another
      // name.
      if (event instanceof StreamEvent.ColumnLayout layout
          && !tables.contains(layout.table())
          && !isProvidedMember(layout.table())) {
        tables.stream()
            .filter(table -> table.name().equals(layout.table().name()))
            .forEach(table -> batcher.add(new StreamEvent.Truncated(table)));
      }
      // The server describes a partition just before the first change that comes through it.
      if (event instanceof StreamEvent.Change change
          && described != null
          && !described.equals(change.table())) {
        sweepPassedBy(described, change.table());
      }
      described = event instanceof StreamEvent.ColumnLayout layout ? layout.table() : null;
      batcher.add(
          event instanceof StreamEvent.Change change
              ? change.at(Position.NONE, nextPlace())
              : event);
    }

    /**
     * A provided publication may carry tables that are not watched, and have the names of some that
     * are.
     */
    private boolean isProvidedMember(TableName table) {
      return capture.providedPublication().isPresent()
          && !database
              .list(PostgresCatalog.about(List.of(table), "SELECT FROM wanted"), row -> true)
              .isEmpty();
    }

    /**
     * A partition that has come and gone while nobody looked at the catalog leaves no other trace.
     * Nor does a watched table whose changes went under a parent's name for a while.
     */
    private void sweepPassedBy(TableName partition, TableName publishedAs) {
      List<TableName> parents =
          database.list(
              PostgresCatalog.about(
                  List.of(partition),
                  "SELECT nspname, relname FROM ancestor JOIN pg_class USING (oid)"
                      + " JOIN pg_namespace s ON s.oid = relnamespace"),
              row -> new TableName(row.getString(1), row.getString(2)));
      if (!parents.contains(publishedAs)) {
        batcher.add(new StreamEvent.Truncated(publishedAs));
      }
      Stream.concat(Stream.of(partition), parents.stream())
          .filter(table -> tables.contains(table) && !table.equals(publishedAs))
          .forEach(table -> batcher.add(new StreamEvent.Truncated(table)));
    }

    /** Rows that share a record of the log are known to be carried only once a later one is. */
    private LogPlace nextPlace() {
      long lsn = requireNonNull(stream).getLastReceiveLSN().asLong();
      place = new LogPlace(place.commit(), place.transaction(), lsn > place.step() ? lsn : lsn + 1);
      return place;
    }

    @Override
    public void commit(long endLsn) {
      inTransaction = false;
      advanceTo(endLsn);
      tables = batcher.takeNewTables().orElse(tables);
    }

    private void flush() throws InterruptedException {
      batcher.flush(0, this::keepUp);
    }

    /** Answers the server, and fails if it is shutting down or has become unsafe to read from. */
    private void keepUp() {
      if (System.nanoTime() - keptUpAt < UPKEEP_NANOS) {
        return;
      }
      keptUpAt = System.nanoTime();
      snapshot = look();
      if (!capture.isPublished()) {
        throw new LockstepException(
            "the publication " + capture.publicationName() + " was dropped, and must be made anew");
      }
      long safe = checkpointed;
      confirmed = safe <= resumeAt() ? Math.max(confirmed, safe) : confirmed;
      PGReplicationStream messages = requireNonNull(stream);
      messages.setFlushedLSN(LogSequenceNumber.valueOf(confirmed));
      messages.setAppliedLSN(LogSequenceNumber.valueOf(confirmed));
      try {
        messages.forceUpdateStatus();
      } catch (SQLException failure) {
        throw server.explain(failure);
      }
    }

    private TransactionSnapshot look() {
      return database.one(
          Sql.of(
              "SELECT pg_current_snapshot()::text, current_setting('synchronous_standby_names')"),
          row -> {
            SynchronousStandbys.requireLeftOut(server.side(), row.getString(2));
            return TransactionSnapshot.parse(row.getString(1));
          });
    }
  }
}

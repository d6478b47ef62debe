package dev.lockstep.connector.mysql;

import dev.lockstep.model.LockstepException;
import dev.lockstep.model.Position;
import dev.lockstep.model.StreamEvent;
import dev.lockstep.model.TableName;
import dev.lockstep.sql.connection.Database;
import dev.lockstep.stream.ChangeEventBatcher;
import dev.lockstep.stream.ChangeLog;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/**
 * Reads a binlog.
 *
 * <ul>
 *   <li>It resumes only between transactions, and only in the file that it left: one that was
 *       purged, or another server's of the same name, is a gap.
 *   <li>It holds a transaction back until queries can see it. The binlog has it earlier, as while
 *       the commit waits for a semisynchronous replica.
 * </ul>
 */
final class BinlogReader implements ChangeLog.Reader {
  private static final int ROTATE = 4;
  private static final int FORMAT = 15;
  private static final Set<Integer> HEARTBEATS = Set.of(27, 41);
  private static final int CHECKSUM_BYTES = 4;
  private static final int FIRST_EVENT = 4;
  private static final long PAUSE_MILLIS = 5;
  private static final long FLUSH_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

  private static final long IDLE_CHECK_NANOS = TimeUnit.MILLISECONDS.toNanos(200);
  private static final int MAX_IDLE_CHECKS = 10;

  private final MySqlDriver server;
  private Set<TableName> tables;
  private final Database database;
  private final ReplicationInfo binlog;
  private boolean lost;

  BinlogReader(MySqlDriver server, Set<TableName> tables) {
    this.server = server;
    this.tables = tables;
    this.database = new Database(server, 1);
    this.binlog = new ReplicationInfo(database);
  }

  @Override
  public void close() {
    database.close();
  }

  @Override
  public void read(ChangeEventBatcher batcher) throws InterruptedException {
    ReplicationInfo.Status status =
        binlog
            .status()
            .orElseThrow(
                () ->
                    new LockstepException(
                        "the "
                            + server.side()
                            + " has no binlog, or the user may not read it. Run lockstep doctor"));
    boolean mariaDb = ServerVersion.of(database).mariaDb();
    tables = batcher.takeNewTables().orElse(tables);
    if (lost
        || batcher.cursor().offset() == 0
        || batcher.cursor().offset() > status.end().offset()) {
      batcher.skipTo(
          new ChangeLog.Cursor(
              mariaDb ? binlog.committed() : onceVisible(status.end(), batcher), 0));
      lost = false;
    }
    ChangeLog.Cursor start = batcher.cursor();
    if (ReplicationInfo.offsetOf(start.offset()) >>> Integer.SIZE != 0) {
      // A request cannot name so large an offset, but a file ends with the transaction that fills
      // it.
      start = new ChangeLog.Cursor(ReplicationInfo.nextFile(start.offset()) + FIRST_EVENT, 0);
    }
    try (BinlogDump dump =
        new BinlogDump(
            server, status.fileAt(start.offset()), ReplicationInfo.offsetOf(start.offset()))) {
      new Session(batcher, start, mariaDb).follow(dump);
    } catch (SQLException failure) {
      lost = failure.getErrorCode() == BinlogDump.CANNOT_READ;
      throw lost
          ? new LockstepException(
              "the "
                  + server.side()
                  + "'s binlog no longer holds what the stream needs, so it starts anew",
              failure)
          : server.explain(failure);
    }
  }

  /** Waits until a sweep would see every transaction that lies before the position. */
  private long onceVisible(Position position, ChangeEventBatcher batcher)
      throws InterruptedException {
    Set<String> uncommitted = binlog.uncommittedGtids();
    while (!uncommitted.isEmpty() && !batcher.isClosed()) {
      Thread.sleep(PAUSE_MILLIS);
      uncommitted.retainAll(binlog.uncommittedGtids());
    }
    return position.offset();
  }

  /** One connection's worth of reading. */
  private final class Session {
    private final ChangeEventBatcher batcher;
    private final boolean mariaDb;
    private final TableMaps maps;
    private final BinlogTransactions transactions;
    private final List<StreamEvent> events = new ArrayList<>();
    private final Set<String> gtids = new HashSet<>();
    private ChangeLog.Cursor cursor;
    private long file;
    private long offset;
    private long mark;
    private int checksumBytes;
    private final DebeziumOffsets places = new DebeziumOffsets();

    /** Where the last transaction began that has an event in the batch. */
    private long lastBegun;

    private long flushedAt = System.nanoTime();
    private long idleSince = System.nanoTime();

    /** Checks in a row at which the log had more than the server was sending. */
    private int checksBehind;

    Session(ChangeEventBatcher batcher, ChangeLog.Cursor start, boolean mariaDb) {
      this.batcher = batcher;
      this.cursor = start;
      this.mariaDb = mariaDb;
      this.maps = new TableMaps(database, new MySqlCatalog(server.side(), database), tables);
      this.transactions = new BinlogTransactions(maps, this::add);
    }

    void follow(BinlogDump dump) throws SQLException, InterruptedException {
      while (!batcher.isClosed()) {
        BinlogBuffer event = dump.next();
        boolean full = batcher.isFullAfter(event.remaining());
        EventHeader header = EventHeader.read(event);
        if (!HEARTBEATS.contains(header.type())) {
          idleSince = System.nanoTime();
          checksBehind = 0;
        } else if (System.nanoTime() - idleSince >= IDLE_CHECK_NANOS) {
          checkIdle();
        }
        if (header.type() == FORMAT) {
          format(header, event);
        } else if (header.type() == ROTATE) {
          event.skip(Long.BYTES);
          file = ReplicationInfo.position(event.text(event.remaining() - checksumBytes), 0);
          offset = 0;
        } else if (!HEARTBEATS.contains(header.type())) {
          transactions.decode(header, event.slice(event.remaining() - checksumBytes));
          places.endEvent(header, file + offset, transactions.isOpen());
          pass(header);
        }
        if (full
            || System.nanoTime() - flushedAt >= FLUSH_NANOS
            || HEARTBEATS.contains(header.type())) {
          flush();
        }
      }
    }

    /** After a reset, a server may go on sending heartbeats for the file that it has deleted. */
    private void checkIdle() {
      long end = binlog.status().map(status -> status.end().offset()).orElse(0L);
      checksBehind = end > cursor.offset() ? checksBehind + 1 : 0;
      idleSince = System.nanoTime();
      lost = end < cursor.offset();
      if (lost || checksBehind == MAX_IDLE_CHECKS) {
        throw new LockstepException(
            "the " + server.side() + "'s binlog has left the stream behind, as after a reset");
      }
    }

    /**
     * Each file begins with this event, and it is sent again to a reader that starts further on.
     */
    private void format(EventHeader header, BinlogBuffer body) {
      checksumBytes =
          body.from(body.remaining() - CHECKSUM_BYTES - 1).oneByte() == 1 ? CHECKSUM_BYTES : 0;
      long made = header.seconds() << Integer.SIZE | header.serverId();
      if (mark == 0 && cursor.mark() != 0 && cursor.mark() != made) {
        lost = true;
        throw new LockstepException(
            "the "
                + server.side()
                + "'s binlog is another than the stream was reading, so it starts anew");
      }
      if (mark == 0) {
        cursor = new ChangeLog.Cursor(cursor.offset(), made);
      }
      mark = made;
      pass(header);
    }

    private void pass(EventHeader header) {
      if (header.isInFile()) {
        // The header has only the low 32 bits of the offset.
        offset += (header.end() - offset) & 0xffff_ffffL;
        if (!transactions.isOpen() && file + offset > cursor.offset()) {
          cursor = new ChangeLog.Cursor(file + offset, mark);
        }
      }
    }

    private void add(StreamEvent event) {
      events.add(
          event instanceof StreamEvent.Change change
              ? change.at(new Position(cursor.offset()), places.nextRow(file + offset))
              : event);
      if (lastBegun != cursor.offset()) {
        lastBegun = cursor.offset();
        transactions.gtid().ifPresent(gtids::add);
      }
    }

    private void flush() throws InterruptedException {
      while (!events.isEmpty() && !isVisible()) {
        if (batcher.isClosed()) {
          return;
        }
        Thread.sleep(PAUSE_MILLIS);
      }
      events.forEach(batcher::add);
      events.clear();
      gtids.clear();
      batcher.moveTo(cursor);
      if (!transactions.isOpen()) {
        batcher
            .takeNewTables()
            .ifPresent(
                all -> {
                  tables = all;
                  transactions.watch(all);
                });
      }
      batcher.flush(maps.trustedFrom(), () -> {});
      flushedAt = System.nanoTime();
    }

    private boolean isVisible() {
      return mariaDb
          ? binlog.committed() > lastBegun
          : gtids.isEmpty() || binlog.hasExecuted(String.join(",", gtids));
    }
  }
}

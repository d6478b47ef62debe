package dev.lockstep.connector.mysql;

import dev.lockstep.model.LockstepException;
import dev.lockstep.model.Position;
import dev.lockstep.model.StreamEvent;
import dev.lockstep.model.TableName;
import dev.lockstep.sql.connection.Database;
import dev.lockstep.stream.ChangeLog;
import dev.lockstep.stream.Outlet;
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
  private static final int MOST_IDLE_CHECKS = 10;

  private final Server server;
  private final Set<TableName> tables;
  private final Database database;
  private final Binlog binlog;
  private boolean lost;

  BinlogReader(Server server, Set<TableName> tables) {
    this.server = server;
    this.tables = tables;
    this.database = new Database(server, 1);
    this.binlog = new Binlog(database);
  }

  @Override
  public void close() {
    database.close();
  }

  @Override
  public void read(Outlet outlet) throws InterruptedException {
    Binlog.Status status =
        binlog
            .status()
            .orElseThrow(
                () ->
                    new LockstepException(
                        "the "
                            + server.side()
                            + " has no binlog, or the user may not read it. Run lockstep doctor"));
    boolean mariaDb = Version.of(database).mariaDb();
    if (lost || outlet.cursor().offset() == 0 || outlet.cursor().offset() > status.end().offset()) {
      outlet.skipTo(
          new ChangeLog.Cursor(
              mariaDb ? binlog.committed() : onceVisible(status.end(), outlet), 0));
      lost = false;
    }
    ChangeLog.Cursor start = outlet.cursor();
    if (Binlog.offsetOf(start.offset()) >>> Integer.SIZE != 0) {
      // A request cannot name so large an offset, but a file ends with the transaction that fills
      // it.
      start = new ChangeLog.Cursor(Binlog.nextFile(start.offset()) + FIRST_EVENT, 0);
    }
    try (BinlogDump dump =
        new BinlogDump(server, status.fileAt(start.offset()), Binlog.offsetOf(start.offset()))) {
      new Session(outlet, start, mariaDb).follow(dump);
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
  private long onceVisible(Position position, Outlet outlet) throws InterruptedException {
    Set<String> uncommitted = binlog.uncommittedGtids();
    while (!uncommitted.isEmpty() && !outlet.isClosed()) {
      Thread.sleep(PAUSE_MILLIS);
      uncommitted.retainAll(binlog.uncommittedGtids());
    }
    return position.offset();
  }

  /** One connection's worth of reading. */
  private final class Session {
    private final Outlet outlet;
    private final boolean mariaDb;
    private final TableMaps maps;
    private final Transactions transactions;
    private final List<StreamEvent> events = new ArrayList<>();
    private final Set<String> gtids = new HashSet<>();
    private ChangeLog.Cursor cursor;
    private long file;
    private long offset;
    private long mark;
    private int checksumBytes;

    /** Where the last transaction began that has an event in the batch. */
    private long lastBegun;

    private long flushedAt = System.nanoTime();
    private long idleSince = System.nanoTime();

    /** Checks in a row at which the log had more than the server was sending. */
    private int checksBehind;

    Session(Outlet outlet, ChangeLog.Cursor start, boolean mariaDb) {
      this.outlet = outlet;
      this.cursor = start;
      this.mariaDb = mariaDb;
      this.maps = new TableMaps(database, new Catalog(server.side(), database), tables);
      this.transactions = new Transactions(maps, this::add);
    }

    void follow(BinlogDump dump) throws SQLException, InterruptedException {
      while (!outlet.isClosed()) {
        Bytes event = dump.next();
        boolean full = outlet.isFullAfter(event.remaining());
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
          file = Binlog.position(event.text(event.remaining() - checksumBytes), 0);
          offset = 0;
        } else if (!HEARTBEATS.contains(header.type())) {
          transactions.decode(header, event.slice(event.remaining() - checksumBytes));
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
      if (lost || checksBehind == MOST_IDLE_CHECKS) {
        throw new LockstepException(
            "the " + server.side() + "'s binlog has left the stream behind, as after a reset");
      }
    }

    /**
     * Each file begins with this event, and it is sent again to a reader that starts further on.
     */
    private void format(EventHeader header, Bytes body) {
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
              ? change.inTransactionAt(new Position(cursor.offset()))
              : event);
      if (lastBegun != cursor.offset()) {
        lastBegun = cursor.offset();
        transactions.gtid().ifPresent(gtids::add);
      }
    }

    private void flush() throws InterruptedException {
      while (!events.isEmpty() && !isVisible()) {
        if (outlet.isClosed()) {
          return;
        }
        Thread.sleep(PAUSE_MILLIS);
      }
      events.forEach(outlet::add);
      events.clear();
      gtids.clear();
      outlet.moveTo(cursor);
      outlet.flush(maps.trustedFrom(), () -> {});
      flushedAt = System.nanoTime();
    }

    private boolean isVisible() {
      return mariaDb
          ? binlog.committed() > lastBegun
          : gtids.isEmpty() || binlog.hasExecuted(String.join(",", gtids));
    }
  }
}

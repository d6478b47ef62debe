package dev.lockstep.watch.ledger;

import dev.lockstep.model.result.TableStatus;
import dev.lockstep.model.result.WatchStatus;
import dev.lockstep.report.EnumSpelling;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * The watch's totals over time, for charts. They are kept in two rings of entries, so they take the
 * same room however long it runs: one of the last hour, and one of the whole retention.
 */
public final class StatusHistory {
  /** The worst figures of a span of time that ends at {@code at}. */
  public record Point(long at, long open, long inDoubt, long lagSeconds) {
    static Point of(WatchStatus status, long at) {
      return new Point(
          at,
          status.total(TableStatus::open),
          status.total(TableStatus::inDoubt),
          status.tables().stream().mapToLong(TableStatus::lagSeconds).max().orElse(0));
    }

    Point worst(Point later) {
      return new Point(
          later.at,
          Math.max(open, later.open),
          Math.max(inDoubt, later.inDoubt),
          Math.max(lagSeconds, later.lagSeconds));
    }
  }

  /** The two rings. */
  public enum Span {
    HOUR,
    RETENTION;

    /** The time between two points. */
    public long stepMillis(Duration retention) {
      return Math.max(RECORD_MILLIS, this == HOUR ? 0 : retention.toMillis() / POINTS);
    }
  }

  /** Turns statuses into the entries of both rings. */
  public static final class Recorder {
    private final Duration retention;
    private final Map<Span, Point> worst = new EnumMap<>(Span.class);

    public Recorder(Duration retention) {
      this.retention = retention;
    }

    /** Called at least once a second. */
    public List<LedgerEntry> record(WatchStatus status, long now) {
      List<LedgerEntry> entries = new ArrayList<>();
      for (Span span : Span.values()) {
        long step = span.stepMillis(retention);
        Point last = worst.get(span);
        if (last != null && last.at / RECORD_MILLIS != now / RECORD_MILLIS) {
          entries.add(
              new LedgerEntry(
                  "history",
                  EnumSpelling.of(span) + " " + last.at / step % POINTS,
                  "",
                  EnumSpelling.of(span),
                  last.open + " " + last.inDoubt + " " + last.lagSeconds,
                  last.at));
        }
        Point point = Point.of(status, now);
        worst.put(span, last != null && last.at / step == now / step ? last.worst(point) : point);
      }
      return entries;
    }
  }

  private static final int POINTS = 720;
  private static final long RECORD_MILLIS = 5000;

  private final LedgerConnection database;

  StatusHistory(LedgerConnection database) {
    this.database = database;
  }

  /** Oldest first. */
  public List<Point> points(Span span, Duration retention, long now) {
    return database.query(
        "SELECT written_at, body FROM entries WHERE type = 'history' AND state = ? AND written_at >"
            + " ? ORDER BY written_at",
        row -> {
          long[] figures =
              Stream.of(row.getString(2).split(" ")).mapToLong(Long::parseLong).toArray();
          return new Point(row.getLong(1), figures[0], figures[1], figures[2]);
        },
        EnumSpelling.of(span),
        now - POINTS * span.stepMillis(retention));
  }
}

package dev.lockstep.watch.ledger;

import dev.lockstep.model.result.Evidence;
import dev.lockstep.model.result.Reason;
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
  /** The worst figures of the time between {@code from} and {@code at}. */
  public record Point(long from, long at, long open, long inDoubt, long lagSeconds) {
    /** The lag where no table has a measure of it. */
    public static final long UNKNOWN = -1;

    static Point of(WatchStatus status, long at) {
      return new Point(
          at,
          at,
          status.total(TableStatus::open),
          status.total(TableStatus::inDoubt),
          status.tables().stream()
              .filter(table -> table.evidence() != null && table.evidence() != Evidence.TIMEOUT)
              .mapToLong(TableStatus::lagSeconds)
              .max()
              .orElse(UNKNOWN));
    }

    Point worst(Point later) {
      return new Point(
          from,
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

    private Recorder(Duration retention) {
      this.retention = retention;
    }

    /** Called at least once a second. Nothing is recorded until some table has reported. */
    public List<LedgerEntry> record(WatchStatus status, long now) {
      List<LedgerEntry> entries = new ArrayList<>();
      if (status.tables().stream().allMatch(table -> Reason.STARTING.equals(table.reason()))) {
        return entries;
      }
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
                  last.open + " " + last.inDoubt + " " + last.lagSeconds + " " + last.from,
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

  /** It goes on from the last points, so that a restart loses no peak of the present step. */
  public Recorder recorder(Duration retention, long now) {
    Recorder recorder = new Recorder(retention);
    for (Span span : Span.values()) {
      points(span, retention, now).forEach(point -> recorder.worst.put(span, point));
    }
    return recorder;
  }

  /** Oldest first. */
  public List<Point> points(Span span, Duration retention, long now) {
    return database.query(
        "SELECT written_at, body FROM entries WHERE type = 'history' AND state = ? AND written_at >"
            + " ? ORDER BY written_at",
        row -> {
          long[] figures =
              Stream.of(row.getString(2).split(" ")).mapToLong(Long::parseLong).toArray();
          long at = row.getLong(1);
          // A point of format 1 does not say when it began.
          long from = figures.length > 3 ? figures[3] : at - at % span.stepMillis(retention);
          return new Point(from, at, figures[0], figures[1], figures[2]);
        },
        EnumSpelling.of(span),
        now - POINTS * span.stepMillis(retention));
  }
}

package dev.lockstep.connector.mysql;

import dev.lockstep.model.LogPlace;
import dev.lockstep.model.Position;
import java.util.Map;
import org.apache.commons.lang3.math.NumberUtils;

/**
 * Places in a binlog as Debezium records them. Inside a transaction, that is where its {@code
 * BEGIN} is, how many events have ended since, and how many rows of the present one are sent.
 */
final class DebeziumOffsets {
  private long begin;
  private long events;
  private long rows;

  static LogPlace placeOf(Map<String, String> offset) {
    if (!offset.containsKey("file") || !offset.containsKey("pos")) {
      return LogPlace.NONE;
    }
    long position = ReplicationInfo.position(offset.get("file"), Long.parseLong(offset.get("pos")));
    return new LogPlace(
        new Position(position),
        position,
        step(NumberUtils.toLong(offset.get("event")), NumberUtils.toLong(offset.get("row"))));
  }

  private static long step(long events, long rows) {
    return events << Integer.SIZE | rows;
  }

  /** The place of the next row of the event that begins here. */
  LogPlace nextRow(long eventStart) {
    return new LogPlace(new Position(eventStart + 1), begin, step(events, ++rows));
  }

  void endEvent(EventHeader header, long eventStart, boolean inTransaction) {
    rows = 0;
    if (!inTransaction) {
      begin = 0;
    } else if (begin == 0 && header.type() == BinlogTransactions.QUERY) {
      begin = eventStart;
      events = 0;
    }
    events++;
  }
}

package dev.lockstep.connector.postgres;

import dev.lockstep.model.LockstepException;
import dev.lockstep.model.LogPlace;
import dev.lockstep.model.Position;
import dev.lockstep.sql.Sql;
import dev.lockstep.sql.connection.Database;
import java.util.Map;
import java.util.Optional;
import org.apache.commons.lang3.math.NumberUtils;
import org.postgresql.replication.LogSequenceNumber;

/** Positions in the WAL as Debezium and other pipelines record them. */
final class DebeziumOffsets {
  private static final String SLOT =
      """
      SELECT current_database(), EXISTS (SELECT FROM pg_replication_slots WHERE slot_name = ? AND database = current_database())
      """;

  private DebeziumOffsets() {}

  static Position parsePosition(String text) {
    if (text.matches("\\p{XDigit}{1,8}/\\p{XDigit}{1,8}")) {
      return new Position(LogSequenceNumber.valueOf(text).asLong());
    } else if (text.matches("\\d{1,18}")) {
      return new Position(Long.parseLong(text));
    }
    throw new LockstepException(
        "it must be an LSN, as in 16/B374D848, or the same as a whole number");
  }

  /**
   * An offset names the last change that was sent and the commit before it, or else where the
   * snapshot was taken.
   */
  static LogPlace placeOf(Map<String, String> offset) {
    long lsn = NumberUtils.toLong(offset.get("lsn"));
    return offset.containsKey("snapshot") && !offset.containsKey("lsn_proc")
        ? LogPlace.after(new Position(lsn))
        : new LogPlace(
            new Position(NumberUtils.toLong(offset.get("lsn_commit"))),
            NumberUtils.toLong(offset.get("txId")) & 0xffff_ffffL,
            lsn);
  }

  static Optional<String> whyNotReadBy(Database database, Map<String, String> settings) {
    if (!settings.getOrDefault("connector.class", "").matches(".*Postgres(Connector)?")) {
      return Optional.of("it is not Debezium's connector for PostgreSQL");
    }
    String slot = settings.getOrDefault("slot.name", "debezium");
    return database.one(
        Sql.of(SLOT, slot),
        row -> {
          String read = settings.getOrDefault("database.dbname", row.getString(1));
          return !read.equals(row.getString(1))
              ? Optional.of("it reads the database " + read)
              : row.getBoolean(2)
                  ? Optional.<String>empty()
                  : Optional.of("its slot " + slot + " is not on the source");
        });
  }
}

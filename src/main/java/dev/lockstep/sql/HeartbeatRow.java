package dev.lockstep.sql;

import dev.lockstep.model.LockstepException;
import dev.lockstep.model.Position;
import dev.lockstep.model.Side;
import dev.lockstep.model.TableName;
import dev.lockstep.spi.replication.DoctorAdvice;
import dev.lockstep.spi.replication.Heartbeat;
import dev.lockstep.sql.connection.Database;
import java.sql.SQLException;
import java.util.List;

/**
 * One watch's row in a heartbeat table that the user has made.
 *
 * @param column the quoted name of the column that holds the position
 */
public record HeartbeatRow(
    Side side, Database database, Dialect dialect, TableName table, String column, String watch)
    implements Heartbeat {

  @Override
  public List<DoctorAdvice> examine() {
    try {
      read();
      if (side == Side.SOURCE) {
        // Planning the write checks the grants, and writes nothing.
        database.list(upsert(Position.NONE).within("EXPLAIN ", ""), row -> true);
      }
      return List.of();
    } catch (LockstepException failure) {
      if (isReadOnly(failure)) {
        return List.of();
      }
      return List.of(
          DoctorAdvice.of(
              DoctorAdvice.Level.ERROR,
              "%s. The heartbeat table needs the columns %s, SELECT on both sides, and INSERT,"
                  + " UPDATE and DELETE on the source",
              failure.getMessage(),
              COLUMNS));
    }
  }

  @Override
  public boolean write(Position position) {
    try {
      database.executeEvenIfFrozen(upsert(position));
      return true;
    } catch (LockstepException failure) {
      if (!isReadOnly(failure)) {
        throw failure;
      }
      return false;
    }
  }

  private boolean isReadOnly(LockstepException failure) {
    return failure.getCause() instanceof SQLException sql && dialect.meansReadOnly(sql);
  }

  private Sql upsert(Position position) {

    return Sql.of(
        "INSERT INTO %s (name, %s) VALUES (?, ?) %s"
            .formatted(dialect.table(table), column, dialect.orUpdate("name", column)),
        watch,
        position.offset());
  }

  @Override
  public Position read() {
    return database.one(
        Sql.of(
            "SELECT max(" + column + ") FROM " + dialect.table(table) + " WHERE name = ?", watch),
        row -> new Position(row.getLong(1)));
  }

  @Override
  public void remove() {
    database.executeEvenIfFrozen(
        Sql.of("DELETE FROM " + dialect.table(table) + " WHERE name = ?", watch));
  }
}

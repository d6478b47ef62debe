package dev.lockstep.connector.postgres;

import dev.lockstep.model.LockstepException;
import dev.lockstep.model.Position;
import dev.lockstep.model.Side;
import dev.lockstep.model.TableName;
import dev.lockstep.spi.Advice;
import dev.lockstep.spi.Heartbeat;
import dev.lockstep.sql.Database;
import dev.lockstep.sql.Sql;
import java.util.List;

/** One watch's row in a heartbeat table that the user has made. */
record HeartbeatRow(Side side, Database database, TableName table, String watch)
    implements Heartbeat {
  @Override
  public List<Advice> examine() {
    try {
      read();
      if (side == Side.SOURCE) {
        // Planning the write checks the grants and the primary key, and writes nothing.
        database.list(upsert(Position.NONE).within("EXPLAIN ", ""), row -> true);
      }
      return List.of();
    } catch (LockstepException failure) {
      return List.of(
          Advice.of(
              Advice.Level.ERROR,
              "%s. The heartbeat table needs the columns (name text PRIMARY KEY, position bigint"
                  + " NOT NULL), SELECT on both sides, and INSERT, UPDATE and DELETE on the source",
              failure.getMessage()));
    }
  }

  @Override
  public void write(Position position) {
    database.one(upsert(position).within("", " RETURNING true"), row -> true);
  }

  private Sql upsert(Position position) {
    return Sql.of(
        "INSERT INTO "
            + Sql.quote(table)
            + " (name, position) VALUES (?, ?) ON CONFLICT (name) DO UPDATE SET position ="
            + " excluded.position",
        watch,
        position.offset());
  }

  @Override
  public Position read() {
    return database.one(
        Sql.of("SELECT max(position) FROM " + Sql.quote(table) + " WHERE name = ?", watch),
        row -> new Position(row.getLong(1)));
  }

  @Override
  public void remove() {
    database.execute(Sql.of("DELETE FROM " + Sql.quote(table) + " WHERE name = ?", watch));
  }
}

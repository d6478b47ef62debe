package dev.lockstep.sql.read;

import dev.lockstep.model.Projection;
import dev.lockstep.model.Type;
import dev.lockstep.sql.Sql;
import dev.lockstep.sql.connection.Database;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.function.ToLongFunction;

/**
 * An engine's binary protocol, in which numbers and times cost the server half what their text
 * does. Values are hashed as they arrive, so that those of equal rows never become strings.
 */
public interface BinaryProtocol {
  /** Whether the server will speak it now. */
  default boolean isOpen(Connection connection) throws SQLException {
    return true;
  }

  /** Runs a query as {@code Driver.stream} does, with results in the binary protocol. */
  void streamBinary(Connection connection, List<Sql> settings, Sql query, Database.RowTaker taker)
      throws SQLException;

  /** What to select so that a value arrives as its {@code Dialect.decoder} expects it. */
  String asText(Projection.Field field, String value);

  /** Reads an integer that fits a long, or a boolean as 0 or 1. */
  ToLongFunction<byte[]> whole(Type type);

  /** A float of either width. */
  double real(byte[] value);

  /** Gives a timestamp's fields in UTC. They need not make a real date; there is no year 0 BC. */
  void moment(byte[] value, Moment out);

  /** Takes a timestamp. */
  @FunctionalInterface
  interface Moment {
    void accept(int year, int month, int day, long microsOfDay);
  }
}

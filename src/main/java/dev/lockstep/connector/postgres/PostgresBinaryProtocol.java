package dev.lockstep.connector.postgres;

import dev.lockstep.model.Kind;
import dev.lockstep.model.Projection;
import dev.lockstep.model.Type;
import dev.lockstep.sql.Sql;
import dev.lockstep.sql.connection.Database;
import dev.lockstep.sql.read.BinaryProtocol;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.LocalDate;
import java.util.List;
import java.util.function.ToLongFunction;

/** PostgreSQL's binary protocol, for the types in {@link #TYPES}. The others come as text. */
record PostgresBinaryProtocol(PostgresDriver server) implements BinaryProtocol {
  static final String TYPES = "INT2,INT4,INT8,FLOAT4,FLOAT8,TIMESTAMP,TIMESTAMPTZ";

  private static final long MICROS_A_DAY = 86_400_000_000L;
  private static final long EPOCH_DAY = LocalDate.of(2000, 1, 1).toEpochDay();

  @Override
  public void streamBinary(
      Connection connection, List<Sql> settings, Sql query, Database.RowTaker taker)
      throws SQLException {
    new PostgresCursor(server, true).read(connection, settings, query, taker);
  }

  @Override
  public String asText(Projection.Field field, String value) {
    return switch (TypeMapping.of(field.column().type())) {
      case INTEGER, TIMESTAMP, TIMESTAMPTZ -> value + "::text";
      default -> value;
    };
  }

  @Override
  public ToLongFunction<byte[]> whole(Type type) {
    return type.kind() == Kind.BOOLEAN
        ? value -> value[0] == 't' ? 1 : 0
        : PostgresBinaryProtocol::signed;
  }

  private static long signed(byte[] value) {
    long number = value[0];
    for (int i = 1; i < value.length; i++) {
      number = number << Byte.SIZE | (value[i] & 0xff);
    }
    return number;
  }

  @Override
  public double real(byte[] value) {
    return value.length == Float.BYTES
        ? Float.intBitsToFloat((int) signed(value))
        : Double.longBitsToDouble(signed(value));
  }

  /** The infinities are the extremes of the count, and so fall beyond every real date. */
  @Override
  public void moment(byte[] value, Moment out) {
    long micros = signed(value);
    LocalDate date = LocalDate.ofEpochDay(EPOCH_DAY + Math.floorDiv(micros, MICROS_A_DAY));
    out.accept(
        date.getYear() > 0 ? date.getYear() : date.getYear() - 1,
        date.getMonthValue(),
        date.getDayOfMonth(),
        Math.floorMod(micros, MICROS_A_DAY));
  }
}

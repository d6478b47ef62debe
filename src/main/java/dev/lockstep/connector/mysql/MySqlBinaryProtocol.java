package dev.lockstep.connector.mysql;

import com.mysql.cj.jdbc.JdbcConnection;
import dev.lockstep.model.Projection;
import dev.lockstep.model.Type;
import dev.lockstep.sql.Sql;
import dev.lockstep.sql.connection.Database;
import dev.lockstep.sql.read.BinaryProtocol;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.function.ToLongFunction;

/** The protocol of prepared statements. */
final class MySqlBinaryProtocol implements BinaryProtocol {
  static final int NO_STATEMENT_TO_SPARE = 1461;

  @Override
  public boolean isOpen(Connection connection) throws SQLException {
    try {
      connection.unwrap(JdbcConnection.class).serverPrepareStatement("SELECT 1").close();
      return true;
    } catch (SQLException failure) {
      if (failure.getErrorCode() != NO_STATEMENT_TO_SPARE) {
        throw failure;
      }
      return false;
    }
  }

  @Override
  public void streamBinary(
      Connection connection, List<Sql> settings, Sql query, Database.RowTaker taker)
      throws SQLException {
    MySqlDriver.stream(
        connection,
        query.bind(connection.unwrap(JdbcConnection.class).serverPrepareStatement(query.text())),
        taker);
  }

  @Override
  public String asText(Projection.Field field, String value) {
    Type type = field.column().type();
    TypeMapping mapping = TypeMapping.of(type);
    String selected = mapping.selected(type, value);
    return switch (mapping) {
      case INTEGER, YEAR, DATE, TIME, DATETIME, TIMESTAMP -> "CONCAT(" + selected + ")";
      // The driver cannot read a vector in this protocol.
      default ->
          TypeMapping.nameOf(type).equals("vector") ? "CAST(" + selected + " AS BINARY)" : selected;
    };
  }

  @Override
  public ToLongFunction<byte[]> whole(Type type) {
    boolean unsigned = TypeMapping.isUnsigned(type.declared());
    return value -> {
      BinlogBuffer bytes = new BinlogBuffer(value);
      return unsigned ? bytes.little(value.length) : bytes.signed(value.length);
    };
  }

  @Override
  public double real(byte[] value) {
    long bits = new BinlogBuffer(value).little(value.length);
    return value.length == Float.BYTES
        ? Float.intBitsToFloat((int) bits)
        : Double.longBitsToDouble(bits);
  }

  /** The fields that would be zero at the end are left out. */
  @Override
  public void moment(byte[] value, Moment out) {
    BinlogBuffer fields = new BinlogBuffer(value.length == 11 ? value : Arrays.copyOf(value, 11));
    out.accept(
        (int) fields.little(2),
        fields.oneByte(),
        fields.oneByte(),
        ((fields.oneByte() * 60L + fields.oneByte()) * 60 + fields.oneByte()) * 1_000_000
            + fields.little(4));
  }
}

package dev.lockstep.connector.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.mysql.cj.NativeSession;
import com.mysql.cj.exceptions.CJException;
import com.mysql.cj.jdbc.JdbcConnection;
import com.mysql.cj.jdbc.exceptions.SQLExceptionsMapping;
import com.mysql.cj.protocol.a.NativePacketPayload;
import com.mysql.cj.protocol.a.NativeProtocol;
import dev.lockstep.sql.Sql;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.ThreadLocalRandom;

/**
 * The binlog's events as the server sends them. It runs on a connection of the driver that serves
 * the queries, so TLS and the login are the same for both.
 */
final class BinlogDump implements AutoCloseable {
  /** The error for a file that is purged, or a place in it that does not exist. */
  static final int CANNOT_READ = 1236;

  private static final byte COMMAND = 0x12;
  private static final int SILENCE_MILLIS = 20_000;

  /** An idle server speaks every 50 ms. MariaDB sends its own events only to a client that asks. */
  private static final String ANNOUNCEMENT =
      """
      SET @master_binlog_checksum = 'NONE', @source_binlog_checksum = 'NONE', @mariadb_slave_capability = 4,
        @master_heartbeat_period = 50000000, @source_heartbeat_period = 50000000
      """;

  private final Connection connection;
  private final NativeProtocol protocol;

  BinlogDump(MySqlDriver server, String file, long offset) throws SQLException {
    this.connection = server.connect(server.properties());
    this.protocol =
        ((NativeSession) connection.unwrap(JdbcConnection.class).getSession()).getProtocol();
    byte[] name = file.getBytes(UTF_8);
    // A replica that had the same server id would be cut off, so it is large and drawn by chance.
    int id = ThreadLocalRandom.current().nextInt() | Integer.MIN_VALUE;
    NativePacketPayload request =
        new NativePacketPayload(
            ByteBuffer.allocate(11 + name.length)
                .order(ByteOrder.LITTLE_ENDIAN)
                .put(COMMAND)
                .putInt((int) offset)
                .putShort((short) 0)
                .putInt(id)
                .put(name)
                .array());
    request.setPosition(request.getPayloadLength());
    try {
      Sql.of(ANNOUNCEMENT).run(connection);
      connection.setNetworkTimeout(Runnable::run, SILENCE_MILLIS);
      protocol.sendCommand(request, true, 0);
    } catch (SQLException | CJException failure) {
      close();
      throw SQLExceptionsMapping.translateException(failure);
    }
  }

  /** The next event, from its header on. */
  BinlogBuffer next() throws SQLException {
    try {
      NativePacketPayload packet = protocol.readMessage(null);
      protocol.checkErrorMessage(packet);
      if (packet.getByteBuffer()[0] != 0) {
        throw new SQLException("the server ended the stream", "08S01");
      }
      return new BinlogBuffer(packet.getByteBuffer(), 1, packet.getPayloadLength() - 1);
    } catch (CJException failure) {
      throw SQLExceptionsMapping.translateException(failure);
    }
  }

  @Override
  public void close() throws SQLException {
    connection.abort(Runnable::run);
  }
}

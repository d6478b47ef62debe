package dev.lockstep.testing;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.io.StringReader;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.LongStream;
import org.postgresql.PGConnection;

/** Two connections that keep copying new ids into {@code t}, in transactions that interleave. */
public final class Copies implements AutoCloseable {
  private static final int ROWS = 1500;

  private final AtomicLong next;
  private final Writer one;
  private final Writer other;

  public Copies(Databases db, long firstId) {
    next = new AtomicLong(firstId);
    one = new Writer(db, this::copy);
    other = new Writer(db, this::copy);
  }

  private void copy(Connection connection, long number) throws SQLException, IOException {
    connection.setAutoCommit(false);
    for (int part = 0; part < 2; part++) {
      long from = next.getAndAdd(ROWS);
      connection
          .unwrap(PGConnection.class)
          .getCopyAPI()
          .copyIn(
              "COPY t (id) FROM STDIN",
              new StringReader(
                  LongStream.range(from, from + ROWS)
                      .mapToObj(id -> id + "\n")
                      .collect(joining())));
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(300));
    }
    connection.commit();
  }

  public void awaitMore() {
    one.awaitMore(2);
  }

  @Override
  public void close() {
    try (one) {
      other.close();
    }
  }
}

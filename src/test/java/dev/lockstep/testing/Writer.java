package dev.lockstep.testing;

import dev.lockstep.model.Side;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/** An application that writes without pause. Closing it fails if any write did. */
public final class Writer implements AutoCloseable {
  /** One write. */
  @FunctionalInterface
  public interface Write {
    void run(Connection connection, long number) throws SQLException, IOException;
  }

  private final AtomicBoolean stop = new AtomicBoolean();
  private final AtomicLong done = new AtomicLong();
  private final CompletableFuture<Void> running;

  public Writer(Databases databases, String sql) {
    this(databases.scratch(Side.SOURCE), sql);
  }

  public Writer(Databases databases, Write write) {
    this(databases.scratch(Side.SOURCE), write);
  }

  public Writer(Scratch database, String sql) {
    this(
        database,
        (connection, number) -> {
          try (Statement statement = connection.createStatement()) {
            statement.execute(sql);
          }
        });
  }

  public Writer(Scratch database, Write write) {
    running =
        CompletableFuture.runAsync(
            () -> {
              try (Connection connection = database.connections().open()) {
                while (!stop.get()) {
                  write.run(connection, done.get());
                  done.incrementAndGet();
                  // Leaves the machine to the servers, and is far shorter than any round.
                  LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(2));
                }
              } catch (SQLException | IOException failure) {
                throw new IllegalStateException(failure);
              }
            },
            task -> new Thread(task).start());
  }

  public void awaitMore(long writes) {
    long goal = done.get() + writes;
    Waiting.until(writes + " more writes", () -> done.get() >= goal || running.isDone());
  }

  @Override
  public void close() {
    stop.set(true);
    running.join();
  }
}

package dev.lockstep.bench;

import dev.lockstep.testing.Scratch;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/** A steady 1,000 transactions a second on the source: three updates to every insert. */
final class Load implements AutoCloseable {
  /** Rows below this id are left alone, for faults. */
  static final int FIRST_BUSY_ID = 1000;

  private static final int CONNECTIONS = 4;
  private static final long NANOS_EACH = TimeUnit.MILLISECONDS.toNanos(CONNECTIONS);

  private final ExecutorService threads = Executors.newFixedThreadPool(CONNECTIONS);
  private final List<Future<?>> running = new ArrayList<>();
  private final AtomicLong done = new AtomicLong();
  private final long began = System.nanoTime();
  private volatile boolean stop;

  Load(Scratch source, long rows) {
    AtomicLong nextId = new AtomicLong(rows);
    for (int i = 0; i < CONNECTIONS; i++) {
      running.add(
          threads.submit(
              () -> {
                try (Connection connection = source.connections().open();
                    PreparedStatement update =
                        connection.prepareStatement(
                            "UPDATE t SET quantity = quantity + 1, at = now() WHERE id = ?");
                    PreparedStatement insert =
                        connection.prepareStatement(
                            "INSERT INTO t VALUES (?, 1, 9.99, 'new', 'a new row', now(), true,"
                                + " random())")) {
                  for (long n = 0; !stop; n++) {
                    LockSupport.parkNanos(began + n * NANOS_EACH - System.nanoTime());
                    PreparedStatement write = n % 4 == 0 ? insert : update;
                    write.setLong(
                        1,
                        n % 4 == 0
                            ? nextId.incrementAndGet()
                            : ThreadLocalRandom.current().nextLong(FIRST_BUSY_ID, rows));
                    write.execute();
                    done.incrementAndGet();
                  }
                }
                return null;
              }));
    }
  }

  double perSecond() {
    return done.get() * 1e9 / (System.nanoTime() - began);
  }

  @Override
  public void close() throws InterruptedException, ExecutionException {
    stop = true;
    threads.shutdown();
    for (Future<?> connection : running) {
      connection.get();
    }
  }
}

package dev.lockstep.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.lockstep.testing.Launch;
import dev.lockstep.testing.Orders;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Stream;

/**
 * Measures what a diff costs an application that already keeps the source busy, with and without
 * backing off.
 */
final class BackoffBenchmark {
  private static final int SESSIONS = 48;
  private static final int ROWS_A_QUERY = 20_000;
  private static final Duration WARM_UP = Duration.ofSeconds(15);
  private static final Duration MEASURED = Duration.ofSeconds(20);

  private final long rows;
  private final Replica databases = Replica.named("busy");

  BackoffBenchmark(long rows) {
    this.rows = rows;
  }

  void run() throws Exception {
    Stream.of(databases.source(), databases.target())
        .parallel()
        .forEach(
            side -> {
              Orders.BIGINT.create(side, "t", rows);
              side.execute("CHECKPOINT");
            });
    System.out.printf(
        Locale.ROOT,
        "%n%d sessions that each sum %,d rows again and again, beside a diff of %,d%n",
        SESSIONS,
        ROWS_A_QUERY,
        rows);
    measure("alone", null);
    measure("beside a diff with --max-load off", List.of("--max-load", "off"));
    measure("beside a diff that backs off", List.of());
    databases.drop();
  }

  private void measure(String title, List<String> options) throws Exception {
    ExecutorService sessions = Executors.newFixedThreadPool(SESSIONS);
    try (Launch diff =
        options == null
            ? null
            : Launch.start(
                databases.folder(),
                Map.of(),
                Stream.concat(
                        Stream.of(
                            "diff",
                            databases.source().url(),
                            "t",
                            databases.target().url(),
                            "t",
                            "-j",
                            "4"),
                        options.stream())
                    .toArray())) {
      // Lockstep shares the cores here, and would take long to start beside the application.
      await()
          .until(
              () ->
                  diff == null
                      || !databases
                          .source()
                          .query(
                              "SELECT 1 FROM pg_stat_activity WHERE application_name = 'lockstep'"
                                  + " AND query LIKE '%sum(%'")
                          .isEmpty());
      long from = System.nanoTime() + WARM_UP.toNanos();
      List<Long> nanos = new ArrayList<>();
      for (Future<List<Long>> session :
          sessions.invokeAll(
              Collections.<Callable<List<Long>>>nCopies(SESSIONS, () -> query(from)))) {
        nanos.addAll(session.get());
      }
      Collections.sort(nanos);
      assertThat(diff == null || diff.process.isAlive())
          .as("the diff outlasts the measurement. Give more rows")
          .isTrue();
      System.out.printf(
          Locale.ROOT,
          "%-36s p50 %.0f ms, p99 %.0f ms, %d queries a second%s%n",
          title,
          nanos.get(nanos.size() / 2) / 1e6,
          nanos.get(nanos.size() * 99 / 100) / 1e6,
          nanos.size() / MEASURED.toSeconds(),
          diff == null || diff.err().isBlank() ? "" : "\n  " + diff.err().strip());
    } finally {
      sessions.shutdownNow();
    }
  }

  /** The times of one session's queries, from a moment on. */
  private List<Long> query(long from) throws SQLException {
    List<Long> nanos = new ArrayList<>();
    try (Connection connection = databases.source().connections().open();
        PreparedStatement sum =
            connection.prepareStatement("SELECT sum(amount) FROM t WHERE id BETWEEN ? AND ?")) {
      for (long began = System.nanoTime();
          began - from < MEASURED.toNanos();
          began = System.nanoTime()) {
        long first = ThreadLocalRandom.current().nextLong(rows);
        sum.setLong(1, first);
        sum.setLong(2, first + ROWS_A_QUERY);
        sum.executeQuery().close();
        if (began - from >= 0) {
          nanos.add(System.nanoTime() - began);
        }
      }
    }
    return nanos;
  }
}

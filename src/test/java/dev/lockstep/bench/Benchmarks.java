package dev.lockstep.bench;

import dev.lockstep.demo.LocalPostgres;
import dev.lockstep.model.Side;
import dev.lockstep.testing.Servers;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.lang3.exception.ExceptionUtils;

/** The entry of {@code bin/bench}. */
public final class Benchmarks {
  private static final List<String> SUITES =
      List.of(
          "diff",
          "summary",
          "transforms",
          "backoff",
          "backlog",
          "watch",
          "debezium",
          "cutover",
          "tables",
          "load",
          "redis",
          "clickhouse");

  private Benchmarks() {}

  /** Room for a table of so many rows and its index. */
  static long cacheBytes(long rows) {
    return Math.max(128L << 20, rows * 250);
  }

  /** Debezium's case is a part of {@code watch} that can also be run alone. */
  private static boolean isChosen(String suite, List<String> named) {
    return named.isEmpty()
        || named.contains(suite)
        || (suite.equals("debezium") && named.contains("watch"));
  }

  public static void main(String[] arguments) {
    List<String> suites = Stream.of(arguments).filter(SUITES::contains).toList();
    List<String> numbers = Stream.of(arguments).filter(word -> !SUITES.contains(word)).toList();
    if (numbers.size() > 2 || !numbers.stream().allMatch(word -> word.matches("[1-9]\\d{0,8}"))) {
      System.err.println("usage: bin/bench [" + String.join("] [", SUITES) + "] [ROWS [RUNS]]");
      System.exit(2);
    }
    long rows = numbers.isEmpty() ? 10_000_000 : Long.parseLong(numbers.get(0));
    int runs = numbers.size() < 2 ? 3 : Integer.parseInt(numbers.get(1));
    try {
      // From disk, a table would measure the disk.
      for (Side side : Side.values()) {
        LocalPostgres server = Servers.postgres(side);
        server.execute(
            "postgres",
            "ALTER SYSTEM SET shared_buffers = '%dkB'".formatted(cacheBytes(rows) >> 10));
        server.close();
        server.start();
      }
      for (String suite : SUITES.stream().filter(suite -> isChosen(suite, suites)).toList()) {
        switch (suite) {
          case "diff" -> new DiffBenchmark(suite, rows, runs).run();
          case "summary" -> new DiffBenchmark(suite, rows, runs).runSummary();
          case "transforms" -> new DiffBenchmark(suite, rows, runs).runTransforms();
          case "backoff" -> new BackoffBenchmark(rows).run();
          case "backlog" -> new BacklogBenchmark(rows / 10).run(runs);
          case "debezium" -> DebeziumBenchmark.compareConfigs();
          case "cutover" -> CutoverBenchmark.run(rows, runs);
          case "tables" -> {
            ManyTablesBenchmark many =
                new ManyTablesBenchmark((int) Math.max(10, rows / 2000), runs);
            many.onPostgres();
            many.onMySql();
          }
          case "load" -> new LoadBenchmark(rows).run(runs);
          case "redis" -> new RedisBenchmark(rows, runs).run();
          case "clickhouse" -> new ClickHouseBenchmark(rows / 5, runs).run();
          default -> WatchBenchmark.compareSizes(rows);
        }
      }
      System.exit(0);
    } catch (Exception | AssertionError failure) {
      // The servers' threads would keep the process alive.
      System.err.println(ExceptionUtils.getStackTrace(failure));
      System.exit(1);
    }
  }
}

package dev.lockstep.bench;

import static org.awaitility.Awaitility.await;

import dev.lockstep.demo.LocalPostgres;
import dev.lockstep.model.Side;
import dev.lockstep.testing.Engine;
import dev.lockstep.testing.Launch;
import dev.lockstep.testing.LocalMySql;
import dev.lockstep.testing.Scratch;
import dev.lockstep.testing.Servers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Measures {@code cutover}, as a process, on a large table that has a filter, soft deletes and a
 * cascading foreign key, from MySQL to PostgreSQL. The benchmark itself writes both sides.
 */
final class CutoverBenchmark {
  private static final int ORDERS_EACH = 10;
  private static final int WRITES = 200;

  /** An idle session of PostgreSQL may keep its counts for so long. */
  private static final Duration STATISTICS_DELAY = Duration.ofSeconds(11);

  private CutoverBenchmark() {}

  static void run(long rows, int runs) throws Exception {
    LocalPostgres postgres = Servers.postgres(Side.TARGET);
    postgres.execute("postgres", "CREATE DATABASE frozen");
    Scratch target =
        new Scratch(
            Engine.POSTGRES, "frozen", postgres.url("frozen"), () -> postgres.connect("frozen"));
    try (LocalMySql mySql =
        new LocalMySql(
            Engine.MYSQL_8_4,
            Servers.newFolder(),
            "--performance-schema=ON",
            "--innodb-redo-log-capacity=2G",
            "--innodb-buffer-pool-size=" + Benchmarks.cacheBytes(rows))) {
      Scratch source = mySql.create("frozen");
      Stream.of(source, target).parallel().forEach(side -> fill(side, rows));
      Path folder = Servers.newFolder();
      Path file =
          Files.writeString(
              folder.resolve("watch.yaml"),
              "{name: frozen, source: '%s', target: '%s', tables: [customers, {source: orders, where: amount >= 0, soft-delete: gone}]}"
                  .formatted(source.url(), target.url()));
      Launch.run(folder, "repair", file, "--sequences", "--apply").exits(0);
      long began = System.nanoTime();
      try (Launch watch = Launch.start(folder, Map.of("JAVA_OPTS", "-Xmx1g"), "watch", file)) {
        await()
            .atMost(Replica.PATIENCE)
            .failFast(() -> !watch.process.isAlive())
            .until(() -> watch.out().contains("in-sync"));
        System.out.printf(
            Locale.ROOT,
            "Start to the first in-sync, with a sweep of %,d rows: %.1f s%n",
            rows,
            (System.nanoTime() - began) / 1e9);
        for (int run = 0; run < runs; run++) {
          List<Long> before = rowsRead(source, target);
          int first = run * WRITES + 1;
          Stream.of(source, target)
              .parallel()
              .forEach(
                  side ->
                      side.execute(
                          "DELETE FROM customers WHERE id BETWEEN %d AND %d"
                              .formatted(first, first + WRITES - 1),
                          "UPDATE orders SET gone = 1 WHERE id BETWEEN %d AND %d"
                              .formatted(rows - first - WRITES + 1, rows - first)));
          began = System.nanoTime();
          Launch.run(folder, "cutover", file).exits(0);
          double seconds = (System.nanoTime() - began) / 1e9;
          List<Long> after = rowsRead(source, target);
          System.out.printf(
              Locale.ROOT,
              "cutover: %.1f s; rows read, with those of the last writes: %,d on the source and %,d"
                  + " on the target%n",
              seconds,
              after.get(0) - before.get(0),
              after.get(1) - before.get(1));
        }
      }
      Launch.run(folder, "reset", file, "--yes").exits(0);
    }
  }

  private static void fill(Scratch side, long rows) {
    boolean mySql = side.engine().isMySqlLike();
    side.execute(
        "CREATE TABLE customers (id int PRIMARY KEY)",
        "CREATE TABLE orders (id %s PRIMARY KEY, customer int NOT NULL, amount int, gone smallint)"
            .formatted(mySql ? "bigint AUTO_INCREMENT" : "bigserial"));
    side.execute(
        mySql ? "SET sql_log_bin = 0, cte_max_recursion_depth = " + rows : "SELECT 1",
        "INSERT INTO customers WITH RECURSIVE n (id) AS (SELECT 1 UNION ALL SELECT id + 1 FROM n WHERE id < %d) SELECT id FROM n"
            .formatted(rows / ORDERS_EACH),
        "INSERT INTO orders WITH RECURSIVE n (part) AS (SELECT 0 UNION ALL SELECT part + 1 FROM n WHERE part < %d) SELECT id * %d - part, id, part - 1, 0 FROM customers, n ORDER BY 1"
            .formatted(ORDERS_EACH - 1, ORDERS_EACH),
        "CREATE INDEX by_customer ON orders (customer)",
        mySql ? "SET foreign_key_checks = 0" : "VACUUM ANALYZE",
        "ALTER TABLE orders ADD FOREIGN KEY (customer) REFERENCES customers (id) ON DELETE"
            + " CASCADE");
  }

  private static List<Long> rowsRead(Scratch source, Scratch target) throws InterruptedException {
    Thread.sleep(STATISTICS_DELAY.toMillis());
    return Stream.of(
            source.query(
                "SELECT sum(count_read) FROM performance_schema.table_io_waits_summary_by_table"
                    + " WHERE object_schema = 'frozen'"),
            target.query(
                "SELECT (SELECT sum(seq_tup_read) FROM pg_stat_user_tables) + (SELECT"
                    + " sum(idx_tup_read) FROM pg_stat_user_indexes)"))
        .map(figure -> Long.parseLong(figure.get(0)))
        .toList();
  }
}

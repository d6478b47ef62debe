package dev.lockstep.bench;

import static java.util.stream.Collectors.joining;
import static org.awaitility.Awaitility.await;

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
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Measures a watch of thousands of small tables behind the engine's own replication, as a process.
 */
final class ManyTablesBenchmark {
  private static final int ROWS_EACH = 20;
  private static final int CREATED_AT_ONCE = 100;
  private static final Duration SETTLING = Duration.ofMinutes(1);
  private static final Duration IDLE = Duration.ofMinutes(1);

  private final int tables;
  private final int runs;

  ManyTablesBenchmark(int tables, int runs) {
    this.tables = tables;
    this.runs = runs;
  }

  void onPostgres() throws Exception {
    Replica replica = Replica.named("many");
    Stream.of(replica.source(), replica.target()).parallel().forEach(this::fill);
    replica.source().execute("CREATE PUBLICATION copy FOR ALL TABLES");
    replica
        .target()
        .execute(
            "CREATE SUBSCRIPTION copy CONNECTION '%s' PUBLICATION copy WITH (copy_data = false)"
                .formatted(replica.source().url()));
    Stream.of(replica.source(), replica.target())
        .parallel()
        .forEach(side -> side.execute("VACUUM ANALYZE"));
    measure(
        "PostgreSQL",
        new Meter.Host(replica.source(), DiffBenchmark.pidOf(Side.SOURCE)),
        new Meter.Host(replica.target(), DiffBenchmark.pidOf(Side.TARGET)));
    replica.drop();
  }

  void onMySql() throws Exception {
    String[] options = {"--performance-schema=ON", "--innodb-buffer-pool-size=1G"};
    try (LocalMySql primary = new LocalMySql(Engine.MYSQL_8_4, Servers.newFolder(), options);
        LocalMySql replica = new LocalMySql(Engine.MYSQL_8_4, Servers.newFolder(), options)) {
      replica
          .database("")
          .execute(
              "CHANGE REPLICATION SOURCE TO SOURCE_HOST = '127.0.0.1', SOURCE_PORT = %d, SOURCE_USER = 'root', SOURCE_AUTO_POSITION = 1, GET_SOURCE_PUBLIC_KEY = 1"
                  .formatted(primary.port),
              "START REPLICA");
      Scratch source = primary.create("many");
      fill(source);
      replica
          .database("")
          .query(
              "SELECT WAIT_FOR_EXECUTED_GTID_SET('%s')"
                  .formatted(source.query("SELECT @@gtid_executed").get(0)));
      measure(
          "MySQL",
          new Meter.Host(source, primary.pid()),
          new Meter.Host(replica.database("many"), replica.pid()));
    }
  }

  private void fill(Scratch side) {
    String rows =
        IntStream.rangeClosed(1, ROWS_EACH)
            .mapToObj(id -> "(%d, %1$d, 'a')".formatted(id))
            .collect(joining(", "));
    for (int from = 0; from < tables; from += CREATED_AT_ONCE) {
      side.execute(
          IntStream.range(from, Math.min(tables, from + CREATED_AT_ONCE))
              .mapToObj(
                  n ->
                      "CREATE TABLE t%d (id int PRIMARY KEY, n int, note varchar(20)); INSERT INTO t%1$d VALUES %s"
                          .formatted(n, rows))
              .collect(joining("; ")));
    }
  }

  private void measure(String engine, Meter.Host source, Meter.Host target) throws Exception {
    Path folder = Servers.newFolder();
    Path file =
        Files.writeString(
            folder.resolve("watch.yaml"),
            "{name: many, source: '%s', target: '%s', tables: ['*'], kafka: {bootstrap-servers: '%s', topic: many-%s}}"
                .formatted(
                    source.database().url(),
                    target.database().url(),
                    Servers.kafka().address(),
                    engine));
    System.out.printf(Locale.ROOT, "%n%s, %,d tables%n", engine, tables);
    long began = System.nanoTime();
    try (Launch watch = Launch.start(folder, Map.of(), "watch", file, "--format", "jsonl")) {
      await()
          .atMost(Replica.PATIENCE)
          .pollInterval(Duration.ofSeconds(1))
          .failFast(() -> !watch.process.isAlive())
          .until(() -> watch.out().contains("\"status\",\"verdict\":\"in-sync\""));
      System.out.printf(
          Locale.ROOT,
          "Start to the first in-sync: %.0f s, with %,d bytes of status records%n",
          (System.nanoTime() - began) / 1e9,
          watch.out().length());
      Thread.sleep(SETTLING.toMillis());
      List<Long> pids = List.of(watch.process.pid(), source.pid(), target.pid());
      double[] before = pids.stream().mapToDouble(Proc::cpu).toArray();
      Thread.sleep(IDLE.toMillis());
      System.out.printf(
          Locale.ROOT,
          "Idle, of a core: Lockstep %.1f%%, the source %.1f%%, the target %.1f%%%n",
          IntStream.range(0, pids.size())
              .mapToObj(i -> 100 * (Proc.cpu(pids.get(i)) - before[i]) / IDLE.toSeconds())
              .toArray());
      for (int run = 0; run < runs; run++) {
        source.database().execute("UPDATE t%d SET n = n + 1".formatted(run));
        System.out.printf(
            Locale.ROOT,
            "cutover: %.1f s; with --rows-only: %.1f s%n",
            seconds(folder, "cutover", file),
            seconds(folder, "cutover", file, "--rows-only"));
      }
    }
    Launch.run(folder, "reset", file, "--yes").exits(0);
  }

  private static double seconds(Path folder, Object... command) throws InterruptedException {
    // The watch is still in a hurry from the last request.
    Thread.sleep(6000);
    long began = System.nanoTime();
    Launch.run(folder, command).exits(0);
    return (System.nanoTime() - began) / 1e9;
  }
}

package dev.lockstep.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.demo.LocalPostgres;
import dev.lockstep.diff.bisect.BisectOptions;
import dev.lockstep.diff.bisect.BisectSizes;
import dev.lockstep.diff.bisect.Bisector;
import dev.lockstep.model.Fingerprint;
import dev.lockstep.model.Side;
import dev.lockstep.model.result.DiffSummary;
import dev.lockstep.model.spec.Scope;
import dev.lockstep.spi.Checksum;
import dev.lockstep.spi.RowSelection;
import dev.lockstep.spi.TableReader;
import dev.lockstep.testing.Diffs;
import dev.lockstep.testing.Engine;
import dev.lockstep.testing.Launch;
import dev.lockstep.testing.Orders;
import dev.lockstep.testing.Pair;
import dev.lockstep.testing.Scratch;
import dev.lockstep.testing.Servers;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.Stream;

/** Measures what ClickHouse adds to the time that PostgreSQL needs to sum its side. */
record ClickHouseBenchmark(long rows, int runs) {
  private static final int THREADS = 2;

  void run() throws Exception {
    LocalPostgres server = Servers.postgres(Side.SOURCE);
    server.execute("postgres", "CREATE DATABASE clickhouse");
    Scratch source =
        new Scratch(
            Engine.POSTGRES,
            "clickhouse",
            server.url("clickhouse"),
            () -> server.connect("clickhouse"));
    Scratch target = Scratch.at(Servers.clickHouse().url("default"));
    Orders.BIGINT.create(source, "t", rows);
    source.execute("CHECKPOINT");
    target.execute(
        """
        CREATE TABLE t (id Int64, quantity Int32, amount Nullable(Decimal(12, 2)), code Nullable(String), note Nullable(String),
          at Nullable(DateTime64(6, 'UTC')), paid Nullable(Bool), score Nullable(Float64)) ENGINE = ReplacingMergeTree ORDER BY id
        """,
        """
        INSERT INTO t SELECT n, n %% 1000, toDecimal64(n %% 100000, 2) / 100, concat('code-', n %% 9973), lower(hex(MD5(toString(n)))),
          toDateTime64('2026-01-01', 6, 'UTC') + toIntervalMicrosecond(n * 1000001), n %% 2 = 0, n / 7 FROM (SELECT number AS n FROM numbers(1, %d))
        """
            .formatted(rows),
        "OPTIMIZE TABLE t FINAL");
    Pair pair = Pair.of(source, target);
    Map<String, Runnable> entrants = new LinkedHashMap<>();
    entrants.put("PostgreSQL alone", () -> sumAlone(pair));
    entrants.put(
        "both",
        () ->
            assertThat(
                    Diffs.whole(
                            source.url(),
                            "t",
                            target.url(),
                            "t",
                            null,
                            Scope.WHOLE,
                            new ArrayList<>())
                        .tables())
                .containsExactly(
                    new DiffSummary.Table(
                        "public.t", Fingerprint.PORTABLE, rows, rows, 0, 0, 0, 0, 0)));
    entrants.put(
        "bin/lockstep diff",
        () ->
            Launch.run(Servers.newFolder(), "diff", source.url(), "t", target.url(), "t").exits(0));
    entrants.put(
        "the same, streamed",
        () ->
            Launch.run(
                    Servers.newFolder(),
                    "diff",
                    source.url(),
                    "t",
                    target.url(),
                    "t",
                    "--fingerprint",
                    "streamed")
                .exits(0));
    Map<String, List<double[]>> costs = new LinkedHashMap<>();
    // The first round warms this process up.
    for (int run = 0; run <= runs; run++) {
      for (Map.Entry<String, Runnable> entrant : entrants.entrySet()) {
        double cpu = Proc.cpu(Servers.clickHouse().pid());
        long began = System.nanoTime();
        entrant.getValue().run();
        costs
            .computeIfAbsent(entrant.getKey(), name -> new ArrayList<>())
            .add(
                new double[] {
                  (System.nanoTime() - began) / 1e9, Proc.cpu(Servers.clickHouse().pid()) - cpu
                });
      }
    }
    costs.values().forEach(all -> all.remove(0));
    System.out.printf(
        Locale.ROOT,
        "%nPostgreSQL to ClickHouse, equal: %,d rows, medians of %d%n%-22s %8s %16s%n",
        rows,
        runs,
        "",
        "wall",
        "ClickHouse's CPU");
    costs.forEach(
        (name, all) ->
            System.out.printf(
                Locale.ROOT,
                "%-22s %6.2f s %14.2f s%n",
                name,
                Meter.median(all, cost -> cost[0]),
                Meter.median(all, cost -> cost[1])));
    System.out.printf(
        Locale.ROOT,
        "both take %.2f times as long as PostgreSQL alone%n",
        Meter.median(costs.get("both"), cost -> cost[0])
            / Meter.median(costs.get("PostgreSQL alone"), cost -> cost[0]));
  }

  /** The chunks and the checksums of the diff, on as many threads, with no other side to ask. */
  private void sumAlone(Pair pair) {
    long summed =
        pair.with(
            (stores, comparison) -> {
              TableReader reader = Pair.reader(stores, comparison, Side.SOURCE);
              Bisector splitter =
                  new Bisector(
                      comparison,
                      reader,
                      reader,
                      new BisectOptions(
                          Fingerprint.PORTABLE,
                          BisectSizes.DEFAULT.scaledTo(rows),
                          1,
                          BisectOptions.Attempts.ONE,
                          System::nanoTime));
              ExecutorService pool = Executors.newFixedThreadPool(THREADS);
              try {
                return Stream.iterate(
                        splitter.chunkFrom(null),
                        Objects::nonNull,
                        chunk -> chunk.isLast() ? null : splitter.chunkFrom(chunk.range().upper()))
                    .map(
                        chunk ->
                            CompletableFuture.supplyAsync(
                                () ->
                                    reader.checksum(
                                        new RowSelection.Ranges(
                                            chunk.range().splitAt(chunk.cuts())),
                                        Fingerprint.PORTABLE,
                                        1),
                                pool))
                    .toList()
                    .stream()
                    .flatMap(sums -> sums.join().stream())
                    .mapToLong(Checksum::rows)
                    .sum();
              } finally {
                pool.shutdown();
              }
            });
    assertThat(summed).isEqualTo(rows);
  }
}

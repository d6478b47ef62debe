package dev.lockstep.bench;

import dev.lockstep.demo.LocalPostgres;
import dev.lockstep.model.Side;
import dev.lockstep.testing.Engine;
import dev.lockstep.testing.LocalMySql;
import dev.lockstep.testing.Orders;
import dev.lockstep.testing.Scratch;
import dev.lockstep.testing.Servers;
import dev.lockstep.testing.SlowLink;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.stream.Stream;

/** Measures {@code diff} as a whole process, beside reladiff, two floors and {@code summary}. */
final class DiffBenchmark {
  private static final double MIB = 1 << 20;
  private static final long SLOW_BYTES_A_SECOND = 2_500_000;

  /** What runs in turn with the others of its case. */
  private record Entrant(String name, Callable<Meter.Cost> run) {}

  private final long rows;
  private final int runs;
  private final boolean hasReladiff =
      Stream.of(System.getenv("PATH").split(":"))
          .anyMatch(folder -> Files.isExecutable(Path.of(folder, "reladiff")));
  private final Meter.Host source;
  private final Meter.Host target;

  DiffBenchmark(String database, long rows, int runs) throws IOException {
    this.rows = rows;
    this.runs = runs;
    this.source = postgres(Side.SOURCE, database);
    this.target = postgres(Side.TARGET, database);
  }

  private static Meter.Host postgres(Side side, String name) throws IOException {
    LocalPostgres server = Servers.postgres(side);
    server.execute(
        "postgres",
        "CREATE DATABASE " + name,
        "ALTER SYSTEM SET autovacuum = off",
        "SELECT pg_reload_conf()");
    return new Meter.Host(
        new Scratch(Engine.POSTGRES, name, server.url(name), () -> server.connect(name)),
        pidOf(side));
  }

  static long pidOf(Side side) throws IOException {
    return Long.parseLong(
        Files.readAllLines(Servers.folder(side).resolve("postmaster.pid")).get(0));
  }

  void run() throws Exception {
    LocalMySql server = Servers.mySql(Engine.MYSQL_8_4);
    server
        .database("")
        .execute(
            "SET GLOBAL innodb_monitor_enable = dml_reads, GLOBAL sql_mode = DEFAULT",
            "SET GLOBAL innodb_buffer_pool_size = " + Benchmarks.cacheBytes(rows));
    Meter.Host mySql = new Meter.Host(server.create("diff"), server.pid());
    Meter alike = new Meter(source, target);
    Meter across = new Meter(source, mySql);

    create(Orders.BIGINT, "tiny", 1000, source, target);
    measure("PostgreSQL to PostgreSQL, equal", 1000, against(alike, "tiny", 0));

    create(Orders.BIGINT, "large", rows, source, target, mySql);
    measure("PostgreSQL to PostgreSQL, equal", rows, withFloors(alike, "large"));
    List<Entrant> entrants = withFloors(across, "large");
    entrants.add(lockstep("lockstep, portable", across, "large", 0, "--fingerprint", "portable"));
    try (SlowLink link = new SlowLink(mySql.database().url(), SLOW_BYTES_A_SECOND)) {
      entrants.add(
          new Entrant(
              "lockstep, 20 Mbit/s",
              () ->
                  across.ofProcess(
                      List.of(
                          "bin/lockstep",
                          "diff",
                          source.database().url(),
                          "large",
                          link.url(),
                          "large"),
                      0)));
      measure("PostgreSQL to MySQL, equal", rows, entrants);
    }
    change("large", rows / 10, target);
    measure("PostgreSQL to PostgreSQL, 10 rows differ", rows, against(alike, "large", 10));
    measureAllWrong(alike, "large", rows);

    create(Orders.BIGINT, "tenth", rows / 10, source, target);
    measure(
        "PostgreSQL to PostgreSQL, equal",
        rows / 10,
        List.of(lockstep("lockstep", alike, "tenth", 0)));
    measureAllWrong(alike, "tenth", rows / 10);

    create(Orders.UUID, "uuids", rows, source, target);
    measure("PostgreSQL to PostgreSQL, UUID key, equal", rows, withFloors(alike, "uuids"));

    long fifth = rows / 5;
    create(Orders.BIGINT, "fifth", fifth, source, target, mySql);
    change("fifth", 100, target, mySql);
    measure("PostgreSQL to PostgreSQL, 1% differ", fifth, against(alike, "fifth", fifth / 100));
    measure("PostgreSQL to MySQL, 1% differ", fifth, against(across, "fifth", fifth / 100));
  }

  /** Two columns of every row differ, and each fits a pattern. */
  void runSummary() throws Exception {
    long count = rows / 10;
    create(Orders.BIGINT, "explained", count, source, target);
    target
        .database()
        .execute(
            "UPDATE explained SET quantity = quantity + 1, at = at + interval '2 hours'",
            "VACUUM (FULL, FREEZE, ANALYZE) explained",
            "CHECKPOINT");
    Meter meter = new Meter(source, target);
    List<String> command =
        List.of(
            "bin/lockstep",
            "summary",
            source.database().url(),
            "explained",
            target.database().url(),
            "explained");
    String verdict = String.format(Locale.ROOT, "%,d of %<,d rows differ", count);
    measure(
        "PostgreSQL to PostgreSQL, every row differs",
        count,
        List.of(
            lockstep("diff", meter, "explained", count),
            new Entrant(
                "summary", () -> meter.ofProcess(command, line -> line.contains(verdict), 1))));
  }

  /** Equal rows: as they are, through two expressions, and from four shards. */
  void runTransforms() throws Exception {
    create(Orders.BIGINT, "plain", rows, source, target);
    String key = "ALTER TABLE %s ADD PRIMARY KEY (id)";
    source
        .database()
        .execute(
            "CREATE TABLE legacy AS SELECT id, quantity, (amount * 100)::int AS cents, upper(code)"
                + " AS code, note, at, paid, score FROM plain",
            key.formatted("legacy"));
    for (int shard = 0; shard < 4; shard++) {
      source
          .database()
          .execute(
              "CREATE TABLE shard_%d AS SELECT * FROM plain WHERE id %% 4 = %1$d".formatted(shard),
              key.formatted("shard_" + shard));
    }
    source.database().execute("VACUUM (FREEZE, ANALYZE)");
    settle(source);
    Meter meter = new Meter(source, target);
    BiFunction<String, List<String>, Entrant> entrant =
        (name, words) ->
            new Entrant(
                name,
                () ->
                    meter.ofProcess(
                        Stream.concat(
                                Stream.of(
                                    "bin/lockstep",
                                    "diff",
                                    source.database().url(),
                                    words.get(0),
                                    target.database().url(),
                                    "plain"),
                                words.stream().skip(1))
                            .toList(),
                        0));
    measure(
        "PostgreSQL to PostgreSQL, equal",
        rows,
        List.of(
            entrant.apply("diff", List.of("plain")),
            entrant.apply(
                "two expressions",
                List.of(
                    "legacy", "--expect", "amount=cents / 100.0", "--expect", "code=lower(code)")),
            entrant.apply("four shards", List.of("shard_*"))));
  }

  private void measureAllWrong(Meter meter, String table, long count) throws Exception {
    target
        .database()
        .execute(
            "ALTER TABLE " + table + " ALTER COLUMN quantity TYPE int USING quantity + 1",
            "VACUUM (FREEZE, ANALYZE) " + table,
            "CHECKPOINT");
    measure(
        "PostgreSQL to PostgreSQL, every row differs",
        count,
        List.of(lockstep("lockstep", meter, table, count)));
    Stream.of(source, target).forEach(host -> host.database().execute("DROP TABLE " + table));
  }

  private static void create(Orders shape, String table, long count, Meter.Host... hosts) {
    Stream.of(hosts)
        .map(
            host ->
                CompletableFuture.runAsync(
                    () -> shape.create(host.database(), table, count),
                    task -> new Thread(task).start()))
        .toList()
        .forEach(CompletableFuture::join);
    settle(hosts);
  }

  private static void change(String table, long oneIn, Meter.Host... hosts) {
    Stream.of(hosts).forEach(host -> Orders.change(host.database(), table, oneIn, 1));
    settle(hosts);
  }

  /** Writes out what loading left in memory, which would otherwise be charged to an entrant. */
  private static void settle(Meter.Host... hosts) {
    for (Meter.Host host : hosts) {
      Scratch database = host.database();
      database.execute(
          database.engine().isMySqlLike() ? "FLUSH TABLES large FOR EXPORT" : "CHECKPOINT");
    }
  }

  private Entrant lockstep(
      String name, Meter meter, String table, long changed, String... options) {
    return process(name, List.of("bin/lockstep", "diff"), meter, table, changed, options);
  }

  private static Entrant process(
      String name,
      List<String> program,
      Meter meter,
      String table,
      long changed,
      String... options) {
    List<String> command = new ArrayList<>(program);
    command.addAll(
        List.of(meter.source().database().url(), table, meter.target().database().url(), table));
    command.addAll(List.of(options));
    return new Entrant(name, () -> meter.ofProcess(command, 2 * changed));
  }

  private List<Entrant> against(Meter meter, String table, long changed) {
    List<Entrant> entrants = new ArrayList<>();
    if (hasReladiff) {
      entrants.add(
          process("reladiff", List.of("reladiff"), meter, table, changed, "-j", "2", "-c", "%"));
    }
    entrants.add(lockstep("lockstep", meter, table, changed));
    return entrants;
  }

  private List<Entrant> withFloors(Meter meter, String table) {
    String joined = "concat_ws('|', id, quantity, amount, code, note, at, paid, score)";
    String scan =
        "SELECT count(id), count(quantity), count(amount), count(code), count(note), count(at),"
            + " count(paid), count(score) FROM ";
    List<Entrant> entrants = against(meter, table, 0);
    entrants.add(new Entrant("a bare scan", () -> meter.ofQuery(engine -> scan + table)));
    entrants.add(
        new Entrant(
            "one MD5 aggregate",
            () ->
                meter.ofQuery(
                    engine ->
                        (engine.isMySqlLike()
                                ? "SELECT sum(CAST(conv(left(md5(%s), 15), 16, 10) AS SIGNED)) FROM"
                                    + " %s"
                                : "SELECT sum(('x' || md5(%s))::bit(60)::bigint) FROM %s")
                            .formatted(joined, table))));
    return entrants;
  }

  private void measure(String title, long count, List<Entrant> entrants) throws Exception {
    Map<String, List<Meter.Cost>> costs = new LinkedHashMap<>();
    for (int run = 0; run < runs; run++) {
      for (Entrant entrant : entrants) {
        costs.computeIfAbsent(entrant.name(), name -> new ArrayList<>()).add(entrant.run().call());
      }
    }
    System.out.printf(Locale.ROOT, "%n%s: %,d rows, medians of %d%n", title, count, runs);
    System.out.printf(
        "%-22s %8s %11s %13s %13s %12s %11s%n",
        "", "wall", "client CPU", "database CPU", "rows scanned", "bytes moved", "peak memory");
    costs.forEach((name, all) -> print(name, Meter.Cost.median(all), count));
    costs.keySet().stream()
        .filter(name -> costs.containsKey("diff") && !name.equals("diff"))
        .forEach(
            name ->
                System.out.printf(
                    Locale.ROOT,
                    "%s: %.2f times as long as diff%n",
                    name,
                    Meter.Cost.median(costs.get(name)).wall()
                        / Meter.Cost.median(costs.get("diff")).wall()));
    if (costs.containsKey("reladiff")) {
      Meter.Cost peer = Meter.Cost.median(costs.get("reladiff"));
      costs.keySet().stream()
          .filter(name -> name.startsWith("lockstep"))
          .forEach(
              name -> {
                Meter.Cost own = Meter.Cost.median(costs.get(name));
                System.out.printf(
                    Locale.ROOT,
                    "%s: %.1f times as fast as reladiff, with %.1f times less database CPU%n",
                    name,
                    peer.wall() / own.wall(),
                    peer.databaseCpu() / own.databaseCpu());
              });
    }
  }

  private static void print(String name, Meter.Cost cost, long count) {
    System.out.printf(
        Locale.ROOT,
        "%-22s %6.2f s %9.2f s %11.2f s %11.3f x %8.2f MiB %7.0f MiB%n",
        name,
        cost.wall(),
        cost.clientCpu(),
        cost.databaseCpu(),
        cost.scanned() / count,
        cost.bytes() / MIB,
        cost.peak() / MIB);
  }
}

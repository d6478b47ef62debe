package dev.lockstep.watch;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.demo.LocalPostgres;
import dev.lockstep.model.Side;
import dev.lockstep.model.result.Finding;
import dev.lockstep.spi.replication.Heartbeat;
import dev.lockstep.testing.Databases;
import dev.lockstep.testing.Engine;
import dev.lockstep.testing.Scratch;
import dev.lockstep.testing.Servers;
import dev.lockstep.testing.Waiting;
import dev.lockstep.testing.Watching;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Watches of shards that are merged into one table. */
@Tag("watch")
class ShardedWatchIT {
  private static final String COLUMNS = "(id int PRIMARY KEY, n int)";

  @RegisterExtension final Watching watch = new Watching();
  private final Databases db = watch.db;

  private List<List<String>> shards() {
    return watch.openInKafka().stream().map(Finding::shards).toList();
  }

  @Test
  void eachServerHasItsOwnStreamAndBarrier() throws Exception {
    try (LocalPostgres server = new LocalPostgres(Servers.newFolder(), Map.of())) {
      Scratch other =
          new Scratch(
              Engine.POSTGRES,
              "postgres",
              server.url("postgres"),
              () -> server.connect("postgres"));
      db.both("CREATE TABLE t " + COLUMNS);
      db.source("INSERT INTO t SELECT id, 0 FROM generate_series(1, 50) id");
      other.execute(
          "CREATE TABLE t " + COLUMNS,
          "INSERT INTO t SELECT id, 0 FROM generate_series(101, 150) id",
          "CREATE PUBLICATION other FOR TABLE t");
      db.target("CREATE SUBSCRIPTION other CONNECTION '" + other.url() + "' PUBLICATION other");
      db.subscribe("t");
      watch
          .set(
              "source",
              "[{url: '%s', name: a}, {url: '%s', name: b}]"
                  .formatted(db.url(Side.SOURCE), other.url()))
          .set("rounds", "{grace: 500ms, max-lag: 2s}");
      assertThat(watch.command("doctor").exits(0).out())
          .contains(
              "2 shards on the source: a:public.t, b:public.t",
              "the barrier is subscription copy and subscription other");
      watch.startInSync();

      db.target("ALTER SUBSCRIPTION other DISABLE");
      Waiting.until(
          "the subscriber has gone",
          () ->
              other
                  .query("SELECT 1 FROM pg_replication_slots WHERE slot_name = 'other' AND active")
                  .isEmpty());
      other.execute("UPDATE t SET n = 1");
      db.source("UPDATE t SET n = 1");
      watch.awaitUnknown("replication is lagging");
      db.target("ALTER SUBSCRIPTION other ENABLE");
      watch.expectInSync();

      server.close();
      watch.awaitUnknown("cannot reach the source");
      server.start();
      watch.expectInSync();
      assertThat(watch.inKafka("finding")).isEmpty();

      db.sabotage("t", "INSERT", "IF NEW.id = 7 THEN RETURN NULL; END IF;");
      other.execute("INSERT INTO t VALUES (7, 1)");
      watch.expect("duplicate t 7");
      assertThat(shards()).containsExactly(List.of("a:public.t", "b:public.t"));

      watch.awaitCheckpoint();
      watch.stop();
      db.target("UPDATE t SET n = 9 WHERE id = 120", "INSERT INTO t VALUES (999, 0)");
      watch.start();
      watch.expect("duplicate t 7", "changed t 120 [n]", "extra t 999");

      watch.stop();
      watch.command("reset", "--yes").exits(0);
      assertThat(other.query("SELECT slot_name FROM pg_replication_slots"))
          .containsExactly("other");
      assertThat(db.resources()).isEmpty();
      db.target("DROP SUBSCRIPTION other");
    }
  }

  @Test
  void aNewShardOfAPatternIsTakenUpAndOneThatGoesIsUnknown() {
    db.source(
        "CREATE TABLE t_1 " + COLUMNS,
        "CREATE TABLE t_2 " + COLUMNS,
        "INSERT INTO t_1 VALUES (1, 0)",
        "INSERT INTO t_2 VALUES (1, 0)");
    db.target(
        "CREATE TABLE t (tenant int, id int, n int, PRIMARY KEY (tenant, id))",
        "INSERT INTO t VALUES (1, 1, 0), (2, 1, 0)");
    watch
        .withoutPipeline()
        .set(
            "tables", "[{source: public.t_*, target: t, expect: {tenant: 'CAST(:shard AS int)'}}]");
    watch.startInSync();

    db.source(
        "UPDATE t_2 SET n = 1", "CREATE TABLE t_3 " + COLUMNS, "INSERT INTO t_3 VALUES (1, 0)");
    db.target("UPDATE t SET n = 1 WHERE tenant = 2");
    watch.expect("missing t_* 3,1");
    assertThat(shards()).containsExactly(List.of("public.t_3"));
    watch.command("repair", "--findings", "--apply").exits(0);

    db.source("UPDATE t_3 SET n = 5");
    watch.expect("changed t_* 3,1 [n]");

    db.source("DROP TABLE t_1");
    watch.awaitUnknown("has no table public.t_1");
    assertThat(watch.openInKafka()).hasSize(1);
  }

  @Test
  void aHeartbeatOfEachMySqlShardCrossesToTheTarget() {
    List<Scratch> shops =
        Stream.of("shop1", "shop2").map(Servers.mySql(Engine.MYSQL_8_4)::create).toList();
    shops.forEach(shop -> watch.keep(() -> shop.execute("DROP DATABASE " + shop.name())));
    shops.forEach(
        shop ->
            shop.execute("CREATE TABLE t " + COLUMNS, "CREATE TABLE beat " + Heartbeat.COLUMNS));
    db.target("CREATE TABLE t " + COLUMNS, "CREATE TABLE beat " + Heartbeat.COLUMNS);
    Set<Scratch> carried = ConcurrentHashMap.newKeySet();
    carried.addAll(shops);
    ScheduledExecutorService pipeline = Executors.newSingleThreadScheduledExecutor();
    watch.keep(pipeline::shutdownNow);
    var unused =
        pipeline.scheduleWithFixedDelay(
            () ->
                carried.forEach(
                    shop ->
                        shop.query("SELECT concat('(''', name, ''', ', position, ')') FROM beat")
                            .forEach(
                                row ->
                                    db.target(
                                        "INSERT INTO beat VALUES "
                                            + row
                                            + " ON CONFLICT (name) DO UPDATE SET position ="
                                            + " excluded.position"))),
            0,
            100,
            TimeUnit.MILLISECONDS);
    watch
        .set("source", "['%s', '%s']".formatted(shops.get(0).url(), shops.get(1).url()))
        .set("tables", "[t]")
        .set("heartbeat", "beat")
        .set("pipeline", "{ordered: true}")
        .set("rounds", "{grace: 500ms, max-lag: 2s}");
    watch.startInSync();

    carried.remove(shops.get(1));
    shops.get(0).execute("INSERT INTO t VALUES (1, 0)");
    Waiting.until(
        "its last heartbeat has been carried",
        () -> !db.query(Side.TARGET, "SELECT 1 FROM beat").isEmpty());
    shops.get(1).execute("INSERT INTO t VALUES (2, 0)");
    watch.awaitOverdue();

    db.target("INSERT INTO t VALUES (2, 0)");
    carried.add(shops.get(1));
    watch.expect("missing shop1.t 1");
  }
}

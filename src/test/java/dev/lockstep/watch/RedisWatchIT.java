package dev.lockstep.watch;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.cli.Ran;
import dev.lockstep.testing.LocalRedis;
import dev.lockstep.testing.RedisWriter;
import dev.lockstep.testing.Redises;
import dev.lockstep.testing.Waiting;
import dev.lockstep.testing.Watching;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

@Tag("redis")
@Tag("watch")
class RedisWatchIT {
  private static final String NOTIFYING = "notify-keyspace-events EA";

  @RegisterExtension
  @Order(1)
  final Redises servers = new Redises();

  @RegisterExtension
  @Order(2)
  final Watching watch = new Watching();

  private void between(String source, String target) {
    watch
        .set("source", source)
        .set("target", target)
        .set("tables", null)
        .set("sweep", "{unstreamed-every: 1h}");
  }

  /**
   * No cutover is asked for at first, and sweeps are far apart, so it is the notifications that
   * find the drift.
   */
  @Test
  void aReplicaIsWatchedThroughWritesLagDriftAndARestart() {
    LocalRedis source = servers.start(NOTIFYING);
    LocalRedis replica = servers.start("notify-keyspace-events KA");
    source.repeat(2000, "r('set', 'k' .. i, i) r('hset', 'h', i, i)");
    replica.follow(source);
    between(source.url(), replica.url());
    watch.startInSync();
    try (RedisWriter unused = new RedisWriter(source)) {
      replica.run(
          "HSET h 7 wrong", "DEL k1", "SET a\tb 1", "EXPIRE k2 9999", "CLIENT PAUSE 2000 WRITE");
      watch.awaitOpenInKafka(
          "changed db0 h [7]", "missing db0 k1", "extra db0 a\\x09b", "changed db0 k2 [expiry]");
    }
    assertThat(watch.inKafka("finding"))
        .hasSize(4)
        .allMatch(finding -> finding.path("evidence").asText().equals("barrier"));
    source.run("HSET h 7 right", "SET k1 1", "SET k2 2");
    watch.awaitOpenInKafka("extra db0 a\\x09b");
    watch.stop();
    replica.run("DEL a\tb k3");
    watch.start();
    watch.expect("missing db0 k3");
    source.run("FLUSHALL", "SET only 1");
    watch.awaitOpenInKafka();
    replica.run("FLUSHDB");
    watch.awaitOpenInKafka("missing db0 only");
    assertThat(source.info("cmdstat_config|set")).isNull();
  }

  @Test
  void aKeyThatNeverRestsKeepsTheVerdictUnknown() {
    LocalRedis source = servers.start(NOTIFYING);
    LocalRedis replica = servers.start(NOTIFYING);
    replica.follow(source);
    replica.run("SET restless -1000000");
    between(source.url(), replica.url());
    watch.set("tables", "[{source: 0, where: restless}]");
    try (RedisWriter unused = new RedisWriter(source)) {
      watch.start();
      watch.awaitUnknown(
          "no round can judge, as they never rest or have a type that is not known: 1");
    }
    watch.expect("changed db0 restless [value]");
  }

  @Test
  void withoutNotificationsItSaysHowToHaveThemAndSweeps() {
    LocalRedis source = servers.start(LocalRedis.Build.REDIS_6, "notify-keyspace-events Kx");
    LocalRedis target = servers.start(LocalRedis.Build.VALKEY);
    source.run("SET a 1 EX 9000", "XADD x 1-1 f v", "XGROUP CREATE x g 0");
    target.run("SELECT 1", "SET a 1 EX 9050", "XADD x 1-1 f v", "XGROUP CREATE x g 0");
    between(source.url() + "/0", target.url() + "/1");
    watch
        .set("rounds", "{grace: 500ms, max-lag: 1s}")
        .set("tables", "[{source: db0, tolerance: {expiry: 1min}}]");
    assertThat(Ran.lockstep("doctor", watch.file()).exits(0).out())
        .contains(
            "CONFIG SET notify-keyspace-events 'xKA'",
            "CONFIG SET notify-keyspace-events 'EA'",
            "no barrier");
    watch.startInSync();
    source.run("XREADGROUP GROUP g ann STREAMS x >");
    watch.expect("changed db0 x [group g, pending 1-1 in g]");
  }

  @Test
  void aClusterIsWatchedOnEveryNodeAndThroughAFailover() {
    List<LocalRedis> cluster = servers.cluster(LocalRedis.Build.REDIS_7, true, NOTIFYING);
    LocalRedis target = servers.start(NOTIFYING);
    between(cluster.get(0).url(), target.url());
    watch.set("rounds", "{grace: 500ms, max-lag: 1s}");
    watch.startInSync();
    Stream.of("a", "b", "c").forEach(key -> Redises.owner(cluster, key).run("SET " + key + " 1"));
    watch.awaitOpenInKafka("missing db0 a", "missing db0 b", "missing db0 c");
    cluster.get(3).run("CLUSTER FAILOVER");
    Waiting.until("it has taken over", () -> cluster.get(3).info("role").equals("master"));
    cluster.get(0).close();
    cluster.get(3).run("SET {b}new 1");
    target.run("MSET a 1 b 1 c 1");
    watch.awaitOpenInKafka("missing db0 {b}new");
  }
}

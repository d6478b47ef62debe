package dev.lockstep.connector.redis;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.cli.Ran;
import dev.lockstep.config.RedisTables;
import dev.lockstep.diff.RowRateLimiter;
import dev.lockstep.diff.keyspace.KeyspaceDiff;
import dev.lockstep.diff.keyspace.KeyspaceDiffListener;
import dev.lockstep.model.Endpoint;
import dev.lockstep.model.result.Evidence;
import dev.lockstep.model.result.Finding;
import dev.lockstep.model.result.KeyMismatch;
import dev.lockstep.model.spec.Scope;
import dev.lockstep.model.spec.TablePair;
import dev.lockstep.spi.Keyspace;
import dev.lockstep.spi.Stores;
import dev.lockstep.testing.LocalRedis;
import dev.lockstep.testing.RedisWriter;
import dev.lockstep.testing.Redises;
import dev.lockstep.testing.Waiting;
import io.lettuce.core.cluster.SlotHash;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Replicas, sentinels and clusters. */
@Tag("redis")
class RedisDeploymentsIT {
  @RegisterExtension final Redises servers = new Redises();

  @Test
  void steadyWritesAndAPausedLinkRaiseNoFinding() {
    LocalRedis source = servers.start();
    LocalRedis replica = servers.start();
    source.repeat(3000, "r('set', 'quiet' .. i, i) r('hset', 'busy', 'quiet' .. i, i)");
    replica.follow(source);
    try (RedisWriter unused = new RedisWriter(source)) {
      for (int run = 0; run < 5; run++) {
        replica.run("CLIENT PAUSE " + 200 * run + " WRITE");
        Ran ran = Redises.compare(source.address(), replica.address());
        assertThat(Redises.findings(ran)).isEmpty();
        assertThat(ran.err()).doesNotContain("error");
      }
      replica.run("SET quiet7 wrong", "HSET busy quiet8 wrong");
      Ran ran =
          Redises.compare("master@" + replica.address(), "slave@" + source.address()).exits(1);
      assertThat(Redises.brief(ran))
          .containsExactlyInAnyOrder("changed quiet7 [value]", "changed busy [quiet8]");
      assertThat(Redises.findings(ran)).allMatch(finding -> finding.evidence() == Evidence.BARRIER);
    }
    replica.run("CLIENT PAUSE 600000 WRITE");
    source.run("SET late 1");
    Ran lagging = Redises.compare(source.address(), replica.address(), "--max-lag", "1s");
    lagging.isRefused("lagging");
    assertThat(Redises.findings(lagging)).isEmpty();
  }

  @Test
  void aKeyThatNeverRestsIsNotJudged() {
    LocalRedis source = servers.start();
    LocalRedis target = servers.start();
    source.run("SET counter 0");
    target.run("SET counter -1");
    try (Stores stores = open(source, target);
        KeyspaceDiff run =
            new KeyspaceDiff(
                stores,
                new KeyspaceDiff.Options(
                    3,
                    Duration.ZERO,
                    Duration.ZERO,
                    1,
                    RowRateLimiter.UNLIMITED,
                    options(10),
                    false),
                new KeyspaceDiffListener() {
                  @Override
                  public Conflicts round(KeyspaceDiffListener.Round round) {
                    source.run("INCR counter");
                    return new Conflicts() {
                      @Override
                      public void add(KeyMismatch mismatch) {}

                      @Override
                      public void close() {}
                    };
                  }

                  @Override
                  public void finding(Finding finding) {
                    throw new AssertionError(finding);
                  }

                  @Override
                  public void note(String text) {}

                  @Override
                  public String failed(Throwable failure) {
                    throw new AssertionError(failure);
                  }
                })) {
      assertThat(run.compare(List.of(RedisTables.ALL)).notCompared())
          .singleElement()
          .asString()
          .contains("1 key", "kept changing", "counter");
    } catch (InterruptedException stopped) {
      throw new AssertionError(stopped);
    }
  }

  @Test
  void aSentinelLeadsToItsPrimaryOrAReplica() {
    LocalRedis primary = servers.start();
    LocalRedis replica = servers.start("masterauth secret");
    primary.run("SET a 1", "CONFIG SET requirepass secret");
    replica.follow(primary);
    replica.run("SET stray 1", "CONFIG SET requirepass secret");
    LocalRedis sentinel =
        servers.start(
            "sentinel monitor main 127.0.0.1 " + primary.port + " 1",
            "sentinel auth-pass main secret");
    Waiting.until(
        "the sentinel knows the replica",
        () -> !sentinel.call("SENTINEL", "REPLICAS", "main").isEmpty());
    assertThat(
            Redises.brief(
                Redises.compare(
                    sentinel.address(),
                    "main:slave@" + sentinel.address(),
                    "-p",
                    "secret",
                    "-a",
                    "secret")))
        .containsExactly("extra stray");
    sentinel.run(
        "SENTINEL MONITOR other 127.0.0.1 " + replica.port + " 1",
        "ACL SETUSER default resetpass >own");
    String url = "redis://:secret@" + sentinel.address() + "?sentinel_password=own";
    Redises.compare(url, primary.address(), "-a", "secret").isRefused("main, other");
    Redises.compare(url + "&master=main", primary.address(), "-a", "secret")
        .isRefused("the very same");
  }

  @ParameterizedTest
  @EnumSource(names = {"REDIS_6", "VALKEY"})
  void oneAddressOfAClusterReachesEveryShard(LocalRedis.Build build) {
    List<LocalRedis> cluster = servers.cluster(build, true);
    LocalRedis alone = servers.start();
    for (int i = 0; i < 300; i++) {
      for (LocalRedis server : List.of(alone, Redises.owner(cluster, "k" + i))) {
        server.run((i % 2 == 0 ? "SET k%s 1" : "HSET k%s f 1").formatted(i));
      }
    }
    String seed = cluster.get(0).address();
    Redises.compare(alone.address(), seed, "--targetdbtype", "1").exits(0);
    Redises.compare(seed, "slave@" + seed).exits(0);
    Stream.of("a", "b", "c").forEach(key -> Redises.owner(cluster, key).run("SET " + key + " 1"));
    assertThat(Stream.of("a", "b", "c").map(key -> Redises.owner(cluster, key)))
        .doesNotHaveDuplicates();
    assertThat(Redises.brief(Redises.compare(alone.address(), seed)))
        .containsExactlyInAnyOrder("extra a", "extra b", "extra c");
    assertThat(
            Redises.brief(
                Redises.compare(
                    "127.0.0.1:" + LocalRedis.freePort() + ";" + cluster.get(4).address(),
                    alone.address())))
        .containsExactlyInAnyOrder("missing a", "missing b", "missing c");
    cluster.get(1).api().clusterDelSlots(6000);
    Redises.compare(seed, alone.address()).isRefused("uncovered slots", "6000");
    cluster.get(2).close();
    Redises.compare(alone.address(), seed).isRefused("cannot reach the target");
  }

  /** The slot goes from the node that is scanned last to the one that has just been. */
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aSlotThatMovesMidScanLosesNoKey(boolean finished) {
    List<LocalRedis> cluster = servers.cluster(LocalRedis.Build.REDIS_7, false);
    LocalRedis target = servers.start();
    LocalRedis from = cluster.get(2);
    LocalRedis to = cluster.get(0);
    from.run("SET {a}lost 1", "SET {a}kept 1", "SET {a}stays 1");
    target.run("SET {a}kept 1", "SET {a}stays 1");
    int slot = SlotHash.getSlot("a");
    List<String> differing = new ArrayList<>();
    try (Stores stores = open(from, target)) {
      Keyspace keyspace =
          stores
              .keyspace(
                  new TablePair(
                      NumberedDatabases.name(0), NumberedDatabases.name(0), Scope.WHOLE, false),
                  options(100))
              .orElseThrow();
      Keyspace.Scan scan = keyspace.scan();
      assertThat(scan.next().orElseThrow().size()).isZero();
      to.run("CLUSTER SETSLOT " + slot + " IMPORTING " + from.api().clusterMyId());
      from.run(
          "CLUSTER SETSLOT " + slot + " MIGRATING " + to.api().clusterMyId(),
          "MIGRATE 127.0.0.1 "
              + to.port
              + "  0 60000 KEYS {a}lost {a}kept"
              + (finished ? " {a}stays" : ""));
      if (finished) {
        cluster.forEach(
            node -> node.run("CLUSTER SETSLOT " + slot + " NODE " + to.api().clusterMyId()));
      }
      for (Optional<Keyspace.Page> page = scan.next(); page.isPresent(); page = scan.next()) {
        keyspace.compare(
            page.get(), mismatch -> differing.add(mismatch.nature() + " " + mismatch.key()));
      }
    }
    assertThat(differing).containsExactly("MISSING {a}lost");
  }

  private static Stores open(LocalRedis source, LocalRedis target) {
    return Stores.open(Endpoint.parse(source.url()), Endpoint.parse(target.url()), 1);
  }

  private static Keyspace.Options options(int batch) {
    return new Keyspace.Options(Keyspace.Depth.VALUES, 0, true, Duration.ZERO, batch, 1 << 20, 10);
  }
}

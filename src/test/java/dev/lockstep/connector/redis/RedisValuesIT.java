package dev.lockstep.connector.redis;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.cli.Ran;
import dev.lockstep.testing.Launch;
import dev.lockstep.testing.LocalRedis;
import dev.lockstep.testing.Redises;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What counts as equal, between every two neighbouring versions. */
@Tag("redis")
class RedisValuesIT {
  private static final String FAR = "4102444800000";

  @RegisterExtension final Redises servers = new Redises();
  private LocalRedis source;
  private LocalRedis target;

  private void both(String... commands) {
    source.run(commands);
    target.run(commands);
  }

  private void both(long times, String lua) {
    source.repeat(times, lua);
    target.repeat(times, lua);
  }

  private Ran compare(Object... options) {
    return Redises.compare(source.address(), target.address(), options);
  }

  /** The target keeps nothing in a compact encoding. */
  @ParameterizedTest
  @CsvSource({"REDIS_6, REDIS_7", "REDIS_7, REDIS_8", "REDIS_8, VALKEY", "VALKEY, REDIS_6"})
  void everyTypeIsComparedByMeaning(LocalRedis.Build one, LocalRedis.Build other) {
    source = servers.start(one);
    target =
        servers.start(
            other,
            "hash-max-ziplist-entries 0",
            "zset-max-ziplist-entries 0",
            "set-max-intset-entries 0",
            "hll-sparse-max-bytes 0");
    both(
        "SET s 12",
        "SET empty ",
        "SET gone ",
        "HSET h a 1 b 22 expiry 3",
        "PEXPIREAT h " + FAR,
        "SADD set 1 2 3",
        "ZADD z 0.1 a -0 b inf c 1e300 d",
        "RPUSH l a b c",
        "PFADD hll a b c",
        "PFADD hll2 a b c",
        "SET type 1",
        "SET lost 1",
        "PEXPIREAT lost " + FAR,
        "SET late 1",
        "PEXPIREAT late " + FAR,
        "SET near 1",
        "PEXPIREAT near " + FAR,
        "SET a\tb\u00ff 1",
        "XADD x 1-1 f v",
        "XADD x 2-1 f v",
        "XGROUP CREATE x g 0",
        "XGROUP CREATE x idle 0",
        "XREADGROUP GROUP g ann STREAMS x >");
    both(
        2500,
        "r('hset', 'big h', i, i) r('sadd', 'big set', 'm' .. i) r('zadd', 'big z', i / 7, i)"
            + " r('rpush', 'big l', i) r('xadd', 'big x', i .. '-0', 'f', i) r('pfadd', 'hll3', i %"
            + " 900)");
    both("SETRANGE long 3000000 end");
    source.run("PFCOUNT hll", "PFCOUNT hll3");
    target.run("PEXPIREAT near " + (Long.parseLong(FAR) + 900));
    assertThat(
            Launch.json(compare("--comparetimes", "1").exits(0).out()).path("source_rows").asInt())
        .isEqualTo(22);

    target.run(
        "SET s 13",
        "DEL gone",
        "SET stray 1",
        "HSET h b 23 expiry 4 c 1",
        "HDEL h a",
        "PERSIST h",
        "SREM set 1",
        "SADD set 4",
        "ZADD z 0.10000000000000002 a",
        "LSET l 1 x",
        "PFADD hll2 d",
        "DEL type",
        "SADD type 1",
        "PERSIST lost",
        "PEXPIREAT late 4102455600000",
        "SET a\tb\u00ff 2",
        "XACK x g 1-1",
        "XCLAIM x g bob 0 2-1",
        "XGROUP DESTROY x idle",
        "XADD x 3-1 f v",
        "SETRANGE long 2999999 !");
    target.repeat(
        1,
        "r('hset', 'big h', 2400, 'x', 'more', 1) r('hdel', 'big h', 7) r('smove', 'big set', 'big"
            + " set', 'm1') r('sadd', 'big set', 'x') r('zincrby', 'big z', 1, 1999) r('lset', 'big"
            + " l', 2000, 'x') r('xdel', 'big x', '1000-0', '2001-0')");
    Ran ran = compare().exits(1);
    assertThat(Redises.brief(ran))
        .containsExactlyInAnyOrder(
            "changed s [value]",
            "missing gone",
            "extra stray",
            "changed h [\\x65xpiry, a, b, c, expiry]",
            "changed set [1, 4]",
            "changed z [a]",
            "changed l [1]",
            "changed hll2 [value]",
            "changed type [type]",
            "changed lost [expiry]",
            "changed late [expiry]",
            "changed a\\x09b\\xff [value]",
            "changed x [3-1, group idle, last id, pending 1-1 in g, pending 2-1 in g]",
            "changed long [value]",
            "changed big h [2400, 7, more]",
            "changed big set [x]",
            "changed big z [1999]",
            "changed big l [2000]",
            "changed big x [1000-0, 2001-0]");
    assertThat(ran.out())
        .contains(
            "\"b\":{\"source\":\"22\",\"target\":\"23\"}",
            "\"table\":\"db0\"",
            "{\"source\":\"ann\",\"target\":\"bob\"}",
            "3,000,003 bytes");
  }

  @Test
  void theModesReadLessAndLess() {
    source = servers.start();
    target = servers.start("hll-sparse-max-bytes 0");
    both(
        "PFADD hll a",
        "HSET small a 1",
        "HSET big a 1 b 2 c 3",
        "RPUSH longer 1 2 3",
        "SET same 1",
        "SET type 1",
        "SET lost 1",
        "SET expiry 1");
    target.run(
        "HSET small a 2",
        "HSET big a 2",
        "RPUSH longer 4",
        "SET same 2",
        "DEL type lost",
        "SADD type 1",
        "EXPIRE expiry 1000");
    assertThat(Redises.brief(compare("-m", "3")))
        .containsExactlyInAnyOrder("missing lost", "changed type [type]");
    assertThat(Redises.brief(compare("-m", "2")))
        .containsExactlyInAnyOrder(
            "missing lost", "changed type [type]", "changed longer [length]");
    assertThat(Redises.brief(compare("-m", "4", "--bigkeythreshold", "2")))
        .containsExactlyInAnyOrder(
            "missing lost",
            "changed type [type]",
            "changed longer [length]",
            "changed small [a]",
            "changed same [value]",
            "changed expiry [expiry]");
    assertThat(Redises.brief(compare("--ignore-expiry", "-f", "b*|expiry|sam")))
        .containsExactly("changed big [a]");
  }

  @Test
  void aFieldsExpiryCounts() {
    source = servers.start();
    target = servers.start(LocalRedis.Build.VALKEY);
    both("HSET h kept 1 lost 2", "HPEXPIREAT h " + FAR + " FIELDS 2 kept lost");
    compare().exits(0);
    target.run("HPERSIST h FIELDS 1 lost");
    assertThat(Redises.brief(compare())).containsExactly("changed h [lost]");
    target = servers.start(LocalRedis.Build.REDIS_6);
    target.run("HSET h kept 1 lost 2");
    assertThat(Redises.brief(compare())).containsExactly("changed h [kept, lost]");
  }

  @Test
  void keysThatExpireMeanwhileAreNoDifference() {
    source = servers.start();
    target = servers.start();
    long now = System.currentTimeMillis();
    both(
        30_000,
        "if i % 3 == 0 then r('set', i, i) else r('hset', i, 'f', i) end r('pexpireat', i, "
            + now
            + " + math.floor(i / 10))");
    source.run("SET due 1 PX 4000");
    compare("--comparetimes", "1", "--batchcount", "20").exits(0);
  }

  @Test
  void aModulesTypeIsEqualOnlyByItsDump() {
    source = servers.start();
    target = servers.start();
    source.run("VADD v VALUES 2 1 2 a");
    target.api().restore("v", 0, source.api().dump("v"));
    compare().exits(0);
    target.run("VADD v VALUES 2 3 4 b");
    assertThat(Launch.json(compare().exits(2).out()).path("not_compared").toString())
        .contains("vectorset", ": v");
  }

  @Test
  void moreFieldsThanCanBeNamedStillMakeAFinding() {
    source = servers.start();
    target = servers.start();
    source.repeat(12_000, "r('hset', 'h', i, 1)");
    target.run("HSET h 1 1");
    assertThat(Redises.findings(compare().exits(1)))
        .singleElement()
        .satisfies(finding -> assertThat(finding.columns()).hasSize(10_000));
  }

  /**
   * The servers cut off a client to which they would have to send more than a few pages at once.
   */
  @Test
  @Tag("heavy")
  void largeValuesAndManyDifferencesFitASmallHeap(@TempDir Path folder) throws IOException {
    source = servers.start("client-output-buffer-limit normal 8mb 0 0");
    target = servers.start("client-output-buffer-limit normal 8mb 0 0");
    both("SETRANGE long 200000000 a");
    both(400_000, "r('hset', 'wide', i, string.rep('x', 100))");
    both(300, "r('hset', 'heavy', i, string.rep('x', 300000))");
    target.run("SETRANGE long 200000000 b", "HSET wide 77 y");
    source.repeat(200_000, "r('set', 'key:' .. i, string.rep('x', 200))");
    Launch launch =
        Launch.start(
            folder,
            Map.of("JAVA_OPTS", "-Xmx96m"),
            "redis",
            "-s",
            source.address(),
            "-t",
            target.address(),
            "--comparetimes",
            "2",
            "--interval",
            "0",
            "--result",
            "result");
    assertThat(launch.exit()).as(launch::err).isEqualTo(1);
    assertThat(launch.err()).doesNotContain("error", "trying again");
    assertThat(Files.readAllLines(folder.resolve("result")))
        .hasSize(200_002)
        .contains("0\tvalue\twide\t77", "0\tvalue\tlong\t");
  }
}

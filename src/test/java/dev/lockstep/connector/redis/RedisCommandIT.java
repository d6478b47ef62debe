package dev.lockstep.connector.redis;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lockstep.cli.Ran;
import dev.lockstep.testing.Launch;
import dev.lockstep.testing.LocalRedis;
import dev.lockstep.testing.Redises;
import dev.lockstep.testing.Servers;
import dev.lockstep.testing.Waiting;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** The flags, files and errors of {@code lockstep redis}. */
@Tag("redis")
class RedisCommandIT {
  @RegisterExtension final Redises servers = new Redises();
  @TempDir Path folder;
  private LocalRedis source;
  private LocalRedis target;

  @BeforeEach
  void start() {
    source = servers.start();
    target = servers.start(LocalRedis.Build.REDIS_7);
  }

  private Ran compare(Object... options) {
    return Redises.compare(source.address(), target.address(), options);
  }

  @Test
  void nothingComparedIsNotEqual() {
    source.run("SET user:1 a");
    compare("-f", "usr:*").isRefused("no row on either side meets");
    compare("-f", "usr:*", "--allow-empty-tables").exits(0);
    Redises.compare(source.address(), source.address().replace("127.0.0.1", "localhost"))
        .isRefused("very same table");
  }

  @Test
  void itWritesTheFilesOfRedisFullCheck() throws Exception {
    source.run("SET a\tb 1", "HSET h f 1 g 2", "SET t 1", "SET same 1");
    target.run("SET stray 12", "HSET h f 2 k 3", "RPUSH t 1", "SET same 1");
    Path result = Files.writeString(folder.resolve("result"), "an earlier run's\n");
    for (int run = 0; run < 2; run++) {
      compare(
              "--result",
              result,
              "-d",
              folder.resolve("r ?.db"),
              "--metric",
              "--log",
              folder.resolve("log"),
              "--id",
              "mine",
              "--comparetimes",
              "2")
          .exits(1);
    }
    assertThat(Files.readAllLines(result))
        .containsExactlyInAnyOrder(
            "0\tlack_target\ta\\x09b\t",
            "0\tlack_source\tstray\t",
            "0\ttype\tt\t",
            "0\tvalue\th\tf",
            "0\tlack_target\th\tg",
            "0\tlack_source\th\tk");
    assertThat(query("r ?.db.1", "SELECT count(*) FROM key_1")).containsExactly("4");
    assertThat(
            query(
                "r ?.db.2",
                "SELECT concat_ws(' ', key, type, conflict_type, db, source_len, target_len) FROM"
                    + " key"))
        .containsExactlyInAnyOrder(
            "a\\x09b string lack_target 0 1 0",
            "stray string lack_source 0 0 2",
            "t string type 0 -1 -1",
            "h hash value 0 2 2");
    assertThat(
            query(
                "r ?.db.2",
                "SELECT concat_ws(' ', key, field, field.conflict_type) FROM field JOIN key ON"
                    + " key.id = key_id"))
        .containsExactlyInAnyOrder("h f value", "h g lack_target", "h k lack_source");
    assertThat(
            query(
                "r ?.db.2",
                "SELECT concat_ws(char(9), Schema, InconsistentType, Key, Extra) FROM"
                    + " FINAL_RESULT"))
        .isEqualTo(Files.readAllLines(result));
    List<JsonNode> metrics =
        Files.readAllLines(folder.resolve("log")).stream().map(Launch::json).toList();
    assertThat(metrics).hasSize(4);
    assertThat(metrics.get(0).at("/key_stat/string/equal/total").asInt()).isEqualTo(1);
    assertThat(
            Stream.of("id", "all_finished", "total_key_conflict", "total_field_conflict")
                .map(field -> metrics.get(1).path(field).asText()))
        .containsExactly("mine", "true", "4", "3");
    Files.writeString(folder.resolve("notes.1"), "precious");
    compare("--db", folder.resolve("notes")).isRefused("will not be replaced");
    compare("--result", folder.resolve("no/such")).isRefused("cannot write");
  }

  private List<String> query(String file, String sql) throws SQLException {
    assertThat(folder.resolve(file)).exists();
    try (Connection connection =
            DriverManager.getConnection("jdbc:sqlite:" + folder.resolve(file).toUri());
        ResultSet rows = connection.createStatement().executeQuery(sql)) {
      List<String> found = new ArrayList<>();
      while (rows.next()) {
        found.add(rows.getString(1));
      }
      return found;
    }
  }

  @Test
  void theTargetIsListedUnlessItsSizeRulesOutAnotherKey() {
    Stream.of(source, target).forEach(server -> server.repeat(2000, "r('set', 'k' .. i, i)"));
    assertThat(compare("--batchcount", "100").exits(0).out()).contains("\"target_rows\":2000");
    assertThat(target.info("cmdstat_scan")).startsWith("calls=1,");

    String first = source.api().scan().getKeys().get(0);
    target.run("CONFIG RESETSTAT");
    CompletableFuture<Ran> running =
        CompletableFuture.supplyAsync(
            () -> compare("--batchcount", "100", "--parallel", "1", "-q", "1000"));
    Waiting.until(
        "the first keys are compared",
        () -> String.valueOf(target.info("cmdstat_getrange")).matches("calls=\\d{3,},.*"));
    target.run("RENAME " + first + " stray");
    assertThat(Redises.brief(running.join().exits(1))).containsExactly("extra stray");
    assertThat(Redises.brief(compare("-f", "s*").exits(1))).containsExactly("extra stray");
  }

  @Test
  void anEmptyStringIsNotAnAbsentKey() {
    source.call("SET", "empty", "");
    target.run("SET other 1");
    assertThat(Redises.brief(compare().exits(1)))
        .containsExactlyInAnyOrder("missing empty", "extra other");
  }

  @Test
  void databasesAreFilteredAndMapped() {
    source.run("SET a 1", "SELECT 5", "SET b 1");
    target.run("SELECT 1", "SET a 1", "SELECT 5", "SET b 1");
    assertThat(Redises.findings(compare().exits(1)))
        .extracting(finding -> finding.table() + " " + finding.kind())
        .containsExactlyInAnyOrder("db0 MISSING", "db1 EXTRA");
    compare("--sourcedbfilterlist", "5").exits(0);
    compare("--sourcedbfilterlist", "0;5", "--targetdbfilterlist", "1;5").exits(0);
    compare("--sourcedbfilterlist", "0;5", "--targetdbfilterlist", "5;0").exits(1);
    Redises.compare(source.url() + "/0", target.url() + "/1").exits(0);
    Redises.compare(source.url() + "/1", target.url() + "/1").exits(1);
    compare("--sourcedbfilterlist", "99").isRefused("no table db99");
    compare("--sourcedbfilterlist", "0;5", "--targetdbfilterlist", "1;1").isRefused("Keep one");
  }

  @Test
  void aUserWhoMayOnlyReadIsEnough() {
    for (LocalRedis server : List.of(source, target)) {
      server.run(
          "SET s 1",
          "HSET h a " + server.port,
          "XADD x 1-1 a b",
          "XGROUP CREATE x g 0",
          "ACL SETUSER reader on >se:cret ~* +@read +select",
          "ACL SETUSER bare on >se:cret ~* +@read",
          "ACL SETUSER narrow on >se:cret ~s +@all",
          "CONFIG SET requirepass other");
    }
    assertThat(Redises.brief(compare("-p", "reader:se:cret", "-a", "reader:se:cret").exits(1)))
        .containsExactly("changed h [a]");
    Redises.compare(
            "redis://other@" + source.address(), "redis://:other@" + target.address(), "-f", "s")
        .exits(0);
    Redises.compare(
            "redis://bare:se:cret@" + source.address() + "/0",
            target.address(),
            "-a",
            "bare:se:cret",
            "-f",
            "s")
        .exits(0);
    compare("-p", "bare:se:cret", "-a", "other", "-f", "s").isRefused("+select");
    compare("-p", "narrow:se:cret", "-a", "other").isRefused("NOPERM");
    compare("-p", "other").isRefused("the target", "needs a password");
    for (Ran wrong :
        List.of(
            compare("-p", "hunter2", "-a", "other", "--debug"),
            compare("-p", "hunter2", "--sourceauthtype", "adminauth"),
            Redises.compare("redis://hunter2@" + source.address(), target.address()))) {
      wrong.isRefused("the source", "refused the login");
      assertThat(wrong.out() + wrong.err()).contains("incomplete").doesNotContain("hunter2");
    }
  }

  @Test
  void itSpeaksTls() throws Exception {
    Path key = folder.resolve("key.pem");
    Path certificate = folder.resolve("certificate.pem");
    assertThat(
            new ProcessBuilder(
                    Servers.installed("valkey").resolve("bin/openssl").toString(),
                    "req",
                    "-x509",
                    "-newkey",
                    "rsa:2048",
                    "-nodes",
                    "-subj",
                    "/CN=localhost",
                    "-addext",
                    "subjectAltName=DNS:localhost",
                    "-keyout",
                    key.toString(),
                    "-out",
                    certificate.toString())
                .start()
                .waitFor())
        .isZero();
    int port = LocalRedis.freePort();
    servers
        .start(
            "tls-port " + port,
            "tls-cert-file " + certificate,
            "tls-key-file " + key,
            "tls-ca-cert-file " + certificate)
        .run("SET a 1");
    String own = "?cert=" + certificate + "&key=" + key;
    String trusting = own + "&cacert=" + certificate;
    assertThat(
            Redises.brief(
                Redises.compare("rediss://localhost:" + port + trusting, target.address())))
        .containsExactly("missing a");
    Redises.compare("rediss://127.0.0.1:" + port + own + "&verify=none", target.address()).exits(1);
    Redises.compare("rediss://127.0.0.1:" + port + trusting, target.address()).isRefused("cacert");
    Redises.compare("rediss://localhost:" + port + own, target.address()).isRefused("cacert");
    Redises.compare("redis://localhost:" + port, target.address()).isRefused("rediss://");
  }

  @Test
  void theRateIsCapped() {
    Stream.of(source, target).forEach(server -> server.repeat(1000, "r('set', i, i, 'ex', 9999)"));
    long began = System.nanoTime();
    compare("--qps", "1000").exits(0);
    assertThat(Duration.ofNanos(System.nanoTime() - began))
        .isGreaterThanOrEqualTo(Duration.ofSeconds(2));
  }

  @Test
  void badUsageIsRefusedWithItsCause() {
    compare("-m", "5").isRefused("from 1 to 4");
    compare("--batchcount", "10001").isRefused("from 1 to 10000");
    compare("--sourcedbtype", "2").isRefused("proxies");
    compare("-f", "a||b").isRefused("empty entry");
    Redises.compare(source.address() + ";" + target.address(), target.address())
        .isRefused("the only address");
    Redises.compare("127.0.0.1:" + LocalRedis.freePort(), target.address())
        .isRefused("cannot reach the source");
    Redises.compare(source.url() + "?rol=replica", target.address()).isRefused("unknown option");
    Redises.compare("slave@" + source.address(), target.address()).isRefused("no replica");
    Ran.lockstep("diff", source.url(), "db0", target.url(), "db0").isRefused("lockstep redis");
  }
}

package dev.lockstep.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.lockstep.demo.LocalKafka;
import dev.lockstep.demo.LocalPostgres;
import dev.lockstep.demo.TopicReader;
import dev.lockstep.model.Side;
import dev.lockstep.model.result.Evidence;
import dev.lockstep.model.result.TableStatus;
import dev.lockstep.testing.Databases;
import dev.lockstep.testing.Launch;
import dev.lockstep.testing.Servers;
import dev.lockstep.testing.Waiting;
import dev.lockstep.testing.Watching;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

@Tag("watch")
class WatchCommandsIT {
  private static final String PASSWORD = "hunter2@/%41#";

  @RegisterExtension final Watching watch = new Watching();
  private final Databases db = watch.db;
  private final String user = db.name + "_user";

  private void expectRefusal(String... words) {
    Launch refused = watch.refusedStart();
    assertThat(refused.err()).contains(words).doesNotContain("hunter2", "Exception");
    assertThat(refused.out()).isEmpty();
    assertThat(db.resources()).isEmpty();
  }

  /** A user of the target who must give a password. */
  private void createUser() throws IOException {
    Path rules = Servers.folder(Side.TARGET).resolve("pg_hba.conf");
    Files.writeString(
        rules, "host all " + user + " 127.0.0.1/32 scram-sha-256\n" + Files.readString(rules));
    db.target(
        "CREATE ROLE " + user + " LOGIN PASSWORD '" + PASSWORD + "'", "SELECT pg_reload_conf()");
    logIn(PASSWORD);
  }

  private void logIn(String password) {
    watch.set(
        "target",
        "{url: '%s', user: %s, password: '%s'}".formatted(db.url(Side.TARGET), user, password));
  }

  @Test
  void badInputIsRefusedWithItsRemedyAndLeavesNothingBehind() throws IOException {
    watch.replicatedTable();
    int closedPort;
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      closedPort = socket.getLocalPort();
    }
    watch.set("target", "postgresql://app:hunter2@127.0.0.1:" + closedPort + "/shop");
    expectRefusal("cannot reach the target", "Check the host and the port");

    watch.set("target", db.url(Side.TARGET)).set("tables", "[t, nothing]");
    expectRefusal("the source has no table nothing");

    watch.set("tables", "[t]").set("rounds", "{grase: 1s}");
    expectRefusal("line 5", "unknown key 'grase'", "Did you mean 'grace'?");

    watch.set("rounds", null).set("kafka", "{bootstrap-servers: '127.0.0.1:" + closedPort + "'}");
    expectRefusal("cannot reach Kafka");
    assertThat(watch.config().state().root()).doesNotExist();
  }

  @Test
  void theRemediesForMissingGrantsAreEnough() throws IOException {
    watch.replicatedTable();
    createUser();
    logIn("hunter2-wrong");
    expectRefusal("refused the login", "Check the user, the password");

    logIn(PASSWORD);
    db.target("CREATE ROLE " + user + "_owner", "ALTER TABLE t OWNER TO " + user + "_owner");
    db.target("GRANT UPDATE ON t TO " + user);
    String[] remedies = {
      "ALTER ROLE " + user + " REPLICATION",
      "GRANT CREATE ON DATABASE " + db.name + " TO " + user,
      "GRANT " + user + "_owner TO " + user
    };
    expectRefusal(remedies);
    expectRefusal("permission denied for table t", "GRANT SELECT");

    db.target(remedies);
    db.target("ALTER TABLE t ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY");
    expectRefusal("BYPASSRLS");

    db.target("ALTER ROLE " + user + " BYPASSRLS", "DELETE FROM t WHERE id = 1");
    Launch running =
        watch.keep(Launch.start(watch.folder(), Map.of(), "watch", watch.file(), "--debug"));
    Waiting.until(
        "the finding is printed", () -> running.out().contains("missing   public.t  id=1"));
    assertThat(watch.expect("missing t 1").tables())
        .singleElement()
        .extracting(TableStatus::evidence)
        .isEqualTo(Evidence.BARRIER);
    running.close();
    try (Stream<Path> files = Files.walk(watch.config().state().root())) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        assertThat(new String(Files.readAllBytes(file), UTF_8).contains("hunter2"))
            .as("the password is in %s", file)
            .isFalse();
      }
    }
  }

  @Test
  void aWalLevelThatIsTooLowIsRefused() throws IOException {
    db.source("CREATE TABLE t (id int PRIMARY KEY)");
    LocalPostgres plain =
        watch.keep(
            new LocalPostgres(watch.folder().resolve("plain"), Map.of("wal_level", "replica")));
    plain.execute("postgres", "CREATE TABLE t (id int PRIMARY KEY)");
    watch.set("target", plain.url("postgres"));
    expectRefusal("the target has wal_level = replica", "ALTER SYSTEM SET wal_level = logical");
  }

  @Test
  void aSecondSlotThatCannotBeMadeTakesTheFirstWithIt() throws IOException {
    LocalPostgres tight =
        watch.keep(
            new LocalPostgres(
                watch.folder().resolve("tight"), Map.of("max_replication_slots", "1")));
    tight.execute(
        "postgres", "CREATE TABLE a (id int PRIMARY KEY)", "CREATE TABLE b (id int PRIMARY KEY)");
    watch
        .set("source", tight.url("postgres"))
        .set("target", tight.url("postgres"))
        .set("tables", "[{source: a, target: b}]");
    expectRefusal("last replication slot", "all replication slots are in use");
    tight.execute(
        "postgres",
        "DO $$BEGIN ASSERT NOT EXISTS (TABLE pg_replication_slots) AND NOT EXISTS (TABLE"
            + " pg_publication); END$$");
  }

  @Test
  void fromDoctorToReset() throws IOException {
    watch.replicatedTable();
    Ran doctor = watch.command("doctor");
    assertThat(doctor.exit()).isZero();
    assertThat(doctor.out())
        .contains(
            "the barrier is subscription copy",
            "create   replication slot lockstep_" + db.name + "_source",
            "create   publication lockstep_" + db.name + "_target on the target, for public.t",
            "create   compacted topic",
            "max_slot_wal_keep_size",
            "loses its primary key");
    assertThat(db.resources()).isEmpty();
    assertThat(watch.command("status").exit()).isEqualTo(2);

    Launch running = watch.launch();
    Ran cutover = watch.command("cutover", "--format", "jsonl", "--timeout", "2m");
    assertThat(cutover.exit()).isZero();
    assertThat(cutover.out())
        .startsWith(
            "{\"v\":1,\"type\":\"status\",\"verdict\":\"in-sync\",\"open\":0,\"in_doubt\":0,\"as_of\":\"");
    assertThat(watch.command("status").exit()).isZero();
    // The terminal gets a record a moment after the ledger, which cutover reads.
    Waiting.untilAsserted(
        () ->
            assertThat(running.records())
                .extracting(record -> record.path("verdict").asText())
                .startsWith("unknown")
                .endsWith("in-sync"));

    assertThat(watch.refusedStart().err()).contains("another watch is already running");
    watch.command("reset", "--yes").isRefused("another watch is already running");
    assertThat(watch.set("state-dir", "elsewhere").refusedStart().err())
        .contains("another watch named");
    assertThat(
            watch
                .set("state-dir", null)
                .set("tables", "[{source: t, key: n}]")
                .cutover(Waiting.PATIENCE)
                .reason()
                .text())
        .contains("have changed since watch started");
    watch.set("tables", "[public.*]").expectInSync();

    db.stall();
    db.source("DELETE FROM t WHERE id = 1");
    assertThat(watch.command("cutover", "--timeout", "2s").exit()).isEqualTo(2);

    running.close();
    assertThat(watch.command("reset").exit()).isEqualTo(2);
    assertThat(db.resources()).hasSize(4);
    Path own = Files.writeString(watch.config().state().root().resolve("notes.txt"), "mine");
    assertThat(watch.command("reset", "--yes").exit()).isZero();
    assertThat(db.resources()).isEmpty();
    assertThat(own.getParent().toFile().list()).containsExactly("notes.txt");
    assertThat(db.query(Side.SOURCE, "SELECT slot_name FROM pg_replication_slots"))
        .containsExactly("copy");
  }

  @Test
  void findingsReachABrokerThatDemandsTlsAndSasl() throws IOException, InterruptedException {
    Path keys = watch.folder().resolve("broker.p12");
    assertThat(
            new ProcessBuilder(
                    Path.of(System.getProperty("java.home"), "bin", "keytool").toString(),
                    "-genkeypair",
                    "-keyalg",
                    "EC",
                    "-dname",
                    "CN=broker",
                    "-ext",
                    "san=ip:127.0.0.1",
                    "-keystore",
                    keys.toString(),
                    "-storepass",
                    "hunter2")
                .start()
                .waitFor())
        .isZero();
    String module = "org.apache.kafka.common.security.plain.PlainLoginModule required ";
    LocalKafka secure =
        watch.keep(
            new LocalKafka(
                watch.folder().resolve("kafka"),
                Map.of(
                    "listener.security.protocol.map",
                    "CLIENT:SASL_SSL,INTERNAL:PLAINTEXT,CONTROLLER:PLAINTEXT",
                    "sasl.enabled.mechanisms",
                    "PLAIN",
                    "listener.name.client.plain.sasl.jaas.config",
                    module + "user_app=\"hunter2\";",
                    "ssl.keystore.location",
                    keys.toString(),
                    "ssl.keystore.password",
                    "hunter2")));
    Map<String, String> client =
        new HashMap<>(
            Map.of(
                "security.protocol",
                "SASL_SSL",
                "sasl.mechanism",
                "PLAIN",
                "ssl.truststore.location",
                keys.toString(),
                "ssl.truststore.password",
                "hunter2"));
    Consumer<String> logIn =
        login -> {
          client.put("sasl.jaas.config", module + login);
          watch.set(
              "kafka",
              "{bootstrap-servers: '%s', topic: secure, properties: %s}"
                  .formatted(secure.address(), new ObjectMapper().valueToTree(client)));
        };
    watch.replicatedTable();

    logIn.accept("username=\"app\" password=\"hunter2-wrong\";");
    expectRefusal("Authentication failed");
    logIn.accept("username=app password=x hunter2;");
    expectRefusal("sasl.jaas.config is not valid");

    logIn.accept("username=\"app\" password=\"hunter2\";");
    db.target("DELETE FROM t WHERE id = 1");
    watch.start();
    TopicReader topic = watch.keep(new TopicReader(secure.address(), "secure", client));
    Waiting.until(
        "the finding arrives", () -> topic.poll().toString().contains("\"kind\":\"missing\""));
  }
}

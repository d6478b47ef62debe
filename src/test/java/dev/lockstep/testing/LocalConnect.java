package dev.lockstep.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.lockstep.demo.LocalKafka;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Base64;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.commons.lang3.StringUtils;

/**
 * A Kafka Connect worker with Debezium's connectors, as a process on the loopback address. It
 * demands a login.
 */
public final class LocalConnect implements AutoCloseable {
  public static final String USER = "operator";
  public static final String PASSWORD = "hunter2-of-connect";

  private final int port = Servers.freePort();
  private final Path folder = Servers.newFolder();
  private Launch worker;

  /** Offsets are committed so often, which by default is once a minute. */
  public LocalConnect(LocalKafka kafka, Duration commitEvery) throws IOException {
    Files.writeString(folder.resolve("users"), USER + "=" + PASSWORD);
    Files.writeString(
        folder.resolve("jaas"),
        "KafkaConnect { org.apache.kafka.connect.rest.basic.auth.extension.PropertyFileLoginModule"
            + " required file=\"users\"; };");
    Files.writeString(
        folder.resolve("worker.properties"),
        """
        bootstrap.servers=%s
        listeners=http://127.0.0.1:%d
        offset.flush.interval.ms=%d
        group.id=worker%2$d
        config.storage.topic=configs%2$d
        offset.storage.topic=offsets%2$d
        status.storage.topic=statuses%2$d
        config.storage.replication.factor=1
        offset.storage.replication.factor=1
        status.storage.replication.factor=1
        offset.storage.partitions=1
        status.storage.partitions=1
        key.converter=org.apache.kafka.connect.json.JsonConverter
        value.converter=org.apache.kafka.connect.json.JsonConverter
        rest.extension.classes=org.apache.kafka.connect.rest.basic.auth.extension.BasicAuthSecurityRestExtension
        plugin.discovery=service_load
        scheduled.rebalance.max.delay.ms=0
        session.timeout.ms=6000
        heartbeat.interval.ms=500
        consumer.session.timeout.ms=6000
        consumer.heartbeat.interval.ms=500
        consumer.metadata.max.age.ms=1000
        """
            .formatted(kafka.address(), port, commitEvery.toMillis()));
    start();
  }

  /** Starts it again after {@link #close}. */
  public void start() {
    worker =
        Launch.program(
            folder,
            Map.of(),
            Path.of(System.getProperty("java.home"), "bin", "java"),
            "-Xmx1g",
            "-XX:TieredStopAtLevel=1",
            "-XX:+UseSerialGC",
            "-XX:+UnlockDiagnosticVMOptions",
            "-XX:-BytecodeVerificationRemote",
            "-Djava.security.auth.login.config=jaas",
            "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn",
            "-cp",
            Servers.installed("connect/lib") + "/*",
            "org.apache.kafka.connect.cli.ConnectDistributed",
            "worker.properties");
    Waiting.until(
        "Connect answers",
        () -> {
          assertThat(worker.process.isAlive()).as("%s", worker).isTrue();
          try {
            return send("GET", "health", "").statusCode() == 200;
          } catch (UncheckedIOException notYet) {
            return false;
          }
        });
  }

  public String url() {
    return "http://127.0.0.1:" + port;
  }

  /** Waits out a rebalance, and fails on any other refusal. */
  @CanIgnoreReturnValue
  public String request(String method, String route, String body) {
    AtomicReference<HttpResponse<String>> response = new AtomicReference<>();
    Waiting.until(
        "Connect takes the request",
        () -> response.updateAndGet(unused -> send(method, route, body)).statusCode() != 409);
    assertThat(response.get().statusCode())
        .as("%s%n%s", response.get().body(), StringUtils.right(worker.err(), 6000))
        .isBetween(200, 299);
    return response.get().body();
  }

  public void awaitState(String connector, String state) {
    Waiting.untilAsserted(
        () -> {
          JsonNode status =
              Launch.json(send("GET", "connectors/" + connector + "/status", "").body());
          assertThat(status.path("tasks").findValuesAsText("state"))
              .as("%s", status)
              .isNotEmpty()
              .containsOnly(state);
        });
  }

  private HttpResponse<String> send(String method, String route, String body) {
    return Http.request(
        method,
        url() + "/" + route,
        body,
        "Content-Type",
        "application/json",
        "Authorization",
        "Basic " + Base64.getEncoder().encodeToString((USER + ":" + PASSWORD).getBytes(UTF_8)));
  }

  /** Kills it as {@code kill -9} does. */
  @Override
  public void close() {
    worker.close();
  }
}

package dev.lockstep.demo;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.util.Map;
import java.util.Properties;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.metadata.storage.Formatter;
import org.jspecify.annotations.Nullable;

/** A real Kafka broker in this process, on the loopback address. */
public final class LocalKafka implements AutoCloseable {
  private final Properties settings = new Properties();
  private final String address;
  private @Nullable KafkaRaftServer server;

  /**
   * Starts one that keeps its files in an empty folder. Clients use the listener {@code CLIENT}.
   */
  public LocalKafka(Path data, Map<String, String> overrides) throws IOException {
    String controller;
    String internal;
    InetAddress loopback = InetAddress.getLoopbackAddress();
    try (ServerSocket one = new ServerSocket(0, 1, loopback);
        ServerSocket two = new ServerSocket(0, 1, loopback);
        ServerSocket three = new ServerSocket(0, 1, loopback)) {
      address = "127.0.0.1:" + one.getLocalPort();
      controller = "127.0.0.1:" + two.getLocalPort();
      internal = "127.0.0.1:" + three.getLocalPort();
    }
    settings.putAll(
        Map.of(
            "process.roles",
            "broker,controller",
            "node.id",
            "1",
            "log.dirs",
            data.toString(),
            "listeners",
            "CLIENT://" + address + ",INTERNAL://" + internal + ",CONTROLLER://" + controller,
            "listener.security.protocol.map",
            "CLIENT:PLAINTEXT,INTERNAL:PLAINTEXT,CONTROLLER:PLAINTEXT",
            "inter.broker.listener.name",
            "INTERNAL",
            "controller.listener.names",
            "CONTROLLER",
            "controller.quorum.voters",
            "1@" + controller));
    settings.putAll(
        Map.of(
            "offsets.topic.replication.factor",
            "1",
            "offsets.topic.num.partitions",
            "1",
            "transaction.state.log.replication.factor",
            "1",
            "transaction.state.log.min.isr",
            "1",
            "transaction.state.log.num.partitions",
            "1",
            "log.cleaner.dedupe.buffer.size",
            "2097152",
            "auto.create.topics.enable",
            "false"));
    settings.putAll(overrides);
    try {
      new Formatter()
          .setPrintStream(new PrintStream(OutputStream.nullOutputStream(), false, UTF_8))
          .setNodeId(1)
          .setClusterId(Uuid.randomUuid().toString())
          .addDirectory(data.toString())
          .setMetadataLogDirectory(data.toString())
          .setControllerListenerName("CONTROLLER")
          .run();
    } catch (Exception failure) {
      throw new IOException("cannot format Kafka's folder " + data, failure);
    }
    start();
  }

  /** Starts it again after {@link #close}, with the same files and port. */
  public void start() {
    server = new KafkaRaftServer(KafkaConfig.fromProps(settings, false), Time.SYSTEM);
    server.startup();
  }

  public String address() {
    return address;
  }

  @Override
  public void close() {
    if (server != null) {
      server.shutdown();
      server.awaitShutdown();
      server = null;
    }
  }
}

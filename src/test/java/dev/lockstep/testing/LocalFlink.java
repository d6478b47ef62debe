package dev.lockstep.testing;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.model.Secret;
import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.flink.configuration.GlobalConfiguration;
import org.apache.flink.shaded.zookeeper3.org.apache.zookeeper.server.ServerCnxnFactory;
import org.apache.flink.shaded.zookeeper3.org.apache.zookeeper.server.ZooKeeperServer;

/**
 * A JobManager and two TaskManagers as processes, with the production settings and a ZooKeeper.
 * They have only what a Flink distribution has, so a job needs its jar.
 */
public final class LocalFlink implements AutoCloseable {
  public static final Path JOB_JAR = Path.of("target/lockstep-job.jar").toAbsolutePath();
  public static final Map<String, String> KEY =
      Map.of(Secret.VARIABLE, "the key of the tests' cluster");

  private static final Pattern OF_FLINK =
      Pattern.compile(
          "flink-(?!cdc|test|kubernetes|connector-(debezium|jdbc|kafka)|shaded-guava31).*|(commons-(cli|collections|compress|io|lang3|math3|text)|kryo|minlog|objenesis|reflectasm|javassist|frocksdbjni|snappy|lz4|slf4j|async-profiler|snakeyaml-engine|jsr305).*");

  public final Path folder = Servers.newFolder();
  private final int port = Servers.freePort();
  private final ServerCnxnFactory zooKeeper;
  private final Object[] jobManagerCommand;
  private final Launch[] taskManagers = new Launch[2];
  private Launch jobManager;

  /** A session cluster, or given a command line an application cluster that runs it. */
  public LocalFlink(Object... application) throws IOException, InterruptedException {
    zooKeeper =
        ServerCnxnFactory.createFactory(
            new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 100);
    zooKeeper.startup(
        new ZooKeeperServer(Servers.newFolder().toFile(), Servers.newFolder().toFile(), 500));
    Map<String, String> settings =
        new TreeMap<>(GlobalConfiguration.loadConfiguration("flink-conf/production").toMap());
    settings.replaceAll((key, value) -> value.replace("/var/lib/lockstep", folder.toString()));
    """
    jobmanager.rpc.address 127.0.0.1
    jobmanager.rpc.port 0
    taskmanager.host 127.0.0.1
    rest.address 127.0.0.1
    rest.port %d
    io.tmp.dirs %s
    high-availability.zookeeper.quorum 127.0.0.1:%d
    high-availability.zookeeper.client.session-timeout 8s
    heartbeat.interval 1s
    execution.checkpointing.interval 1s
    restart-strategy.exponential-delay.max-backoff 2s
    taskmanager.cpu.cores 1
    taskmanager.memory.task.heap.size 512m
    taskmanager.memory.task.off-heap.size 0m
    taskmanager.memory.framework.heap.size 128m
    taskmanager.memory.framework.off-heap.size 128m
    taskmanager.memory.network.min 64m
    taskmanager.memory.network.max 64m
    taskmanager.memory.managed.size 128m
    taskmanager.memory.jvm-metaspace.size 256m
    taskmanager.memory.jvm-overhead.min 192m
    taskmanager.memory.jvm-overhead.max 192m
    """
        .formatted(port, Files.createDirectory(folder.resolve("tmp")), zooKeeper.getLocalPort())
        .lines()
        .map(line -> line.split(" ", 2))
        .forEach(pair -> settings.put(pair[0], pair[1]));
    settings.remove("taskmanager.memory.process.size");
    Files.write(
        folder.resolve("config.yaml"),
        settings.entrySet().stream()
            .map(entry -> entry.getKey() + ": '" + entry.getValue() + "'")
            .toList());
    jobManagerCommand =
        application.length == 0
            ? new Object[] {
              "org.apache.flink.runtime.entrypoint.StandaloneSessionClusterEntrypoint",
              "--configDir",
              folder
            }
            : Stream.concat(
                    Stream.of(
                        "org.apache.flink.container.entrypoint.StandaloneApplicationClusterEntryPoint",
                        "--jars",
                        "local://" + JOB_JAR,
                        "--configDir",
                        folder),
                    Stream.of(application))
                .toArray();
    startJobManager();
    startTaskManager(0);
    startTaskManager(1);
    try {
      Waiting.until(
          "both TaskManagers are there",
          () ->
              !jobManager.process.isAlive()
                  || (Http.answers(url("overview"))
                      && Http.json(url("overview")).path("taskmanagers").asInt() == 2));
      assertThat(jobManager.process.isAlive()).as("%s", jobManager).isTrue();
    } catch (RuntimeException | AssertionError failure) {
      close();
      throw failure;
    }
  }

  public String address() {
    return "127.0.0.1:" + port;
  }

  public String url(String route) {
    return "http://" + address() + "/" + route;
  }

  /** What the production settings give every JVM of a cluster, in place of Flink's own list. */
  public static String jvmOptions() {
    return GlobalConfiguration.loadConfiguration("flink-conf/production")
        .toMap()
        .get("env.java.opts.all");
  }

  private Launch java(Object... command) {
    String classes =
        Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
            .filter(jar -> OF_FLINK.matcher(Path.of(jar).getFileName().toString()).matches())
            .map(jar -> Path.of(jar).toAbsolutePath().toString())
            .collect(joining(File.pathSeparator));
    Map<String, String> environment = new HashMap<>(KEY);
    environment.put("FLINK_CONF_DIR", folder.toString());
    return Launch.program(
        folder,
        environment,
        Stream.<Stream<?>>of(
                Stream.of(
                    Path.of(System.getProperty("java.home"), "bin", "java"),
                    "-Xmx768m",
                    "-XX:MaxMetaspaceSize=256m",
                    "-XX:TieredStopAtLevel=1",
                    "-XX:+UseSerialGC",
                    "-XX:+UnlockDiagnosticVMOptions",
                    "-XX:-BytecodeVerificationRemote",
                    "-cp",
                    classes),
                Stream.of(jvmOptions().split(" ", -1)),
                Stream.of(command))
            .flatMap(part -> part)
            .toArray());
  }

  /** What {@code flink run} starts, with the job jar and these arguments. */
  public Launch run(List<String> options, Object... arguments) {
    return java(
        Stream.of(
                List.of("org.apache.flink.client.cli.CliFrontend", "run"),
                options,
                List.of(JOB_JAR),
                List.of(arguments))
            .flatMap(List::stream)
            .toArray());
  }

  /** {@code bin/lockstep}, with {@code --cluster}. */
  public Launch lockstep(Object... arguments) {
    return Launch.start(
        folder,
        KEY,
        Stream.concat(Stream.of(arguments), Stream.of("--cluster", address())).toArray());
  }

  public void startJobManager() {
    jobManager = java(jobManagerCommand);
  }

  public void killJobManager() {
    jobManager.close();
  }

  public void startTaskManager(int number) {
    taskManagers[number] =
        java(
            "org.apache.flink.runtime.taskexecutor.TaskManagerRunner",
            "--configDir",
            folder,
            "-D",
            "taskmanager.resource-id=" + number + "-" + System.nanoTime());
  }

  /** Kills one that has tasks, and returns its number. */
  public int killBusyTaskManager() {
    String id =
        Http.json(url("taskmanagers"))
            .path("taskmanagers")
            .valueStream()
            .min(Comparator.comparing(each -> each.path("freeSlots").asInt()))
            .orElseThrow()
            .path("id")
            .asText();
    int number = Integer.parseInt(id.substring(0, 1));
    taskManagers[number].close();
    return number;
  }

  /** The ids of the jobs that have not ended. */
  public List<String> jobs() {
    return Http.json(url("jobs"))
        .path("jobs")
        .valueStream()
        .filter(job -> !job.path("status").asText().matches("FINISHED|FAILED|CANCELED"))
        .map(job -> job.path("id").asText())
        .toList();
  }

  public void cancelJobs() {
    jobs().forEach(job -> Http.send(url("jobs/" + job + "/yarn-cancel"), null));
    Waiting.until("the jobs have ended", () -> jobs().isEmpty());
  }

  /** The end of each process's log. */
  @Override
  public String toString() {
    return Stream.of(jobManager, taskManagers[0], taskManagers[1])
        .map(process -> StringUtils.right(process.toString(), 40_000))
        .collect(joining("\n-----\n"));
  }

  @Override
  public void close() {
    Stream.of(jobManager, taskManagers[0], taskManagers[1]).forEach(Launch::close);
    zooKeeper.shutdown();
  }
}

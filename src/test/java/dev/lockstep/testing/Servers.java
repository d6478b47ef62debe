package dev.lockstep.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.lockstep.demo.LocalKafka;
import dev.lockstep.demo.LocalPostgres;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.Side;
import io.zonky.test.db.postgres.embedded.PgBinaryResolver;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;
import org.apache.commons.compress.archivers.tar.TarConstants;
import org.apache.commons.compress.compressors.xz.XZCompressorOutputStream;
import org.apache.commons.io.file.PathUtils;

/** The servers that all tests share. Each starts on first use, and stops with the JVM. */
public final class Servers {
  private static final String POSTGRES_VERSION = System.getenv("LOCKSTEP_POSTGRES");

  public static final int POSTGRES_MAJOR =
      POSTGRES_VERSION == null ? 17 : Integer.parseInt(POSTGRES_VERSION);

  /**
   * The quickest way for {@code CREATE DATABASE} to copy a template, and the only one before 15.
   */
  public static final String FILE_COPY = POSTGRES_MAJOR < 15 ? "" : " STRATEGY file_copy";

  private static final Deque<AutoCloseable> STARTED = new ArrayDeque<>();
  private static final Path FOLDER =
      start(
          () -> {
            Path folder = Files.createTempDirectory(scratchSpace(), "lockstep-test");
            STARTED.push(() -> PathUtils.deleteDirectory(folder));
            Runtime.getRuntime().addShutdownHook(new Thread(Servers::stopAll));
            return folder;
          });
  private static final Map<Side, LocalPostgres> POSTGRES = new EnumMap<>(Side.class);
  private static final Map<Engine, LocalMySql> MYSQL = new EnumMap<>(Engine.class);

  private static LocalClickHouse clickHouse;
  private static LocalKafka kafka;

  private Servers() {}

  public static void assumeIcu() {
    assumeTrue(POSTGRES_MAJOR > 14, "conda-forge builds PostgreSQL 14 without ICU");
  }

  /** Memory, where there is much of it, as the tests make and drop thousands of databases. */
  private static Path scratchSpace() {
    Path memory = Path.of("/dev/shm");
    boolean roomy = memory.toFile().getTotalSpace() > 16L << 30 && !Boolean.getBoolean("onDisk");
    return roomy ? memory : Path.of(System.getProperty("java.io.tmpdir"));
  }

  /** The two servers differ in every setting that changes how a value is printed. */
  public static synchronized LocalPostgres postgres(Side side) {
    Map<String, String> settings =
        new HashMap<>(
            Map.of(
                "max_replication_slots",
                "20",
                "max_wal_senders",
                "20",
                "wal_retrieve_retry_interval",
                "200"));
    settings.putAll(
        side == Side.SOURCE
            ? Map.of("timezone", "Asia/Kathmandu", "extra_float_digits", "0")
            : Map.of(
                "timezone",
                "America/St_Johns",
                "bytea_output",
                "escape",
                "IntervalStyle",
                "iso_8601"));
    PgBinaryResolver binaries =
        POSTGRES_VERSION == null
            ? null
            : (system, machine) -> linksTo(installed("postgres-" + POSTGRES_VERSION));
    return POSTGRES.computeIfAbsent(
        side, unused -> start(() -> new LocalPostgres(folder(side), settings, binaries)));
  }

  /** Starts a PostgreSQL 18 that has PostGIS. The caller must close it. */
  public static LocalPostgres postgres18() throws IOException {
    return new LocalPostgres(
        newFolder(), Map.of(), (system, machine) -> linksTo(installed("postgis")));
  }

  /** Starts Debian's PostgreSQL 15, which has pglogical and wal2json. The caller must close it. */
  public static LocalPostgres postgres15() throws IOException {
    return new LocalPostgres(
        newFolder(),
        Map.of("shared_preload_libraries", "pglogical"),
        (system, machine) -> linksTo(Path.of("/usr/lib/postgresql/15")));
  }

  /** The embedded server unpacks its programs from an archive, so this one holds links to them. */
  private static InputStream linksTo(Path home) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (TarArchiveOutputStream archive =
        new TarArchiveOutputStream(new XZCompressorOutputStream(bytes))) {
      archive.setLongFileMode(TarArchiveOutputStream.LONGFILE_POSIX);
      for (String name : List.of("bin/", "bin/initdb", "bin/postgres", "bin/pg_ctl")) {
        TarArchiveEntry entry =
            new TarArchiveEntry(
                name, name.endsWith("/") ? TarConstants.LF_DIR : TarConstants.LF_SYMLINK);
        entry.setLinkName(home.resolve(name).toString());
        archive.putArchiveEntry(entry);
        archive.closeArchiveEntry();
      }
    }
    return new ByteArrayInputStream(bytes.toByteArray());
  }

  /** Their defaults would change values for a client that kept them. */
  public static synchronized LocalMySql mySql(Engine engine) {
    return MYSQL.computeIfAbsent(
        engine,
        unused ->
            start(
                () ->
                    new LocalMySql(
                        engine,
                        newFolder(),
                        "--default-time-zone=" + (engine == Engine.MARIADB ? "-07:00" : "+05:30"),
                        "--sql-mode=TRADITIONAL,PAD_CHAR_TO_FULL_LENGTH,NO_BACKSLASH_ESCAPES")));
  }

  public static synchronized LocalClickHouse clickHouse() {
    if (clickHouse == null) {
      clickHouse = start(() -> new LocalClickHouse(newFolder()));
    }
    return clickHouse;
  }

  static void awaitAnswer(Launch server, String url) {
    Waiting.until(
        url + " answers",
        () -> {
          assertThat(server.process.isAlive()).as("%s", server).isTrue();
          try {
            return Scratch.at(url).query("SELECT count(*) FROM information_schema.tables").size()
                == 1;
          } catch (LockstepException | IllegalStateException notYet) {
            return false;
          }
        });
  }

  /** Where {@code bin/test} has installed a server. */
  public static Path installed(String name) {
    return Path.of(System.getenv("LOCKSTEP_SERVERS"), name);
  }

  public static Path onPath(String program) {
    return Stream.of((System.getenv("PATH") + ":/usr/sbin").split(":"))
        .map(each -> Path.of(each, program))
        .filter(Files::isExecutable)
        .findFirst()
        .orElseThrow();
  }

  public static int freePort() {
    return start(
        () -> {
          try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
          }
        });
  }

  /** The URL of a database, for a user who gets in only with this password. */
  public static synchronized String login(Side side, String database, String password) {
    LocalPostgres server = postgres(side);
    Path rules = folder(side).resolve("pg_hba.conf");
    start(
        () ->
            Files.writeString(
                rules, "host all guarded 127.0.0.1/32 scram-sha-256\n" + Files.readString(rules)));
    server.execute(
        "postgres",
        "DO $$ BEGIN CREATE ROLE guarded SUPERUSER LOGIN; EXCEPTION WHEN duplicate_object THEN END"
            + " $$",
        "ALTER ROLE guarded PASSWORD '" + password + "'",
        "SELECT pg_reload_conf()");
    return server.url(database).replace("postgres@", "guarded:" + password + "@");
  }

  public static Path newFolder() {
    return start(() -> Files.createTempDirectory(FOLDER, ""));
  }

  public static Path folder(Side side) {
    return FOLDER.resolve(side.toString());
  }

  public static synchronized LocalKafka kafka() {
    if (kafka == null) {
      kafka =
          start(
              () ->
                  new LocalKafka(
                      FOLDER.resolve("kafka"), Map.of("group.initial.rebalance.delay.ms", "0")));
    }
    return kafka;
  }

  private static <T> T start(Callable<T> starter) {
    try {
      T started = starter.call();
      if (started instanceof AutoCloseable server) {
        STARTED.push(server);
      }
      return started;
    } catch (Exception failure) {
      throw new IllegalStateException(failure);
    }
  }

  private static void stopAll() {
    STARTED.forEach(
        server ->
            start(
                () -> {
                  server.close();
                  return true;
                }));
  }
}

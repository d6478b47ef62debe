package dev.lockstep.testing;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.commons.io.FileUtils;

/**
 * A real MySQL or MariaDB server on the loopback address, with a binlog. {@code bin/test} installs
 * them.
 */
public final class LocalMySql implements AutoCloseable {
  private static final AtomicInteger SERVER_IDS = new AtomicInteger();

  private static final Map<Engine, Path> TEMPLATES = new ConcurrentHashMap<>();

  public final int port;
  private final Engine engine;
  private final Path folder;
  private final List<String> command = new ArrayList<>();
  private Process process;

  public LocalMySql(Engine engine, Path folder, String... options) throws IOException {
    this.engine = engine;
    this.folder = Files.createDirectories(folder);
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      this.port = free.getLocalPort();
    }
    List<String> common =
        List.of(
            "--no-defaults",
            "--datadir=" + folder.resolve("data"),
            "--user=" + System.getProperty("user.name"),
            "--innodb-flush-log-at-trx-commit=0",
            "--innodb-doublewrite=0",
            "--innodb-flush-method=" + (engine == Engine.MARIADB ? "fsync" : "nosync"),
            "--loose-innodb-use-native-aio=0");
    String server =
        engine == Engine.MARIADB
            ? Servers.onPath("mariadbd").toString()
            : Servers.installed(engine.folder).resolve("bin/mysqld").toString();
    List<String> initialize =
        new ArrayList<>(
            List.of(
                engine == Engine.MARIADB
                    ? Servers.onPath("mariadb-install-db").toString()
                    : server));
    initialize.addAll(common);
    initialize.addAll(
        engine == Engine.MARIADB
            ? List.of("--auth-root-authentication-method=normal", "--skip-test-db", "--force")
            : List.of("--initialize-insecure"));
    createData(initialize);
    command.add(server);
    command.addAll(common);
    command.addAll(
        List.of(
            "--bind-address=127.0.0.1",
            "--port=" + port,
            "--socket=" + folder.resolve("socket"),
            "--loose-mysqlx=OFF",
            "--performance-schema=OFF",
            "--server-id=" + SERVER_IDS.incrementAndGet(),
            "--log-bin=binlog",
            "--relay-log=relay",
            "--binlog-format=ROW",
            "--sync-binlog=0",
            "--log-slave-updates",
            "--max-allowed-packet=256M",
            "--character-set-server=utf8mb4",
            "--loose-gtid-mode=ON",
            "--loose-enforce-gtid-consistency=ON"));
    if (engine == Engine.MYSQL_8_4) {
      // Most tests use this version, and TLS would double their cost. The other versions keep it.
      command.add("--tls-version=");
    }
    command.addAll(List.of(options));
    start();
  }

  /** Initializing takes seconds, so each engine does it once, and later servers get a copy. */
  private void createData(List<String> initialize) throws IOException {
    Path template = TEMPLATES.get(engine);
    if (template != null) {
      FileUtils.copyDirectory(template.toFile(), data().toFile());
      return;
    }
    assertThat(launch(initialize).onExit().join().exitValue()).as(this::log).isZero();
    template = Servers.newFolder();
    // Each server must make its own UUID.
    FileUtils.copyDirectory(
        data().toFile(), template.toFile(), file -> !file.getName().equals("auto.cnf"));
    TEMPLATES.put(engine, template);
  }

  private Process launch(List<String> words) throws IOException {
    return new ProcessBuilder(words)
        .redirectErrorStream(true)
        .redirectOutput(ProcessBuilder.Redirect.appendTo(folder.resolve("log").toFile()))
        .start();
  }

  private String log() {
    try {
      return Files.readString(folder.resolve("log"), ISO_8859_1);
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  /** Starts it again after {@link #close}, with the same files and port. */
  public void start() throws IOException {
    process = launch(command);
    Waiting.until(
        engine + " answers",
        () -> {
          assertThat(process.isAlive()).as(this::log).isTrue();
          try (Connection unused = connect("")) {
            return true;
          } catch (SQLException notYet) {
            return false;
          }
        });
  }

  public long pid() {
    return process.pid();
  }

  public Path data() {
    return folder.resolve("data");
  }

  Connection connect(String database) throws SQLException {
    return DriverManager.getConnection(
        "jdbc:mysql://127.0.0.1:"
            + port
            + "/"
            + database
            + "?user=root&allowMultiQueries=true&sslMode=DISABLED&allowPublicKeyRetrieval=true&jdbcCompliantTruncation=false&maxAllowedPacket=268435456"
            + "&sessionVariables=time_zone='%2B00:00',sql_mode='ANSI_QUOTES,NO_BACKSLASH_ESCAPES,ALLOW_INVALID_DATES'");
  }

  /** The database of this name, which the caller must create. It takes standard quotes. */
  public Scratch database(String name) {
    return new Scratch(
        engine,
        name,
        (engine == Engine.MARIADB ? "mariadb" : "mysql") + "://root@127.0.0.1:" + port + "/" + name,
        () -> connect(name));
  }

  public Scratch create(String name) {
    database("").execute("CREATE DATABASE " + name);
    return database(name);
  }

  @Override
  public void close() {
    process.destroy();
    process.onExit().join();
  }
}

package dev.lockstep.testing;

import dev.failsafe.Failsafe;
import dev.failsafe.RetryPolicy;
import dev.lockstep.demo.LocalPostgres;
import dev.lockstep.model.Side;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;
import org.apache.commons.io.file.PathUtils;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Makes databases on the shared servers for one test, and drops them after it. */
public final class Scratches implements AfterEachCallback {
  private static final AtomicInteger COUNT = new AtomicInteger();

  private final List<AutoCloseable> drops = new ArrayList<>();

  /** The two PostgreSQL servers, every other server and the JVM are all in different time zones. */
  public Scratch on(Engine engine) {
    String name = "scratch" + COUNT.incrementAndGet();
    if (engine == Engine.POSTGRES) {
      LocalPostgres server = Servers.postgres(COUNT.get() % 2 == 0 ? Side.SOURCE : Side.TARGET);
      server.execute(
          "postgres",
          "CREATE DATABASE " + name + " TEMPLATE template0" + Servers.FILE_COPY,
          "ALTER DATABASE " + name + " SET timezone = 'Pacific/Chatham'");
      drops.add(() -> server.execute("postgres", "DROP DATABASE " + name + " WITH (FORCE)"));
      return new Scratch(engine, name, server.url(name), () -> inUtc(server.connect(name)));
    }
    if (engine == Engine.DUCKDB) {
      Path folder = Servers.newFolder();
      drops.add(() -> PathUtils.deleteDirectory(folder));
      Path file = folder.resolve(name + ".duckdb");
      Scratch scratch = new Scratch(engine, name, "duckdb://" + file, () -> inUtc(whenFree(file)));
      scratch.execute("SELECT 1");
      return scratch;
    }
    drops.add(() -> Servers.mySql(engine).database("").execute("DROP DATABASE " + name));
    return Servers.mySql(engine).create(name);
  }

  /**
   * A database of its own on a shared server, in which {@code create} and {@code drop} are SQL with
   * a place for its name.
   */
  public Scratch on(Scratch server, String create, String drop, UnaryOperator<String> url) {
    String name = "scratch" + COUNT.incrementAndGet();
    server.execute(create.formatted(name));
    drops.add(() -> server.execute(drop.formatted(name)));
    return Scratch.at(url.apply(name));
  }

  /** A database in a file, whose URL has a place for the file's path. */
  public Scratch inFile(String url, String schema) {
    Path folder = Servers.newFolder();
    drops.add(() -> PathUtils.deleteDirectory(folder));
    String whole = url.formatted(folder.resolve("data"));
    Scratch scratch =
        new Scratch(Engine.OTHER, schema, whole, () -> DriverManager.getConnection(whole));
    scratch.execute("SELECT 1");
    return scratch;
  }

  /** A watch holds the file while it sweeps. */
  private static Connection whenFree(Path file) {
    return Failsafe.with(
            RetryPolicy.builder()
                .handle(SQLException.class)
                .withDelay(Duration.ofMillis(20))
                .withMaxRetries(-1)
                .withMaxDuration(Waiting.PATIENCE)
                .build())
        .get(() -> DriverManager.getConnection("jdbc:duckdb:" + file));
  }

  private static Connection inUtc(Connection connection) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute("SET TimeZone = 'UTC'");
    }
    return connection;
  }

  @Override
  public void afterEach(ExtensionContext context) {
    Waiting.until(
        "the databases are dropped",
        () -> {
          while (!drops.isEmpty()) {
            try {
              drops.get(0).close();
            } catch (IllegalStateException slotInUse) {
              return false;
            }
            drops.remove(0);
          }
          return true;
        });
  }
}

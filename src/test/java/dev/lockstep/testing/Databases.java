package dev.lockstep.testing;

import dev.lockstep.model.Endpoint;
import dev.lockstep.model.Side;
import dev.lockstep.spi.Stores;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** A new database on each of the shared servers, for one test. */
public final class Databases implements BeforeEachCallback, AfterEachCallback {
  private static final AtomicInteger COUNT = new AtomicInteger();

  public final String name = "test" + COUNT.incrementAndGet();

  @Override
  public void beforeEach(ExtensionContext context) {
    Stream.of(Side.values()).forEach(side -> recreate(side, ""));
  }

  /** Makes one side's database anew, with these options of {@code CREATE DATABASE}. */
  public void recreate(Side side, String options) {
    Servers.postgres(side)
        .execute(
            "postgres",
            "DROP DATABASE IF EXISTS " + name + " WITH (FORCE)",
            "CREATE DATABASE " + name + " TEMPLATE template0 " + options + Servers.FILE_COPY);
  }

  @Override
  public void afterEach(ExtensionContext context) {
    Stream.of(Side.values())
        .forEach(
            side ->
                Servers.postgres(side)
                    .execute("postgres", "ALTER SYSTEM RESET ALL", "SELECT pg_reload_conf()"));
    query(
            Side.TARGET,
            "SELECT subname FROM pg_subscription JOIN pg_database d ON d.oid = subdbid WHERE"
                + " datname = current_database()")
        .forEach(subscription -> target("DROP SUBSCRIPTION " + subscription));
    for (Side side : Side.values()) {
      Waiting.until(
          "the slots are free",
          () ->
              query(
                      side,
                      "SELECT 1 FROM pg_replication_slots WHERE active AND database ="
                          + " current_database()")
                  .isEmpty());
      Servers.postgres(side).execute("postgres", "DROP DATABASE " + name + " WITH (FORCE)");
    }
  }

  public String url(Side side) {
    return Servers.postgres(side).url(name);
  }

  public Connection connect(Side side) throws SQLException {
    return Servers.postgres(side).connect(name);
  }

  public Scratch scratch(Side side) {
    return new Scratch(Engine.POSTGRES, name, url(side), () -> connect(side));
  }

  public Stores open() {
    return Stores.open(Endpoint.parse(url(Side.SOURCE)), Endpoint.parse(url(Side.TARGET)), 2);
  }

  public void on(Side side, String... statements) {
    Servers.postgres(side).execute(name, statements);
  }

  public void source(String... statements) {
    on(Side.SOURCE, statements);
  }

  public void target(String... statements) {
    on(Side.TARGET, statements);
  }

  /** The target first, as a migration under replication does. */
  public void both(String... statements) {
    target(statements);
    source(statements);
  }

  /** The first column of each row. */
  public List<String> query(Side side, String sql) {
    try (Connection connection = connect(side);
        Statement statement = connection.createStatement();
        ResultSet rows = statement.executeQuery(sql)) {
      List<String> values = new ArrayList<>();
      while (rows.next()) {
        values.add(rows.getString(1));
      }
      return values;
    } catch (SQLException failure) {
      throw new IllegalStateException(failure);
    }
  }

  /**
   * Starts logical replication of the tables, under the name {@code copy}, and waits for the first
   * copy.
   */
  public void subscribe(String tables) {
    startSubscribing(tables);
    Waiting.until(
        "the first copy is done",
        () ->
            query(Side.TARGET, "SELECT 1 FROM pg_subscription_rel WHERE srsubstate <> 'r'")
                .isEmpty());
  }

  /** Stalls replication, and waits until the subscriber has gone. */
  public void stall() {
    target("ALTER SUBSCRIPTION copy DISABLE");
    Waiting.until(
        "the subscriber has gone",
        () ->
            query(
                    Side.SOURCE,
                    "SELECT 1 FROM pg_replication_slots WHERE slot_name = 'copy' AND active")
                .isEmpty());
  }

  public void startSubscribing(String tables) {
    source("CREATE PUBLICATION copy FOR TABLE " + tables);
    target("CREATE SUBSCRIPTION copy CONNECTION '" + url(Side.SOURCE) + "' PUBLICATION copy");
  }

  /** Makes the subscriber run this PL/pgSQL before each of these operations on a table's rows. */
  public void sabotage(String table, String operations, String body) {
    target(
        "CREATE FUNCTION sabotage_"
            + table
            + "() RETURNS trigger LANGUAGE plpgsql AS $$BEGIN "
            + body
            + " RETURN coalesce(NEW, OLD); END$$",
        "CREATE TRIGGER sabotage BEFORE "
            + operations
            + " ON "
            + table
            + " FOR EACH ROW EXECUTE FUNCTION sabotage_"
            + table
            + "()",
        "ALTER TABLE " + table + " ENABLE REPLICA TRIGGER sabotage");
  }

  /** Lockstep's slots and publications on both sides. */
  public List<String> resources() {
    return Stream.of(Side.values())
        .flatMap(
            side ->
                query(
                    side,
                    """
                    SELECT 'slot ' || slot_name FROM pg_replication_slots WHERE slot_name LIKE 'lockstep%' AND database = current_database()
                    UNION ALL SELECT 'publication ' || pubname FROM pg_publication WHERE pubname LIKE 'lockstep%'\
                    """)
                    .stream())
        .toList();
  }
}
